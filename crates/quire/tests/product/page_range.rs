//! `--pages`, on PDFs, slides and formats that have none.

use crate::pdf_builder::{Page, pdf};
use crate::support::{convert, quire, quire_with, records, text};

const SHIPS: [&str; 5] = ["Albatross", "Bittern", "Cormorant", "Dunlin", "Eider"];

fn five_pages() -> Vec<u8> {
    let page = |ship| Page::default().text(70.0, 300.0, 'R', 12.0, &format!("{ship} left port."));
    pdf(&SHIPS.map(page))
}

/// Each page record as its number and its first word.
fn numbered(lines: &str) -> Vec<String> {
    let shown = |page: &serde_json::Value| {
        format!("{} {}", page["page"], page["text"].as_str().unwrap().split(' ').next().unwrap())
    };
    records(lines).iter().map(shown).collect()
}

#[test]
fn the_pages_of_a_pdf_keep_their_numbers() {
    let pages = |range| numbered(&convert(&five_pages(), &["--to", "pages", "--pages", range]));
    assert_eq!(pages("2-3"), ["2 Bittern", "3 Cormorant"]);
    assert_eq!(pages("4"), ["4 Dunlin"]);
    assert_eq!(pages("4-"), ["4 Dunlin", "5 Eider"]);
    assert_eq!(pages("5-70"), ["5 Eider"]);

    let run = quire_with(&["convert", "-", "--to", "chunks", "--pages", "4"], &five_pages());
    assert!(run.err.contains("only pages 4 of 5 were read"), "{}", run.err);
    assert_eq!(run.err.lines().count(), 1, "{}", run.err);
    assert_eq!(records(&run.out)[0]["boxes"][0]["page"], 4);

    let report = quire_with(&["inspect", "-", "--pages", "4"], &five_pages()).out;
    assert_eq!(report.matches("<img").count(), 1);
    assert!(report.contains("<img alt=\"Page 4\""));
}

#[test]
fn slides_keep_their_numbers() {
    for slides in ["tests/cases/pptx-speaker-notes.pptx", "tests/cases/odp-speaker-notes.odp"] {
        let all = records(&quire(&["convert", slides, "--to", "pages"]).out);
        let second = records(&quire(&["convert", slides, "--to", "pages", "--pages", "2"]).out);
        assert!(all.len() > 1 && second.len() == 1, "{slides}");
        assert_eq!(second[0]["page"], 2);
        assert_eq!(
            second[0]["text"].as_str().map(str::trim),
            all[1]["text"].as_str().map(str::trim)
        );
    }
}

#[test]
fn a_format_without_pages_is_read_whole() {
    assert_eq!(convert(b"One.\n\nTwo.\n", &["--pages", "3-7"]), "One.\n\nTwo.\n");
}

#[test]
fn a_range_that_is_malformed_or_past_the_end_is_refused() {
    let backwards = quire_with(&["convert", "-", "--pages", "7-3"], &five_pages());
    assert_eq!(backwards.code, Some(2));
    assert!(backwards.err.contains("such as 3, 3-7 or 3-"), "{}", backwards.err);
    let past = quire_with(&["convert", "-", "--pages", "6-7"], &five_pages());
    assert_eq!(past.code, Some(1));
    assert!(past.err.contains("the last page is 5"), "{}", past.err);
}

#[test]
fn a_store_reads_again_when_the_range_changes() {
    let store = tempfile::tempdir().unwrap();
    let location = text(store.path());
    let ingest = |flags: &[&str]| {
        quire_with(&[&["ingest", "-", "--store", location], flags].concat(), &five_pages()).out
    };
    let stored = || numbered(&quire(&["export", "--to", "pages", "--store", location]).out);
    assert!(ingest(&["--pages", "3"]).contains("read: 1"));
    assert_eq!(stored(), ["3 Cormorant"]);
    assert!(quire(&["status", "--store", location]).out.contains(", pages 3,"));
    assert!(ingest(&["--pages", "3"]).contains("unchanged: 1"));
    assert!(ingest(&[]).contains("unchanged: 1"), "the store remembers the range");
    assert!(ingest(&["--reset-settings"]).contains("read: 1"));
    assert_eq!(stored().len(), SHIPS.len());
}
