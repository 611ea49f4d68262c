//! Headings that need a reader and the outline together. The outline alone is tested in its crate.

use crate::pdf_builder::{Page, pdf, pdf_with_bookmarks};
use crate::support::{convert, quire_with, records};

const PROSE: &str = "The tenant keeps the rooms clean and mends small faults at once, and tells\nthe owner of any larger fault on the same day that it is found, in writing\nor by telephone.";

fn headings(document: &[u8]) -> Vec<String> {
    convert(document, &[]).lines().filter(|line| line.starts_with('#')).map(str::to_owned).collect()
}

/// One block a line: `B12 Words` in that font and size, or `~` for a paragraph.
fn page(blocks: &str) -> Page {
    let mut page = Page::default();
    let mut y = 130.0;
    for block in blocks.lines().map(str::trim) {
        let (style, text) = block.split_once(' ').unwrap_or(("R10", PROSE));
        let size: f32 = style[1..].parse().unwrap();
        y += size + 10.0;
        page = page.text(70.0, y, style.chars().next().unwrap(), size, text);
        y += 12.0 * (text.lines().count() - 1) as f32;
    }
    page
}

#[test]
fn an_article_that_runs_into_its_text_keeps_its_raised_number() {
    let article = |page: Page, y: u16, raised: &str| {
        page.raw(&format!("BT /B 10 Tf 70 {y} Td (Art. 18) Tj /B 6 Tf 4 Ts ({raised}) Tj /B 10 Tf 0 Ts (.) Tj /R 10 Tf ( \\247 1. The keeper marks every hive with a number.) Tj ET"))
    };
    let page = article(article(Page::default(), 600, "3"), 570, "3a");
    let clause = "§ 1. The keeper marks every hive with a number.";
    assert_eq!(
        convert(&pdf(&[page]), &[]),
        format!("# Art. 18³.\n\n{clause}\n\n# Art. 18³ᵃ.\n\n{clause}\n")
    );
}

#[test]
fn bookmarks_dictate_levels_even_for_a_name_in_a_table() {
    let rows = ["Course: Beekeeping|Autumn", "Hours|30", "Credits|4"];
    let mut table = Page::default();
    for (row, y) in rows.iter().zip([200.0, 220.0, 240.0]) {
        let (name, value) = row.split_once('|').unwrap();
        table = table
            .text(75.0, y + 14.0, 'R', 10.0, name)
            .text(225.0, y + 14.0, 'R', 10.0, value)
            .line(70.0, y, 370.0, y);
    }
    let table = [70.0, 220.0, 370.0]
        .into_iter()
        .fold(table.line(70.0, 260.0, 370.0, 260.0), |page, x| page.line(x, 200.0, x, 260.0));
    let pages = [page("B12 Courses\n~\nB12 Gardening\n~"), table, page("B12 Fees\n~")];
    let bookmarks = [(1, "Courses", 1), (2, "Gardening", 1), (2, "Beekeeping", 2), (1, "Fees", 3)];
    let expected = ["# Courses", "## Gardening", "## Beekeeping", "# Fees"];
    assert_eq!(headings(&pdf_with_bookmarks(&pages, &bookmarks)), expected);
}

#[test]
fn a_contents_page_dictates_levels_and_neither_it_nor_the_cover_holds_the_body() {
    let cover = page("B24 House rules\nB16 Harbour Housing\nB14 Spring edition");
    let entries =
        [(70.0, "Rooms", "3"), (90.0, "Heating", "3"), (90.0, "Water", "4"), (70.0, "Yard", "5")];
    let mut contents = page("B18 Contents");
    for ((x, title, number), y) in entries.into_iter().zip([220.0, 240.0, 260.0, 280.0]) {
        contents = contents
            .text(x, y, 'R', 10.0, title)
            .text(150.0, y, 'R', 10.0, &". ".repeat(35))
            .text(350.0, y, 'R', 10.0, number);
    }
    let pages = [
        cover,
        contents,
        page("B12 Rooms\n~\nB12 Heating\n~"),
        page("B12 Water\n~"),
        page("B12 Yard\n~"),
    ];
    let expected =
        ["# House rules", "## Contents", "## Rooms", "### Heating", "### Water", "## Yard"];
    assert_eq!(headings(&pdf(&pages)), expected);
}

#[test]
fn notes_captions_form_labels_and_running_heads_are_no_headings() {
    let first = page("B14 1 Rent\n~\nB10 NOTE\n~\nB10 Table 1. Rents by floor\n~\nR10 PESEL\n~");
    let second = page("B14 1 Rent\n~\nB14 2 Notice\n~");
    assert_eq!(headings(&pdf(&[first, second])), ["# 1 Rent", "# 2 Notice"]);
}

#[test]
fn the_header_over_a_tables_columns_is_no_heading() {
    let mut table = page("B14 Rents\n~").text(280.0, 292.0, 'B', 10.0, "YEAR ENDED");
    for (row, y) in [["Room", "Area", "Rent"], ["Studio", "40", "3100"], ["Store", "18", "900"]]
        .iter()
        .zip([300.0, 320.0, 340.0])
    {
        for (cell, x) in row.iter().zip([70.0, 170.0, 270.0]) {
            table = table
                .text(x + 5.0, y + 14.0, 'R', 10.0, cell)
                .raw(&format!("{x} {} 100 20 re S", 780.0 - y));
        }
    }
    assert_eq!(headings(&pdf(&[table])), ["# Rents"]);
}

#[test]
fn the_path_keeps_levels_past_six_and_inspect_gives_the_reason() {
    let ladder =
        ["Księga I", "Część I", "Tytuł I", "Dział I", "Rozdział I", "Oddział 1", "Art. 1."];
    let text = format!("{}\n\nUl stawia się z dala od drogi.\n", ladder.join("\n\n"));
    assert_eq!(headings(text.as_bytes())[5..], ["###### Oddział 1", "###### Art. 1."]);
    let chunks = records(&convert(text.as_bytes(), &["--to", "chunks"]));
    assert_eq!(chunks.last().unwrap()["heading_path"], serde_json::json!(ladder));
    let report = quire_with(&["inspect", "-"], text.as_bytes()).out;
    assert!(report.contains("a division whose number is in sequence"), "{report}");
}

#[test]
fn wide_pages_are_slides_whose_titles_are_siblings() {
    let slides =
        ["B30 Rents", "B22 Repairs", "B26 Plans"].map(|title| page(&format!("{title}\n~")).slide());
    assert_eq!(headings(&pdf(&slides)), ["# Rents", "# Repairs", "# Plans"]);
}
