//! A chunk's address as the commands give it. Cutting itself is tested in `quire-chunk`.

use serde_json::{Value, json};

use crate::support::{convert, quire, quire_with, records, text};

const CODE: &str = "---\ntitle: Kodeks\n---\n\n# KODEKS\n\n## Dział I\n\n### Art. 26. (uchylony)\n\n\
    ### Art. 27.\n\n(uchylony)\n\n### Art. 28.\n\n(uchylony)\n\n### Art. 29.\n\n\
    § 1. The contract names the parties and the kind of work, and it also states:\n\n\
    1) the place where the work is to be done, and every other place that the parties agree on;\n\
    2) the pay for the work, with each of its parts, and the day on which it falls due.\n\n\
    § 2. The contract is made in writing before the work begins, and each party keeps a copy.\n\n\
    ### Art. 30.\n\n(uchylony)\n\n## Dział II\n\n### Art. 31.\n\n(uchylony)\n";

fn chunks(markdown: &str, flags: &[&str]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("code.md");
    std::fs::write(&file, markdown).unwrap();
    let run = quire(&[&["convert", text(&file), "--to", "chunks"], flags].concat());
    assert_eq!(run.code, Some(0), "{}", run.err);
    records(&run.out)
}

fn holding<'a>(chunks: &'a [Value], words: &str) -> &'a Value {
    chunks.iter().find(|chunk| chunk["text"].as_str().unwrap().contains(words)).unwrap()
}

#[test]
fn the_clause_is_in_records_attributes_triples_and_traces() {
    let flags = ["--chunk-max-tokens", "48", "--chunk-overlap", "0", "--chunking-mode", "hybrid"];
    let chunks = chunks(CODE, &flags);
    assert_eq!(holding(&chunks, "### Art. 29.")["clause"], json!(["§ 1"]));
    assert_eq!(holding(&chunks, "the pay")["clause"], json!(["§ 1", "2)"]));
    let record: quire_engine::ChunkRecord =
        serde_json::from_value(holding(&chunks, "the pay").clone()).unwrap();
    assert_eq!(json!(record.attributes()["clause"]), json!(["§ 1", "2)"]));

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("code.md");
    let store = folder.path().join("store");
    std::fs::write(&file, CODE).unwrap();
    let in_store = |command: &[&str]| quire(&[command, &["--store", text(&store)]].concat()).out;
    in_store(&[&["ingest", text(&file)], &flags[..]].concat());
    assert!(in_store(&["export", "--to", "turtle"]).contains("\"§ 1 > 2)\""));
    let stored = records(&in_store(&["export"]));
    let id = holding(&stored, "the pay")["id"].as_str().unwrap();
    assert!(in_store(&["trace", id]).contains("clause § 1 > 2)"));

    assert!(!in_store(&["status", "--json"]).contains("merging"));
    in_store(&[&["ingest", text(&file), "--chunk-min-tokens", "30"], &flags[..]].concat());
    assert!(records(&in_store(&["export"])).len() < stored.len());
}

#[test]
fn short_siblings_merge_under_their_common_path() {
    let chunks = chunks(CODE, &["--chunk-min-tokens", "60"]);
    let paths: Vec<_> = chunks.iter().map(|chunk| &chunk["heading_path"]).collect();
    let expected = json!([
        ["KODEKS", "Dział I"],
        ["KODEKS", "Dział I", "Art. 29."],
        ["KODEKS", "Dział I", "Art. 30."],
        ["KODEKS", "Dział II", "Art. 31."],
    ]);
    assert_eq!(json!(paths), expected);
    assert!(chunks[0]["text"].as_str().unwrap().ends_with("### Art. 28.\n\n(uchylony)"));

    let refused = quire_with(&["convert", "-", "--chunk-min-tokens", "257"], b"words");
    assert!(refused.err.contains("at most a chunk's 256 tokens"), "{}", refused.err);
    assert_eq!(convert(b"words", &["--chunk-min-tokens", "256"]), "words\n");
}

#[test]
fn an_html_aside_ends_its_section_and_a_figure_keeps_its_caption() {
    let page = "<!doctype html><h1>Rent</h1><aside><h1>Tip</h1><p>Pay early.</p></aside><p>It is due monthly.</p>\
        <figure><img src=a.png><figcaption>The house</figcaption></figure>\
        <table><tr><th>Room<th>Rent<tr><td>Studio<td>3100</table>\
        <table><caption>Fees</caption><tr><th>Fee<th>Sum<tr><td>Key<td>20</table>";
    let chunks = records(&convert(page.as_bytes(), &["--to", "chunks"]));
    assert_eq!(holding(&chunks, "early")["heading_path"], json!(["Rent", "Tip"]));
    assert_eq!(holding(&chunks, "monthly")["heading_path"], json!(["Rent"]));

    let document: Value =
        serde_json::from_str(&convert(page.as_bytes(), &["--to", "json"])).unwrap();
    assert_eq!(document["sections"][2], json!({"start": 1, "end": 3, "parent": 1}));
    let blocks = document["blocks"].as_array().unwrap();
    let captions = blocks.iter().filter(|block| block["content"].get("caption").is_some());
    assert_eq!(
        json!(captions.map(|caption| &caption["anchor"]).collect::<Vec<_>>()),
        json!([null, 7])
    );
}
