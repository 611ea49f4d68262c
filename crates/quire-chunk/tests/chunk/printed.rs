//! What a chunk takes from its printed words: their boxes and their confidence.

use quire_chunk::{Quotation, addresses};
use quire_document::{
    Block, Confidence, Content, Document, Furniture, MarkKind, Page, PrintedWord, PrintedWords,
    Rect, TextBuilder, render,
};

use crate::support::{blocks, cut, outlined};

/// Puts the words side by side on page 1, each ten points wide.
fn printed(block: Block, spellings: &str, confidence: Option<f32>) -> Block {
    let mut words = PrintedWords::default();
    for (spelling, place) in spellings.split(' ').zip(0u8..) {
        let left = 10.0 * f32::from(place);
        let bounds = Rect::new(left, 0.0, left + 10.0, 10.0);
        words.push(PrintedWord { spelling, bounds, confidence: confidence.map(Confidence::new) });
    }
    Block { page: Some(1), words: Some(Box::new(words)), ..block }
}

fn scan(paragraphs: &[(&str, Option<f32>)], quality: f32) -> Document {
    let block = |(source, confidence): &(&str, Option<f32>)| {
        printed(blocks(source).remove(0), source.trim_start_matches("# "), *confidence)
    };
    let pages = vec![Page { ocr: true, quality, ..Page::new(1, 600.0, 800.0) }];
    Document { pages, ..outlined(paragraphs.iter().map(block).collect()) }
}

fn qualities(document: &Document) -> Vec<f32> {
    cut(document, "", 512, 0).chunks.iter().map(|chunk| chunk.quality).collect()
}

#[test]
fn a_smudged_section_is_poor_and_a_clean_one_on_its_page_is_not() {
    let document = scan(&[("# Clean words", Some(0.96)), ("# Dirty words", Some(0.6))], 0.78);
    assert_eq!(qualities(&document), [0.96, 0.6]);
}

#[test]
fn a_chunk_that_is_its_whole_page_has_the_pages_quality() {
    let document = scan(&[("Rent is due", Some(0.96)), ("on day 10", Some(0.6))], 0.71);
    assert_eq!(qualities(&document), [0.71]);
}

#[test]
fn a_doubted_number_counts_only_against_its_own_chunk() {
    let document = scan(&[("# Rent", Some(0.65)), ("# 3100", Some(0.65))], 0.62);
    assert_eq!(qualities(&document), [0.65, 0.62]);
}

#[test]
fn words_that_were_stored_without_confidences_have_their_pages_quality() {
    assert_eq!(qualities(&scan(&[("# Rent", None), ("# Notice", None)], 0.78)), [0.78; 2]);
}

#[test]
fn raised_and_lowered_words_are_found_with_their_own_boxes() {
    let mut text = TextBuilder::default();
    for (base, kind, shifted) in [
        ("CO", MarkKind::Lowered, "2"),
        (" v", MarkKind::Lowered, "max"),
        (" 18", MarkKind::Raised, "3a"),
    ] {
        text.push(base);
        text.push_marked(shifted, kind);
    }
    let block = printed(Content::Paragraph(text.finish()).into(), "CO2 vmax 18³ᵃ", None);
    let document = outlined(vec![block]);
    let rendered = render(&document, Furniture::Drop);
    assert_eq!(rendered.text, "CO₂ v_{max} 18³ᵃ\n");
    for (words, left) in [("CO2", 0.0), ("vmax", 10.0), ("v_{max}", 10.0), ("18³ᵃ", 20.0)] {
        let places = Quotation::new(words).unwrap().find_in(&rendered.text);
        let address = addresses(&document, &rendered, &places).remove(0);
        let bounds: Vec<Rect> = address.boxes.iter().map(|line| line.bounds).collect();
        assert_eq!(bounds, [Rect::new(left, 0.0, left + 10.0, 10.0)], "{words}");
    }
}
