//! PDF structure, one mechanism to a test.

use crate::pdf_builder::{Page, pdf};
use crate::support::{convert, records};

const PROSE: &str = "The tenant keeps the rooms clean and mends small faults at\nonce, and tells the owner of any larger fault on the same\nday that it is found.";
const PROSE_READ: &str = "The tenant keeps the rooms clean and mends small faults at once, and tells the owner of any larger fault on the same day that it is found.";
pub const RENTS: [&str; 4] = ["Room|Area|Rent", "Studio|40|3100", "Store|18|900", "Office|12|750"];
pub const RENTS_READ: &str = "| Room | Area | Rent |\n|---|---|---|\n| Studio | 40 | 3100 |\n| Store | 18 | 900 |\n| Office | 12 | 750 |\n";

pub fn read(pages: &[Page]) -> String {
    convert(&pdf(pages), &[])
}

fn prose(page: Page, y: f32) -> Page {
    page.text(70.0, y, 'R', 10.0, PROSE)
}

/// Rows 20 points high from y = 200, in columns 100 points wide from x = 70.
pub fn cells(rows: &[&str]) -> Page {
    let cells = rows.iter().zip(0..).flat_map(|(row, y)| {
        row.split('|').zip(0..).map(move |(cell, x)| (x as f32, y as f32, cell))
    });
    cells.fold(Page::default(), |page, (x, y, cell)| {
        page.text(75.0 + 100.0 * x, 214.0 + 20.0 * y, 'R', 10.0, cell)
    })
}

pub fn across(page: Page, rows: impl IntoIterator<Item = u8>) -> Page {
    rows.into_iter()
        .map(|row| 200.0 + 20.0 * f32::from(row))
        .fold(page, |page, y| page.line(70.0, y, 370.0, y))
}

pub fn grid(rows: &[&str]) -> Page {
    let bottom = 200.0 + 20.0 * rows.len() as f32;
    [70.0, 170.0, 270.0, 370.0]
        .into_iter()
        .fold(across(cells(rows), 0..=rows.len() as u8), |page, x| page.line(x, 200.0, x, bottom))
}

#[test]
fn a_table_reads_the_same_ruled_partly_ruled_shaded_or_bare_with_falling_confidence() {
    let shaded =
        Page::default().raw("0.9 g 70 580 300 20 re f 70 540 300 20 re f 0 g").then(cells(&RENTS));
    let pages = [grid(&RENTS), across(cells(&RENTS), [0, 1, 4]), shaded, cells(&RENTS)];
    let confidence = |page: &Page| {
        assert_eq!(read(std::slice::from_ref(page)), RENTS_READ);
        records(&convert(&pdf(std::slice::from_ref(page)), &["--to", "json"]))[0]["blocks"][0]["content"]["table"]["confidence"].as_f64().unwrap()
    };
    let [ruled, partly, _, bare] = pages.each_ref().map(confidence);
    assert!(ruled == 1.0 && ruled > partly && partly > bare, "{ruled} {partly} {bare}");
}

#[test]
fn a_heading_over_a_short_rule_spans_its_columns_and_a_wrapped_label_is_one_cell() {
    let page = cells(&[
        "",
        "Room|2024|2025",
        "Studio on the\nground floor|3000|3100",
        "",
        "Store|850|900",
    ])
    .text(255.0, 214.0, 'R', 10.0, "Rent");
    let expected = "<table>\n<tr><th rowspan=\"2\">Room</th><th colspan=\"2\">Rent</th></tr>\n<tr><th>2024</th><th>2025</th></tr>\n\
        <tr><td>Studio on the ground floor</td><td>3000</td><td>3100</td></tr>\n<tr><td>Store</td><td>850</td><td>900</td></tr>\n</table>\n";
    assert_eq!(read(&[across(page, [0, 2, 5]).line(172.0, 220.0, 368.0, 220.0)]), expected);
}

