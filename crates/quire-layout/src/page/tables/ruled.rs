//! Regions that rules outline: lines that cross each other, and stacks of lines of one length.

use quire_document::Rect;

use super::super::figures::cluster;
use super::super::lines::Line;
use super::super::rules::{Rule, Rules, between};
use super::judge::PROSE_WORDS;
use super::open_ends::with_open_ends;
use super::{is_numeric, is_year, line_text, text_lines};
use crate::{Ems, Points};
use quire_outline::{Label, is_enumerator, starts_caption};

/// Rules that come this close meet.
pub(super) const MEET: Points = Points(2.5);
/// Rules whose ends are this close have one length.
pub(super) const SAME_END: Points = Points(5.0);
/// A shorter rule underlines a word or a sum.
const SHORTEST_STACKED: Points = Points(70.0);
/// The widest empty band within a table.
const WIDEST_EMPTY_BAND: Points = Points(30.0);
/// A lone phrase over this share of the width is a line of prose.
const PROSE_SHARE: f32 = 0.7;
pub(super) const FEWEST_BOXED_ROWS: usize = 4;
/// A heading is further than this from the rule above it, and a row is nearer.
const HEADING_SPACE: Ems = Ems(1.2);
/// The most space between a section's number and its title.
const WIDEST_NUMBER_GAP: Ems = Ems(2.0);
/// Lines further apart are not in one band of a table.
const WIDEST_LINE_GAP: Ems = Ems(5.0);
/// With more space under its last rule, a table has ended, and what follows is another.
const WIDEST_SPACE_UNDER_RULE: Ems = Ems(2.6);
/// Between two rules, more lines of running text are a page's columns.
const MOST_CELL_LINES: usize = 24;
/// A page with more rules is a map or a plan.
const MOST_RULES: usize = 3000;

/// Each entry is a region, followed by its parts to try if it is no table.
pub(super) fn regions(phrases: &[Line], rules: &Rules) -> Vec<Vec<Rect>> {
    if rules.horizontal.len() + rules.vertical.len() > MOST_RULES {
        return Vec::new();
    }
    let grids = grids(rules).into_iter().flat_map(|grid| without_captions(grid, phrases, rules));
    let mut parts: Vec<Rect> = grids.chain(stacks(phrases, rules)).collect();
    parts.sort_by(|a, b| b.area().total_cmp(&a.area()));
    let mut wholes = cluster(parts.iter().copied(), Points(0.0));
    wholes.sort_by(|a, b| a.top.total_cmp(&b.top));
    let with_parts = |whole: Rect| {
        let smaller = parts
            .iter()
            .copied()
            .filter(|part| whole.contains(part) && part.area() < 0.95 * whole.area());
        [with_open_ends(whole, phrases, rules)].into_iter().chain(smaller).collect()
    };
    wholes.into_iter().map(with_parts).collect()
}

