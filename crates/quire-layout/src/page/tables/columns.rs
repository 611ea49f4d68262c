//! Where a table's columns part: at vertical rules, and at gutters that many rows leave open.

use super::super::lines::Line;
use super::super::rules::Rule;
use super::super::words::Word;
use super::{Area, is_numeric};
use crate::Ems;
use quire_outline::{is_bullet, is_enumerator};

/// A gap between words this wide may be a tight gutter.
const TIGHT_GUTTER: Ems = Ems(0.45);
/// How far text may overhang a column's edge and still be inside.
const OVERHANG: Ems = Ems(0.3);

#[derive(Clone, Copy, Debug)]
pub(super) struct Divider {
    pub at: f32,
    pub is_ruled: bool,
}

/// Neighbouring columns, ends included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ColumnSpan {
    pub first: usize,
    pub last: usize,
}

impl ColumnSpan {
    pub fn is_single(self) -> bool {
        self.first == self.last
    }

    pub fn including(self, column: usize) -> Self {
        Self { first: self.first.min(column), last: self.last.max(column) }
    }
}

/// The dividers inside the table, left to right.
pub(super) struct Columns {
    pub dividers: Vec<Divider>,
    /// Dividers that were dropped because nothing stood between them and the next.
    pub empty: usize,
    overhang: f32,
}

impl Columns {
    pub fn count(&self) -> usize {
        self.dividers.len() + 1
    }

    pub fn at(&self, x: f32) -> usize {
        self.dividers.partition_point(|divider| divider.at < x)
    }

    /// The columns that a phrase lies in.
    pub fn of(&self, phrase: &Line) -> ColumnSpan {
        if phrase.is_turned() {
            // A slanted heading leans over its neighbours, and belongs where it starts.
            let column =
                self.at(phrase.bounds.left + phrase.style.size.min(phrase.bounds.width() / 2.0));
            return ColumnSpan { first: column, last: column };
        }
        let inset = self.overhang.min(phrase.bounds.width() / 2.0);
        ColumnSpan {
            first: self.at(phrase.bounds.left + inset),
            last: self.at(phrase.bounds.right - inset),
        }
    }
}

/// Also splits the phrases of `area` that a tight gutter passes through.
pub(super) fn find(area: &mut Area) -> Columns {
    let is_inner = |rule: &&Rule| {
        rule.to - rule.from > 0.8 * area.em
            && area.bounds.left + area.em / 2.0 < rule.at
            && rule.at < area.bounds.right - area.em / 2.0
    };
    // Shading alone shows where some columns part, but unlike rules does not say that no others do.
    let is_ruled = area.rules.vertical.iter().filter(is_inner).any(|rule| rule.is_drawn);
    let mut ruled: Vec<f32> =
        area.rules.vertical.iter().filter(is_inner).map(|rule| rule.at).collect();
    // A rule that is drawn only in a few rows, and that text crosses in many, is a box within a cell.
    ruled.retain(|x| {
        let mut beside = 0;
        let mut through = 0;
        for line in &area.lines {
            beside +=
                usize::from(area.rules.part_sideways(x - 1.0, x + 1.0, line[0].bounds.center_y()));
            through += usize::from(line.iter().any(|phrase| {
                phrase.bounds.left + area.em < *x && *x < phrase.bounds.right - area.em
            }));
        }
        beside > 0 && beside >= through * if is_ruled { 1 } else { 3 }
    });
    let centers: Vec<f32> = area.phrases().map(|phrase| phrase.bounds.center_x()).collect();
    let mut dividers: Vec<Divider> = Vec::new();
    let mut empty = 0;
    for at in ruled {
        let from = dividers.last().map_or(area.bounds.left, |last| last.at);
        let is_used = centers.iter().any(|x| from < *x && *x <= at);
        if is_used && centers.iter().any(|x| *x > at) {
            dividers.push(Divider { at, is_ruled });
        } else if is_ruled && at - from > 1.5 * area.em && area.bounds.right - at > 1.5 * area.em {
            // A column that is left blank is still a column.
            dividers.push(Divider { at, is_ruled: true });
            empty += 1;
        }
    }
    let gutters = gutters(area, &dividers);
    split_phrases(area, &gutters);
    dividers.extend(gutters.into_iter().map(|at| Divider { at, is_ruled: false }));
    dividers.sort_by(|a, b| a.at.total_cmp(&b.at));
    Columns { dividers, empty, overhang: OVERHANG.at(area.em) }
}

/// A model's dividers, less those with no text before them.
pub(super) fn given(area: &mut Area, places: &[f32]) -> Columns {
    split_phrases(area, places);
    let mut dividers: Vec<Divider> = Vec::new();
    for &at in places {
        let from = dividers.last().map_or(f32::MIN, |last| last.at);
        let mut centers = area.phrases().map(|phrase| phrase.bounds.center_x());
        if centers.clone().any(|x| from < x && x <= at) && centers.any(|x| x > at) {
            dividers.push(Divider { at, is_ruled: false });
        }
    }
    Columns { dividers, empty: 0, overhang: area.em }
}

