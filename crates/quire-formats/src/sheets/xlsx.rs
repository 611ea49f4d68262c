//! Excel's XML format, a cell at a time.

use std::collections::HashMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use quire_document::{
    Cell, Content, Document, Error, Format, Limit, Limits, Text, Warning, WarningKind,
};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::{Sheet, add_sheet, hidden_sheet, note};
use crate::ReadOptions;
use crate::drawing::Drawings;
use crate::grid::Placed;
use crate::package::Package;
use crate::xml::Element;

/// The built-in formats that follow the viewer's locale, and what they are shown as here.
const LOCAL_DATES: [(u32, &str); 2] = [(14, "yyyy-mm-dd"), (22, "yyyy-mm-dd hh:mm")];
/// Excel keeps 15 significant digits.
const SIGNIFICANT_DIGITS: usize = 15;
/// The XML of the shortest filled cell.
const SHORTEST_CELL_BYTES: u64 = "<c><v>1</v></c>".len() as u64;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Document, Error> {
    let package = Package::open(bytes, &options.limits)?;
    let mut workbook: Workbook = Xlsx::new(Cursor::new(bytes)).map_err(failure)?;
    let mut document = Document {
        metadata: crate::office::metadata(&package),
        ..Document::new(Format::Xlsx, "sheets")
    };
    let parts = sheet_parts(&package);
    for about in workbook.sheets_metadata().to_vec() {
        if about.visible != SheetVisible::Visible {
            document.warnings.push(hidden_sheet(&about.name));
            continue;
        }
        let mut sheet = Sheet { name: about.name, cells: Vec::new(), extras: Vec::new() };
        let part = parts.get(&sheet.name);
        if about.typ == SheetType::WorkSheet {
            let part_bytes = part.and_then(|part| package.size(part)).unwrap_or(0);
            if part_bytes / SHORTEST_CELL_BYTES > options.limits.most(Limit::Cells) {
                // A sheet that may be past the limit is counted before any cell is kept.
                visit_cells(&mut workbook, &sheet.name, &options.limits, |_, _| {})?;
            }
            read_cells(&mut workbook, &mut sheet, &options.limits, &mut document)?;
        }
        if let Some(part) = part {
            sheet.extras = extras(&package, part, &mut document)?;
        }
        add_sheet(&mut document, sheet, options)?;
    }
    Ok(document)
}

fn failure(error: XlsxError) -> Error {
    if matches!(error, XlsxError::Password) { Error::encrypted() } else { Error::corrupt(error) }
}

/// How the reading of a sheet's cells ended.
enum Visit {
    Complete {
        has_blanks: bool,
    },
    /// The other sheets may be sound.
    Damaged(XlsxError),
}

fn read_cells(
    workbook: &mut Workbook,
    sheet: &mut Sheet,
    limits: &Limits,
    document: &mut Document,
) -> Result<(), Error> {
    let Sheet { name, cells, .. } = sheet;
    let merges = workbook.merge_cells_by_sheet_name(name).unwrap_or_default();
    let merge_ends: HashMap<_, _> = merges.iter().map(|merge| (merge.start, merge.end)).collect();
    let visit = visit_cells(workbook, name, limits, |position, text| {
        let (row, column) = position;
        let (last_row, last_column) = merge_ends.get(&position).copied().unwrap_or(position);
        let row_span = last_row.saturating_sub(row).saturating_add(1);
        let column_span = last_column.saturating_sub(column).saturating_add(1);
        cells.push(Placed { row, column, cell: Cell::spanning(text, row_span, column_span) });
    })?;
    match visit {
        Visit::Damaged(error) => {
            let detail = format!("the sheet {name:?} was read only in part: {error}");
            document.warnings.push(Warning::new(WarningKind::Damaged, detail));
        }
        Visit::Complete { has_blanks: true } if has_uncomputed_formula(workbook, name) => {
            let detail = format!(
                "the sheet {name:?} has formulas saved without their values; open and save it in a spreadsheet program"
            );
            document.warnings.push(Warning::new(WarningKind::SkippedContent, detail));
        }
        Visit::Complete { .. } => {}
    }
    Ok(())
}

