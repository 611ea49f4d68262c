//! What was lost or damaged shows in the exit status and in `status`, for as long as it is stored.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::archive::{Archive, HYBRID, sample};
use crate::support::{quire, records};

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn zip_with_three_unreadable_members() -> Vec<u8> {
    zip(&[
        ("note.txt", b"The rent is due in May."),
        ("torn.docx", b"PK\x03\x04cut short"),
        ("locked.pdf", &sample("cases/pdf-encrypted.pdf")),
        ("film.bin", &[1, 2, 3, 0, 200, 7]),
    ])
}

#[test]
fn convert_gives_what_it_could_read_and_fails() {
    let archive = Archive::with(&[("case.zip", &zip_with_three_unreadable_members())]);
    let run = quire(&["convert", "--to", "json", &archive.file("case.zip")]);
    assert_eq!(run.code, Some(1));
    assert!(run.out.contains("The rent is due in May."));
    let document = records(&run.out).remove(0);
    let losses = document["warnings"].as_array().unwrap().iter().map(|warning| {
        ["severity", "attachment", "cause"].map(|field| warning[field].as_str().unwrap())
    });
    let expected = [
        ["loss", "torn.docx", "corrupt"],
        ["loss", "locked.pdf", "encrypted"],
        ["loss", "film.bin", "unknown-format"],
    ];
    assert_eq!(losses.collect::<Vec<_>>(), expected);
}

#[test]
fn a_loss_lasts_as_long_as_its_document() {
    let archive = Archive::with(&[("case.zip", &zip_with_three_unreadable_members())]);
    let first: &[&str] = &[];
    for (flags, work) in [(first, "read: 1"), (first, "unchanged: 1"), (&HYBRID, "cut again: 1")] {
        let run = archive.ingest(flags);
        assert_eq!(run.code, Some(1), "{work}");
        assert!(run.out.contains(work) && run.out.contains("incomplete: 1"), "{}", run.out);
        assert_eq!(archive.findings(), ["incomplete corrupt"]);
        let status = archive.run(&["status"]).out;
        assert!(["torn.docx", "locked.pdf", "film.bin"].iter().all(|name| status.contains(name)));
    }
    archive.write("case.zip", zip(&[("note.txt", b"The rent is due in May.")]));
    assert_eq!(archive.ingest(&[]).code, Some(0));
    assert_eq!(archive.findings(), [""; 0]);
}

#[test]
fn damage_is_a_loss_inside_an_attachment_too() {
    let cut_short = b"{\\rtf1\\ansi The rent is due in May.\\par {\\b The deposit";
    for (name, content) in
        [("cut.rtf", cut_short.to_vec()), ("a.zip", zip(&[("cut.rtf", cut_short)]))]
    {
        let archive = Archive::with(&[(name, &content)]);
        assert_eq!(archive.ingest(&[]).code, Some(1), "{name}");
        assert_eq!(archive.findings(), ["incomplete damaged"]);
    }
}

#[test]
fn what_is_left_out_on_purpose_is_no_loss() {
    let archive = Archive::with(&[
        ("hidden.docx", &sample("cases/docx-hidden-text.docx")),
        ("case.zip", &zip(&[("note.txt", b"The rent is due."), ("empty.txt", b"")])),
        ("report.pdf", &sample("samples/harbour-report.pdf")),
    ]);
    let run = archive.ingest(&["--pages", "1"]);
    assert_eq!(run.code, Some(0), "{}", run.err);
    for note in ["hidden text was left out", "empty.txt", "only pages 1"] {
        assert!(run.err.contains(note), "{}", run.err);
    }
    assert_eq!(archive.findings(), [""; 0]);
}
