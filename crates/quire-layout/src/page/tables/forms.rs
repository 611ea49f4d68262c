//! Forms, whose section bars and field boxes draw much what a table draws.

use quire_document::Rect;

use super::super::lines::Line;
use super::super::rules::{Rules, between};
use super::{Area, is_numeric};
use crate::{Ems, Points};

/// Bold type this many times the size of a region's text heads a section of the page.
const SECTION_RATIO: f32 = 1.15;
/// Rules with more lines of text between them, on average, do not part rows.
const MOST_ROW_LINES: usize = 8;
/// The side of a field's box or a tick box is no taller.
const TALLEST_FIELD: Ems = Ems(3.0);
/// Four boxes.
const FEWEST_FIELD_SIDES: usize = 8;
/// A table within a form has a rule this far from its sides, down this share of its height.
const WALL_INSET: Points = Points(10.0);
const WALL_SHARE: f32 = 0.9;

pub(super) fn is_form(bounds: Rect, phrases: &[Line], borders: &Rules) -> bool {
    let inside = phrases.iter().filter(|phrase| bounds.holds_center_of(&phrase.bounds));
    let area = Area::new(bounds, inside.cloned().collect(), borders);
    let sides =
        area.rules.vertical.iter().filter(|rule| rule.to - rule.from < TALLEST_FIELD.at(area.em));
    sides.count() >= FEWEST_FIELD_SIDES && is_sectioned(&area)
}

/// Whether a rule parts a region's columns from top to bottom.
pub(super) fn is_walled(bounds: Rect, borders: &Rules) -> bool {
    between(&borders.vertical, bounds.left + WALL_INSET, bounds.right - WALL_INSET).iter().any(
        |rule| {
            rule.to.min(bounds.bottom) - rule.from.max(bounds.top) > WALL_SHARE * bounds.height()
        },
    )
}

/// A form's boxes line up as cells do. But it has headings in larger type, and no rule runs down
/// it or parts its rows.
pub(super) fn is_sectioned(area: &Area) -> bool {
    let is_heading = |phrase: &Line| {
        let words = phrase.words.iter().filter(|word| word.text.contains(char::is_alphabetic));
        phrase.style.bold && phrase.style.size > SECTION_RATIO * area.em && words.count() >= 2
    };
    let inner =
        between(&area.rules.vertical, area.bounds.left + area.em, area.bounds.right - area.em);
    let has_wall = inner.iter().any(|rule| rule.to - rule.from > area.bounds.height() / 2.0);
    let row_rules =
        between(&area.rules.horizontal, area.bounds.top + area.em, area.bounds.bottom - area.em)
            .iter()
            .filter(|rule| rule.to - rule.from > 0.9 * area.bounds.width());
    let has_ruled_rows = row_rules.count() * MOST_ROW_LINES > area.lines.len();
    let numbers =
        area.phrases().filter(|phrase| is_numeric(&phrase.text()) && !is_item_number(phrase));
    let is_mostly_numeric = numbers.count() * 4 > area.phrases().count();
    let has_boxes = !area.rules.vertical.is_empty();
    has_boxes
        && !has_wall
        && !has_ruled_rows
        && !is_mostly_numeric
        && area.phrases().any(is_heading)
}

/// Such as "7." or "9.a.".
fn is_item_number(phrase: &Line) -> bool {
    phrase.text().ends_with(['.', ')'])
}
