//! What OpenDocument's presentations and spreadsheets share: their package, text and embedded charts.

use std::collections::HashMap;

use quire_document::{
    BULLET, Cell, Content, Error, Limits, MarkKind, Text, Warning, WarningKind, flatten,
};

use crate::flow::{Flow, ordinal};
use crate::grid::{FilledCells, compact};
use crate::package::{Package, resolve};
use crate::xml::Element;

/// A drawn table repeats a few cells at most; only a sheet pads itself with thousands.
const MOST_REPEATS: u32 = 256;

/// An encrypted package is an ordinary ZIP whose manifest says so.
pub(crate) fn open<'a>(bytes: &'a [u8], limits: &Limits) -> Result<Package<'a>, Error> {
    let package = Package::open(bytes, limits)?;
    let manifest = package.bytes("META-INF/manifest.xml").unwrap_or_default();
    if String::from_utf8_lossy(&manifest).contains(":encryption-data") {
        Err(Error::encrypted())
    } else {
        Ok(package)
    }
}

pub(crate) struct Reader<'a> {
    pub package: &'a Package<'a>,
    /// The automatic styles, by name.
    pub styles: HashMap<&'a str, Element<'a>>,
    pub warnings: Vec<Warning>,
    /// The next number at each level of list.
    numbers: Vec<Option<i64>>,
}

impl<'a> Reader<'a> {
    pub fn new(package: &'a Package<'a>, root: Option<Element<'a>>) -> Self {
        let styles = root
            .and_then(|root| root.at(&["automatic-styles"]))
            .into_iter()
            .flat_map(Element::elements);
        Self {
            package,
            styles: styles.filter_map(|style| Some((style.attribute("name")?, style))).collect(),
            warnings: Vec::new(),
            numbers: Vec::new(),
        }
    }

    pub fn contents(&mut self, parent: Element) -> Result<Vec<Content>, Error> {
        let mut flow = Flow::default();
        self.numbers.clear();
        self.blocks(parent, None, &mut flow)?;
        Ok(flow.finish())
    }

