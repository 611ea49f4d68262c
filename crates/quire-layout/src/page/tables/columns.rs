//! Where a table's columns part: at vertical rules, and at gutters that many rows leave open.

use super::super::lines::Line;
use super::super::median;
use super::super::rules::{Rule, between};
use super::super::words::Word;
use super::rows::MOST_HEADER_LINES;
use super::ruled::MEET;
use super::{Area, FULL_RULE_SHARE, is_numeric, is_year};
use crate::Ems;
use quire_outline::{is_bullet, is_enumerator};

/// A gap between words this wide may be a tight gutter.
const TIGHT_GUTTER: Ems = Ems(0.45);
/// Texts that are set flush right end within this of each other. A closing bracket may hang out.
const FLUSH: Ems = Ems(0.6);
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
    /// Where each column's figures end, if they are set flush right.
    figure_ends: Vec<Option<f32>>,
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
        let first = self.at(phrase.bounds.left + inset);
        let last = self.at(phrase.bounds.right - inset);
        // A heading that is flush with its figures may reach into the room before them.
        let is_clear_of_figures =
            self.figure_end(first).is_some_and(|end| phrase.bounds.left > end);
        if first < last
            && is_clear_of_figures
            && self.is_flush(phrase.bounds.right, phrase.style.size)
        {
            return ColumnSpan { first: first + 1, last };
        }
        ColumnSpan { first, last }
    }

    fn figure_end(&self, column: usize) -> Option<f32> {
        *self.figure_ends.get(column)?
    }

    fn is_flush(&self, right: f32, em: f32) -> bool {
        self.figure_ends.iter().flatten().any(|end| (end - right).abs() < FLUSH.at(em))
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
        beside > 0
            && (beside >= through * if is_ruled { 1 } else { 3 } || is_wall_of_rows(area, *x))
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
    let mut columns =
        Columns { dividers, empty, overhang: OVERHANG.at(area.em), figure_ends: Vec::new() };
    columns.figure_ends = figure_ends(area, &columns);
    split_flush_headings(area, &columns);
    columns
}

fn figure_ends(area: &Area, columns: &Columns) -> Vec<Option<f32>> {
    let mut ends = vec![Vec::new(); columns.count()];
    let is_figure = |phrase: &&Line| is_numeric(&phrase.text()) && !is_year(&phrase.text());
    for figure in area.phrases().filter(is_figure) {
        let last = figure.words[figure.words.len() - 1].order;
        let signs = area.affixes.iter().filter(|affix| affix.figure == last);
        let end = signs.map(|affix| affix.sign.bounds.right).fold(figure.bounds.right, f32::max);
        ends[columns.at(figure.bounds.center_x())].push(end);
    }
    let common = |ends: Vec<f32>| {
        let usual = median(ends.clone())?;
        let flush = ends.iter().filter(|end| (*end - usual).abs() < FLUSH.at(area.em)).count();
        (flush * 3 > ends.len() * 2).then_some(usual)
    };
    ends.into_iter().map(common).collect()
}

/// Headings that are set flush right over their figures may run into the next column's. A bold
/// phrase that ends flush parts after each word that does so too.
fn split_flush_headings(area: &mut Area, columns: &Columns) {
    let is_flush =
        |word: &Word| word.style.bold && columns.is_flush(word.bounds.right, word.style.size);
    let parts = |phrase: &Line| {
        let ends_flush = is_flush(&phrase.words[phrase.words.len() - 1]);
        let words = phrase.words.chunk_by(|word, _| !(ends_flush && is_flush(word)));
        words.map(|words| Line::new(words.to_vec())).collect::<Vec<_>>()
    };
    for line in area.lines.iter_mut().take(MOST_HEADER_LINES) {
        *line = line.iter().flat_map(parts).collect();
    }
}

/// Whether a drawn rule runs from one of the table's full rules to another, with text on both sides.
fn is_wall_of_rows(area: &Area, x: f32) -> bool {
    let meets_full_rule = |y: f32| {
        between(&area.rules.horizontal, y - MEET, y + MEET)
            .iter()
            .any(|rule| rule.to - rule.from > FULL_RULE_SHARE * area.bounds.width())
    };
    let parts_text = |wall: &Rule| {
        let beside = area
            .phrases()
            .filter(|phrase| (wall.from..wall.to).contains(&phrase.bounds.center_y()));
        beside.clone().any(|phrase| phrase.bounds.right < x + MEET)
            && beside.clone().any(|phrase| phrase.bounds.left > x - MEET)
    };
    between(&area.rules.vertical, x - 1.0, x + 1.0).iter().any(|wall| {
        wall.is_drawn && meets_full_rule(wall.from) && meets_full_rule(wall.to) && parts_text(wall)
    })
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
    Columns { dividers, empty: 0, overhang: area.em, figure_ends: Vec::new() }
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
