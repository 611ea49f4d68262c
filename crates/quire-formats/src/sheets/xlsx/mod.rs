//! Excel's XML format, a cell at a time.

mod cells;
mod definitions;
mod rich_text;

use quire_document::{Cause, Content, Document, Error, Format, Limit, Text, Warning, WarningKind};
use ssfmt::DateSystem;

use super::{Sheet, add_sheet, hidden_sheet, note};
use crate::drawing::{self, Drawings};
use crate::package::{Package, Relationships};
use crate::xml::Element;
use crate::xml_stream::Step;
use crate::{ReadOptions, left_out};
use cells::{Definitions, Worksheet};

/// The XML of the shortest filled cell.
const SHORTEST_CELL_BYTES: u64 = "<c><v>1</v></c>".len() as u64;

struct Workbook {
    sheets: Vec<Listed>,
    date_system: DateSystem,
    /// Its writer left the computing to whoever opens it.
    awaits_recalculation: bool,
}

struct Listed {
    name: String,
    part: String,
    is_hidden: bool,
}

pub(crate) fn read(package: Package, options: &ReadOptions) -> Result<Document, Error> {
    let main = package.main_part("xl/workbook.xml");
    let links = package.relationships(&main);
    let workbook = package.xml(&main, |root| workbook(root, &links))?;
    let mut document = Document {
        metadata: crate::office::metadata(&package),
        ..Document::new(Format::Xlsx, "sheets")
    };
    let part = |kind: &str| {
        let linked = links.values().find(|link| link.kind == kind).map(|link| link.target.clone());
        Some(linked.unwrap_or_else(|| format!("xl/{kind}.xml")))
            .filter(|part| package.size(part).is_some())
    };
    let mut definitions = Definitions::default();
    if let Some(part) = part("sharedStrings") {
        definitions.strings = definitions::shared_strings(&package, &part)?;
    }
    // Without its styles, a date would be given as a plain number.
    if let Some(part) = part("styles") {
        definitions.styles = definitions::styles(&package, &part, workbook.date_system)?;
    }
    for Listed { name, part, is_hidden } in workbook.sheets {
        if is_hidden {
            document.warnings.push(hidden_sheet(&name));
            continue;
        }
        count_cells(&package, &part)?;
        let mut worksheet = Worksheet::default();
        let fault = match package
            .walk(&part, |step| worksheet.add(step, &definitions, &options.limits))
        {
            Err(error) if error.cause == Cause::Limit => return Err(error),
            Err(error) => Some(error.message),
            Ok(()) => worksheet.lacks_strings.then(|| "some of its strings are missing".to_owned()),
        };
        document.warnings.extend(fault.map(|fault| {
            Warning::new(
                WarningKind::Damaged,
                format!("the sheet {name:?} was read only in part: {fault}"),
            )
        }));
        document.warnings.extend(drop_uncomputed(
            &mut worksheet,
            &name,
            workbook.awaits_recalculation,
        ));
        worksheet.merge_cells();
        let margins = worksheet
            .margins
            .iter()
            .map(|margin| margin_text(margin))
            .filter(|text| !text.is_empty());
        document.blocks.extend(margins.map(|text| Content::Furniture(text).into()));
        let extras = extras(&package, &part, &mut document)?;
        add_sheet(&mut document, Sheet { name, cells: worksheet.cells, extras }, options)?;
    }
    Ok(document)
}

fn workbook(root: Element, links: &Relationships) -> Workbook {
    let listed = |sheet: Element| Listed {
        name: sheet.attribute("name").unwrap_or_default().to_owned(),
        part: sheet
            .prefixed_attribute("id")
            .and_then(|id| links.get(id))
            .map(|link| link.target.clone())
            .unwrap_or_default(),
        is_hidden: matches!(sheet.attribute("state"), Some("hidden" | "veryHidden")),
    };
    let is_set = |element, name| root.at(&[element]).is_some_and(|element| element.is_set(name));
    Workbook {
        sheets: root
            .at(&["sheets"])
            .into_iter()
            .flat_map(|sheets| sheets.children("sheet"))
            .map(listed)
            .collect(),
        date_system: if is_set("workbookPr", "date1904") {
            DateSystem::Date1904
        } else {
            DateSystem::Date1900
        },
        awaits_recalculation: is_set("calcPr", "fullCalcOnLoad"),
    }
}

