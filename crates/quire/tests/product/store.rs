//! The command on stores that earlier releases wrote. The fixtures are never made again.

use std::fs;

use quire_engine::embed_hash;

use crate::support::{quire, records, root, text, tree};

const FIXTURE: &str = "tests/store-format-1";
/// Its editions have seals, and it was cut to 512 tokens, which was then the default.
const SEALED: &str = "tests/store-format-1-sealed";

fn copy(fixture: &str) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for (path, content) in tree(&root().join(fixture)) {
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
    let store = copy(FIXTURE);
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
    let store = copy(FIXTURE);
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
    assert!(ask(&["ingest", "--verify"]).err.contains("do not agree with each other; repaired"));
}

#[test]
fn a_sealed_store_is_exported_as_it_was_written_and_each_chunk_is_traced_and_located() {
    let ask = |command: &[&str]| quire(&[command, &["--store", SEALED]].concat());
    let files = tree(&root().join(SEALED));
    let stored = files.iter().filter(|(path, _)| path.ends_with("chunks.jsonl"));
    let stored: Vec<_> =
        stored.flat_map(|(_, lines)| records(str::from_utf8(lines).unwrap())).collect();
    let exported = records(&ask(&["export"]).out);
    assert_eq!(records(&ask(&["status", "--json"]).out)[0]["chunks"], exported.len());
    assert!(exported.iter().all(|chunk| stored.contains(chunk)));
    // The others belong to versions that were kept for their ids.
    assert!(exported.len() > 8 && exported.len() < stored.len());
    for chunk in &stored {
        let [words, id] = ["text", "id"].map(|field| chunk[field].as_str().unwrap());
        assert_eq!(records(&ask(&["trace", "--json", id]).out)[0]["text"], words);
        if exported.contains(chunk) {
            let place = records(&ask(&["locate", "--json", words, id]).out).remove(0);
            assert_eq!([&place["pages"], &place["source"]], [&chunk["pages"], &chunk["source"]]);
        }
    }
    assert!(tree(&root().join(SEALED)) == files);
}

#[test]
fn a_sealed_store_keeps_its_settings_and_its_budget() {
    let store = copy(SEALED);
    let ask = |command: &[&str]| quire(&[command, &["--store", text(store.path())]].concat());
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("long.txt"), "The tide turned at noon. ".repeat(200)).unwrap();
    fs::write(scratch.path().join("excluded.tmp"), "A draft.").unwrap();
    let run = ask(&["ingest", text(scratch.path()), "--verify"]);
    assert!(run.code == Some(0) && run.out.contains("read: 1,"), "{}{}", run.out, run.err);
    let chunks = records(&ask(&["export", text(scratch.path())]).out);
    assert!((490..=512).contains(&chunks[0]["tokens"].as_u64().unwrap()));
    assert!(ask(&["status"]).out.contains("languages pol,eng"));

    // A document of format 1 is read once more, and its old ids stay, as the store was told.
    let lease = "tests/cases/docx-footnotes.docx";
    let before = records(&ask(&["export", "archive/footnotes.docx"]).out);
    assert!(ask(&["ingest", lease]).out.contains("read: 1,"));
    assert!(ask(&["ingest", lease]).out.contains("unchanged: 1,"));
    assert_eq!(ask(&["trace", before[0]["id"].as_str().unwrap()]).code, Some(0));
}

#[test]
fn a_mistyped_store_is_not_made() {
    let scratch = tempfile::tempdir().unwrap();
    assert!(quire(&["status", "--store", text(scratch.path())]).err.contains("is not a store"));
    assert_eq!(quire(&["export", "--store", text(&scratch.path().join("absent"))]).code, Some(1));
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}
