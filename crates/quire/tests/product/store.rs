//! `tests/store-format-1` was written by the first release, and every later one must open it whole.
//! It is never made again.

use std::fs;

use crate::support::{quire, records, root, text, tree};

const FIXTURE: &str = "tests/store-format-1";

fn copy() -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for (path, content) in tree(&root().join(FIXTURE)) {
        let path = copy.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    copy
}

#[test]
fn format_1_is_read_and_each_chunk_traced_to_its_file() {
    let status = records(&quire(&["status", "--json", "--store", FIXTURE]).out).remove(0);
    assert_eq!([&status["documents"], &status["failed"], &status["images"]], [4, 1, 2]);
    let chunks = records(&quire(&["export", "--store", FIXTURE]).out);
    assert!(chunks.len() > 3 && status["chunks"] == chunks.len());
    for chunk in &chunks {
        let trace = records(
            &quire(&["trace", "--json", "--store", FIXTURE, chunk["id"].as_str().unwrap()]).out,
        )
        .remove(0);
        for field in ["text", "heading_path", "page", "boxes", "source"] {
            assert_eq!(trace[field], chunk[field]);
        }
        let source =
            fs::read(root().join(FIXTURE).join(trace["stored_source"].as_str().unwrap())).unwrap();
        assert_eq!(trace["document_id"], quire_engine::content_id(&source));
    }
    assert!(quire(&["trace", "--store", FIXTURE, "urn:chunk:0"]).err.contains("no such id"));
}

#[test]
fn format_1_has_parsed_forms_that_still_give_their_text() {
    let files = tree(&root().join(FIXTURE));
    let parsed: Vec<_> = files.iter().filter(|(path, _)| path.ends_with("document.pb")).collect();
    assert_eq!(parsed.len(), 3);
    for (path, content) in parsed {
        let document = quire_document::Document::from_protobuf(content).unwrap();
        let stored =
            fs::read_to_string(root().join(FIXTURE).join(path).with_file_name("text.md")).unwrap();
        assert_eq!(quire_document::render(&document, quire_document::Furniture::Drop).text, stored);
    }
}

#[test]
fn format_1_takes_new_documents_and_a_newer_format_is_refused() {
    let store = copy();
    let ingest = || quire(&["ingest", "tests/samples/minutes.txt", "--store", text(store.path())]);
    assert_eq!(ingest().code, Some(0));
    assert!(quire(&["status", "--store", text(store.path())]).out.starts_with("5 documents"));

    fs::write(store.path().join("quire-store.json"), r#"{"format": 999, "recipe": 0}"#).unwrap();
    let refused = ingest();
    assert!(
        refused.code == Some(1)
            && refused.err.contains("format 999")
            && refused.err.contains("upgrade Quire")
    );
}

#[test]
fn a_mistyped_store_is_not_made() {
    let scratch = tempfile::tempdir().unwrap();
    assert!(quire(&["status", "--store", text(scratch.path())]).err.contains("is not a store"));
    assert_eq!(quire(&["export", "--store", text(&scratch.path().join("absent"))]).code, Some(1));
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}
