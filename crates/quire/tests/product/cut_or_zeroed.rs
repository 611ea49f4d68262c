//! A file that is cut short or has a zeroed run is refused or has a loss, wherever its format can tell.

use std::io::{Cursor, Write};

use quire_engine::{Control, Conversion, Engine, Ocr, Options, Source};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::archive::sample;
use crate::pdf_builder::{Page, pdf};
use crate::support::configuration;

const SENTENCE: &str = "The tenant pays the rent by the tenth day of each month.";

struct Judge(Engine);

impl Judge {
    fn new() -> Self {
        Self(Engine::start(configuration(1)))
    }

    fn read(&self, name: &str, bytes: &[u8]) -> Option<Conversion> {
        let source =
            Source { name: name.into(), bytes: bytes.to_vec().into(), ..Source::default() };
        let options = Options { ocr: Ocr::Off, ..Options::default() };
        self.0.run(&source, &options, &Control::default()).ok()
    }

    #[track_caller]
    fn expect_whole(&self, name: &str, bytes: &[u8]) {
        let read = self.read(name, bytes).expect(name);
        assert_eq!(read.losses().next(), None, "{name}");
    }

    /// The damaged copy must still be read, so that a refusal cannot pass for a loss.
    #[track_caller]
    fn expect_loss(&self, name: &str, whole: &[u8], damaged: &[u8]) {
        self.expect_whole(name, whole);
        let read = self.read(name, damaged).expect(name);
        assert!(read.losses().next().is_some() && read.is_partial(), "{name}: {read:?}");
    }
}

fn zeroed(bytes: &[u8], start: usize, count: usize) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    copy[start..start + count].fill(0);
    copy
}

fn places<'a>(bytes: &'a [u8], wanted: &'a [u8]) -> impl Iterator<Item = usize> {
    (0..bytes.len()).filter(move |at| bytes[*at..].starts_with(wanted))
}

fn place(bytes: &[u8], wanted: &[u8]) -> usize {
    places(bytes, wanted).next().unwrap()
}

fn stored_zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(*name, options).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A file of each text format, and whether that format says where it ends.
fn text_files() -> Vec<(&'static str, String, bool)> {
    let lines = |before: &str, after: &str| format!("{before}{SENTENCE}{after}\n").repeat(100);
    let mail = format!("From: a@example.org\nSubject: Rent\n\n{}", lines("", ""));
    let page = format!("<html><head></head><body>{}</body></html>", lines("<p>", "</p>"));
    vec![
        ("a.txt", lines("", ""), false),
        ("a.md", lines("- ", ""), false),
        ("a.rst", lines("- ", ""), false),
        ("a.csv", lines("1;", ""), false),
        ("a.eml", mail.clone(), false),
        ("a.mbox", format!("From a Mon Mar 3 10:00:00 2025\n{mail}\n").repeat(2), true),
        ("a.html", page, true),
        ("a.rtf", format!("{{\\rtf1 {}}}", lines("", "\\par")), true),
        ("a.xml", format!("<terms>{}</terms>", lines("<term>", "</term>")), true),
        ("a.json", format!("[{}1]", lines("\"", "\",")), true),
        ("lines.json", lines("{\"term\": \"", "\"}"), true),
    ]
}

#[test]
fn a_zeroed_run_in_text_is_a_loss() {
    let judge = Judge::new();
    for (name, text, _) in text_files() {
        let whole = text.as_bytes();
        for start in [whole.len() / 3, whole.len() - 64] {
            judge.expect_loss(name, whole, &zeroed(whole, start, 64));
        }
    }
}

