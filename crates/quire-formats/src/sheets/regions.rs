//! Finds the titles, tables and notes among a sheet's cells.

use quire_document::{Content, Error, Limits, Text};

use crate::grid::{Placed, compact, distinct};

/// A longer line above a table is a remark, not its title. In bytes.
const LONGEST_TITLE: usize = 150;
const MOST_HEADER_ROWS: usize = 4;
/// A lone column of at least this many short cells is a table; fewer are lines of text.
const FEWEST_COLUMN_ROWS: usize = 4;
/// The level of a table's title, under its sheet's name.
const TITLE_LEVEL: u8 = 2;

/// `cells` are in reading order.
pub(super) fn read(cells: Vec<Placed>, limits: &Limits) -> Result<Vec<Content>, Error> {
    let mut regions: Vec<Vec<Placed>> = Vec::new();
    // The regions that reach down to the band before.
    let mut open: Vec<usize> = Vec::new();
    for band in bands(cells) {
        let place =
            |part: Vec<Placed>| match open.iter().find(|above| continues(&regions[**above], &part))
            {
                Some(above) => (regions[*above].extend(part), *above).1,
                None => (regions.len(), regions.push(part)).0,
            };
        open = side_by_side(band).into_iter().map(place).collect();
    }
    let mut contents = Vec::new();
    for region in regions {
        read_region(region, false, limits, &mut contents)?;
    }
    Ok(contents)
}

fn rows(cells: &[Placed]) -> impl DoubleEndedIterator<Item = &[Placed]> + Clone {
    cells.chunk_by(|a, b| a.row == b.row)
}

/// Splits at blank rows.
fn bands(mut cells: Vec<Placed>) -> Vec<Vec<Placed>> {
    let mut reach = cells.first().map_or(0, |cell| cell.row);
    let mut starts = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        if cell.row > reach {
            starts.push(index);
        }
        reach = reach.max(cell.row_end());
    }
    let mut bands: Vec<_> = starts.into_iter().rev().map(|start| cells.split_off(start)).collect();
    bands.extend((!cells.is_empty()).then_some(cells));
    bands.reverse();
    bands
}

/// Splits at blank columns that part two tables, and not at those that only space out one.
fn side_by_side(cells: Vec<Placed>) -> Vec<Vec<Placed>> {
    let columns = distinct(cells.iter().map(|cell| cell.column));
    let mut reaches = vec![0; columns.len()];
    // Per column: its first and last row, and its counts of cells and of figures.
    let mut facts = vec![(u32::MAX, 0, 0usize, 0usize); columns.len()];
    for cell in &cells {
        let index = columns.partition_point(|column| *column < cell.column);
        let (first, last, count, figures) = &mut facts[index];
        (*first, *last, *count, *figures) = (
            cell.row.min(*first),
            cell.row.max(*last),
            *count + 1,
            *figures + usize::from(is_figure(&cell.cell.text)),
        );
        reaches[index] = reaches[index].max(cell.column_end());
    }
    let mut reach = 0;
    let indices: Vec<usize> = (0..columns.len()).collect();
    let groups: Vec<&[usize]> =
        indices.chunk_by(|a, b| (reach = reaches[*a].max(reach), reach >= columns[*b]).1).collect();
    let extent = |group: &[usize]| {
        group.iter().fold((u32::MAX, 0), |(first, last), index| {
            (first.min(facts[*index].0), last.max(facts[*index].1))
        })
    };
    let is_table = |group: &[usize]| group.len() > 1 && extent(group).0 < extent(group).1;
    let has_own_labels =
        |group: &[usize]| facts[group[0]].3 * 2 < facts[group[0]].2 - 1 || facts[group[0]].2 == 1;
    let parts = |pair: &&[&[usize]]| {
        is_table(pair[0])
            && is_table(pair[1])
            && (has_own_labels(pair[1]) || extent(pair[0]).1 != extent(pair[1]).1)
    };
    let cuts: Vec<u32> = groups.windows(2).filter(parts).map(|pair| columns[pair[1][0]]).collect();
    if cuts.is_empty() {
        return vec![cells];
    }
    let mut tables = vec![Vec::new(); cuts.len() + 1];
    cells
        .into_iter()
        .for_each(|cell| tables[cuts.partition_point(|cut| *cut <= cell.column)].push(cell));
    tables
}

/// Whether the cells after a blank row are more rows of the table above, with no header of their own.
fn continues(above: &[Placed], below: &[Placed]) -> bool {
    /// The last rows are enough to know a table's columns, and keep the work linear.
    const ROWS_COMPARED: usize = 20;
    let recent = || rows(above).rev().take(ROWS_COMPARED).filter(|row| row.len() > 1);
    let (Some(last), Some(first)) = (recent().next(), rows(below).find(|row| row.len() > 1)) else {
        return false;
    };
    let columns = distinct(
        recent()
            .flatten()
            .chain(rows(above).find(|row| row.len() > 1).unwrap_or_default())
            .map(|cell| cell.column),
    );
    let is_within = first.iter().all(|cell| columns.binary_search(&cell.column).is_ok());
    let has_figures = |row: &[Placed]| row.iter().any(|cell| is_figure(&cell.cell.text));
    let figures_follow =
        rows(below).skip_while(|row| row.len() < 2).nth(1).is_some_and(has_figures);
    let is_header = is_header_like(first)
        && (has_figures(last) || figures_follow)
        && (figures_follow || rows(below).nth(1).is_some());
    let gap = below[0].row.saturating_sub(above[above.len() - 1].row + 1);
    gap > 0
        && is_within
        && !is_header
        && (has_figures(first)
            || gap == 1 && below[0].row == first[0].row && first.len() * 2 > columns.len())
}

