//! Records stay small however much a document says of itself, and long files are stored whole.

use std::fs;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{convert, quire, quire_with, records, text, tree};

/// A note's chunks, and its warnings.
fn chunks_of(note: &str) -> (Vec<Value>, String) {
    let run = quire_with(&["convert", "-", "--to", "chunks"], note.as_bytes());
    assert_eq!(run.code, Some(0), "{}", run.err);
    (records(&run.out), run.err)
}

fn note_with(links: usize, tags: usize) -> String {
    let links: String = (0..links).map(|n| format!("See [[Note {n:04}]].\n\n")).collect();
    let tags: String = (0..tags).map(|n| format!("On #topic{n:04}.\n\n")).collect();
    format!("# Index\n\n{links}{tags}")
}

fn length_of(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn links_and_tags_past_the_cap_are_counted_and_stay_in_the_text() {
    let note = note_with(530, 107);
    let (chunks, warnings) = chunks_of(&note);
    for chunk in &chunks {
        assert_eq!([length_of(&chunk["links"]), length_of(&chunk["tags"])], [500, 100]);
        assert_eq!([&chunk["links"][0], &chunk["links"][499]], ["Note 0000", "Note 0499"]);
    }
    assert!(warnings.contains("30 of 530") && warnings.contains("7 of 107"), "{warnings}");
    assert!(chunks.iter().any(|chunk| chunk["text"].as_str().unwrap().contains("Note 0529")));
    let json = records(&convert(note.as_bytes(), &["--to", "json"])).remove(0);
    assert_eq!(length_of(&json["metadata"]["links"]), 530);
}

#[test]
fn links_and_tags_at_the_cap_are_all_kept_without_a_warning() {
    let (chunks, warnings) = chunks_of(&note_with(500, 100));
    assert_eq!([length_of(&chunks[0]["links"]), length_of(&chunks[0]["tags"])], [500, 100]);
    assert_eq!(warnings, "");
}

#[test]
fn a_long_title_type_or_date_is_cut_and_a_long_link_left_out() {
    let long = "ż".repeat(1200);
    let longest_link = "ó".repeat(255);
    let note = format!(
        "---\ntitle: {long}\ntype: {long}\nmodified: 2024-05-01 {long}\n---\n\
         # Links\n\n[[{longest_link}]] and [[{longest_link}x]].\n"
    );
    let (chunks, warnings) = chunks_of(&note);
    for field in ["title", "doc_type"] {
        assert_eq!(chunks[0][field].as_str().unwrap().chars().count(), 1000, "{field}");
    }
    assert_eq!(chunks[0]["modified"], "2024-05-01");
    assert_eq!(chunks[0]["links"], Value::from([longest_link]));
    assert!(warnings.contains("of the title, and leave out 200"), "{warnings}");
    assert!(warnings.contains("1 of 2"), "{warnings}");
}

/// Its chunks take several parts of an upload, and more than is held for hashing.
#[test]
fn a_long_file_is_stored_whole_under_the_hash_of_its_edition() {
    let links: String = (0..400).map(|n| format!("  - \"[[{n:0250}]]\"\n")).collect();
    let sections: String = (0..180).map(|n| format!("## Part {n}\n\nWords.\n\n")).collect();
    let scratch = tempfile::tempdir().unwrap();
    let note = scratch.path().join("index.md");
    let store = scratch.path().join("store");
    fs::write(&note, format!("---\nrelated:\n{links}---\n{sections}")).unwrap();
    let ingest =
        quire(&["ingest", text(&note), "--store", text(&store), "--chunking-mode", "hybrid"]);
    assert_eq!(ingest.code, Some(0), "{}", ingest.err);

    let files = tree(&store);
    let stored = |name: &str| files.iter().find(|(path, _)| path.ends_with(name)).unwrap();
    let manifest: Value = serde_json::from_slice(&stored("manifest.json").1).unwrap();
    let converted = |form| {
        quire(&["convert", text(&note), "--to", form, "--chunking-mode", "hybrid"]).out.into_bytes()
    };
    let [markdown, pages, chunks, triples] =
        ["markdown", "pages", "chunks", "triples"].map(converted);
    assert!(chunks.len() > 16 << 20);
    let stamp = format!(",\"ingested\":{}", manifest["edition"]["ingested"]);
    let stored_chunks = str::from_utf8(&stored("chunks.jsonl").1).unwrap();
    assert!(stored_chunks.replace(&stamp, "").as_bytes() == chunks);

    let mut hash = Sha256::new();
    for file in [&stored("document.pb").1, &markdown, &pages, &chunks, &triples] {
        hash.update((file.len() as u64).to_le_bytes());
        hash.update(file);
    }
    assert_eq!(manifest["edition"]["folder"], hex::encode(&hash.finalize()[..8]));
}