    fn blocks(
        &mut self,
        parent: Element,
        list_style: Option<Element<'a>>,
        flow: &mut Flow,
    ) -> Result<(), Error> {
        for element in parent.elements() {
            match element.name() {
                "p" | "h" => {
                    self.words(element, flow);
                    if flow.list_depth == 0 && !flow.text.is_empty() {
                        self.numbers.clear();
                    }
                    flow.end_paragraph();
                }
                "list" => self.list(element, list_style, flow)?,
                "text-box" => self.blocks(element, None, flow)?,
                "table" => {
                    let table = self.table(element)?;
                    flow.push(table);
                }
                // After a table or an object comes only a picture of it.
                "image"
                    if parent
                        .elements()
                        .any(|other| matches!(other.name(), "table" | "object")) => {}
                "image" => {
                    let description = parent
                        .at(&["desc"])
                        .or(parent.at(&["title"]))
                        .map(Element::text)
                        .unwrap_or_default();
                    match element
                        .attribute("href")
                        .and_then(|name| self.package.picture(&resolve("", name), &description))
                    {
                        Some(picture) => flow.floats.push(Content::Picture(picture)),
                        None => self.skipped("a picture that is linked or missing was not saved"),
                    }
                    self.blocks(element, None, flow)?;
                    // Further images of one frame are the same picture in other formats.
                    return Ok(());
                }
                "object" | "object-ole" | "plugin" => {
                    match self.chart(element.attribute("href").unwrap_or_default())? {
                        contents if contents.is_empty() => {
                            self.skipped("an embedded object was not read")
                        }
                        contents => flow.extend(contents),
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn skipped(&mut self, detail: &str) {
        self.warnings.push(Warning::new(WarningKind::SkippedContent, detail));
    }

    fn list(
        &mut self,
        list: Element,
        outer_style: Option<Element<'a>>,
        flow: &mut Flow,
    ) -> Result<(), Error> {
        let style = list
            .attribute("style-name")
            .and_then(|name| self.styles.get(name).copied())
            .or(outer_style);
        flow.end_paragraph();
        flow.list_depth += 1;
        let level = style.and_then(|style| {
            style.elements().find(|level| level.number("level") == Some(flow.list_depth))
        });
        // Impress writes each item of a level as a list of its own, and counts on through them.
        let mut number = self.numbers.get(flow.list_depth - 1).copied().flatten().unwrap_or(
            level.and_then(|level| level.number::<i32>("start-value")).map_or(1, i64::from),
        );
        for item in list.elements() {
            number = item.number::<i32>("start-value").map_or(number, i64::from);
            flow.item_label = match level
                .and_then(|level| Some((level, level.attribute("num-format")?.chars().next())))
            {
                _ if item.name() == "list-header" => None,
                Some((level, Some(format))) => {
                    let [prefix, suffix] = ["num-prefix", "num-suffix"]
                        .map(|name| level.attribute(name).unwrap_or_default());
                    Some(format!("{prefix}{}{suffix}", ordinal(number, format)))
                }
                Some((_, None)) => None,
                None => Some(BULLET.to_owned()),
            };
            if item.elements().next().is_some_and(|first| first.name() != "list") {
                self.numbers.truncate(flow.list_depth - 1);
                number += 1;
                self.numbers.resize(flow.list_depth, None);
                self.numbers[flow.list_depth - 1] =
                    flow.item_label.as_ref().filter(|label| *label != BULLET).map(|_| number);
            }
            self.blocks(item, style, flow)?;
        }
        flow.close_list();
        Ok(())
    }

    fn words(&self, parent: Element, flow: &mut Flow) {
        for node in parent.0.children() {
            let element = Element(node);
            let style = element
                .attribute("style-name")
                .and_then(|name| self.styles.get(name)?.at(&["text-properties"]));
            let is_struck = style
                .and_then(|style| style.attribute("text-line-through-style"))
                .is_some_and(|line| line != "none");
            let mark = element
                .attribute("href")
                .map(|target| MarkKind::Link(target.to_owned()))
                .or(is_struck.then_some(MarkKind::Struck));
            match element.name() {
                _ if node.is_text() => flow.words(node.text().unwrap_or_default()),
                "s" | "tab" => flow.words(" "),
                "line-break" => flow.text.break_line(),
                "annotation" => {}
                _ => {
                    let outer_marks = flow.marks.len();
                    flow.marks.extend(mark);
                    self.words(element, flow);
                    flow.marks.truncate(outer_marks);
                }
            }
        }
    }

    fn text(&mut self, parent: Element) -> Result<Text, Error> {
        Ok(flatten(self.contents(parent)?, &mut Vec::new()))
    }

    fn table(&mut self, table: Element) -> Result<Content, Error> {
        let limits = self.package.limits;
        let mut filled = FilledCells::new(&limits);
        for row in table
            .elements()
            .flat_map(|part| [part].into_iter().chain(part.elements()))
            .filter(|row| row.name() == "table-row")
        {
            filled.start_row();
            for cell in row.children("table-cell") {
                let [rows, columns, repeats] =
                    ["rows-spanned", "columns-spanned", "columns-repeated"]
                        .map(|name| cell.number(&format!("number-{name}")).unwrap_or(1));
                let text = self.text(cell)?;
                (0..repeats.min(MOST_REPEATS))
                    .try_for_each(|_| filled.push(Cell::spanning(text.clone(), rows, columns)))?;
            }
        }
        compact(filled.cells, 1, &limits).map(Content::Table)
    }

    /// An embedded chart's title and its own table of values; nothing for any other object.
    fn chart(&self, folder: &str) -> Result<Vec<Content>, Error> {
        let read = |root: Element| {
            let Some(chart) = root.at(&["body", "chart", "chart"]) else { return Ok(Vec::new()) };
            // A chart holds no objects, so only its words and cells are read, and none can name itself.
            let words = |parent: Element| {
                Text::from(
                    parent.children("p").map(Element::text).collect::<Vec<_>>().join(" ").as_str(),
                )
            };
            let mut filled = FilledCells::new(&self.package.limits);
            for row in chart.descendants("table-row") {
                filled.start_row();
                row.children("table-cell").try_for_each(|cell| filled.push(words(cell).into()))?;
            }
            let table = Content::Table(compact(filled.cells, 1, &self.package.limits)?);
            Ok(chart
                .descendants("title")
                .map(|title| Content::Caption(words(title)))
                .chain([table])
                .collect())
        };
        self.package.xml(&resolve(folder, "content.xml"), read).unwrap_or(Ok(Vec::new()))
    }
}
