//! Tables as reports and forms print them.

use crate::layout::{RENTS, RENTS_READ, across, cells, grid, read};
use crate::pdf_builder::Page;

#[test]
fn headings_above_the_first_rule_are_the_header() {
    assert_eq!(read(&[across(cells(&RENTS), 1..=4)]), RENTS_READ);
}

#[test]
fn a_worksheet_keeps_its_empty_columns() {
    let text = read(&[grid(&["Task|Done by|Date", "Oil the hinges||", "Sweep the yard||"])]);
    assert_eq!(
        text,
        "| Task | Done by | Date |\n|---|---|---|\n| Oil the hinges | | |\n| Sweep the yard | | |\n"
    );
}

#[test]
fn a_table_that_ended_high_on_its_page_lends_no_header() {
    let text = read(&[grid(&RENTS), grid(&["Lorry|12|8800", "Van|3|2100", "Trailer|5|400"])]);
    assert_eq!(text.matches("Room").count(), 1, "{text}");
}

#[test]
fn a_currency_sign_set_apart_stays_with_its_figure() {
    let page = across(cells(&["Item|2030|2031", "Sales", "Costs", "Profit"]), [0, 1, 4]);
    let figures = [(234.0, "912", "955"), (254.0, "640", "702"), (274.0, "272", "253")];
    let page = figures.iter().fold(page, |page, (y, first, second)| {
        let row = [(150.0, "$"), (180.0, *first), (250.0, "$"), (280.0, *second)];
        row.iter().fold(page, |page, (x, words)| page.text(*x, *y, 'R', 10.0, words))
    });
    let text = read(&[page]).replace('\\', "").replace("$ ", "$");
    assert!(text.contains("| Costs | $640 | $702 |"), "{text}");
}

#[test]
fn columns_of_prose_between_two_rules_stay_out_of_the_table_below() {
    let column = "and the barge lay at the quay\n".repeat(30);
    let prose = [70.0, 230.0]
        .iter()
        .fold(Page::default(), |page, x| page.text(*x, 62.0, 'R', 10.0, &column));
    let table = Page::default().raw("q 1 0 0 1 0 -230 cm").then(grid(&RENTS)).raw("Q");
    let text = read(&[prose.line(70.0, 50.0, 370.0, 50.0).then(table)]);
    assert!(text.starts_with("and the barge") && text.ends_with(RENTS_READ), "{text}");
}