/// Gives `keep` the row and column of each filled cell, and its text as displayed.
fn visit_cells(
    workbook: &mut Workbook,
    sheet: &str,
    limits: &Limits,
    mut keep: impl FnMut((u32, u32), Text),
) -> Result<Visit, Error> {
    let date_system =
        if workbook.has_1904_epoch() { DateSystem::Date1904 } else { DateSystem::Date1900 };
    let format_options = FormatOptions { date_system, ..FormatOptions::default() };
    let mut reader = match workbook.worksheet_cells_reader(sheet) {
        Ok(reader) => reader,
        Err(error) => return Ok(Visit::Damaged(error)),
    };
    let formats: Vec<Option<NumberFormat>> = reader.styles().iter().map(number_format).collect();
    let mut has_blanks = false;
    let mut filled = 0;
    loop {
        let (cell, style) = match reader.next_cell_with_style_id() {
            Ok(Some(cell)) => cell,
            Ok(None) => return Ok(Visit::Complete { has_blanks }),
            Err(error) => return Ok(Visit::Damaged(error)),
        };
        let format = formats.get(style).and_then(Option::as_ref);
        let text = cell_text(cell.get_value(), format, &format_options);
        if text.is_empty() {
            has_blanks = true;
            continue;
        }
        filled += 1;
        limits.enforce(Limit::Cells, filled)?;
        keep(cell.get_position(), text);
    }
}

fn number_format(style: &calamine::Style) -> Option<NumberFormat> {
    let stated = style.number_format.as_ref()?;
    let local =
        LOCAL_DATES.iter().find(|(id, _)| stated.format_id == Some(*id)).map(|(_, code)| *code);
    parse_format(local.unwrap_or(&stated.format_code))
}

fn cell_text(value: &DataRef, format: Option<&NumberFormat>, options: &FormatOptions) -> Text {
    let number = |value: f64| Text::from(shown(value, format, options).as_str());
    match value {
        DataRef::Int(value) => number(*value as f64),
        DataRef::Float(value) => number(*value),
        DataRef::DateTime(moment) => number(moment.as_f64()),
        DataRef::SharedString(words) => Text::from(*words),
        DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => {
            words.as_str().into()
        }
        DataRef::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        DataRef::Error(error) => error.to_string().as_str().into(),
        DataRef::Empty => Text::default(),
    }
}

/// Programs that write workbooks often leave the computing to whoever opens them.
fn has_uncomputed_formula(workbook: &mut Workbook, sheet: &str) -> bool {
    let Ok(mut reader) = workbook.worksheet_cells_reader(sheet) else { return false };
    std::iter::from_fn(|| reader.next_cell_with_formula().ok()?)
        .any(|cell| cell.formula.is_some() && cell.value == DataRef::Empty)
}

/// `None` for the general format.
fn parse_format(code: &str) -> Option<NumberFormat> {
    NumberFormat::parse(code).ok().filter(|_| !code.eq_ignore_ascii_case("general") && code != "@")
}

fn shown(value: f64, format: Option<&NumberFormat>, options: &FormatOptions) -> String {
    // In general format, what is displayed depends on the column's width; all digits are kept.
    let general =
        || format!("{value:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(value).to_string();
    format.and_then(|format| format.try_format(value, options).ok()).unwrap_or_else(general)
}

/// A number as a format code shows it.
pub(crate) fn displayed(value: f64, code: &str) -> String {
    shown(value, parse_format(code).as_ref(), &FormatOptions::default())
}

/// Each sheet's part, by the sheet's name.
fn sheet_parts(package: &Package) -> HashMap<String, String> {
    let main = package.main_part("xl/workbook.xml");
    let links = package.relationships(&main);
    let part = |sheet: Element| {
        Some((
            sheet.attribute("name")?.to_owned(),
            links.get(sheet.prefixed_attribute("id")?)?.target.clone(),
        ))
    };
    package
        .xml(&main, |root| root.descendants("sheet").filter_map(part).collect())
        .unwrap_or_default()
}

/// A sheet's notes, text boxes, charts and pictures.
fn extras(package: &Package, sheet: &str, document: &mut Document) -> Result<Vec<Content>, Error> {
    let mut contents = Vec::new();
    for link in package
        .relationships(sheet)
        .into_values()
        .filter(|link| matches!(link.kind.as_str(), "comments" | "drawing"))
    {
        let mut drawings = Drawings::of(package, &link.target);
        let read = package.xml(&link.target, |root| {
            for element in root.0.descendants().map(Element) {
                match element.name() {
                    "comment" => contents
                        .push(note(element.attribute("ref").unwrap_or_default(), &element.text())),
                    "txBody" => contents.extend(drawings.text_body(element, &[])),
                    "pic" => contents.extend(drawings.picture(element)),
                    "graphicFrame" => contents.extend(drawings.graphic(element)?),
                    _ => {}
                }
            }
            Ok::<(), Error>(())
        });
        for warning in drawings.warnings {
            document.warn_once(warning);
        }
        match read {
            Ok(outcome) => outcome?,
            Err(error) => {
                let detail = format!("notes or drawings were not read: {error}");
                document.warn_once(Warning::new(WarningKind::SkippedContent, detail));
            }
        }
    }
    Ok(contents)
}