/// A sheet that may be past the limit is counted before any cell is kept.
fn count_cells(package: &Package, part: &str) -> Result<(), Error> {
    if package.size(part).unwrap_or(0) / SHORTEST_CELL_BYTES <= package.limits.most(Limit::Cells) {
        return Ok(());
    }
    let mut filled = 0;
    let counted = package.walk(part, |step| {
        filled += u64::from(matches!(step, Step::Open(b"v" | b"is", _)));
        package.limits.enforce(Limit::Cells, filled)
    });
    counted.or_else(|error| if error.cause == Cause::Limit { Err(error) } else { Ok(()) })
}

/// Programs that write workbooks often save a formula with no value, or with 0.
fn drop_uncomputed(
    worksheet: &mut Worksheet,
    name: &str,
    awaits_recalculation: bool,
) -> Option<Warning> {
    const ADVICE: &str = "open and save it in a spreadsheet program";
    let formulas = &worksheet.formulas;
    let has_false_zeros = awaits_recalculation && !formulas.zeros.is_empty();
    if has_false_zeros && formulas.some_are_not_zero {
        let detail = format!(
            "the sheet {name:?} has formulas whose 0 may never have been computed; {ADVICE}"
        );
        return Some(Warning::new(WarningKind::DoubtfulText, detail));
    }
    if has_false_zeros {
        let mut indices = 0..;
        worksheet.cells.retain(|_| {
            indices.next().is_some_and(|index| formulas.zeros.binary_search(&index).is_err())
        });
    }
    (has_false_zeros || formulas.some_lack_values).then(|| {
        left_out::content(format!(
            "the sheet {name:?} has formulas saved without their values; {ADVICE}"
        ))
    })
}

/// A page header's words, less codes such as `&C`, `&12`, `&KFF0000` and `&"Arial,Bold"`.
fn margin_text(mut coded: &str) -> Text {
    const COLOUR_BYTES: usize = 7;
    let mut words = String::new();
    while let Some((before, code)) = coded.split_once('&') {
        words.extend([before, if code.starts_with('&') { "&" } else { " " }]);
        let rest = match code.chars().next() {
            Some('"') => code[1..].split_once('"').map(|(_, rest)| rest),
            Some('0'..='9') => Some(code.trim_start_matches(|digit: char| digit.is_ascii_digit())),
            Some('K') => code.get(COLOUR_BYTES..),
            letter => letter.map(|letter| &code[letter.len_utf8()..]),
        };
        coded = rest.unwrap_or_default();
    }
    (words + coded).as_str().into()
}

/// A sheet's notes, text boxes, charts and pictures.
fn extras(package: &Package, sheet: &str, document: &mut Document) -> Result<Vec<Content>, Error> {
    let mut contents = Vec::new();
    for link in package.relationships(sheet).into_values() {
        if matches!(link.kind.as_str(), "oleObject" | "package" | "control" | "ctrlProp") {
            document.warn_once(left_out::content(
                "an embedded object or a form's control was not read",
            ));
        }
        if !matches!(link.kind.as_str(), "comments" | "drawing") {
            continue;
        }
        let mut drawings = Drawings::of(package, &link.target);
        match package.xml(&link.target, |root| add_drawn(root, &mut drawings, &mut contents)) {
            Ok(outcome) => outcome?,
            Err(error) => {
                document.warn_once(Warning::lost("notes or drawings were not read").because(&error))
            }
        }
        for warning in drawings.warnings {
            document.warn_once(warning);
        }
    }
    Ok(contents)
}

fn add_drawn(
    element: Element,
    drawings: &mut Drawings,
    out: &mut Vec<Content>,
) -> Result<(), Error> {
    match element.name() {
        "comment" => out.push(note(element.attribute("ref").unwrap_or_default(), &element.text())),
        _ if drawing::is_hidden(element) => drawings.warnings.push(left_out::hidden_shape()),
        "txBody" => out.extend(drawings.text_body(element, &[])),
        "pic" => out.extend(drawings.picture(element)),
        "graphicFrame" => out.extend(drawings.graphic(element)?),
        "AlternateContent" => {
            drawing::branch(element).map_or(Ok(()), |branch| add_drawn(branch, drawings, out))?
        }
        _ => element.elements().try_for_each(|child| add_drawn(child, drawings, out))?,
    }
    Ok(())
}