/// Adds a region's lines of text and its table. In a file that is one table by nature, a lone column
/// is that table, and only what stands above its header is not.
pub(super) fn read_region(
    mut cells: Vec<Placed>,
    is_whole_file: bool,
    limits: &Limits,
    out: &mut Vec<Content>,
) -> Result<(), Error> {
    let is_line = |row: &&[Placed]| row.len() == 1 && row[0].cell.row_span <= 1;
    let lines_above = rows(&cells).take_while(is_line).count();
    if lines_above == cells.len() {
        let is_column = cells.len() >= FEWEST_COLUMN_ROWS
            && cells.iter().all(|cell| {
                cell.column == cells[0].column && cell.cell.text.as_str().len() < LONGEST_TITLE / 3
            });
        if !(is_column || is_whole_file && cells.len() > 1) {
            out.extend(cells.into_iter().map(|placed| Content::Paragraph(placed.cell.text)));
            return Ok(());
        }
        let first_body_row = cells[0].row + 1;
        out.push(Content::Table(compact(cells, first_body_row, limits)?));
        return Ok(());
    }
    // A merged cell that starts right of the first column heads some columns, and is no title.
    let left = cells.iter().map(|cell| cell.column).min().unwrap_or(0);
    let titles = cells[..lines_above]
        .iter()
        .take_while(|cell| cell.column == left || cell.cell.column_span <= 1)
        .count();
    let is_note = |row: &&[Placed]| {
        is_line(row)
            && row[0].column == left
            && !is_whole_file
            && (row[0].cell.column_span > 1
                || row[0].cell.text.as_str().split(' ').nth(3).is_some())
    };
    let notes = cells.split_off(cells.len() - rows(&cells).rev().take_while(is_note).count());
    out.extend(cells.drain(..titles).map(|placed| Content::Paragraph(placed.cell.text)));
    promote_title(out, titles);
    let first_body_row = first_body_row(&cells);
    out.push(Content::Table(compact(cells, first_body_row, limits)?));
    out.extend(notes.into_iter().map(|placed| Content::Paragraph(placed.cell.text)));
    Ok(())
}

/// Makes a heading of the first of the lines that stand over a table, so that its chunks carry it.
fn promote_title(out: &mut [Content], own_lines: usize) {
    let lines =
        out.iter().rev().take_while(|content| matches!(content, Content::Paragraph(_))).count();
    // After another table, the earlier lines are that table's notes.
    let first = if lines == out.len() { 0 } else { out.len() - own_lines.max(1).min(lines) };
    if let Some(Content::Paragraph(text)) = out.get(first)
        && text.as_str().len() <= LONGEST_TITLE
        && !text.as_str().ends_with('.')
    {
        out[first] = Content::Heading { level: TITLE_LEVEL, text: text.clone() };
    }
}

fn first_body_row(cells: &[Placed]) -> u32 {
    let top: Vec<&[Placed]> = rows(cells).take(MOST_HEADER_ROWS + 1).collect();
    let is_data = |row: &[Placed]| {
        row.iter().filter(|cell| is_figure(&cell.cell.text) && !is_year(&cell.cell.text)).count()
            * 2
            >= row.len()
    };
    if top.len() > 1 && is_data(top[0]) && is_data(top[1]) && top[0].len() >= top[1].len() {
        return 0;
    }
    // A header goes on under merged cells, and under a row that names only some of the columns.
    let goes_on = |pair: &&[&[Placed]]| {
        let groups_columns = pair[0].iter().any(|cell| cell.cell.column_span > 1)
            || pair[0].len() + 1 < pair[1].len();
        groups_columns
            && is_header_like(pair[1])
            && top.last().is_some_and(|row| {
                !is_header_like(row) || pair[0].iter().any(|cell| cell.cell.column_span > 1)
            })
    };
    top[top.windows(2).take(MOST_HEADER_ROWS - 1).take_while(goes_on).count()][0].row + 1
}

fn is_header_like(row: &[Placed]) -> bool {
    row.iter().all(|cell| !is_figure(&cell.cell.text) || is_year(&cell.cell.text))
}

fn is_year(text: &Text) -> bool {
    text.as_str().parse::<u16>().is_ok_and(|year| (1900..2100).contains(&year))
}

/// A number, an amount or a date.
fn is_figure(text: &Text) -> bool {
    let count = |wanted: fn(&char) -> bool| text.as_str().chars().filter(wanted).count();
    let digits = count(char::is_ascii_digit);
    digits > 0
        && count(|letter| letter.is_alphabetic()) <= digits.min(3)
        && !text.as_str().starts_with(char::is_alphabetic)
}
