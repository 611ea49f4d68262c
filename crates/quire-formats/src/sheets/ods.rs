//! OpenDocument spreadsheets. Each cell holds its text as displayed, and a sheet is too large for a
//! tree, so the XML is read as a stream.

use std::collections::HashSet;

use quick_xml::events::{BytesStart, Event};
use quire_document::{
    Cell, Document, Error, Format, Limit, Limits, Text, TextBuilder, Warning, WarningKind,
};

use super::{Sheet, add_sheet, hidden_sheet, note};
use crate::flow::ordinal;
use crate::grid::Placed;
use crate::{ReadOptions, open_document};

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Document, Error> {
    let package = open_document::open(bytes, &options.limits)?;
    let content = package
        .bytes("content.xml")
        .ok_or_else(|| Error::corrupt("its part content.xml is missing or unreadable"))?;
    let xml = crate::decode::decode(&content, None).text;
    let mut events = quick_xml::Reader::from_str(&xml);
    events.config_mut().expand_empty_elements = true;
    let mut document = Document {
        metadata: crate::office::metadata(&package),
        ..Document::new(Format::Ods, "sheets")
    };
    let mut style = None;
    let mut hidden_styles = HashSet::new();
    loop {
        match events.read_event().map_err(Error::corrupt)? {
            Event::Start(start) => match start.local_name().as_ref() {
                b"style" => style = attribute(&start, "name"),
                b"table-properties" if attribute(&start, "display").as_deref() == Some("false") => {
                    hidden_styles.extend(style.take())
                }
                b"table" => {
                    let sheet = Sheet {
                        name: attribute(&start, "name").unwrap_or_default(),
                        cells: Vec::new(),
                        extras: Vec::new(),
                    };
                    let mut reader = SheetReader {
                        events: &mut events,
                        sheet,
                        repeated: Vec::new(),
                        filled_cells: 0,
                        drawings: open_document::Reader::new(&package, None),
                        xml: &xml,
                    };
                    reader.rows(&options.limits)?;
                    if attribute(&start, "style-name")
                        .is_some_and(|style| hidden_styles.contains(&style))
                    {
                        document.warnings.push(hidden_sheet(&reader.sheet.name));
                        continue;
                    }
                    for warning in reader.drawings.warnings {
                        document.warn_once(warning);
                    }
                    reader.sheet.cells.extend(reader.repeated.iter().flat_map(Repeated::cells));
                    add_sheet(&mut document, reader.sheet, options)?;
                }
                _ => {}
            },
            Event::Eof => return Ok(document),
            _ => {}
        }
    }
}

fn attribute(start: &BytesStart, name: &str) -> Option<String> {
    let found = start
        .attributes()
        .flatten()
        .find(|attribute| attribute.key.local_name().as_ref() == name.as_bytes())?;
    Some(quick_xml::escape::unescape(str::from_utf8(&found.value).ok()?).ok()?.into_owned())
}

/// As in `B7`.
fn address(row: u32, column: u32) -> String {
    format!("{}{}", ordinal(i64::from(column) + 1, 'A'), u64::from(row) + 1)
}

fn count(start: &BytesStart, name: &str) -> u32 {
    attribute(start, name).and_then(|number| number.parse().ok()).unwrap_or(1).max(1)
}

/// A cell that stands for a block of its like.
struct Repeated {
    first: Placed,
    rows: u32,
    columns: u32,
}

impl Repeated {
    fn cells(&self) -> impl Iterator<Item = Placed> {
        let Placed { row, column, ref cell } = self.first;
        let columns = column..column.saturating_add(self.columns);
        (row..row.saturating_add(self.rows)).flat_map(move |row| {
            columns.clone().map(move |column| Placed { row, column, cell: cell.clone() })
        })
    }
}

struct SheetReader<'a, 'x> {
    events: &'a mut quick_xml::Reader<&'x [u8]>,
    xml: &'x str,
    sheet: Sheet,
    /// They are spread out only once the whole sheet is known to be within the limit.
    repeated: Vec<Repeated>,
    filled_cells: u64,
    drawings: open_document::Reader<'a>,
}

