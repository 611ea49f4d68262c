//! A job that is given the words of its last run recognises nothing, and gives the same result.

use quire_document::{Content, Document, Format, PageIndex, Picture};
use quire_pdf::{Effort, Ocr, Recognition};

use crate::pdf_builder::{Page, pdf};
use crate::support::{markdown, reader, test_file, with_file};

/// The draft of a file's first page, as `Debug` writes it.
fn read_page(bytes: &[u8], ocr: Ocr, words: Vec<u8>) -> (String, Recognition) {
    with_file(bytes, move |mut file, _| {
        let mut reader = reader(ocr, "eng");
        reader.recall(&words);
        let draft = reader.read_page(&mut file, PageIndex(0), Effort::Full, &mut || ()).unwrap();
        (format!("{draft:?}"), reader.take_recognition())
    })
}

fn counts(recognition: &Recognition) -> (u32, u32) {
    (recognition.recognised, recognition.reused)
}

#[test]
fn a_scan_gives_the_same_draft_from_its_stored_words() {
    let scan = test_file("cases/pdf-scan-with-stamp.pdf");
    let (draft, first) = read_page(&scan, Ocr::Auto, b"not words".to_vec());
    assert_eq!(counts(&first), (1, 0));
    let (same_draft, again) = read_page(&scan, Ocr::Auto, first.words.clone());
    assert_eq!(counts(&again), (0, 1));
    assert_eq!(same_draft, draft);
    assert_eq!(again.words, first.words);
}

#[test]
fn a_picture_that_a_document_repeats_is_recognised_once() {
    let data = test_file("cases/png-light-on-dark.png");
    let picture = Picture { mime: "image/png".into(), data, ..Picture::default() };
    let mut reader = reader(Ocr::Auto, "eng");
    let mut read = |words: &[u8]| {
        let mut document = Document::new(Format::Docx, "word");
        document.push(Content::Picture(picture.clone()));
        document.push(Content::Picture(picture.clone()));
        reader.recall(words);
        reader.read_pictures(&mut document, &mut || ()).unwrap();
        (document, reader.take_recognition())
    };
    let (document, first) = read(&[]);
    assert_eq!(markdown(&document).matches("The second sheet").count(), 2);
    assert_eq!(counts(&first), (1, 1));
    let (same_document, again) = read(&first.words);
    assert_eq!(counts(&again), (0, 2));
    assert_eq!(same_document, document);
}

#[test]
fn only_a_suspect_text_layer_depends_on_the_dictionaries() {
    let sound = pdf(&[Page::default().text(70.0, 200.0, 'R', 12.0, "These words are sound.")]);
    assert!(!read_page(&sound, Ocr::Auto, Vec::new()).1.was_consulted);

    let suspect = test_file("cases/pdf-wrong-code-page.pdf");
    let (_, recognition) = read_page(&suspect, Ocr::Off, Vec::new());
    assert!(recognition.was_consulted && recognition.words.is_empty());
}
