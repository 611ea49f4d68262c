//! What a PDF shows is what its text says: nothing live is dropped, and nothing dead is live.

use crate::pdf_builder::Page;
use crate::support::{document, markdown, read, warns};

const BODY: &str = "The carrier brings the goods to the gate of the buyer and\nwaits there for no longer than two hours.";

fn line(y: f32, words: &str) -> Page {
    Page::default().text(70.0, y, 'R', 10.0, words)
}

fn with_body(page: Page) -> Page {
    page.text(70.0, 200.0, 'R', 10.0, BODY)
}

#[test]
fn a_line_through_words_strikes_them_and_one_under_them_does_not() {
    let fee = line(200.0, "The fee is").text(117.0, 200.0, 'R', 10.0, "forty").text(
        140.0,
        200.0,
        'R',
        10.0,
        "fifty crowns.",
    );
    assert_eq!(
        read(&[fee.clone().line(117.0, 197.0, 137.0, 197.0)]),
        "The fee is ~~forty~~ fifty crowns.\n"
    );
    assert_eq!(
        read(&[fee.clone().raw("117 602.6 20 0.7 re f")]),
        "The fee is ~~forty~~ fifty crowns.\n"
    );
    let note =
        "<</Subtype/StrikeOut/Rect[116 597 138 609]/QuadPoints[116 609 138 609 116 597 138 597]>>";
    assert_eq!(read(&[fee.clone().annotation(note)]), "The fee is ~~forty~~ fifty crowns.\n");
    assert_eq!(read(&[fee.line(117.0, 201.5, 137.0, 201.5)]), "The fee is forty fifty crowns.\n");
}

#[test]
fn words_that_the_page_does_not_show_are_left_out_with_a_warning() {
    let secret = || line(300.0, "Accept the lowest offer");
    let hidden = [
        ("white", Page::default().raw("1 g").then(secret()).raw("0 g")),
        ("unpainted", Page::default().raw("q 3 Tr").then(secret()).raw("Q")),
        ("clipped", Page::default().raw("q 0 0 50 50 re W n").then(secret()).raw("Q")),
        ("covered", secret().raw("q 0 g 60 490 200 24 re f Q")),
    ];
    for (how, page) in hidden {
        let document = document(&[with_body(page)]);
        let text = markdown(&document);
        assert!(!text.contains("lowest") && text.contains("two hours"), "{how}: {text}");
        assert!(warns(&document, "were left out: 4"), "{how}: {:?}", document.warnings);
    }
}

#[test]
fn white_words_on_a_dark_band_and_words_over_a_fill_are_kept() {
    let banner = Page::default()
        .raw("0.1 g 60 490 200 24 re f 1 g")
        .then(line(302.0, "Terms of carriage"))
        .raw("0 g");
    let shaded =
        Page::default().raw("0.9 g 60 490 200 24 re f 0 g").then(line(302.0, "Terms of carriage"));
    for page in [banner, shaded] {
        let document = document(&[with_body(page)]);
        let text = markdown(&document);
        assert!(text.contains("Terms of carriage"), "{text}");
        assert_eq!(document.warnings, []);
    }
}

#[test]
fn a_link_keeps_its_address_and_whole_words() {
    for [left, right] in [[89, 150], [89, 120], [95, 150]] {
        let address = "/A<</S/URI/URI(https://example.org/fares)>>";
        let link = format!("<</Subtype/Link/Rect[{left} 596 {right} 610]{address}>>");
        let page = line(200.0, "See").text(90.0, 200.0, 'R', 10.0, "the fares").annotation(&link);
        assert_eq!(read(&[page]), "See [the fares](https://example.org/fares)\n");
    }
}

#[test]
fn a_margin_loses_only_what_recurs_or_counts_the_pages() {
    let order = |(number, page): (u32, u32)| {
        with_body(line(40.0, &format!("Order {number}/2031")))
            .text(70.0, 770.0, 'R', 8.0, "Printed on recycled paper")
            .text(500.0, 770.0, 'R', 8.0, &format!("Page {page}"))
    };
    let text = read(&[(417, 1), (422, 2), (430, 3), (431, 4)].map(order));
    for number in [417, 422, 430, 431] {
        assert!(text.contains(&format!("Order {number}/2031")), "{text}");
    }
    assert!(!text.contains("recycled") && !text.contains("Page"), "{text}");
    let lone = read(&[with_body(line(40.0, "In force from 1 May 2031")).text(
        70.0,
        770.0,
        'R',
        8.0,
        "Tartu 1924",
    )]);
    assert!(lone.contains("1 May 2031") && lone.contains("Tartu 1924"), "{lone}");
}

#[test]
fn numbers_that_count_the_lines_are_not_words() {
    let lines = [
        "The witness said that she had",
        "left the mill before the bell",
        "rang and had walked to the",
        "bridge alone and had waited",
        "there until the carter came",
        "by with his load of flour",
        "and took her up beside him",
        "as far as the toll house.",
    ];
    let numbered = lines.iter().zip(1u8..).fold(Page::default(), |page, (words, number)| {
        let y = 150.0 + 14.0 * f32::from(number);
        page.text(30.0, y, 'R', 10.0, &number.to_string()).text(70.0, y, 'R', 10.0, words)
    });
    assert_eq!(read(&[numbered]), lines.join(" ") + "\n");
}

#[test]
fn blocks_side_by_side_stay_under_their_own_headings() {
    let rows = [
        ('B', "Sender", "Receiver"),
        ('R', "North Mill", "Quay Bakery"),
        ('R', "4 Weir Lane", "9 Dock Road"),
    ];
    let page = rows.iter().zip([200.0, 214.0, 228.0]).fold(
        Page::default(),
        |page, ((font, left, right), y)| {
            page.text(70.0, y, *font, 10.0, left).text(340.0, y, *font, 10.0, right)
        },
    );
    let text = read(&[page]);
    let places = ["Sender", "North Mill", "Weir", "Receiver", "Quay Bakery", "Dock"]
        .map(|words| text.find(words).unwrap());
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn a_label_stays_with_its_value() {
    let totals = [("Net:", "200.00"), ("Tax:", "46.00"), ("To pay:", "246.00")];
    let page = totals.iter().zip([300.0, 314.0, 328.0]).fold(
        Page::default(),
        |page, ((label, value), y)| {
            page.text(350.0, y, 'R', 10.0, label).text(480.0, y, 'R', 10.0, value)
        },
    );
    let text = read(&[with_body(page)]).replace(" | ", " ");
    for (label, value) in totals {
        assert!(text.contains(&format!("{label} {value}")), "{text}");
    }
}

#[test]
fn every_word_of_a_paragraph_has_its_own_box() {
    let page = line(200.0, "Alpha").text(100.0, 200.0, 'R', 10.0, "beta");
    let document = document(&[page]);
    let words = document.blocks[0].words.as_ref().unwrap();
    let lefts: Vec<_> =
        words.iter().map(|word| (word.spelling, word.bounds.left.round())).collect();
    assert_eq!(lefts, [("Alpha", 70.0), ("beta", 100.0)]);
}
