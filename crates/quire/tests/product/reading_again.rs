//! A change of settings or of code reads only the documents that it can affect, and recognises none twice.

use std::fs;

use serde_json::Value;

use crate::archive::{Archive, HYBRID, sample};
use crate::support::tree;

const RECOGNISED: &str = "recognised: 1, with stored words: 0";
const REUSED: &str = "recognised: 0, with stored words: 1";

/// Raising a step's version leaves a store with a lower one, which is what this gives the store.
fn raise_version(archive: &Archive, step: &str) {
    for (path, content) in tree(&archive.store) {
        if path.ends_with("manifest.json") {
            let mut manifest: Value = serde_json::from_slice(&content).unwrap();
            let place = format!("/edition/recipe/reading/{step} version");
            if let Some(version) = manifest.pointer_mut(&place) {
                *version =
                    (version.as_str().unwrap().parse::<u32>().unwrap() - 1).to_string().into();
            }
            fs::write(archive.store.join(path), manifest.to_string()).unwrap();
        }
    }
}

#[track_caller]
fn expect(archive: &Archive, flags: &[&str], phrases: [&str; 2]) {
    let run = archive.ingest(flags);
    assert!(phrases.iter().all(|phrase| run.out.contains(phrase)), "{}{}", run.out, run.err);
}

#[test]
fn a_new_layout_lays_a_scan_out_again_with_no_recognition() {
    let archive = Archive::with(&[
        ("scan.pdf", &sample("cases/pdf-scan-polish.pdf")),
        ("lease.docx", &sample("samples/umowa-najmu.docx")),
    ]);
    expect(&archive, &["--languages", "pol", HYBRID[0], HYBRID[1]], ["read: 2", RECOGNISED]);
    let chunks = archive.ask(&["export"]);
    assert!(chunks.iter().any(|chunk| chunk["ocr"] == true));

    raise_version(&archive, "layout");
    assert_eq!(archive.findings(), ["stale version"]);
    expect(&archive, &[], ["read: 1, cut again: 0, unchanged: 1", REUSED]);
    assert_eq!(archive.ask(&["export"]), chunks);
    assert_eq!(archive.findings(), [""; 0]);

    // The words outlast a reading that has no use for them.
    archive.expect(&["--ocr", "off"], "without text: 1");
    expect(&archive, &["--ocr", "auto"], ["without text: 0", REUSED]);

    let (words, _) = tree(&archive.store)
        .into_iter()
        .find(|(path, _)| path.file_name().unwrap().to_str().unwrap().starts_with("words-"))
        .unwrap();
    fs::write(archive.store.join(words), "damaged").unwrap();
    raise_version(&archive, "layout");
    expect(&archive, &[], ["read: 1", RECOGNISED]);
    raise_version(&archive, "layout");
    expect(&archive, &[], ["read: 1", REUSED]);

    archive.run(&["remove", &archive.file("scan.pdf")]);
    assert!(
        tree(&archive.store).iter().all(|(path, _)| !path.to_str().unwrap().contains("words-"))
    );
}

#[test]
fn a_new_reader_reuses_the_words_of_a_picture_in_an_office_file() {
    let archive = Archive::with(&[("pasted.docx", &sample("cases/docx-pasted-scan.docx"))]);
    expect(&archive, &[], ["read: 1", RECOGNISED]);
    let pages = archive.pages();
    raise_version(&archive, "rtf");
    archive.expect(&[], "read: 0");
    raise_version(&archive, "docx");
    expect(&archive, &[], ["read: 1", REUSED]);
    assert_eq!(archive.pages(), pages);
}

#[test]
fn other_languages_read_no_docx_and_no_born_digital_pdf() {
    let archive = Archive::with(&[
        ("scan.pdf", &sample("cases/pdf-scan-polish.pdf")),
        ("lease.docx", &sample("samples/umowa-najmu.docx")),
        ("report.pdf", &sample("samples/harbour-report.pdf")),
        ("minutes.txt", &sample("samples/minutes.txt")),
    ]);
    archive.expect(&["--languages", "eng"], "read: 4");
    // The others are cut again, since the languages also guide each record's `lang`.
    expect(&archive, &["--languages", "pol"], ["read: 1, cut again: 3", RECOGNISED]);
    assert!(archive.pages().concat().contains("lokalu położonego"));
}

#[test]
fn an_option_reads_only_the_documents_that_it_is_for() {
    let archive = Archive::with(&[
        ("rents.csv", b"room;rent\nstore;900\noffice;750\n"),
        ("report.pdf", &sample("samples/harbour-report.pdf")),
        ("minutes.txt", &sample("samples/minutes.txt")),
    ]);
    archive.expect(&["--ocr", "off"], "read: 3");
    archive.expect(&["--spreadsheets", "prose"], "read: 1, cut again: 0, unchanged: 2");
    archive.expect(&["--pages", "1"], "read: 1, cut again: 0, unchanged: 2");
    // Cutting again keeps what each document's reading used.
    archive.expect(&HYBRID, "read: 0, cut again: 3");
    archive.expect(&["--pages", "1-"], "read: 1, cut again: 0, unchanged: 2");
}
