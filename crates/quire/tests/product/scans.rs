//! OCR and the models, with the real Tesseract and Table Transformer.

use std::io::Cursor;

use image::imageops::{self, FilterType};
use image::{GrayImage, ImageFormat};
use quire_document::Matrix;
use quire_engine::{Control, Engine, Options, Source, TableModel};
use serde_json::Value;

use crate::pdf_builder::{Page, pdf};
use crate::support::{configuration, convert, quire, quire_with, records, root};

const POLISH: [&str; 2] = ["--languages", "pol,eng"];

fn read(file: &str) -> Vec<u8> {
    std::fs::read(root().join("tests").join(file)).unwrap()
}

/// The title and first two paragraphs, at 300 dpi.
fn lease() -> GrayImage {
    image::load_from_memory(&read("scans/lease.png"))
        .unwrap()
        .crop_imm(0, 0, 2000, 800)
        .into_luma8()
}

fn png(page: &GrayImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    page.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

fn first_page(document: &[u8], flags: &[&str]) -> Value {
    records(&convert(document, &[&["--to", "pages"], flags].concat())).remove(0)
}

fn assert_reads_as_the_lease(page: &GrayImage) {
    let record = first_page(&png(page), &POLISH);
    let truth = String::from_utf8(read("scans/lease.txt")).unwrap();
    let truth = format!("# {}\n", truth.split("\n\n").take(3).collect::<Vec<_>>().join("\n\n"));
    let text = record["text"].as_str().unwrap();
    assert!(strsim::levenshtein(text, &truth) * 200 <= truth.chars().count(), "{text}");
    let diacritics = |text: &str| text.replace(|letter: char| letter.is_ascii(), "");
    assert!(strsim::levenshtein(&diacritics(text), &diacritics(&truth)) <= 1, "{text}");
    assert!(record["ocr"] == true && record["doubts"].is_null(), "{record}");
}

#[test]
fn polish_is_read_at_150_dpi_and_in_uneven_light() {
    assert_reads_as_the_lease(&imageops::thumbnail(&lease(), 1000, 400));
    let mut shaded = lease();
    for (x, _, pixel) in shaded.enumerate_pixels_mut() {
        pixel[0] = ((f32::from(pixel[0]) * 0.9 + 20.0) * (1.0 - 0.6 * x as f32 / 2000.0)) as u8;
    }
    assert_reads_as_the_lease(&shaded);
}

#[test]
fn polish_is_read_at_each_quarter_turn() {
    for turn in [imageops::rotate90, imageops::rotate180, imageops::rotate270] {
        assert_reads_as_the_lease(&turn(&lease()));
    }
}

#[test]
fn a_skewed_page_is_read_straight_and_cited_where_it_lies() {
    let page = lease();
    let tilt = Matrix::rotation(5.0).then(&Matrix::shift(100.0, 0.0));
    let back = tilt.inverse();
    let skewed = GrayImage::from_fn(2200, 1000, |x, y| {
        let (x, y) = back.point(x as f32, y as f32);
        imageops::interpolate_bilinear(&page, x, y).unwrap_or([255].into())
    });
    assert_reads_as_the_lease(&skewed);

    let document: Value = serde_json::from_str(&convert(&png(&skewed), &["--to", "json"])).unwrap();
    let title: quire_document::Rect =
        serde_json::from_value(document["blocks"][0]["bounds"].clone()).unwrap();
    let expected = tilt.rect(quire_document::Rect::new(100.0, 105.0, 1050.0, 175.0));
    assert!(
        expected.grown(30.0, 30.0).contains(&title) && title.grown(30.0, 30.0).contains(&expected),
        "{title:?}"
    );
}

#[test]
fn a_poor_fax_is_flagged_in_records_triples_and_the_summary() {
    let mut fax = imageops::resize(&lease(), 1000, 200, FilterType::Triangle);
    let mut seed = 1u32;
    for level in fax.iter_mut() {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        *level = if u32::from(*level) + (seed >> 25) > 215 { 255 } else { 0 };
    }
    let fax = png(&imageops::resize(&fax, 1000, 400, FilterType::Nearest));
    let store = tempfile::tempdir().unwrap();
    let run = quire_with(
        &["ingest", "-", "--store", store.path().to_str().unwrap(), POLISH[0], POLISH[1]],
        &fax,
    );
    assert!(
        run.out.contains("doubtful: 1") && run.err.contains("recognised poorly"),
        "{}{}",
        run.out,
        run.err
    );
    assert_eq!(first_page(&fax, &POLISH)["doubts"][0], "poor-quality");
    assert!(
        convert(&fax, &["--to", "triples", POLISH[0], POLISH[1]])
            .contains("quire:doubt \"poor-quality\"")
    );
}

#[test]
fn polish_read_as_english_is_flagged_unless_a_tag_names_its_language() {
    let doubts = first_page(&png(&lease()), &[])["doubts"].to_string();
    assert!(doubts.contains("no-polish-letters"), "{doubts}");

    let source = |tag: &str| Source {
        bytes: read("cases/pdf-scan-polish.pdf").into(),
        tags: vec![tag.into()],
        ..Source::default()
    };
    let engine = Engine::start(configuration(1));
    let run = |tag| engine.run(&source(tag), &Options::default(), &Control::default()).unwrap();
    let tagged = run("lang:pl");
    assert!(
        tagged.text().contains("lokalu położonego")
            && tagged.pages().next().unwrap().parser.contains(":pol@")
    );
    let unknown = run("lang:xyz");
    assert!(unknown.warnings.iter().any(|warning| warning.detail.contains("tesseract-ocr-xyz")));
}

#[test]
fn a_born_digital_pdf_loads_neither_tesseract_nor_a_model() {
    let options = Options { table_model: TableModel::Auto, ..Options::default() };
    let engine = Engine::start(configuration(1));
    let libraries_after = |file: &str| {
        let source = Source { bytes: read(file).into(), ..Source::default() };
        engine.run(&source, &options, &Control::default()).unwrap();
        let worker = std::fs::read_to_string("/proc/thread-self/children").unwrap();
        std::fs::read_to_string(format!("/proc/{}/maps", worker.trim())).unwrap()
    };
    let mapped = libraries_after("samples/harbour-report.pdf");
    assert!(
        mapped.contains("libpdfium") && !mapped.contains("tesseract") && !mapped.contains("onnx")
    );
    assert!(libraries_after("cases/pdf-scan-sideways.pdf").contains("libtesseract"));
}

#[test]
fn section_signs_dollars_and_raised_figures_are_told_apart() {
    let page = Page::default()
        .text(
            70.0,
            200.0,
            'R',
            12.0,
            "Zgodnie z \\247 4 oraz \\247 15 cena wynosi $ 80, a kara $ 35.",
        )
        .text(70.0, 220.0, 'R', 12.0, "Do umowy o prace stosuje sie odpowiednio art. 18")
        .text(337.0, 215.5, 'R', 8.0, "3")
        .text(346.0, 220.0, 'R', 12.0, "tej ustawy.");
    for languages in ["pol", "pol,eng", "eng,pol"] {
        let text = convert(
            &pdf(std::slice::from_ref(&page)),
            &["--ocr", "force", "--languages", languages],
        )
        .replace('\\', "");
        assert!(
            text.contains("z § 4 oraz § 15 cena wynosi $ 80, a kara $ 35."),
            "{languages}: {text}"
        );
        assert!(text.contains("art. 18³ tej"), "{languages}: {text}");
    }
}

#[test]
fn the_order_of_the_languages_costs_no_accent() {
    let picture = png(&lease());
    assert_eq!(convert(&picture, &["--languages", "eng,pol"]), convert(&picture, &POLISH));
}

#[test]
fn each_ocr_mode_does_what_it_says() {
    let off = quire(&["convert", "--ocr", "off", "tests/cases/pdf-scan-polish.pdf"]);
    assert!(off.out.is_empty() && off.err.contains("OCR is off"), "{}", off.err);
    let digital =
        pdf(&[Page::default().text(70.0, 200.0, 'R', 12.0, "These words are in the text layer.")]);
    let forced = first_page(&digital, &["--ocr", "force"]);
    assert!(
        forced["ocr"] == true && forced["text"] == "These words are in the text layer.\n",
        "{forced}"
    );

    let picture = base64::Engine::encode(
        &base64::prelude::BASE64_STANDARD,
        read("cases/png-light-on-dark.png"),
    );
    let page =
        format!("<html><p>Before.</p><img src='data:image/png;base64,{picture}'><p>After.</p>");
    let off = quire_with(&["convert", "-", "--ocr", "off"], page.as_bytes());
    assert!(off.out == "Before.\n\nAfter.\n" && off.err.contains("OCR is off"), "{}", off.err);
    let with_pictures = first_page(page.as_bytes(), &["--ocr", "pictures"]);
    let text = with_pictures["text"].as_str().unwrap();
    assert!(
        text.starts_with("Before.\n\nThe second sheet") && text.ends_with("March.\n\nAfter.\n"),
        "{text}"
    );
    assert_eq!(with_pictures["ocr"], true);
    assert_eq!(convert(page.as_bytes(), &[]), text);
}

#[test]
fn a_page_with_few_words_and_much_that_was_not_read_says_so() {
    let outline = |page: Page, n: u16| {
        let (x, y) = (60 + n % 20 * 20, 300 + n / 20 * 30);
        page.raw(&format!("{x} {y} m {x} {} {} {} {} {y} c f", y + 12, x + 8, y + 12, x + 8))
    };
    // Painted over, they stand for any outlines that OCR makes nothing of.
    let start = Page::default().text(70.0, 100.0, 'R', 12.0, "Poster");
    let poster = pdf(&[(0..100).fold(start, outline).raw("1 g 50 290 420 160 re f")]);
    for (ocr, document) in [("auto", poster), ("off", read("cases/pdf-scan-with-stamp.pdf"))] {
        let run = quire_with(&["convert", "--ocr", ocr, "-"], &document);
        assert!(run.err.contains("may hold text that was not read"), "{ocr}: {}", run.err);
    }
}

#[test]
fn a_picture_in_a_pdf_gives_its_text_when_asked() {
    let picture = imageops::crop_imm(&lease(), 60, 80, 1040, 120).to_image();
    let image = format!(
        "q 260 0 0 30 70 500 cm BI /W 1040 /H 120 /CS/G /BPC 8 /F/AHx ID {}> EI Q",
        hex::encode(&*picture)
    );
    let document =
        pdf(&[Page::default().text(70.0, 200.0, 'R', 11.0, "The sign read:").raw(&image)]);
    assert_eq!(convert(&document, &POLISH), "The sign read:\n");
    let text = convert(&document, &["--ocr", "pictures", POLISH[0], POLISH[1]]);
    assert_eq!(text, "The sign read:\n\nUmowa najmu lokalu użytkowego\n");
}

#[test]
fn what_is_not_installed_is_named_at_the_start() {
    let empty = tempfile::tempdir().unwrap();
    for (flags, advice) in [
        (&["--languages", "pl+xyz"][..], "install tesseract-ocr-xyz"),
        (
            &["--table-model", "auto", "--models-dir", empty.path().to_str().unwrap()],
            "quire setup --table-model auto",
        ),
        (
            &["--layout-model", "heron", "--models-dir", empty.path().to_str().unwrap()],
            "quire setup --layout-model heron",
        ),
    ] {
        let run = quire(&[&["convert", "tests/samples/minutes.txt"], flags].concat());
        assert!(run.code == Some(1) && run.err.contains(advice), "{}", run.err);
    }
}

#[test]
fn a_torn_or_oversized_picture_is_refused() {
    let picture = read("scans/lease.png");
    let torn = quire_with(&["convert", "-"], &picture[..picture.len() / 2]);
    assert!(torn.code == Some(1) && torn.err.contains("damaged"), "{}", torn.err);
    let large = quire_with(&["convert", "--max-megapixels", "1", "-"], &picture);
    assert!(large.code == Some(1) && large.err.contains("--max-megapixels"), "{}", large.err);
}

#[test]
fn the_table_model_gives_the_grid_and_the_layer_gives_the_words() {
    let rows = [
        ["Port", "Ships", "Tonnes"],
        ["Gdynia", "412", "28,100"],
        ["Elblag", "37", "910"],
        ["Police", "96", "1,730"],
    ];
    let mut page = Page::default()
        .line(60.0, 186.0, 400.0, 186.0)
        .line(60.0, 206.0, 400.0, 206.0)
        .line(60.0, 268.0, 400.0, 268.0);
    for (row, y) in rows.iter().zip([200.0, 220.0, 240.0, 260.0]) {
        for (cell, x) in row.iter().zip([70.0, 200.0, 320.0]) {
            page = page.text(x, y, 'R', 11.0, cell);
        }
    }
    let record = first_page(&pdf(&[page]), &["--table-model", "always"]);
    assert!(record["parser"].as_str().unwrap().starts_with("pdfium+layout+tatr@"), "{record}");
    for row in rows {
        assert!(
            record["text"].as_str().unwrap().contains(&format!("| {} |", row.join(" | "))),
            "{record}"
        );
    }
}

#[test]
fn a_layout_model_guides_the_page_and_a_broken_one_leaves_it_to_geometry() {
    let page = Page::default().text(70.0, 98.0, 'R', 11.0, "Fees and charges");
    let document = pdf(&[page.text(70.0, 130.0, 'R', 11.0, "Mooring is paid by the day")]);
    let unguided = "Fees and charges\n\nMooring is paid by the day\n";
    assert_eq!(convert(&document, &[]), unguided);
    for model in ["tests/scans/layout-uint8.onnx", "tests/scans/layout-float.onnx"] {
        let record = first_page(&document, &["--layout-model", model]);
        assert_eq!(record["text"], format!("# {unguided}"));
        assert!(record["parser"].as_str().unwrap().contains("+heron@"));
        assert!(
            convert(&document, &["--layout-model", model, "--to", "triples"]).contains("tg:Image")
        );
    }
    let run =
        quire_with(&["convert", "-", "--to", "pages", "--layout-model", "README.md"], &document);
    let record = &records(&run.out)[0];
    assert!(record["text"] == unguided && record["parser"] == "pdfium+layout+fallback", "{record}");
    assert!(run.err.contains("[model-failed]"), "{}", run.err);
}
