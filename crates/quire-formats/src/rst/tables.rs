//! Tables drawn in characters: grids of `+`, `-` and `|`, and simple ones under rows of `=`.

use std::ops::Range;

use quire_document::{Cell, Content, Error, Limit, Warning, WarningKind, flatten};

use super::{Reader, dedented};
use crate::flow::Flow;
use crate::grid::{Placed, compact};

/// A cell's place in the drawing: the lines and the character columns inside its borders.
struct Area {
    lines: Range<usize>,
    columns: Range<usize>,
}

impl Reader<'_> {
    /// Reads the table that `lines` start with, if any, and says how many of them it took.
    pub(super) fn table(
        &mut self,
        lines: &[&str],
        flow: &mut Flow,
    ) -> Result<Option<usize>, Error> {
        let is_grid = lines[0].starts_with("+-") && lines[0].ends_with('+');
        let length = match is_grid {
            true => lines.iter().take_while(|line| line.starts_with(['+', '|'])).count(),
            false if is_border(lines[0], '=') && lines[0].contains(' ') => {
                let is_end = |at: &usize| {
                    is_border(lines[*at], '=')
                        && lines.get(at + 1).is_none_or(|next| next.is_empty())
                };
                (1..lines.len()).find(is_end).map_or(lines.len(), |last| last + 1)
            }
            false => return Ok(None),
        };
        let lines = &lines[..length];
        self.limits.enforce(Limit::Cells, (length * lines[0].len() / 4) as u64)?;
        let drawing: Vec<Vec<char>> = lines.iter().map(|line| line.chars().collect()).collect();
        let Some(areas) = (if is_grid { grid_areas(&drawing) } else { Some(simple_areas(lines)) })
        else {
            self.document.warn_once(Warning::new(
                WarningKind::Damaged,
                "a table whose borders do not meet was kept as it is drawn",
            ));
            flow.push(Content::Code { language: String::new(), text: lines.join("\n") });
            return Ok(Some(length));
        };
        let mut cells = Vec::new();
        for Area { lines, columns } in areas {
            let cut = |line: &Vec<char>| {
                line.iter()
                    .take(columns.end)
                    .skip(columns.start)
                    .collect::<String>()
                    .trim_end()
                    .to_owned()
            };
            let written: Vec<String> = drawing[lines.clone()].iter().map(cut).collect();
            // A lone dash in a cell means "none", and starts no list.
            let text = match written.concat().trim() {
                mark @ ("-" | "+" | "*") => mark.into(),
                _ => flatten(
                    self.contents(&dedented(
                        &written.iter().map(String::as_str).collect::<Vec<_>>(),
                    ))?,
                    &mut flow.floats,
                ),
            };
            let cell = Cell::spanning(
                text,
                lines.len() as u32,
                columns.len().min(u32::MAX as usize / 2) as u32,
            );
            if !cell.text.is_empty() {
                cells.push(Placed { row: lines.start as u32, column: columns.start as u32, cell });
            }
        }
        let header_end = (1..length.saturating_sub(1))
            .find(|at| lines[*at].starts_with("+=") || !is_grid && is_border(lines[*at], '='));
        flow.push(Content::Table(compact(cells, header_end.unwrap_or(0) as u32, self.limits)?));
        Ok(Some(length))
    }
}

fn is_border(line: &str, mark: char) -> bool {
    line.starts_with(mark)
        && line.chars().all(|letter| letter == mark || letter == ' ')
        && line.len() > 2
}

/// The runs of marks in a border. The last is open to the right, where text may overhang.
fn runs(border: &str) -> Vec<Range<usize>> {
    let starts: Vec<usize> = (0..border.len())
        .filter(|at| {
            border.as_bytes()[*at] != b' ' && (*at == 0 || border.as_bytes()[at - 1] == b' ')
        })
        .collect();
    starts
        .iter()
        .enumerate()
        .map(|(index, start)| *start..starts.get(index + 1).copied().unwrap_or(usize::MAX))
        .collect()
}

fn simple_areas(lines: &[&str]) -> Vec<Area> {
    let columns = runs(lines[0]);
    let is_rule = |at: usize| {
        is_border(lines[at], '=') || is_border(lines[at], '-') && lines[at].contains("--")
    };
    // A line with nothing in its first column goes on with the row above.
    let starts_row = |at: &usize| {
        !is_rule(*at)
            && (is_rule(at - 1)
                || lines[*at].chars().take(columns[0].end).any(|letter| letter != ' '))
    };
    let mut areas = Vec::new();
    for start in (1..lines.len()).filter(starts_row) {
        let end = (start + 1..lines.len())
            .find(|at| is_rule(*at) || starts_row(at))
            .unwrap_or(lines.len());
        let spans = lines
            .get(end)
            .filter(|line| is_border(line, '-') && is_rule(end))
            .map_or_else(|| columns.clone(), |line| runs(line));
        areas.extend(spans.into_iter().map(|columns| Area { lines: start..end, columns }));
    }
    areas
}

/// Traces each cell from its top left corner. `None` unless the cells cover the whole drawing.
fn grid_areas(drawing: &[Vec<char>]) -> Option<Vec<Area>> {
    let width = drawing[0].len();
    let height = drawing.len();
    if height < 3 || drawing.iter().any(|line| line.len() != width) {
        return None;
    }
    // For each character column, the line down to which it is covered.
    let mut covered = vec![0; width - 1];
    let mut areas = Vec::new();
    for top in 0..height - 1 {
        for left in 0..width - 1 {
            if covered[left] > top {
                continue;
            }
            let corners = (left + 1..width)
                .take_while(|right| "+-=".contains(drawing[top][*right]))
                .filter(|right| drawing[top][*right] == '+');
            let closes = |right: usize| {
                let mut walled = (top + 1..height).take_while(|line| {
                    "+|".contains(drawing[*line][right]) && "+|".contains(drawing[*line][left])
                });
                let floor = |line: &usize| {
                    drawing[*line][left] == '+'
                        && drawing[*line][right] == '+'
                        && drawing[*line][left..right].iter().all(|mark| "+-=".contains(*mark))
                };
                Some((right, walled.find(floor)?))
            };
            let (right, bottom) = corners.into_iter().find_map(closes)?;
            covered[left..right].fill(bottom);
            areas.push(Area { lines: top + 1..bottom, columns: left + 1..right });
        }
    }
    Some(areas)
}
