//! The triples, read back by a Turtle parser.

use oxttl::TurtleParser;

use crate::support::{convert, quire, records};

const REPORT: &str = "tests/samples/harbour-report.pdf";

/// Subject, the predicate's last part, and object, without brackets or quotes.
pub fn parse(turtle: &str) -> Vec<[String; 3]> {
    let bare = |term: String| term.trim_matches(['<', '>', '"']).to_owned();
    let triples = TurtleParser::new().for_slice(turtle).map(Result::unwrap);
    let last_part = |iri: &str| iri.rsplit(['#', '/', ':']).next().unwrap().to_owned();
    triples
        .map(|triple| {
            [
                bare(triple.subject.to_string()),
                last_part(triple.predicate.as_str()),
                bare(triple.object.to_string()),
            ]
        })
        .collect()
}

#[test]
fn a_chunk_is_cut_from_its_pages_by_its_triples_and_an_image_derives_from_its_page() {
    let output = |form| {
        quire(&[
            "convert",
            REPORT,
            "--to",
            form,
            "--chunking-mode",
            "hybrid",
            "--chunk-max-tokens",
            "64",
        ])
        .out
    };
    let triples = parse(&output("triples"));
    let pages = records(&output("pages"));
    let value = |subject: &str, predicate: &str| {
        &triples.iter().find(|[s, p, _]| s == subject && p == predicate).unwrap()[2]
    };
    for chunk in records(&output("chunks")) {
        let id = chunk["id"].as_str().unwrap();
        let from_parent =
            pages.iter().skip_while(|page| page["id"] != **value(id, "wasDerivedFrom"));
        let letters = from_parent.flat_map(|page| page["text"].as_str().unwrap().chars());
        let cut: String = letters
            .skip(value(id, "charOffset").parse().unwrap())
            .take(value(id, "charLength").parse().unwrap())
            .collect();
        assert_eq!(cut, chunk["text"]);
        assert!(value(value(id, "wasDerivedFrom"), "wasDerivedFrom").starts_with("urn:sha256:"));
    }
    let [image, ..] =
        triples.iter().find(|[_, _, object]| object == "https://trustgraph.ai/ns/Image").unwrap();
    assert_eq!(pages[0]["id"], **value(image, "wasDerivedFrom"));
    assert!(triples.iter().all(|[_, predicate, _]| predicate != "startedAtTime"));
}

#[test]
fn a_notes_tags_and_links_are_literals_whatever_they_hold() {
    let note = "---\ntags: ['a> <b', najem]\ntype: umowa\n---\n# Tytuł\n\nZob. [[Aneks \"2\"#Czynsz|aneks]] i #pilne, nie `#kod` ani #5.\n";
    let triples = parse(&convert(note.as_bytes(), &["--to", "triples"]));
    let values = |predicate: &str| {
        triples
            .iter()
            .filter(|[_, p, _]| p == predicate)
            .map(|[_, _, o]| o.as_str())
            .collect::<Vec<_>>()
    };
    assert_eq!(values("tag"), ["a> <b", "najem", "pilne"]);
    assert_eq!(values("linksTo").len(), 1);
    let chunk = &records(&convert(note.as_bytes(), &["--to", "chunks"]))[0];
    assert_eq!(
        (&chunk["links"][0], &chunk["doc_type"], &chunk["title"]),
        (&"Aneks \"2\"".into(), &"umowa".into(), &"Tytuł".into())
    );
}