#[test]
fn a_table_goes_on_under_its_header_on_the_next_page() {
    let at_the_foot = Page::default().raw("1 0 0 1 0 -440 cm").then(grid(&RENTS));
    let text = read(&[at_the_foot, grid(&["Cellar|30|400", "Attic|25|350"])]);
    assert_eq!(
        text,
        format!(
            "{RENTS_READ}\n| Room | Area | Rent |\n|---|---|---|\n| Cellar | 30 | 400 |\n| Attic | 25 | 350 |\n"
        )
    );
}

#[test]
fn a_bar_chart_is_a_picture_with_its_lettering_and_no_table() {
    let mut page =
        Page::default().text(130.0, 312.0, 'R', 8.0, "North").text(230.0, 312.0, 'R', 8.0, "South");
    for step in 0..5 {
        let y = 300.0 - 25.0 * step as f32;
        page =
            page.line(100.0, y, 320.0, y).text(82.0, y + 3.0, 'R', 8.0, &(step * 10).to_string());
    }
    let document = pdf(&[page
        .raw("0.4 g 120 500 20 90 re f 142 500 20 55 re f 220 500 20 70 re f 242 500 20 45 re f")]);
    assert_eq!(convert(&document, &[]), "40 30 20 10 0 North South\n");
    assert!(convert(&document, &["--to", "triples"]).contains("tg:Image"));
}

#[test]
fn a_table_of_contents_is_neither_headings_nor_a_table() {
    let entries = [("1 Rent", "3"), ("2 Repairs", "5"), ("3 Notice", "9"), ("4 Disputes", "12")];
    let page = entries.iter().zip(0..).fold(
        prose(Page::default(), 400.0),
        |page, ((title, number), row)| {
            let y = 200.0 + 22.0 * row as f32;
            page.text(70.0, y, 'B', 12.0, title)
                .text(150.0, y, 'R', 10.0, &". ".repeat(35))
                .text(350.0, y, 'B', 12.0, number)
        },
    );
    assert_eq!(
        read(&[page]),
        format!("1 Rent … 3\n\n2 Repairs … 5\n\n3 Notice … 9\n\n4 Disputes … 12\n\n{PROSE_READ}\n")
    );
}

#[test]
fn numbering_gives_levels_to_headings_of_one_type() {
    let headings = ["Chapter 1 Lease", "Art. 1", "Art. 2", "Chapter 2 Notice", "Art. 3"];
    let page = headings.iter().zip(0..).fold(Page::default(), |page, (heading, row)| {
        let y = 150.0 + 80.0 * row as f32;
        prose(page.text(70.0, y, 'B', 10.0, heading), y + 18.0)
    });
    let text = read(&[page]);
    let found: Vec<_> = text.lines().filter(|line| line.starts_with('#')).collect();
    assert_eq!(
        found,
        ["# Chapter 1 Lease", "## Art. 1", "## Art. 2", "# Chapter 2 Notice", "## Art. 3"]
    );
}

#[test]
fn lists_nest_and_code_keeps_its_indentation() {
    let items = [
        (70.0, "1. The tenant pays for:"),
        (90.0, "\\267 water,"),
        (90.0, "\\267 heating."),
        (70.0, "2. The owner pays the tax."),
    ];
    let page =
        items.iter().zip(0..).fold(prose(Page::default(), 150.0), |page, ((x, item), row)| {
            page.text(*x, 200.0 + 12.0 * row as f32, 'R', 10.0, item)
        });
    let page = page.text(70.0, 280.0, 'M', 10.0, "for room in rooms:\n    bill[room] = 0");
    let expected = "1. The tenant pays for:\n   - water,\n   - heating.\n2. The owner pays the tax.\n\n```\nfor room in rooms:\n    bill[room] = 0\n```\n";
    assert_eq!(read(&[page]), format!("{PROSE_READ}\n\n{expected}"));
}

#[test]
fn a_paragraph_runs_over_the_page_past_its_footnote_and_its_split_word_stays_behind() {
    let first = Page::default().text(70.0, 640.0, 'R', 10.0, "The owner answers for the roof and the walls, and gives the\ntenant a full week of warning before each yearly inspec-").text(70.0, 700.0, 'R', 7.0, "1 See the house rules.");
    let second = Page::default().text(70.0, 150.0, 'R', 10.0, "tion of the chimneys.");
    let pages = records(&convert(&pdf(&[first, second]), &["--to", "pages"]));
    let expected = "1 See the house rules.\n\nThe owner answers for the roof and the walls, and gives the tenant a full week of warning before each yearly inspection ";
    assert_eq!([&pages[0]["text"], &pages[1]["text"]], [expected, "of the chimneys.\n"]);
}

