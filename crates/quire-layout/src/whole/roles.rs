//! Captions, footnotes, code and tables of contents: prose that is neither body nor heading.

use super::{Entry, Role};
use crate::Style;
use crate::draft::{Frame, Setting};
use crate::label::{is_roman, starts_caption};

/// Fewer lines that end in a number are a coincidence.
const FEWEST_CONTENTS_LINES: usize = 4;
/// Footnotes start below this share of the page's height.
const HIGHEST_FOOTNOTE_SHARE: f32 = 0.35;

pub(super) fn mark(entries: &mut [Entry], frames: &[Frame], body: &Style) {
    for page in entries.chunk_by_mut(|a, b| a.page == b.page) {
        mark_contents(page);
        let height = frames[page[0].page].height;
        let mut in_notes = false;
        for index in 0..page.len() {
            let Some(prose) =
                page[index].undecided().filter(|prose| prose.setting != Setting::Plain)
            else {
                continue;
            };
            let bounds = page[index].bounds;
            let is_small = prose.style.size < body.size && !prose.style.same_size(body);
            let is_body_below = |other: &Entry| {
                let is_large = other.prose().is_none_or(|other| {
                    other.style.size > prose.style.size && !other.style.same_size(&prose.style)
                });
                other.role != Role::Furniture
                    && is_large
                    && other.bounds.top > bounds.top
                    && other.bounds.overlap_x(&bounds) > 0.0
            };
            let may_be_note = is_small
                && bounds.top > HIGHEST_FOOTNOTE_SHARE * height
                && prose.setting != Setting::Figure;
            in_notes = may_be_note
                && (in_notes || starts_note(prose.first_line()))
                && !page[index..].iter().any(is_body_below);
            page[index].role = if starts_caption(prose.first_line()) {
                Role::Caption
            } else if in_notes {
                Role::Footnote
            } else if prose.style.monospace
                && prose.purity > 0.9
                && !body.monospace
                && prose.lines.len() > 1
            {
                Role::Code
            } else {
                Role::Body
            };
        }
    }
}

/// Whether a line starts with a footnote's number or sign.
pub(super) fn starts_note(line: &str) -> bool {
    let marks =
        line.chars().take_while(|letter| letter.is_numeric() || "*†‡".contains(*letter)).count();
    (1..=3).contains(&marks) && line.contains(char::is_alphabetic)
}

/// A table of contents is a run of lines that end in page numbers that do not fall.
fn mark_contents(page: &mut [Entry]) {
    let page_number = |entry: &Entry| {
        let line = entry.undecided().filter(|prose| prose.setting != Setting::Figure)?.last_line();
        let last = line.rsplit([' ', '.', '…']).next()?;
        last.parse::<u16>().ok().filter(|number| *number < 1500).or(is_roman(last).then_some(0))
    };
    let numbered: Vec<(usize, u16)> = page
        .iter()
        .enumerate()
        .filter_map(|(index, entry)| Some((index, page_number(entry)?)))
        .collect();
    for run in numbered
        .chunk_by(|a, b| b.0 - a.0 <= 4 && a.1 <= b.1)
        .filter(|run| run.len() >= FEWEST_CONTENTS_LINES)
    {
        let (first, last) = (run[0].0, run[run.len() - 1].0);
        let right_edge = page[last].bounds.right;
        let aligned = run
            .iter()
            .filter(|(index, _)| (page[*index].bounds.right - right_edge).abs() < 4.0)
            .count();
        let is_brief = page[first..=last]
            .iter()
            .all(|entry| entry.prose().is_some_and(|prose| prose.lines.len() <= 3));
        if aligned * 3 > run.len() * 2 && is_brief {
            // The first page number may stand apart from its title, which then comes just before it.
            let first = if first > 0 && page[first - 1].bounds.overlap_y(&page[first].bounds) > 0.0
            {
                first - 1
            } else {
                first
            };
            page[first..=last]
                .iter_mut()
                .filter(|entry| entry.role == Role::Body)
                .for_each(|entry| entry.role = Role::Contents);
        }
    }
}
