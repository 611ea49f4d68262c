//! `quire locate`, and the boxes that it and chunks share.

use serde_json::{Value, json};

use crate::archive::{Archive, HYBRID};
use crate::pdf_builder::{Page, pdf};
use crate::support::{convert, quire, records, text};

fn lease() -> Vec<u8> {
    let first = Page::default()
        .text(70.0, 100.0, 'B', 18.0, "Rent")
        .text(70.0, 140.0, 'R', 12.0, "1. The landlord hands over the keys on the first day.")
        .text(70.0, 170.0, 'R', 12.0, "2. The tenant pays the \"Base Rent\" of 900 within fourteen days of the end\nof each month, and keeps the receipt for a year.");
    let second = Page::default().text(
        70.0,
        100.0,
        'R',
        12.0,
        "The deposit is returned within fourteen days.",
    );
    pdf(&[first, second])
}

fn edge(page_box: &Value, name: &str) -> f64 {
    page_box[name].as_f64().unwrap()
}

#[test]
fn a_quotation_is_found_with_its_address_in_a_store_a_file_or_a_chunk() {
    let archive =
        Archive::with(&[("lease.pdf", &lease()), ("note.txt", "Żółć: within 14 days.".as_bytes())]);
    archive.ingest(&[HYBRID[0], HYBRID[1], "--chunk-max-tokens", "32"]);
    let words = "“base rent” of 900  WITHIN fourteen days of the end of each month";
    let [place] = archive.ask(&["locate", "--json", words]).try_into().unwrap();
    assert_eq!(
        json!([place["source"], place["heading_path"], place["clause"], place["page"]]),
        json!([archive.file("lease.pdf"), ["Rent"], ["2"], 1])
    );
    let [offset, length] =
        ["char_offset", "char_length"].map(|name| place[name].as_u64().unwrap() as usize);
    let cited: String = convert(&lease(), &[]).chars().skip(offset).take(length).collect();
    assert_eq!(place["text"], cited);
    let [end_of_line, start_of_line] = &place["boxes"].as_array().unwrap()[..] else {
        panic!("{place}")
    };
    assert!(edge(end_of_line, "left") > 180.0 && edge(start_of_line, "right") < 160.0, "{place}");

    let in_file = records(&quire(&["locate", "--json", words, &archive.file("lease.pdf")]).out);
    assert_eq!(in_file[0]["boxes"], place["boxes"]);

    assert_eq!(archive.ask(&["locate", "--json", "within fourteen days"]).len(), 2);
    let chunks = archive.ask(&["export"]);
    let chunk =
        chunks.iter().find(|chunk| chunk["page"] == 2 || chunk["pages"] == json!([1, 2])).unwrap();
    let in_chunk =
        archive.ask(&["locate", "--json", "within fourteen days", chunk["id"].as_str().unwrap()]);
    assert_eq!(Vec::from_iter(in_chunk.iter().map(|place| &place["page"])), [2]);

    let note = archive.file("note.txt");
    assert_eq!(archive.ask(&["locate", "--json", "within 14"])[0]["char_offset"], 6);
    for absent in [&["rent of 90"][..], &["rent of 9000"], &["zolc"], &["fourteen days", &note]] {
        let run = archive.run(&[&["locate"], absent].concat());
        assert_eq!((run.code, &*run.out), (Some(1), ""), "{absent:?}");
    }
}

#[test]
fn the_picture_is_marked_where_the_words_are_and_nowhere_else() {
    let archive = Archive::with(&[("lease.pdf", &lease())]);
    archive.ingest(&[]);
    let file = archive.store.with_file_name("marked.png");
    let place = archive.ask(&["locate", "--json", "deposit", "--picture", text(&file)]).remove(0);
    let picture = image::open(file).unwrap().into_rgb8();
    let pages = records(&convert(&lease(), &["--to", "json"])).remove(0);
    let points_per_pixel = edge(&pages["pages"][1], "width") / f64::from(picture.width());
    let marked =
        picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 200 && pixel[2] < 100);
    let (xs, ys): (Vec<u32>, Vec<u32>) = marked.map(|(x, y, _)| (x, y)).unzip();
    let edges = [
        ("left", xs.iter().min()),
        ("right", xs.iter().max()),
        ("top", ys.iter().min()),
        ("bottom", ys.iter().max()),
    ];
    for (name, pixel) in edges {
        let drawn = f64::from(*pixel.unwrap()) * points_per_pixel;
        assert!((drawn - edge(&place["boxes"][0], name)).abs() < 2.5, "{name}: {drawn}, {place}");
    }
}

#[test]
fn a_scans_words_have_the_boxes_of_its_text_layer() {
    let archive = Archive::with(&[("lease.pdf", &lease())]);
    let boxes = |ocr: &str| {
        let file = archive.file("lease.pdf");
        let run = quire(&["locate", "--json", "of the end of each month", &file, "--ocr", ocr]);
        records(&run.out).remove(0)["boxes"].as_array().unwrap().clone()
    };
    let [printed, recognised] = ["off", "force"].map(boxes);
    assert_eq!([printed.len(), recognised.len()], [2, 2]);
    for (printed, recognised) in printed.iter().zip(&recognised) {
        for name in ["left", "top", "right", "bottom"] {
            assert!(
                (edge(printed, name) - edge(recognised, name)).abs() < 5.0,
                "{printed} {recognised}"
            );
        }
    }
}
