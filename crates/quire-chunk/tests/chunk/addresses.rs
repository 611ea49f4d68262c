use quire_chunk::{Quotation, addresses};
use quire_document::{Block, Content, Cues, Furniture, render};

use crate::support::{blocks, cut, outlined};

const CODE: &str = "# KODEKS\n\n## Dział I\n\n### Art. 26. (uchylony)\n\n\
    ### Art. 27.\n\n(uchylony)\n\n### Art. 28.\n\n(uchylony)\n\n### Art. 29.\n\n\
    § 1. The contract names the parties and the kind of work, and it also states:\n\n\
    1) the place where the work is to be done, and every other place that the parties agree on;\n\n\
    2) the pay for the work, with each of its parts, and the day on which it falls due.\n\n\
    § 2. The contract is made in writing before the work begins, and each party keeps a copy.\n\n\
    ### Art. 30.\n\n(uchylony)\n\n## Dział II\n\n### Art. 31.\n\n(uchylony)";

#[test]
fn each_article_has_its_own_path_even_with_no_text() {
    let cut = cut(&outlined(blocks(CODE)), "Kodeks", 512, 0);
    assert_eq!(cut.chunks.len(), 6);
    for (chunk, number) in cut.chunks.iter().zip(26..) {
        assert!(chunk.heading_path[2].starts_with(&format!("Art. {number}.")));
        assert_eq!(cut.text_of(chunk).matches("Art.").count(), 1);
    }
    let whole_article = cut.holding("§ 2.");
    assert_eq!(whole_article.before, "KODEKS > Dział I > Art. 29.\n\n");
    assert!(whole_article.clause.is_empty());
}

#[test]
fn a_chunk_and_a_quotation_have_the_clause_of_their_first_word() {
    let document = outlined(blocks(CODE));
    let cut = cut(&document, "Kodeks", 48, 0);
    assert_eq!(cut.holding("### Art. 29.").clause, ["§ 1"]);
    assert_eq!(cut.holding("the pay").clause, ["§ 1", "2)"]);

    let rendered = render(&document, Furniture::Drop);
    let places = Quotation::new("falls due").unwrap().find_in(&rendered.text);
    let address = addresses(&document, &rendered, &places).remove(0);
    assert_eq!(address.heading_path, ["KODEKS", "Dział I", "Art. 29."]);
    assert_eq!(address.clause, ["§ 1", "2)"]);
}

#[test]
fn short_siblings_merge_under_their_common_path() {
    let cut = cut(&outlined(blocks(CODE)), "Kodeks", 512, 60);
    let expected = [
        "KODEKS > Dział I",
        "KODEKS > Dział I > Art. 29.",
        "KODEKS > Dział I > Art. 30.",
        "KODEKS > Dział II > Art. 31.",
    ];
    assert_eq!(cut.paths(), expected);
    assert!(cut.text_of(&cut.chunks[0]).ends_with("### Art. 28.\n\n(uchylony)"));
}

#[test]
fn the_nearest_headings_are_the_last_to_leave_the_context() {
    let code = "# Part One General rules for all kinds of work\n\n\
        ## Chapter II The making and the ending of a contract\n\n### Art. 29.\n\nIt is in writing.";
    for (budget, expected) in [
        (
            96,
            "Labour Code > Part One… > Chapter II The making and the ending of a contract > Art. 29.",
        ),
        (56, "Labour Code > … > Chapter II The… > Art. 29."),
        (36, "Labour Code > … > Art. 29."),
        (16, "Art. 29."),
    ] {
        let cut = cut(&outlined(blocks(code)), "Labour Code", budget, 0);
        assert_eq!(cut.holding("writing").before.trim_end(), expected);
    }
}

#[test]
fn a_chunk_ends_with_its_section_although_no_heading_follows() {
    let mut page = blocks("# Rent\n\nBefore.\n\n## Did you know\n\nA fact.\n\nAfter.");
    for block in &mut page[2..4] {
        *block = Block::cued(block.content.clone(), Cues { sidebar: Some(1), ..Cues::default() });
    }
    let cut = cut(&outlined(page), "", 512, 0);
    assert_eq!(cut.paths(), ["Rent", "Rent > Did you know", "Rent"]);
    assert_eq!(cut.text_of(&cut.chunks[2]), "After.");
}

#[test]
fn a_note_at_the_foot_of_a_page_is_cited_under_the_heading_of_its_mark() {
    let mut page = blocks("# Rent\n\nMonthly.\n\n# Notice\n\nIn writing.\n\nOr by mail.");
    let note = Content::Footnote { label: "1".into(), text: "Or weekly.".into() };
    page.insert(4, Block { anchor: Some(1), ..note.into() });
    let cut = cut(&outlined(page), "", 512, 0);
    assert_eq!(cut.paths(), ["Rent", "Notice", "Rent", "Notice"]);
    assert_eq!(cut.text_of(&cut.chunks[2]), "[^1]: Or weekly.");
}
