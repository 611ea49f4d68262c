//! A mail's attached PDF is cited as the PDF alone would be, under the attachment's name.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use crate::pdf_builder::{Page, pdf};
use crate::provenance::parse;
use crate::support::{convert, quire, quire_with, records, root, text};

fn report() -> Vec<u8> {
    std::fs::read(root().join("tests/samples/harbour-report.pdf")).unwrap()
}

/// Both attachments have a page 1.
fn mail() -> Vec<u8> {
    let invoice = pdf(&[Page::default().text(70.0, 300.0, 'R', 12.0, "Dredging is paid for.")]);
    let mut mail =
        "From: port@example.org\nTo: board@example.org\nSubject: Papers\nMIME-Version: 1.0\n\
        Content-Type: multipart/mixed; boundary=part\n\n--part\n\nBoth are attached.\n"
            .to_owned();
    for (name, content) in [("report.pdf", report()), ("invoice.pdf", invoice)] {
        mail += "--part\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n";
        mail += &format!("Content-Disposition: attachment; filename={name}\n\n");
        mail += &format!("{}\n", BASE64_STANDARD.encode(content));
    }
    (mail + "--part--\n").into_bytes()
}

fn places(records: &[Value], attachment: Option<&str>, fields: &[&str]) -> Vec<Vec<Value>> {
    let own = records.iter().filter(|record| record["attachment"].as_str() == attachment);
    own.map(|record| fields.iter().map(|field| record[field].clone()).collect()).collect()
}

#[test]
fn its_chunks_and_pages_have_its_own_numbers_and_boxes() {
    let fields = ["page", "pages", "boxes", "parser"];
    for form in ["chunks", "pages"] {
        let alone = records(&convert(&report(), &["--to", form]));
        let in_mail = records(&convert(&mail(), &["--to", form]));
        assert!(alone.len() > 1);
        assert_eq!(places(&in_mail, Some("report.pdf"), &fields), places(&alone, None, &fields));
        assert_eq!(places(&in_mail, Some("invoice.pdf"), &["page"]), [[1]]);
        assert_eq!(places(&in_mail, None, &["page"]), [[Value::Null]]);
    }
}

#[test]
fn its_blocks_have_its_own_pages_and_boxes() {
    let document = |bytes: &[u8]| records(&convert(bytes, &["--to", "json"])).remove(0);
    let boxes = |document: &Value, attachment: Value| -> Vec<Value> {
        let blocks = document["blocks"].as_array().unwrap().iter();
        let own =
            blocks.filter(|block| block["attachment"] == attachment && !block["page"].is_null());
        own.flat_map(|block| [block["page"].clone(), block["bounds"].clone()]).collect()
    };
    let alone = document(&report());
    let in_mail = document(&mail());
    assert_eq!(in_mail["metadata"]["attachments"][0]["name"], "report.pdf");
    assert_eq!(in_mail["metadata"]["attachments"][0]["pages"], alone["pages"]);
    assert!(!boxes(&alone, Value::Null).is_empty());
    assert_eq!(boxes(&in_mail, 0.into()), boxes(&alone, Value::Null));
}

#[test]
fn no_triple_gives_a_page_number_without_the_attachment() {
    let triples = parse(&convert(&mail(), &["--to", "triples", "--chunking-mode", "hybrid"]));
    let mut cited = Vec::new();
    for [subject, _, page] in triples.iter().filter(|[_, predicate, _]| predicate == "pageNumber") {
        let named = triples.iter().find(|[s, p, _]| s == subject && p == "attachment");
        let kind = subject.split(':').nth(1).unwrap();
        cited.push(format!("{kind} {page} of {}", named.expect(subject)[2]));
    }
    for expected in ["page 2 of report.pdf", "page 1 of invoice.pdf", "chunk 1 of invoice.pdf"] {
        assert!(cited.iter().any(|citation| citation == expected), "{cited:?}");
    }
    assert!(cited.iter().any(|citation| citation.starts_with("image")), "{cited:?}");
}

#[test]
fn trace_and_inspect_name_it() {
    let store = tempfile::tempdir().unwrap();
    let location = text(store.path());
    let ingest = ["ingest", "-", "--store", location, "--chunking-mode", "hybrid"];
    // The second time it is cut from its parsed form.
    for (tokens, work) in [("512", "read: 1"), ("256", "cut again: 1")] {
        let run = quire_with(&[&ingest[..], &["--chunk-max-tokens", tokens]].concat(), &mail());
        assert!(run.out.contains(work), "{}{}", run.out, run.err);
        let last = records(&quire(&["export", "--store", location]).out).pop().unwrap();
        let trace = quire(&["trace", "--store", location, last["id"].as_str().unwrap()]).out;
        assert!(trace.contains("from   stdin, attachment invoice.pdf, page 1, "), "{trace}");
        assert!(trace.contains("box    page 1: 70"), "{trace}");
    }
    let report = quire_with(&["inspect", "-"], &mail()).out;
    assert!(report.contains("Page 2 of report.pdf") && report.contains("Page 1 of invoice.pdf"));
}
