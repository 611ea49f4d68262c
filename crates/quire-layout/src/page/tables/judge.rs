//! Whether a grid is a table, and not a chart, a list, a form, a formula or columns of prose; and how sure that is.

use quire_document::Rect;

use super::super::lines::Line;
use super::super::rules::between;
use super::columns::Columns;
use super::forms::is_sectioned;
use super::ruled::FEWEST_BOXED_ROWS;
use super::{Area, is_numeric};
use crate::Ems;
use crate::draft::{Grid, GridCell};
use crate::{Shape, ShapeKind};
use quire_outline::{is_bullet, is_enumerator, starts_caption};

/// A shape this large is no tick or icon.
const SMALLEST_PLOT: Ems = Ems(2.5);
/// A cell of this many words is prose.
pub(super) const PROSE_WORDS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    Rules,
    Alignment,
    Model,
}

pub(super) fn accept(
    mut grid: Grid,
    area: &Area,
    columns: &Columns,
    evidence: Evidence,
    shapes: &[Shape],
    shaded: &[Rect],
) -> Option<Grid> {
    let is_filled = |cell: &&GridCell| !cell.lines.is_empty();
    let cells = || grid.rows.iter().flatten();
    let filled_share = cells().filter(is_filled).count() as f32 / cells().count().max(1) as f32;
    let full_rows = grid.rows.iter().filter(|row| row.iter().filter(is_filled).count() > 1).count();
    let walls = columns.dividers.iter().filter(|divider| divider.is_ruled).count();
    let is_walled = walls > 0 && walls == columns.dividers.len();
    let has_full_head = grid.rows.first()?.iter().skip(1).all(|cell| !cell.lines.is_empty());
    let is_caption = grid.rows.len() <= 2
        && cells().filter_map(|cell| cell.lines.first()).any(|line| starts_caption(line));
    if columns.count() == 1 {
        let is_boxed_list = evidence == Evidence::Rules
            && grid.rows.len() >= FEWEST_BOXED_ROWS
            && grid.rows.len() * 2 > area.lines.len()
            && area.rules.horizontal.len() > grid.rows.len();
        return (is_boxed_list && !is_chart(area, shapes, shaded)).then_some(grid);
    }
    let is_grid = columns.count() - columns.empty >= 2
        && (full_rows >= 2 || is_walled && has_full_head && grid.rows.len() + columns.count() > 3);
    if !is_grid
        || (filled_share < 0.4 && !(is_walled && has_full_head))
        || is_caption
        || (evidence != Evidence::Model && is_sectioned(area))
        || is_chart(area, shapes, shaded)
    {
        return None;
    }
    if !is_walled && (is_prose(area, columns) || is_list(&grid) || is_formula(area)) {
        return None;
    }
    if evidence == Evidence::Alignment && !is_convincing(&grid, area, columns, filled_share) {
        return None;
    }
    let crossing = area.phrases().filter(|phrase| !columns.of(phrase).is_single()).count() as f32
        / area.phrases().count() as f32;
    let doubts = [
        (!is_walled, 0.1 + crossing),
        (evidence == Evidence::Alignment, 0.15),
        (!is_walled, (1.0 - filled_share) / 2.0),
    ];
    let doubt: f32 = doubts.into_iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
    grid.confidence = ((grid.confidence - doubt).max(0.1) * 100.0).round() / 100.0;
    Some(grid)
}

/// Charts have curves, bars of many lengths with no text on them, or a scale beside their grid lines.
fn is_chart(area: &Area, shapes: &[Shape], shaded: &[Rect]) -> bool {
    let is_inside = |bounds: &Rect| {
        area.bounds.holds_center_of(bounds) && bounds.area() < 0.8 * area.bounds.area()
    };
    let is_bare =
        |bounds: &Rect| !area.phrases().any(|phrase| bounds.holds_center_of(&phrase.bounds));
    let is_large = |bounds: &Rect| bounds.width().max(bounds.height()) > SMALLEST_PLOT.at(area.em);
    let curves = shapes
        .iter()
        .filter(|shape| shape.kind == ShapeKind::Curve)
        .map(|shape| shape.bounds)
        .filter(is_inside)
        .filter(is_large);
    let plotted: f32 = curves
        .filter(|bounds| is_bare(bounds) || bounds.height() > (SMALLEST_PLOT * 3.0).at(area.em))
        .map(|bounds| bounds.area())
        .sum();

    let fills: Vec<Rect> = shaded.iter().copied().filter(is_inside).collect();
    // A shaded cell ends where its neighbours do, on all four sides.
    let is_cell = |bounds: &Rect| {
        let edges: [fn(&Rect) -> f32; 4] = [|b| b.left, |b| b.right, |b| b.top, |b| b.bottom];
        edges.iter().all(|edge| {
            fills.iter().filter(|other| (edge(other) - edge(bounds)).abs() < 1.0).count() > 1
        })
    };
    let is_bar = |bounds: &&Rect| {
        is_large(bounds)
            && bounds.width() < 0.9 * area.bounds.width()
            && is_bare(bounds)
            && !is_cell(bounds)
    };
    let bars = fills.iter().filter(is_bar).count();

    let on_rule = |line: &&Vec<Line>| {
        !between(
            &area.rules.horizontal,
            line[0].bounds.center_y() - area.em / 4.0,
            line[0].bounds.center_y() + area.em / 4.0,
        )
        .is_empty()
    };
    let scale = area
        .lines
        .iter()
        .filter(on_rule)
        .filter(|line| line.len() <= 3 && is_numeric(&line[0].text()))
        .count();
    plotted > 0.05 * area.bounds.area()
        || (bars >= 3 && bars * 4 > fills.len())
        || (scale >= 4 && scale * 3 > area.lines.len())
}

