//! Which lines of text make one row. Rules decide where they part every row; elsewhere a line
//! starts a row unless it reads as the rest of the cells above it.

use std::ops::Range;

use quire_document::Rect;

use super::super::lines::Line;
use super::super::rules::{Rule, between};
use super::columns::{ColumnSpan, Columns};
use super::{Area, FULL_RULE_SHARE, is_numeric};
use crate::{Ems, Lattice, Points};

/// More lines than this before the first full rule are not a header.
pub(super) const MOST_HEADER_LINES: usize = 9;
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

/// What one line of a table shows.
struct LineFeatures {
    /// The share of the table's width that is ruled just above it.
    ruled_share: f32,
    pieces: usize,
    /// It has text in the first column.
    has_stub: bool,
    /// Most of what follows its first piece is figures.
    is_record: bool,
    /// It is a record that starts with a label or a key of its own.
    is_labelled: bool,
    /// It lies partly beside the line above, as a centred cell does beside a wrapped one.
    overlaps_above: bool,
}

impl LineFeatures {
    fn is_full_record(&self) -> bool {
        self.is_record && self.has_stub
    }
}

pub(super) fn find(area: &Area, columns: &Columns) -> Rows {
    let piece = |phrase| Piece { columns: columns.of(phrase), phrase, text: phrase.text() };
    let pieces: Vec<Vec<Piece>> =
        area.lines.iter().map(|line| line.iter().map(piece).collect()).collect();
    let middle = |line: &Vec<Line>| {
        line.iter().map(|phrase| phrase.bounds.center_y()).sum::<f32>() / line.len() as f32
    };
    let finder =
        Finder { area, columns, lines: &pieces, middles: area.lines.iter().map(middle).collect() };
    let is_walled = columns.dividers.iter().all(|divider| divider.is_ruled);
    let lines: Vec<LineFeatures> =
        (0..pieces.len()).map(|line| finder.measure(line, is_walled)).collect();
    let bands = split(0..lines.len(), |_, next| lines[next].ruled_share > 0.0);
    let head_lines = head_lines(&lines, &bands, is_walled);
    let is_ruled = rules_part_rows(&lines, &bands, head_lines, is_walled);
    let mut list = Vec::new();
    for band in bands {
        let head = band.start..band.end.min(head_lines).max(band.start);
        let body = head.end..band.end;
        list.extend(split(head, |row, next| finder.starts_header_row(row, next)));
        let holds_rows = holds_rows(&lines[body.clone()], is_ruled, is_walled);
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

/// The header ends at the first full rule, or else before the first figures.
fn head_lines(lines: &[LineFeatures], bands: &[Range<usize>], is_walled: bool) -> usize {
    let first_rule = (1..lines.len().min(MOST_HEADER_LINES + 1)).find(|line| {
        lines[*line].ruled_share > FULL_RULE_SHARE
            && lines[..*line].iter().any(|line| line.pieces > 1)
    });
    let records_before =
        |end: usize| lines[1..end].iter().filter(|line| line.is_full_record()).count();
    let first_record = (1..lines.len()).find(|line| lines[*line].is_full_record());
    let end = match (first_rule, first_record) {
        (Some(rule), _) if records_before(rule) < 2 => rule,
        (_, Some(record)) if record <= MOST_HEADER_LINES / 2 => (1..=record)
            .rfind(|end| lines[end - 1].pieces > 1 || !lines[end - 1].has_stub)
            .unwrap_or(1),
        _ => 1,
    };
    let band = bands.iter().find(|band| band.contains(&end) && band.start < end);
    let is_one_row = |band: &Range<usize>| {
        lines[end].overlaps_above
            || lines[band.clone()].iter().filter(|line| line.has_stub).count() == 1
                && !lines[band.start].has_stub
    };
    match band {
        Some(band) if is_walled && is_one_row(band) && band.len() <= MOST_HEADER_LINES => band.end,
        _ => end,
    }
}

/// Whether the rules part single rows, and not only groups of them.
fn rules_part_rows(
    lines: &[LineFeatures],
    bands: &[Range<usize>],
    head_lines: usize,
    is_walled: bool,
) -> bool {
    /// One long band counts for no more rows than this.
    const MOST_COUNTED_ROWS: usize = 4;
    let body = || bands.iter().filter(|band| band.end > head_lines);
    let rows_by_text = |band: &Range<usize>| {
        let starts = lines[band.clone()].iter().filter(|line| line.has_stub && line.pieces > 1);
        starts.count().min(MOST_COUNTED_ROWS)
    };
    match body().count() {
        0 | 1 => false,
        2 => is_walled,
        count => is_walled || body().map(rows_by_text).sum::<usize>() <= 2 * count,
    }
}

/// Whether the lines between two rules are several rows.
fn holds_rows(band: &[LineFeatures], is_ruled: bool, is_walled: bool) -> bool {
    /// A cell seldom wraps to more lines.
    const MOST_CELL_LINES: usize = 6;
    let records = band.iter().filter(|line| line.is_record).count();
    if is_ruled {
        band.iter().filter(|line| line.is_labelled).count() >= 2
    } else {
        !is_walled || records >= 2 || band.len() > MOST_CELL_LINES
    }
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
    fn measure(&self, index: usize, is_walled: bool) -> LineFeatures {
        let line = &self.lines[index];
        let figures = line[1..].iter().filter(|piece| is_numeric(&piece.text)).count();
        let is_record = figures > 0 && figures * 2 >= line.len() - 1;
        let has_stub = line[0].columns.first == 0;
        let wraps_in_cell = is_walled && !has_stub && line[0].text.starts_with(char::is_lowercase);
        let has_label = !is_numeric(&line[0].text) && !wraps_in_cell;
        LineFeatures {
            ruled_share: if index == 0 { 0.0 } else { self.ruled_share(index) },
            pieces: line.len(),
            has_stub,
            is_record,
            is_labelled: is_record && (has_label || line.len() > 2 && has_stub),
            overlaps_above: index > 0
                && self.middles[index] - self.middles[index - 1]
                    < OVERLAPPING_PITCH.at(self.area.em),
        }
    }

    fn ruled_share(&self, line: usize) -> f32 {
        /// An underline is no longer than its words, to within this.
        const SLACK: Points = Points(1.5);
        let above = &self.area.lines[line - 1];
        let bottom = Rect::around(above.iter().map(|phrase| phrase.bounds)).bottom;
        let underlines = |rule: &Rule| {
            rule.at < bottom
                && above.iter().any(|phrase| {
                    phrase.bounds.left - SLACK < rule.from && rule.to < phrase.bounds.right + SLACK
                })
        };
        let rules =
            between(&self.area.rules.horizontal, self.middles[line - 1], self.middles[line]);
        let lengths = rules.iter().filter(|rule| !underlines(rule)).map(|rule| rule.to - rule.from);
        lengths.sum::<f32>() / self.area.bounds.width()
    }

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