impl<'x> SheetReader<'_, 'x> {
    fn next(&mut self) -> Result<Event<'x>, Error> {
        match self.events.read_event().map_err(Error::corrupt)? {
            Event::Eof => Err(Error::corrupt("it ends in the middle of a sheet")),
            event => Ok(event),
        }
    }

    fn rows(&mut self, limits: &Limits) -> Result<(), Error> {
        let mut row = 0u32;
        let mut column = 0u32;
        let mut rows = 0u32;
        loop {
            let start = match self.next()? {
                Event::Start(start) => start,
                Event::End(end) if end.local_name().as_ref() == b"table" => return Ok(()),
                _ => continue,
            };
            match start.local_name().as_ref() {
                b"table-row" => {
                    row = row.saturating_add(rows);
                    column = 0;
                    rows = count(&start, "number-rows-repeated");
                }
                name @ (b"table-cell" | b"covered-table-cell") => {
                    let text = self.cell_text(row, column)?;
                    let columns = count(&start, "number-columns-repeated");
                    if !text.is_empty() && name == b"table-cell" {
                        let row_span = count(&start, "number-rows-spanned");
                        let column_span = count(&start, "number-columns-spanned");
                        let cell = Cell::spanning(text, row_span, column_span);
                        let first = Placed { row, column, cell };
                        self.keep(Repeated { first, rows, columns }, limits)?;
                    }
                    column = column.saturating_add(columns);
                }
                b"frame" | b"custom-shape" => self.drawing(&start)?,
                _ => {}
            }
        }
    }

    fn keep(&mut self, block: Repeated, limits: &Limits) -> Result<(), Error> {
        let cells = u64::from(block.rows) * u64::from(block.columns);
        self.filled_cells = self.filled_cells.saturating_add(cells);
        limits.enforce(Limit::Cells, self.filled_cells)?;
        if cells == 1 {
            self.sheet.cells.push(block.first);
        } else {
            self.repeated.push(block);
        }
        Ok(())
    }

    /// The text up to the end of the cell. Its note and drawings go to the sheet's extras.
    fn cell_text(&mut self, row: u32, column: u32) -> Result<Text, Error> {
        let mut text = TextBuilder::default();
        let mut remark = None;
        let mut depth = 0usize;
        let mut paragraphs = 0usize;
        loop {
            let event = self.next()?;
            let out = remark.as_mut().unwrap_or(&mut text);
            match event {
                Event::Start(start)
                    if matches!(start.local_name().as_ref(), b"frame" | b"custom-shape") =>
                {
                    self.drawing(&start)?
                }
                Event::Start(start) => {
                    depth += 1;
                    match start.local_name().as_ref() {
                        b"p" => paragraphs += 1,
                        b"s" | b"tab" | b"line-break" => out.push(" "),
                        b"annotation" => remark = Some(TextBuilder::default()),
                        _ => {}
                    }
                }
                Event::End(_) if depth == 0 => return Ok(text.finish()),
                Event::End(end) => {
                    depth -= 1;
                    match end.local_name().as_ref() {
                        b"p" => {
                            paragraphs -= 1;
                            out.push(" ");
                        }
                        b"annotation" => {
                            if let Some(words) = remark.take() {
                                let words = words.finish();
                                self.sheet.extras.push(note(&address(row, column), words.as_str()));
                            }
                        }
                        _ => {}
                    }
                }
                Event::Text(words) if paragraphs > 0 => {
                    out.push(&words.decode().map_err(Error::corrupt)?)
                }
                Event::GeneralRef(name) if paragraphs > 0 => {
                    let reference = format!("&{};", name.decode().map_err(Error::corrupt)?);
                    out.push(&quick_xml::escape::unescape(&reference).map_err(Error::corrupt)?);
                }
                _ => {}
            }
        }
    }

    /// A drawing is small, and is read as a tree, inside the root element that declares its prefixes.
    fn drawing(&mut self, start: &BytesStart) -> Result<(), Error> {
        let inside = self.events.read_to_end(start.name()).map_err(Error::corrupt)?;
        let root = self
            .xml
            .split_inclusive('>')
            .find(|tag| tag.contains("xmlns:"))
            .and_then(|tag| tag.split_once("xmlns:"))
            .map_or(">", |(_, rest)| rest);
        let wrapped = format!(
            "<frame xmlns:{root}{}</frame>",
            self.xml.get(inside.start as usize..inside.end as usize).unwrap_or_default()
        );
        match crate::xml::parse(&wrapped, &self.drawings.package.limits.clone(), |frame| {
            self.drawings.contents(frame)
        }) {
            Ok(contents) => self.sheet.extras.extend(contents?),
            Err(failure) => self.drawings.warnings.push(Warning::new(
                WarningKind::SkippedContent,
                format!("a drawing was not read: {failure}"),
            )),
        }
        Ok(())
    }
}