/// Columns of prose have long lines in every column, and sentences that run from line to line.
fn is_prose(area: &Area, columns: &Columns) -> bool {
    let is_prose_column = |column: usize| {
        let phrases = area.phrases().filter(|phrase| columns.of(phrase).first == column);
        let long = phrases.clone().filter(|phrase| phrase.words.len() >= PROSE_WORDS).count();
        long * 2 > phrases.count()
    };
    let prose_columns = (0..columns.count()).filter(|column| is_prose_column(*column)).count();
    let row_rules = area
        .rules
        .horizontal
        .iter()
        .filter(|rule| rule.to - rule.from > 0.6 * area.bounds.width())
        .count();
    row_rules < 4
        && prose_columns > 0
        && (prose_columns == columns.count()
            || is_prose_column(0)
                && area.lines.len() > 15
                && !area.phrases().any(|phrase| is_numeric(&phrase.text())))
}

/// Labels beside their items, or footnotes beside their numbers.
fn is_list(grid: &Grid) -> bool {
    let texts = |pick: fn(&Vec<GridCell>) -> Option<&GridCell>| {
        grid.rows.iter().filter_map(move |row| pick(row)?.lines.first())
    };
    let is_label = |text: &String| {
        is_bullet(text)
            || is_enumerator(text)
            || text == "o"
            || text.split('.').all(|part| part.len() <= 3 && part.chars().all(char::is_numeric))
    };
    grid.dividers.len() == 1
        && texts(|row| row.first()).all(is_label)
        && !texts(|row| row.last()).all(|text| is_numeric(text))
}

fn is_formula(area: &Area) -> bool {
    let words = area.phrases().flat_map(|phrase| &phrase.words);
    let signs = words
        .clone()
        .filter(|word| {
            word.style.math && !is_numeric(&word.text) || word.text.contains(['=', '∑', '∫', '√'])
        })
        .count();
    signs * 6 > words.count()
}

/// With nothing drawn, the text alone must show a table: several well-filled rows of short cells.
fn is_convincing(grid: &Grid, area: &Area, columns: &Columns, filled_share: f32) -> bool {
    let body = grid
        .rows
        .iter()
        .skip(1)
        .flat_map(|row| row.iter().skip(1))
        .filter_map(|cell| cell.lines.first());
    let numbers = body.clone().filter(|text| is_numeric(text)).count();
    let is_mostly_numeric = numbers * 2 > body.count();
    let crossing = area.phrases().filter(|phrase| !columns.of(phrase).is_single()).count();
    let is_form = grid
        .rows
        .iter()
        .filter(|row| {
            row.first().and_then(|cell| cell.lines.last()).is_some_and(|text| text.ends_with(':'))
        })
        .count()
        * 2
        > grid.rows.len();
    let has_bold_head = grid.rows[0].iter().all(|cell| cell.bold);
    let enough_rows = grid.rows.len() >= if columns.count() == 2 { 4 } else { 3 };
    let is_regular = filled_share > if is_mostly_numeric || has_bold_head { 0.55 } else { 0.85 }
        && crossing * 8 < area.phrases().count();
    // Loosely justified lines have gaps too, but their words do not start afresh after each.
    let is_running = area
        .phrases()
        .filter(|phrase| phrase.words[0].text.starts_with(char::is_lowercase))
        .count()
        * 3
        > area.phrases().count() * 2;
    enough_rows
        && is_regular
        && !is_form
        && !is_running
        && (is_mostly_numeric || columns.count() > 2 || has_bold_head)
}