#[test]
fn a_cut_is_a_loss_in_text_that_says_where_it_ends() {
    let judge = Judge::new();
    for (name, text, _) in text_files().into_iter().filter(|(.., has_end)| *has_end) {
        let cut = text.rfind("tenth").unwrap();
        judge.expect_loss(name, text.as_bytes(), &text.as_bytes()[..cut]);
    }
    for (name, whole) in [
        ("a.xml", "<a b='c'><!-- d --><e>f &amp; g<![CDATA[h]]></e></a>"),
        ("a.json", r#"{"a": [-1.5e+3, true, null, "b\u017c"]}"#),
    ] {
        for cut in 3..whole.len() {
            judge.expect_loss(name, whole.as_bytes(), &whole.as_bytes()[..cut]);
        }
    }
}

#[test]
fn sloppy_markup_and_padding_are_no_loss() {
    let judge = Judge::new();
    let binary_part = [
        &b"From: a@example.org\nSubject: Rent\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nRent\n--b\n\
        Content-Type: application/x-tar\nContent-Transfer-Encoding: binary\n\n"[..],
        &sample("cases/tar-two-notes.tar"),
        b"\n--b--\n",
    ];
    judge.expect_whole("a.eml", &binary_part.concat());
    judge.expect_whole("a.rtf", &[&b"{\\rtf1 Rent}"[..], &[0; 500]].concat());
    judge.expect_whole("a.html", b"<html><body><p>Rent < 900");
    judge.expect_whole("a.xml", b"<a>Smith & Sons<br></a>");
    judge.expect_whole("a.json", b"{\"rent\": {{ rent }}}");
}

#[test]
fn zeroed_pages_and_objects_of_a_pdf_are_a_loss() {
    let judge = Judge::new();
    let whole = pdf(&vec![Page::default().text(70.0, 300.0, 'R', 12.0, SENTENCE); 8]);
    let mut damaged = whole.clone();
    for (start, end) in places(&whole, b"BT ").zip(places(&whole, b"\nendstream")).skip(1) {
        damaged[start..end].fill(0);
    }
    judge.expect_loss("a.pdf", &whole, &damaged);

    let field = "<</Subtype/Widget/FT/Tx/Rect[70 400 300 420]/T(rent)/V(Nine hundred a month)>>";
    let form = pdf(&[Page::default().text(70.0, 300.0, 'R', 12.0, SENTENCE).annotation(field)]);
    judge.expect_loss("a.pdf", &form, &zeroed(&form, place(&form, field.as_bytes()), field.len()));

    let dynamic = sample("cases/pdf-xfa-form.pdf");
    judge.expect_loss("a.pdf", &dynamic, &zeroed(&dynamic, 604, 300));
}

#[test]
fn members_that_turn_unreadable_are_a_loss() {
    let judge = Judge::new();
    let zip = stored_zip(&[("a.txt", b"Rent"), ("b.txt", SENTENCE.as_bytes())]);
    judge.expect_loss("a.zip", &zip, &zeroed(&zip, place(&zip, b"tenant"), 6));
    let second_header = places(&zip, b"PK\x03\x04").nth(1).unwrap();
    judge.expect_loss("a.zip", &zip, &zeroed(&zip, second_header, 30));

    let tar = sample("cases/tar-two-notes.tar");
    let second_header = places(&tar, b"ustar").last().unwrap() / 512 * 512;
    judge.expect_loss("a.tar", &tar, &zeroed(&tar, second_header, 512));
    judge.expect_loss("a.tar", &tar, &tar[..second_header]);
}

#[test]
fn a_cut_zip_is_not_taken_for_a_zip_that_it_holds() {
    let inner = stored_zip(&[("b.txt", b"Deposit")]);
    let outer = stored_zip(&[("a.txt", b"Rent"), ("b.zip", &inner), ("c.txt", b"Notice")]);
    assert!(Judge::new().read("a.zip", &outer[..place(&outer, b"Notice")]).is_none());
}

#[test]
fn a_zeroed_run_in_an_office_file_is_a_loss() {
    let judge = Judge::new();
    let odt = sample("cases/odt-raised-figures.odt");
    let mut parts = ZipArchive::new(Cursor::new(&odt)).unwrap();
    let styles = parts.by_name("styles.xml").unwrap().data_start().unwrap() as usize;
    judge.expect_loss("a.odt", &odt, &zeroed(&odt, styles + 100, 64));

    let doc = sample("cases/doc-tracked-changes.doc");
    let (text, properties) = (6656, 7680);
    for sector in [text, properties] {
        judge.expect_loss("a.doc", &doc, &zeroed(&doc, sector, 512));
    }

    let msg = sample("cases/msg-outlook-message.msg");
    judge.expect_loss("a.msg", &msg, &zeroed(&msg, place(&msg, b"w\0t\0o\0r\0e\0k\0 \0o"), 40));
}

#[test]
fn a_cut_or_zeroed_scan_is_a_loss() {
    let judge = Judge::new();
    for name in ["jpg-exif-mirrored.jpg", "jp2-scan.jp2", "tiff-fax-two-pages.tif"] {
        let whole = sample(&format!("cases/{name}"));
        judge.expect_loss(name, &whole, &whole[..whole.len() * 3 / 4]);
    }
    let jpeg = sample("cases/jpg-exif-mirrored.jpg");
    judge.expect_loss("a.jpg", &jpeg, &zeroed(&jpeg, jpeg.len() / 2, 512));
}