#[test]
fn glyph_tricks_read_as_plain_words() {
    let line = |operators: &str| {
        read(&[Page::default().raw(&format!("BT /R 10 Tf 70 500 Td {operators} ET"))])
    };
    assert_eq!(line("[(Krako) 445 (\\302) -112 (w)] TJ"), "Kraków\n");
    assert_eq!(line("(Heavy type) Tj 0.3 0 Td (Heavy type) Tj"), "Heavy type\n");
    assert_eq!(line("(It has 40 m) Tj /R 6 Tf 4 Ts (2) Tj"), "It has 40 m²\n");
    assert_eq!(line("3 Tc (spaced out words) Tj"), "spaced out words\n");
    assert_eq!(line("(Shown.) Tj 700 0 Td (Beyond the edge.) Tj"), "Shown.\n");
}

#[test]
fn watermarks_and_stamps_are_furniture_and_a_sideways_page_is_read_upright() {
    let marked = prose(Page::default(), 400.0).raw("BT /R 8 Tf 0 1 -1 0 20 300 Tm (Copy for the archive) Tj ET 0.8 g BT /B 60 Tf .7 .7 -.7 .7 120 330 Tm (DRAFT) Tj ET");
    assert_eq!(read(std::slice::from_ref(&marked)), format!("{PROSE_READ}\n"));
    assert!(convert(&pdf(&[marked]), &["--furniture", "keep"]).contains("DRAFT"));
    assert_eq!(
        read(&[prose(Page::default(), 400.0).raw("0.8 g").text(90.0, 425.0, 'B', 50.0, "COPY")]),
        format!("{PROSE_READ}\n")
    );
    assert_eq!(read(&[Page::default().raw("0 1 -1 0 800 0 cm").then(grid(&RENTS))]), RENTS_READ);
}

#[test]
fn alternating_headers_go_but_a_last_line_near_the_edge_stays() {
    let page = |number: usize| {
        let header = ["House rules", "Part of the lease"][number % 2];
        let last = [
            "Keys stay with the porter.",
            "Dogs are welcome.",
            "Bins go out on Monday.",
            "Doors shut at ten.",
        ][number - 1];
        prose(Page::default(), 150.0)
            .text(70.0, 40.0, 'R', 10.0, header)
            .text(70.0, 760.0, 'R', 10.0, last)
    };
    let text = read(&[1, 2, 3, 4].map(page));
    assert!(
        !text.contains("rules")
            && !text.contains("lease")
            && text.contains("Dogs")
            && text.contains("Doors"),
        "{text}"
    );
}

#[test]
fn a_filled_field_is_read_beside_its_label() {
    let field = "<</Subtype/Widget/FT/Tx/T(city)/V<FEFF014100F30064017A>/Rect[110 596 250 610]>>";
    let page = Page::default().text(70.0, 200.0, 'R', 10.0, "Town:").annotation(field);
    assert_eq!(read(&[page]), "Town: Łódź\n");
}

fn frame(page: Page, left: f32, top: f32, right: f32, bottom: f32) -> Page {
    page.line(left, top, right, top)
        .line(left, bottom, right, bottom)
        .line(left, top, left, bottom)
        .line(right, top, right, bottom)
}

fn assert_in_order(text: &str, phrases: &[&str]) {
    let places: Vec<_> = phrases.iter().map(|phrase| text.find(phrase)).collect();
    assert!(places[0].is_some() && places.is_sorted(), "{places:?} in\n{text}");
}

