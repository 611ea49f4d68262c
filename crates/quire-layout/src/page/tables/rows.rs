//! Which lines of text make one row. Rules decide where they part every row; elsewhere a line
//! starts a row unless it reads as the rest of the cells above it.

use std::ops::Range;

use quire_document::Rect;

use super::super::lines::Line;
use super::super::rules::between;
use super::columns::{ColumnSpan, Columns};
use super::{Area, is_numeric};
use crate::{Ems, Lattice};

/// More lines than this before the first full rule are not a header.
const MOST_HEADER_LINES: usize = 9;
/// Lines this many times further apart than the closest are parted by row spacing.
const LOOSE_PITCH_RATIO: f32 = 1.18;

/// A pitch that leaves room for a blank line.
const BLANK_LINE_PITCH: Ems = Ems(1.9);
/// Lines closer than this overlap, as a centred cell does those of a wrapped one.
const OVERLAPPING_PITCH: Ems = Ems(0.85);

pub(super) struct Rows {
    /// Ranges of the area's lines.
    pub list: Vec<Range<usize>>,
    /// How many of them are above the first full rule, or above the first numbers.
    pub head: usize,
    /// Whether rules part the rows, and not only groups of them.
    pub is_ruled: bool,
}

/// A line's text in one cell.
struct Piece<'a> {
    columns: ColumnSpan,
    phrase: &'a Line,
    text: String,
}

pub(super) fn find(area: &Area, columns: &Columns) -> Rows {
    let piece = |phrase| Piece { columns: columns.of(phrase), phrase, text: phrase.text() };
    let lines: Vec<Vec<Piece>> =
        area.lines.iter().map(|line| line.iter().map(piece).collect()).collect();
    let middle = |line: usize| {
        area.lines[line].iter().map(|phrase| phrase.bounds.center_y()).sum::<f32>()
            / area.lines[line].len() as f32
    };
    // For each line, the share of the table's width that is ruled just above it.
    let ruled_share = |line: usize| {
        let above = Rect::around(area.lines[line - 1].iter().map(|phrase| phrase.bounds));
        let rules = between(&area.rules.horizontal, middle(line - 1), middle(line));
        let underlines = |from: f32, to: f32, at: f32| {
            at < above.bottom
                && area.lines[line - 1]
                    .iter()
                    .any(|phrase| phrase.bounds.left - 1.5 < from && to < phrase.bounds.right + 1.5)
        };
        rules
            .iter()
            .filter(|rule| !underlines(rule.from, rule.to, rule.at))
            .map(|rule| rule.to - rule.from)
            .sum::<f32>()
            / area.bounds.width()
    };
    let shares: Vec<f32> =
        (0..lines.len()).map(|line| if line == 0 { 0.0 } else { ruled_share(line) }).collect();
    let starts: Vec<usize> = (0..lines.len())
        .filter(|line| *line == 0 || shares[*line] > 0.0)
        .chain([lines.len()])
        .collect();
    let bands: Vec<Range<usize>> = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();

    let is_record = |line: &Vec<Piece>| {
        line.len() > 1
            && line[1..].iter().filter(|piece| is_numeric(&piece.text)).count() * 2
                >= line.len() - 1
            && line[1..].iter().any(|piece| is_numeric(&piece.text))
    };
    let has_stub = |line: &Vec<Piece>| line[0].columns.first == 0;
    let first_rule = (1..lines.len().min(MOST_HEADER_LINES + 1))
        .find(|line| shares[*line] > 0.85 && lines[..*line].iter().any(|line| line.len() > 1));
    let first_record =
        (1..lines.len()).find(|line| is_record(&lines[*line]) && has_stub(&lines[*line]));
    let head_lines = match (first_rule, first_record) {
        (Some(rule), _)
            if lines[1..rule].iter().filter(|line| is_record(line) && has_stub(line)).count()
                < 2 =>
        {
            rule
        }
        (_, Some(record)) if record <= MOST_HEADER_LINES / 2 => (1..=record)
            .rfind(|end| lines[end - 1].len() > 1 || !has_stub(&lines[end - 1]))
            .unwrap_or(1),
        _ => 1,
    };

    let finder =
        Finder { area, columns, lines: &lines, middles: (0..lines.len()).map(middle).collect() };
    let body_bands: Vec<_> = bands.iter().filter(|band| band.end > head_lines).collect();
    let by_text: usize = body_bands
        .iter()
        .map(|band| {
            lines[(*band).clone()]
                .iter()
                .filter(|line| has_stub(line) && line.len() > 1)
                .count()
                .min(4)
        })
        .sum();
    let is_walled = columns.dividers.iter().all(|divider| divider.is_ruled);
    let is_ruled = body_bands.len() >= 3 && (is_walled || by_text <= 2 * body_bands.len())
        || is_walled && body_bands.len() == 2;
    let mut list = Vec::new();
    for band in bands {
        let head = band.start..band.end.min(head_lines).max(band.start);
        let body = head.end..band.end;
        list.extend(split(head, |row, next| finder.starts_header_row(row, next)));
        let records = lines[body.clone()].iter().filter(|line| is_record(line)).count();
        let labelled = lines[body.clone()]
            .iter()
            .filter(|line| {
                is_record(line) && !is_numeric(&line[0].text)
                    || line.len() > 2 && is_record(line) && has_stub(line)
            })
            .count();
        let holds_rows = if is_ruled {
            records >= 2 && labelled >= 2
        } else {
            !is_walled || records >= 2 || body.len() > 6
        };
        let tight = finder.tight_pitch(body.clone());
        list.extend(split(body, |row, next| {
            if holds_rows {
                finder.starts_row(row, next, tight)
            } else {
                finder.starts_after_blank_line(row, next)
            }
        }));
    }
    Rows { head: list.iter().take_while(|row| row.end <= head_lines).count(), list, is_ruled }
}

