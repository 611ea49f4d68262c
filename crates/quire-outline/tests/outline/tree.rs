use quire_document::{Block, Cues, Document, HeadingSearch, SectionKind};

use crate::support::{address, block, blocks, markdown, outlined};

fn document(sources: &[&str]) -> Document {
    outlined(HeadingSearch::None, blocks(sources))
}

const LEASE: [&str; 9] = [
    "Preamble",
    "# Lease",
    "## Rent",
    "§ 1. The tenant pays:",
    "1) monthly,",
    "2) in advance.",
    "§ 2. Arrears bear interest.",
    "Signed by both",
    "## Notice",
];

#[test]
fn clauses_are_the_leaves_and_end_where_they_are_no_longer_sure() {
    let lease = document(&LEASE);
    let clause = |label: &str| SectionKind::Clause(label.into());
    let expected = [
        (SectionKind::Root, 0..9, None),
        (SectionKind::Heading, 1..9, Some(0)),
        (SectionKind::Heading, 2..8, Some(1)),
        (clause("§ 1"), 3..6, Some(2)),
        (clause("1)"), 4..5, Some(3)),
        (clause("2)"), 5..6, Some(3)),
        (clause("§ 2"), 6..7, Some(2)),
        (SectionKind::Heading, 8..9, Some(1)),
    ];
    let sections = lease.sections.iter().cloned();
    assert_eq!(Vec::from_iter(sections.map(|it| (it.kind, it.blocks, it.parent))), expected);
    assert_eq!(address(&lease, "Preamble"), "");
    assert_eq!(address(&lease, "advance"), "Lease > Rent > § 1 > 2)");
    assert_eq!(address(&lease, "Signed"), "Lease > Rent");
}

#[test]
fn a_sidebars_heading_ends_with_it_and_ends_no_section_around_it() {
    let aside = |sidebar, source| {
        Block::cued(block(source).content, Cues { sidebar: Some(sidebar), ..Cues::default() })
    };
    let page = vec![
        block("## Rent"),
        aside(1, "# Did you know"),
        aside(1, "A fact."),
        aside(2, "An advert."),
        block("Rent is due monthly."),
    ];
    let page = outlined(HeadingSearch::Divisions, page);
    assert_eq!(address(&page, "fact"), "Rent > Did you know");
    assert_eq!(address(&page, "advert"), "Rent");
    assert_eq!(address(&page, "monthly"), "Rent");
}

#[test]
fn an_attachment_lies_under_its_mails_subject_and_under_no_other_section() {
    let attached = || document(&["# Plan", "1. A room.[1]", "^1 Heated."]);
    let mut mail = document(&["# Subject", "## Greeting", "Hello."]);
    mail.attach(attached(), "a.pdf", 2);
    mail.attach(document(&["Second file."]), "b.txt", 2);
    assert_eq!(address(&mail, "room"), "Subject > a.pdf > Plan > 1");
    assert_eq!(address(&mail, "Heated"), "Subject > a.pdf > Plan");
    assert_eq!(address(&mail, "Second"), "Subject > b.txt");

    let mut report = document(&["# Methods", "Some.", "# Results", "More."]);
    report.attach(attached(), "a.pdf", 2);
    assert_eq!(address(&report, "room"), "a.pdf > Plan > 1");
    assert_eq!(Document::from_protobuf(&report.clone().into_protobuf()).unwrap(), report);
}

#[test]
fn dropping_blocks_keeps_the_rest_under_the_headings_that_stay() {
    let mut lease = document(&LEASE);
    let dropped = [block(LEASE[0]), block(LEASE[2]), block(LEASE[4])];
    lease.retain_blocks(|block| !dropped.contains(block));
    assert_eq!(address(&lease, "advance"), "Lease > § 1 > 2)");
    assert_eq!(address(&lease, "Notice"), "Lease > Notice");
    assert_eq!(Document::from_protobuf(&lease.clone().into_protobuf()).unwrap(), lease);
}

#[test]
fn a_parsed_form_without_a_tree_gets_one_and_keeps_its_text() {
    let sources = ["# A", "Art. 1. Rent.[1]", "Art. 2. Notice.", "# B", "1. Item.", "^1 In cash."];
    let stored = Document { blocks: blocks(&sources), sections: Vec::new(), ..document(&[]) };
    let mut loaded = Document::from_protobuf(&stored.clone().into_protobuf()).unwrap();
    quire_outline::add_missing_tree(&mut loaded);
    assert_eq!(markdown(&loaded), markdown(&stored));
    assert_eq!(address(&loaded, "Item"), "B > 1");
    assert_eq!(address(&loaded, "cash"), "A");
}

#[test]
fn a_parsed_form_whose_tree_or_anchor_names_no_block_is_refused() {
    let damages: [fn(&mut Document); 3] = [
        |lease| lease.sections[2].blocks.end = 99,
        |lease| lease.sections[2].parent = Some(2),
        |lease| lease.blocks[0].anchor = Some(99),
    ];
    for damage in damages {
        let mut lease = document(&LEASE);
        damage(&mut lease);
        assert!(Document::from_protobuf(&lease.into_protobuf()).is_err());
    }
}