/// A stretch of one line, free or filled, and how much it counts.
#[derive(Clone, Copy)]
struct Stretch {
    from: f32,
    to: f32,
    weight: f32,
}

/// Picks, again and again, the place that parts the most neighbours and cuts the fewest phrases.
fn gutters(area: &Area, ruled: &[Divider]) -> Vec<f32> {
    let is_gridded = ruled.iter().any(|divider| divider.is_ruled);
    let mut gaps: Vec<Stretch> = Vec::new();
    let mut solids: Vec<Stretch> = Vec::new();
    for line in &area.lines {
        let pieces: Vec<&[Word]> = line
            .iter()
            .flat_map(|phrase| {
                phrase.words.chunk_by(|a, b| {
                    !(is_tight_gutter(a, b) && is_numeric(&a.text) && is_numeric(&b.text))
                })
            })
            .collect();
        // A line of one phrase is often a heading across the table, which says less.
        let weight = if line.len() == 1 && !is_gridded { 0.5 } else { 1.0 };
        solids.extend(pieces.iter().map(|words| Stretch {
            from: words[0].bounds.left,
            to: words[words.len() - 1].bounds.right,
            weight,
        }));
        for (index, pair) in pieces.windows(2).enumerate() {
            let (left, right) = (&pair[0][pair[0].len() - 1], &pair[1][0]);
            let (from, to) = (left.bounds.right, right.bounds.left);
            let is_prefix = pair[0].len() == 1
                && (is_bullet(&left.text) && !is_numeric(&left.text)
                    || matches!(left.text.as_str(), "$" | "€" | "£")
                    || index == 0 && is_enumerator(&left.text) && to - from < 1.5 * area.em);
            // Between rules, only numbers show that a cell holds two columns; words may just be justified.
            let is_telling = !is_gridded
                || is_numeric(&right.text) && pair[1].len() <= 2
                || to - from > 2.0 * area.em && ruled.len() < 2;
            if from < to
                && !is_prefix
                && is_telling
                && !ruled.iter().any(|divider| from - 1.0 < divider.at && divider.at < to + 1.0)
            {
                gaps.push(Stretch { from, to, weight: 1.0 });
            }
        }
    }
    let mut edges: Vec<f32> =
        gaps.iter().chain(&solids).flat_map(|stretch| [stretch.from, stretch.to]).collect();
    edges.sort_by(f32::total_cmp);
    edges.dedup();
    // Between each two edges, the summed weight of the stretches that lie there.
    let coverage = |stretches: &[Stretch]| {
        let mut steps = vec![0.0_f32; edges.len()];
        for &Stretch { from, to, weight } in stretches {
            steps[edges.partition_point(|edge| *edge < from)] += weight;
            steps[edges.partition_point(|edge| *edge < to)] -= weight;
        }
        let mut sum = 0.0;
        for step in &mut steps {
            sum += *step;
            *step = sum;
        }
        steps
    };
    let cut = coverage(&solids);
    let fewest = if is_gridded {
        (area.lines.len() as f32 / 3.0).max(3.0)
    } else {
        (area.lines.len() as f32 / 12.0).clamp(1.0, 3.0).floor()
    };
    let mut found = Vec::new();
    loop {
        let parted = coverage(&gaps);
        let is_gutter = |at: &usize| parted[*at] >= fewest && parted[*at] > cut[*at] * 1.5;
        let score = |at: usize| parted[at] - 2.0 * cut[at];
        let width = |at: usize| edges[at + 1] - edges[at];
        let best = (0..edges.len().saturating_sub(1))
            .filter(is_gutter)
            .max_by(|a, b| score(*a).total_cmp(&score(*b)).then(width(*a).total_cmp(&width(*b))));
        let Some(best) = best else { return found };
        gaps.retain(|gap| gap.to <= edges[best] || edges[best + 1] <= gap.from);
        found.push(edges[best].midpoint(edges[best + 1]));
    }
}

fn is_tight_gutter(left: &Word, right: &Word) -> bool {
    right.bounds.left - left.bounds.right > TIGHT_GUTTER.at(left.style.size)
}

fn split_phrases(area: &mut Area, gutters: &[f32]) {
    let parts = |a: &Word, b: &Word| {
        let passes = gutters.iter().any(|x| {
            a.bounds.center_x() < *x
                && *x < b.bounds.center_x()
                && a.bounds.right - a.style.size < *x
                && *x < b.bounds.left + a.style.size
        });
        passes && (is_tight_gutter(a, b) || is_numeric(&a.text) && is_numeric(&b.text))
    };
    for line in &mut area.lines {
        *line = line
            .iter()
            .flat_map(|phrase| {
                phrase.words.chunk_by(|a, b| !parts(a, b)).map(|words| Line::new(words.to_vec()))
            })
            .collect();
    }
}