/// The lines between each two of a model's dividers.
pub(super) fn given(area: &Area, lattice: &Lattice) -> Rows {
    let middle = |line: usize| area.lines[line][0].bounds.center_y();
    let row_of = |line| lattice.row_dividers.partition_point(|divider| *divider < middle(line));
    let list = split(0..area.lines.len(), |row, next| row_of(row.start) != row_of(next));
    let is_head = |row: &&Range<usize>| {
        lattice.header_bottom.is_some_and(|bottom| middle(row.start) < bottom)
    };
    Rows { head: list.iter().take_while(is_head).count().max(1), list, is_ruled: false }
}

fn split(
    lines: Range<usize>,
    starts_row: impl Fn(Range<usize>, usize) -> bool,
) -> Vec<Range<usize>> {
    let mut rows: Vec<Range<usize>> = Vec::new();
    for line in lines {
        match rows.last_mut() {
            Some(row) if !starts_row(row.clone(), line) => row.end = line + 1,
            _ => rows.push(line..line + 1),
        }
    }
    rows
}

struct Finder<'a> {
    area: &'a Area,
    columns: &'a Columns,
    lines: &'a [Vec<Piece<'a>>],
    middles: Vec<f32>,
}

impl Finder<'_> {
    /// Each piece of line `next` that lies under a piece of the row, with that piece.
    fn stacked(&self, row: Range<usize>, next: usize) -> Vec<(&Piece<'_>, &Piece<'_>)> {
        let above = |lower: &Piece| {
            self.lines[row.clone()].iter().flatten().rfind(|upper| {
                upper.columns.first <= lower.columns.last
                    && lower.columns.first <= upper.columns.last
            })
        };
        self.lines[next].iter().filter_map(|lower| Some((above(lower)?, lower))).collect()
    }

    /// A header's lines are one row until a heading over several columns has others under it.
    fn starts_header_row(&self, row: Range<usize>, next: usize) -> bool {
        let stacked = self.stacked(row, next);
        let is_own_line =
            self.middles[next] - self.middles[next - 1] > OVERLAPPING_PITCH.at(self.area.em);
        let stands_over = stacked.is_empty()
            && is_own_line
            && self.lines[next].len() > self.lines[next - 1].len()
            && self.lines[next - 1][0].columns.first > 0;
        stands_over
            || stacked.iter().zip(stacked.iter().skip(1)).any(
                |((upper, lower), (next_upper, next_lower))| {
                    std::ptr::eq(*upper, *next_upper) && lower.columns != next_lower.columns
                },
            )
            || stacked.iter().any(|(upper, lower)| {
                upper.columns.first < upper.columns.last
                    && lower.columns.is_single()
                    && !lower.text.starts_with(char::is_lowercase)
                    && self.lines[next].len() > 2
            })
    }

    /// The pitch of wrapped lines, if the rows of a band are set further apart than that.
    fn tight_pitch(&self, band: Range<usize>) -> Option<f32> {
        let pitches = self.middles[band]
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .filter(|pitch| *pitch > OVERLAPPING_PITCH.at(self.area.em));
        let tight = pitches.clone().min_by(f32::total_cmp)?;
        pitches.into_iter().any(|pitch| pitch > LOOSE_PITCH_RATIO * tight).then_some(tight)
    }

    fn starts_row(&self, row: Range<usize>, next: usize, tight: Option<f32>) -> bool {
        let stacked = self.stacked(row.clone(), next);
        let pitch = self.middles[next] - self.middles[next - 1];
        let is_note = |upper: &Piece, lower: &Piece| {
            lower.text.starts_with(['(', '['])
                && !upper.text.starts_with(['(', '['])
                && self.lines[next][0].columns.first > 0
        };
        if stacked.iter().any(|(upper, lower)| {
            lower.columns.first > 0
                && is_numeric(&upper.text)
                && is_numeric(&lower.text)
                && !is_note(upper, lower)
        }) {
            return true;
        }
        // A cell centred beside a wrapped one lies between its lines.
        if pitch < OVERLAPPING_PITCH.at(self.area.em) {
            return false;
        }
        if tight.map_or(pitch > BLANK_LINE_PITCH.at(self.area.em), |tight| {
            pitch > LOOSE_PITCH_RATIO * tight
        }) {
            return true;
        }
        let filled = |line: &usize| self.lines[*line].len();
        let is_sparse =
            self.lines[next].len() < row.clone().map(|line| filled(&line)).max().unwrap_or(0);
        let follows_stub = row.clone().all(|line| filled(&line) == 1);
        match stacked.iter().find(|(_, lower)| lower.columns.first == 0) {
            Some((upper, lower)) => {
                let hangs = is_sparse
                    && lower.phrase.bounds.left > upper.phrase.bounds.left + self.area.em / 4.0
                    && self.is_full(upper, lower);
                !(self.reads_on(upper, lower) && (is_sparse || follows_stub || tight.is_some())
                    || hangs
                    || tight.is_some() && is_sparse && self.is_full(upper, lower))
            }
            None => {
                !is_sparse
                    && !stacked.is_empty()
                    && !stacked.iter().all(|(upper, lower)| self.reads_on(upper, lower))
                    && tight.is_none()
                    || stacked.is_empty() && !follows_stub
            }
        }
    }

    /// Within a ruled row, only a blank line across all columns, then a new label, starts another.
    fn starts_after_blank_line(&self, row: Range<usize>, next: usize) -> bool {
        let has_stub = |line: usize| self.lines[line][0].columns.first == 0;
        let is_apart =
            self.middles[next] - self.middles[next - 1] > BLANK_LINE_PITCH.at(self.area.em);
        is_apart
            && has_stub(row.start)
            && has_stub(next)
            && self.lines[next].len() == self.columns.count()
    }

    fn reads_on(&self, upper: &Piece, lower: &Piece) -> bool {
        let last_word = upper.text.rsplit(' ').next().unwrap_or_default();
        let is_open = upper.text.ends_with([',', '/', '&'])
            || (upper.text.ends_with('-') && upper.text.len() > 1)
            || ["and", "or", "of", "the", "for", "in", "to", "i", "w", "z", "na", "oraz"]
                .contains(&last_word);
        let is_lower =
            lower.text.starts_with(|letter: char| letter.is_lowercase() || letter == '(');
        let same_style = upper.phrase.style.bold == lower.phrase.style.bold;
        same_style
            && (is_open
                || is_lower
                    && (!upper.text.starts_with(char::is_lowercase) || self.is_full(upper, lower)))
    }

    /// Whether the lower piece's first word could not have fitted after the upper piece.
    fn is_full(&self, upper: &Piece, lower: &Piece) -> bool {
        let edge = self
            .columns
            .dividers
            .get(upper.columns.last)
            .map_or(self.area.bounds.right, |divider| divider.at);
        upper.phrase.words.len() > 1
            && upper.phrase.bounds.right + lower.phrase.words[0].bounds.width() + self.area.em
                > edge
    }
}
