//! A chunk's address and context, and the merging of short sections.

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

fn context(chunk: &Value) -> &str {
    chunk["embed_text"].as_str().unwrap().split_once("\n\n").unwrap().0
}

#[test]
fn each_article_has_its_own_path_even_with_no_text() {
    let chunks = chunks(CODE, &[]);
    assert_eq!(chunks.len(), 6);
    for (chunk, number) in chunks.iter().zip(26..) {
        assert!(chunk["heading_path"][2].as_str().unwrap().starts_with(&format!("Art. {number}.")));
        assert_eq!(chunk["text"].as_str().unwrap().matches("Art.").count(), 1);
    }
    let whole_article = holding(&chunks, "§ 2.");
    assert_eq!(context(whole_article), "KODEKS > Dział I > Art. 29.");
    assert_eq!(whole_article["clause"], json!([]));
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
fn the_nearest_headings_are_the_last_to_leave_the_context() {
    let code = "---\ntitle: Labour Code\n---\n\n# Part One General rules for all kinds of work\n\n\
        ## Chapter II The making and the ending of a contract\n\n### Art. 29.\n\nIt is in writing.\n";
    for (budget, expected) in [
        (
            "96",
            "Labour Code > Part One… > Chapter II The making and the ending of a contract > Art. 29.",
        ),
        ("56", "Labour Code > … > Chapter II The… > Art. 29."),
        ("36", "Labour Code > … > Art. 29."),
        ("16", "Art. 29."),
    ] {
        let chunks = chunks(code, &["--chunk-max-tokens", budget]);
        assert_eq!(context(holding(&chunks, "writing")), expected);
    }
}

#[test]
fn a_row_that_is_too_long_is_cut_between_cells_and_never_in_a_tag_or_a_figure() {
    let cells: String = (0..40).map(|n| format!("<td>{n} 407.{n}5</td>")).collect();
    for first in ["<td colspan=2>Sum</td>", "<td>Sum</td><td>All</td>"] {
        let head: String = (0..42).map(|n| format!("<th>C{n}</th>")).collect();
        let page = format!("<!doctype html><table><tr>{head}</tr><tr>{first}{cells}</tr></table>");
        let flags = ["--to", "chunks", "--chunk-max-tokens", "64"];
        let chunks = records(&convert(page.as_bytes(), &flags));
        let texts: Vec<&str> = chunks.iter().map(|chunk| chunk["text"].as_str().unwrap()).collect();
        assert!(texts.len() > 4);
        for text in &texts {
            assert_eq!(text.matches('<').count(), text.matches('>').count(), "{text}");
        }
        for figure in (0..40).map(|n| format!("{n} 407.{n}5")) {
            assert!(texts.iter().any(|text| text.contains(&figure)), "{figure}: {texts:#?}");
        }
    }
}
