//! `tests/store-format-1` was written by the first release, and every later one must open it whole.
//! It is never made again.

use std::fs;

use quire_engine::embed_hash;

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
fn format_1_is_searched_verified_and_followed_and_reading_leaves_it_untouched() {
    let store = copy();
    let ask = |command: &[&str]| quire(&[command, &["--store", text(store.path())]].concat());
    let state = tempfile::NamedTempFile::new().unwrap();
    let chunks = records(&ask(&["export", "--changes", text(state.path())]).out);
    assert!(chunks.len() > 3);
    for chunk in &chunks {
        assert_eq!(chunk["embed_hash"], embed_hash(chunk["embed_text"].as_str().unwrap()));
        let [words, id] = ["text", "id"].map(|field| chunk[field].as_str().unwrap());
        let place = records(&ask(&["locate", "--json", words, id]).out).remove(0);
        assert_eq!([&place["pages"], &place["source"]], [&chunk["pages"], &chunk["source"]]);
    }
    assert!(tree(store.path()) == tree(&root().join(FIXTURE)));

    let documents = tree(&store.path().join("documents"));
    let verified = ask(&["ingest", "--verify"]);
    assert_eq!((verified.code, &*verified.err), (Some(0), ""));
    assert!(tree(&store.path().join("documents")) == documents);

    // Its settings are known only from its recipe.
    ask(&["ingest", "tests/samples/minutes.txt"]);
    let added = records(&ask(&["export", "--changes", text(state.path())]).out);
    assert!(
        !added.is_empty()
            && added.iter().all(|chunk| chunk["source"] == "tests/samples/minutes.txt")
    );
    let status = ask(&["status"]).out;
    assert!(status.contains("chunk-max-tokens 256") && status.contains("languages pol,eng"));

    let (path, _) = documents.iter().find(|(path, _)| path.ends_with("text.md")).unwrap();
    fs::write(store.path().join("documents").join(path), "Other words.").unwrap();
    assert!(ask(&["ingest", "--verify"]).err.contains("do not agree with each other; mended"));
}

#[test]
fn a_mistyped_store_is_not_made() {
    let scratch = tempfile::tempdir().unwrap();
    assert!(quire(&["status", "--store", text(scratch.path())]).err.contains("is not a store"));
    assert_eq!(quire(&["export", "--store", text(&scratch.path().join("absent"))]).code, Some(1));
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}
