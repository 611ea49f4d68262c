//! CSV and TSV.

use quire_document::{Document, Error, Format, Limit, Text, Warning, WarningKind};

use super::{add_contents, regions};
use crate::Options;
use crate::grid::Placed;

/// In the order that settles a tie: commas also part decimals and words, so they come last.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_RECORDS: usize = 200;

pub(crate) fn read(text: &str, format: Format, options: &Options) -> Result<Document, Error> {
    // Excel writes and obeys a first line such as `sep=;`.
    let stated = text.split_once('\n').and_then(|(first, rest)| {
        match first.trim_matches('"').to_ascii_lowercase().as_bytes() {
            [b's', b'e', b'p', b'=', separator] => Some((*separator, rest)),
            _ => None,
        }
    });
    let (separator, text) = stated.unwrap_or_else(|| (likeliest_separator(text), text));
    let mut document = Document::new(format, "csv");
    let quoted = records(text, separator, true)
        .map(|record| record.position().map_or(0, |at| at.byte() as usize))
        .last();
    // The last record would hold all the rest of the file.
    let is_unclosed = quoted
        .and_then(|start| text.get(start..))
        .is_some_and(|last| last.matches('"').count() % 2 == 1 && last.trim().contains('\n'));
    if is_unclosed {
        document.warnings.push(Warning::new(
            WarningKind::Damaged,
            "a quotation mark is never closed, so all of them were read as ordinary characters",
        ));
    }
    let mut cells = Vec::new();
    for (record, row) in records(text, separator, !is_unclosed).zip(0..) {
        let filled = record.iter().zip(0..).map(|(field, column)| Placed {
            row,
            column,
            cell: value(field).into(),
        });
        cells.extend(filled.filter(|placed| !placed.cell.text.is_empty()));
        options.limits.enforce(Limit::Cells, cells.len() as u64)?;
    }
    let mut contents = Vec::new();
    regions::read_region(cells, true, &options.limits, &mut contents)?;
    add_contents(&mut document, contents, options);
    Ok(document)
}

fn records(text: &str, separator: u8, quoting: bool) -> impl Iterator<Item = csv::StringRecord> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(quoting)
        .from_reader(text.as_bytes());
    reader.into_records().map_while(Result::ok)
}

/// A field without the `="007"` wrapping that keeps Excel from dropping its zeros, or the quotes
/// that a space after the separator hid from the parser.
fn value(field: &str) -> Text {
    let wrapped = field
        .strip_prefix("=\"")
        .or_else(|| field.strip_prefix(" \""))
        .and_then(|rest| rest.strip_suffix('"'));
    wrapped.unwrap_or(field).into()
}

/// The separator that gives the most records one width. A file that none splits so is one column.
fn likeliest_separator(text: &str) -> u8 {
    let fit = |separator: u8| {
        let filled = records(text, separator, true)
            .filter(|record| record.iter().any(|field| !field.trim().is_empty()));
        let sample: Vec<_> = filled.take(SAMPLE_RECORDS).collect();
        let mut widths: Vec<usize> =
            sample.iter().map(csv::StringRecord::len).filter(|width| *width > 1).collect();
        widths.sort_unstable();
        let agreeing = widths.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
        // Under a lone header, `1,5` is a number and not two cells.
        let is_decimal = |record: &csv::StringRecord| {
            record.len() == 2
                && record.iter().all(|field| {
                    field.bytes().all(|byte| byte.is_ascii_digit() || b"- ".contains(&byte))
                })
        };
        let are_decimals = separator == b','
            && widths.len() < sample.len()
            && sample.iter().filter(|record| record.len() > 1).all(is_decimal);
        // With the wrong separator, quotes stay in the fields.
        let stray_quotes =
            sample.iter().filter(|record| record.iter().any(|field| field.contains('"'))).count();
        (widths.len() * 3 > sample.len() && !are_decimals)
            .then_some((agreeing + widths.len(), std::cmp::Reverse(stray_quotes)))
    };
    let fits =
        SEPARATORS.into_iter().rev().filter_map(|separator| Some((fit(separator)?, separator)));
    fits.max_by_key(|(fit, _)| *fit).map_or(b'\t', |(_, separator)| separator)
}

/// Whether text with no telling name is a table: several lines that one separator splits alike.
pub(crate) fn looks_separated(sample: &str) -> Option<Format> {
    /// Prose with a comma or two in every line has longer parts than this. In bytes.
    const LONGEST_MEAN_FIELD: usize = 24;
    let separator = likeliest_separator(sample);
    let mut rows: Vec<_> = records(sample, separator, true).take(SAMPLE_RECORDS).collect();
    rows.truncate(
        rows.len().saturating_sub(usize::from(!sample.ends_with('\n') && rows.len() > 3)),
    );
    let width = rows.first()?.len();
    let is_even = rows.len() >= 3 && width > 1 && rows.iter().all(|row| row.len() == width);
    let is_brief = rows.iter().map(|row| row.as_slice().len()).sum::<usize>()
        <= LONGEST_MEAN_FIELD * width * rows.len();
    let is_spaced = rows[0].iter().skip(1).all(|field| field.is_empty() || field.starts_with(' '));
    (is_even && is_brief && !is_spaced).then_some(if separator == b'\t' {
        Format::Tsv
    } else {
        Format::Csv
    })
}