#[test]
fn a_form_of_two_columns_is_read_down_each_and_is_no_table() {
    let columns = [
        (50.0, "About the tenant", ["Family name", "Given name", "Town of birth", "Home street"]),
        (320.0, "About the rooms", ["Floor number", "Floor area", "Monthly rent", "First day"]),
    ];
    let mut page = Page::default().line(50.0, 150.0, 560.0, 150.0).line(50.0, 330.0, 560.0, 330.0);
    for (left, section, fields) in columns {
        page = frame(page, left, 158.0, left + 240.0, 180.0);
        page = page.text(left + 4.0, 174.0, 'B', 13.0, section);
        for (row, field) in fields.into_iter().enumerate() {
            let y = 205.0 + 32.0 * row as f32;
            page = page.text(left, y, 'R', 10.0, field);
            page = frame(page, left + 100.0, y - 13.0, left + 240.0, y + 5.0);
        }
    }
    let text = read(&[page]);
    assert!(!text.contains('|') && !text.contains("<table>"), "{text}");
    assert_in_order(&text, &["About the tenant", "Home street", "About the rooms", "First day"]);
}

#[test]
fn headings_at_the_top_of_two_columns_stay_with_their_columns() {
    let page = prose(Page::default().text(70.0, 60.0, 'B', 13.0, "Repairs"), 90.0)
        .text(350.0, 60.0, 'B', 13.0, "Payment")
        .text(350.0, 90.0, 'R', 10.0, "The rent is due on the first day of\neach month and is paid into the\naccount that the owner names.");
    assert_in_order(&read(&[page]), &["Repairs", PROSE_READ, "Payment", "The rent is due"]);
}

#[test]
fn a_title_between_two_tables_of_one_width_is_in_neither() {
    let rows = [&RENTS[..], &["", ""], &RENTS[..]].concat();
    let page = across(cells(&rows), [0, 1, 2, 3, 4, 6, 7, 8, 9, 10]);
    let text = read(&[page.text(180.0, 316.0, 'B', 10.0, "Second building")]);
    assert_eq!(text.matches(RENTS_READ).count(), 2, "{text}");
    assert_in_order(&text, &["Office", "Second building"]);
}

#[test]
fn a_numbered_heading_between_the_running_head_and_a_table_is_no_row() {
    let page = across(cells(&RENTS), [0, 1, 4])
        .line(70.0, 150.0, 370.0, 150.0)
        .text(70.0, 180.0, 'B', 10.0, "4.2")
        .text(98.0, 180.0, 'B', 10.0, "Rents by room");
    let text = read(&[page]);
    assert!(text.ends_with(&format!("4.2 Rents by room\n\n{RENTS_READ}")), "{text}");
}

#[test]
fn a_last_word_that_ends_short_of_the_indent_stays_in_its_paragraph() {
    let first = "The tenant pays for water and heating unless the parties agree";
    let page = Page::default()
        .text(105.0, 300.0, 'R', 10.0, first)
        .text(70.0, 312.0, 'R', 10.0, "not to.");
    assert_eq!(read(&[page]), format!("{first} not to.\n"));
}

#[test]
fn accents_drawn_after_their_line_join_their_letters() {
    // In the standard encoding, 302 is the acute accent.
    let page = Page::default()
        .text(70.0, 300.0, 'R', 10.0, "sroda i wtorek")
        .raw("BT /R 10 Tf 70.8 500 Td (\\302) Tj ET");
    assert_eq!(read(&[page]), "środa i wtorek\n");
}

#[test]
fn small_print_that_starts_with_a_code_is_no_footnote() {
    let page = prose(prose(Page::default(), 200.0), 260.0).text(
        70.0,
        600.0,
        'R',
        8.0,
        "22-11-05 is the number of the form.",
    );
    let json = convert(&pdf(&[page]), &["--to", "json"]);
    assert!(json.contains("22-11-05") && !json.contains("footnote"), "{json}");
}

#[test]
fn a_tick_box_shows_its_state_on_the_line_of_its_answer() {
    for (state, expected) in [("Yes", "☒ Married\n"), ("Off", "☐ Married\n")] {
        let field = format!(
            "<</Subtype/Widget/FT/Btn/T(married)/V/{state}/AS/{state}/Rect[100 499 110 509]>>"
        );
        let page = frame(Page::default(), 100.0, 291.0, 110.0, 301.0)
            .text(116.0, 300.0, 'R', 10.0, "Married")
            .annotation(&field);
        assert_eq!(read(&[page]), expected);
    }
}