/// The boxes around sets of crossing rules that have a vertical one inside.
fn grids(rules: &Rules) -> Vec<Rect> {
    let across = |rule: &Rule| Rect::new(rule.from, rule.at, rule.to, rule.at);
    let down = |rule: &Rule| Rect::new(rule.at, rule.from, rule.at, rule.to);
    let mut visited = vec![false; rules.horizontal.len()];
    let mut visited_vertical = vec![false; rules.vertical.len()];
    let meet = |horizontal: usize, vertical: usize| {
        MEET.around(across(&rules.horizontal[horizontal])).touches(&down(&rules.vertical[vertical]))
    };
    let mut grids = Vec::new();
    for start in 0..rules.horizontal.len() {
        if visited[start] {
            continue;
        }
        visited[start] = true;
        let mut pending = vec![start];
        let mut bounds = across(&rules.horizontal[start]);
        let mut uprights = Vec::new();
        while let Some(horizontal) = pending.pop() {
            bounds = bounds.union(&across(&rules.horizontal[horizontal]));
            for (vertical, seen) in visited_vertical.iter_mut().enumerate() {
                if *seen || !meet(horizontal, vertical) {
                    continue;
                }
                *seen = true;
                uprights.push(rules.vertical[vertical].at);
                bounds = bounds.union(&down(&rules.vertical[vertical]));
                for (other, is_visited) in visited.iter_mut().enumerate() {
                    if !*is_visited && meet(other, vertical) {
                        *is_visited = true;
                        pending.push(other);
                    }
                }
            }
        }
        if uprights
            .iter()
            .any(|x| bounds.left + SAME_END.twice() < *x && *x < bounds.right - SAME_END.twice())
        {
            grids.push(bounds);
        }
    }
    grids
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Band {
    Empty,
    /// Text in columns.
    Tabular,
    /// A few words, as a heading within a table has.
    Label,
    /// A caption, a note or prose.
    Foreign,
}

fn classify(band: Rect, phrases: &[Line], rules: &Rules) -> Band {
    let inside: Vec<&Line> = phrases
        .iter()
        .filter(|phrase| {
            band.overlap_x(&phrase.bounds) > 0.0
                && (band.top..band.bottom).contains(&phrase.bounds.center_y())
        })
        .collect();
    let divides = |rule: &Rule| rule.from < band.top + MEET && rule.to > band.bottom - MEET;
    if between(&rules.vertical, band.left + SAME_END.twice(), band.right - SAME_END.twice())
        .iter()
        .any(divides)
        && !inside.is_empty()
    {
        return Band::Tabular;
    }
    let sticks_out = inside
        .iter()
        .any(|phrase| !band.grown(2.0 * phrase.style.size, f32::INFINITY).contains(&phrase.bounds));
    let lines = text_lines(inside);
    let is_note = |line: &[&Line]| matches!(line, [number, text, ..] if is_enumerator(&number.text()) && text.bounds.width() > PROSE_SHARE * band.width());
    let is_split = |line: &[&Line]| {
        !is_note(line)
            && line
                .windows(2)
                .any(|pair| pair[1].bounds.left - pair[0].bounds.right > pair[0].style.size * 0.8)
    };
    let is_prose = |line: &&Vec<&Line>| {
        line.iter().any(|phrase| {
            phrase.bounds.width() > PROSE_SHARE * band.width() && phrase.words.len() > 5
        }) && line.len() < 3
    };
    let split = lines.iter().filter(|line| is_split(line)).count();
    let is_in_a_cell =
        |line: &[&Line]| line[0].bounds.left > band.left + band.width() / 8.0 || is_split(line);
    let prose = lines.iter().filter(is_prose).count();
    let has_paragraph = lines.windows(2).any(|pair| {
        pair[0].len() == 1 && pair[1].len() == 1 && pair[0][0].bounds.width() > 0.88 * band.width()
    });
    let tallest_gap = lines
        .windows(2)
        .map(|pair| {
            Ems::of(pair[1][0].bounds.top - pair[0][0].bounds.bottom, pair[0][0].style.size)
        })
        .fold(Ems::ZERO, Ems::max);
    match lines.len() {
        0 if band.height() <= WIDEST_EMPTY_BAND => Band::Empty,
        0 => Band::Foreign,
        _ if sticks_out
            || opens_section(band, &lines[0])
            || ends_in_title(band, &lines, rules)
            || has_paragraph
            || is_note(&lines[0])
                && !lines[0][1..].iter().any(|phrase| is_numeric(&phrase.text()))
            || starts_anew(band, &lines)
            || introduces_table(&lines)
            || is_prose_in_columns(&lines)
            || tallest_gap > WIDEST_LINE_GAP
            || lines.iter().any(|line| starts_caption(&line_text(line))) =>
        {
            Band::Foreign
        }
        _ if split > 0
            && (prose * 2 <= split
                || lines.iter().filter(is_prose).all(|line| is_in_a_cell(line))) =>
        {
            Band::Tabular
        }
        1 | 2 if prose < 2 && band.height() < 4.5 * lines[0][0].style.size => Band::Label,
        _ => Band::Foreign,
    }
}

/// Whether a band's text stands far under its top, and close on its bottom, as the next table's header does.
fn starts_anew(band: Rect, lines: &[Vec<&Line>]) -> bool {
    let text = Rect::around(lines.iter().flatten().map(|phrase| phrase.bounds));
    let above = text.top - band.top;
    above > WIDEST_SPACE_UNDER_RULE.at(lines[0][0].style.size)
        && above > 2.0 * (band.bottom - text.bottom)
}

/// Whether sentences run on from line to line for longer than they do in any cell.
fn is_prose_in_columns(lines: &[Vec<&Line>]) -> bool {
    let phrases = || lines.iter().flatten();
    let runs_on = |phrase: &&&Line| {
        phrase.words.len() >= 3 && phrase.words[0].text.starts_with(char::is_lowercase)
    };
    lines.len() > MOST_CELL_LINES && phrases().filter(runs_on).count() * 5 > phrases().count() * 2
}

/// Whether a band holds a sentence, and under it no figures but those of the next table's header.
fn introduces_table(lines: &[Vec<&Line>]) -> bool {
    let is_sentence = |line: &Vec<&Line>| matches!(line[..], [only] if only.words.len() > PROSE_WORDS && only.text().ends_with([':', '.']));
    let is_figure = |phrase: &&Line| is_numeric(&phrase.text()) && !is_year(&phrase.text());
    let Some(sentence) = lines.iter().position(is_sentence) else { return false };
    let left = lines.iter().map(|line| line[0].bounds.left).fold(f32::MAX, f32::min);
    let after = &lines[sentence + 1..];
    lines[sentence][0].bounds.left < left + SAME_END
        && lines[..sentence].iter().all(|line| line.len() == 1)
        && after.iter().any(|line| {
            line.len() > 1 || line[0].bounds.left > lines[sentence][0].bounds.center_x()
        })
        && !after.iter().flatten().any(is_figure)
}

/// Whether a band starts with a section's number and title, in bold and well clear of the rule above.
fn opens_section(band: Rect, first: &[&Line]) -> bool {
    let [number, title] = first else { return false };
    let em = number.style.size;
    number.style.bold
        && title.style.bold
        && number.bounds.top - band.top > HEADING_SPACE.at(em)
        && title.bounds.left - number.bounds.right < WIDEST_NUMBER_GAP.at(em)
        && Label::of(&line_text(first)).is_some_and(|label| label.is_numbering())
}

/// Whether a band ends with the next table's title: a bold line well clear of what is above it,
/// and close on the rule below.
fn ends_in_title(band: Rect, lines: &[Vec<&Line>], rules: &Rules) -> bool {
    let Some((last, before)) = lines.split_last() else { return false };
    let [title] = last[..] else { return false };
    let reach = before.iter().flatten().map(|phrase| phrase.bounds.bottom).fold(band.top, f32::max);
    let above = title.bounds.top - reach;
    // A heading over some of the columns is part of its table.
    let offset =
        (title.bounds.center_x() - band.center_x()).abs().min(title.bounds.left - band.left);
    let is_in_wider_table = between(&rules.horizontal, band.top + MEET, band.bottom - MEET)
        .iter()
        .any(|rule| rule.from < band.left - SAME_END && rule.to > band.left + SAME_END);
    title.style.bold
        && !is_in_wider_table
        && offset < title.style.size
        && !title.text().ends_with(':')
        && above > HEADING_SPACE.at(title.style.size)
        && above > 2.0 * (band.bottom - title.bounds.bottom)
}

/// The runs of bands between `levels` that hold a table, from their first tabular band to their last.
fn tabular_runs(
    left: f32,
    right: f32,
    levels: &[f32],
    phrases: &[Line],
    rules: &Rules,
) -> Vec<Rect> {
    let bands = levels.windows(2).map(|pair| Rect::new(left, pair[0], right, pair[1]));
    let mut bands: Vec<(Rect, Band)> =
        bands.map(|band| (band, classify(band, phrases, rules))).collect();
    let has_sides = |band: &Rect| {
        [left, right]
            .iter()
            .all(|&x| rules.part_sideways(x - SAME_END, x + SAME_END, band.center_y()))
    };
    // The open space between two boxed tables of one width belongs to neither.
    if bands.iter().all(|(band, kind)| *kind != Band::Tabular || has_sides(band)) {
        for (band, kind) in &mut bands {
            if !has_sides(band) && band.height() > SAME_END.twice() {
                *kind = Band::Foreign;
            }
        }
    }
    let extent = |run: &[(Rect, Band)]| {
        // One boxed column of short rows is a table too.
        if run.iter().filter(|(band, kind)| *kind == Band::Label && has_sides(band)).count()
            >= FEWEST_BOXED_ROWS.max(run.len())
        {
            return Some(Rect::around(run.iter().map(|(band, _)| *band)));
        }
        let first = run.iter().position(|(_, kind)| *kind == Band::Tabular)?;
        let last = run.iter().rposition(|(_, kind)| *kind == Band::Tabular)?;
        // A label that a box or shading joins to the table is its title row.
        let is_boxed = |(band, kind): &&(Rect, Band)| *kind == Band::Label && has_sides(band);
        let title = first.checked_sub(1).map(|above| &run[above]).filter(is_boxed);
        Some(Rect::around(run[first..=last].iter().chain(title).map(|(band, _)| *band)))
    };
    bands.split(|(_, kind)| *kind == Band::Foreign).filter_map(extent).collect()
}

/// A frame often holds a table's title and notes as well.
fn without_captions(grid: Rect, phrases: &[Line], rules: &Rules) -> Vec<Rect> {
    let spans_grid =
        |rule: &&Rule| rule.to.min(grid.right) - rule.from.max(grid.left) > 0.9 * grid.width();
    let inner = between(&rules.horizontal, grid.top + MEET, grid.bottom - MEET)
        .iter()
        .filter(spans_grid)
        .map(|rule| rule.at);
    let levels: Vec<f32> = [grid.top].into_iter().chain(inner).chain([grid.bottom]).collect();
    let runs = tabular_runs(grid.left, grid.right, &levels, phrases, rules);
    Vec::from_iter((!runs.is_empty()).then(|| Rect::around(runs)))
}

fn stacks(phrases: &[Line], rules: &Rules) -> Vec<Rect> {
    let mut stacks: Vec<(Rule, Vec<f32>)> = Vec::new();
    for rule in rules.horizontal.iter().filter(|rule| rule.to - rule.from >= SHORTEST_STACKED) {
        match stacks.iter_mut().find(|(first, _)| {
            (first.from - rule.from).abs() < SAME_END && (first.to - rule.to).abs() < SAME_END
        }) {
            Some((_, levels)) => levels.push(rule.at),
            None => stacks.push((*rule, vec![rule.at])),
        }
    }
    stacks
        .iter()
        .flat_map(|(rule, levels)| tabular_runs(rule.from, rule.to, levels, phrases, rules))
        .collect()
}
