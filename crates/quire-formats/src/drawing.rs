//! DrawingML, which slides and sheets share: text bodies, tables, charts, diagrams and pictures.

use std::collections::BTreeMap;

use quire_document::{
    BULLET, Cell, Content, Error, MarkKind, Text, Warning, WarningKind, flatten, superscript,
};

use crate::flow::{Flow, ordinal};
use crate::grid::{FilledCells, Placed, compact};
use crate::package::{Package, Relationships};
use crate::xml::Element;

/// Paragraph levels run from 0 to 8.
const LEVELS: usize = 9;

/// One part's drawings.
pub(crate) struct Drawings<'a> {
    pub package: &'a Package<'a>,
    pub links: Relationships,
    pub warnings: Vec<Warning>,
}

impl<'a> Drawings<'a> {
    pub fn of(package: &'a Package<'a>, part: &str) -> Self {
        Self { package, links: package.relationships(part), warnings: Vec::new() }
    }

    /// `styles` are the list styles that the body inherits, nearest first.
    pub fn text_body(&self, body: Element, styles: &[Element]) -> Vec<Content> {
        let mut flow = Flow::default();
        let mut counts = [0i64; LEVELS];
        for paragraph in body.children("p") {
            self.runs(paragraph, &mut flow);
            if flow.text.is_empty() {
                continue;
            }
            let own = paragraph.at(&["pPr"]);
            let level = own.and_then(|own| own.number::<usize>("lvl")).unwrap_or(0).min(LEVELS - 1);
            let level_name = format!("lvl{}pPr", level + 1);
            let inherited = body
                .at(&["lstStyle"])
                .into_iter()
                .chain(styles.iter().copied())
                .filter_map(|style| style.at(&[&level_name]));
            let is_bullet = |element: &Element| {
                matches!(element.name(), "buNone" | "buChar" | "buBlip" | "buAutoNum")
            };
            let bullet = own
                .into_iter()
                .chain(inherited)
                .find_map(|properties| properties.elements().find(is_bullet));
            let count = counts[level];
            counts[level..].fill(0);
            flow.item_label = match bullet.map(|bullet| (bullet.name(), bullet)) {
                Some(("buAutoNum", scheme)) => {
                    counts[level] = count + 1;
                    Some(number_label(
                        scheme.attribute("type").unwrap_or_default(),
                        i64::from(scheme.number::<i32>("startAt").unwrap_or(1)) + count,
                    ))
                }
                Some(("buChar" | "buBlip", _)) => Some(BULLET.to_owned()),
                _ => None,
            };
            flow.list_depth = if flow.item_label.is_some() { level + 1 } else { 0 };
            flow.end_paragraph();
        }
        flow.finish()
    }

    fn runs(&self, paragraph: Element, flow: &mut Flow) {
        for run in paragraph.elements() {
            if run.name() == "br" {
                flow.text.break_line();
            }
            let run = if run.name() == "AlternateContent" {
                run.elements().next().unwrap_or(run)
            } else {
                run
            };
            let properties = run.at(&["rPr"]);
            let mut words: String = run.descendants("t").map(Element::text).collect();
            if properties
                .and_then(|properties| properties.number::<i32>("baseline"))
                .is_some_and(|shift| shift > 0)
            {
                words = words.chars().map(superscript).collect();
            }
            let link = run
                .at(&["rPr", "hlinkClick"])
                .and_then(|link| self.links.get(link.prefixed_attribute("id")?))
                .filter(|link| link.is_external);
            match (properties.and_then(|properties| properties.attribute("strike")), link) {
                (Some("sngStrike" | "dblStrike"), _) => flow.marked_words(&words, MarkKind::Struck),
                (_, Some(link)) => flow.marked_words(&words, MarkKind::Link(link.target.clone())),
                _ => flow.words(&words),
            }
        }
    }

    /// What a graphic frame holds.
    pub fn graphic(&mut self, frame: Element) -> Result<Vec<Content>, Error> {
        let Some(inner) =
            frame.at(&["graphic", "graphicData"]).and_then(|data| data.elements().next())
        else {
            return Ok(Vec::new());
        };
        let part =
            |attribute| Some(self.links.get(inner.prefixed_attribute(attribute)?)?.target.as_str());
        let read = match inner.name() {
            "tbl" => return self.table(inner).map(|table| vec![table]),
            "chart" => part("id")
                .and_then(|part| self.package.xml(part, |root| self.chart(root)).ok())
                .transpose()?
                .filter(|contents| !contents.is_empty()),
            "relIds" => {
                part("dm").and_then(|part| self.package.xml(part, |root| self.diagram(root)).ok())
            }
            _ => None,
        };
        Ok(read.unwrap_or_else(|| {
            self.warnings.push(Warning::new(
                WarningKind::SkippedContent,
                "an embedded object or chart was not read",
            ));
            frame.descendants("pic").take(1).filter_map(|picture| self.picture(picture)).collect()
        }))
    }

    pub fn picture(&mut self, picture: Element) -> Option<Content> {
        let description = picture
            .descendants("cNvPr")
            .next()
            .and_then(|about| about.attribute("descr"))
            .unwrap_or_default();
        let link = picture
            .descendants("blip")
            .next()
            .and_then(|blip| self.links.get(blip.prefixed_attribute("embed")?));
        let read = link.and_then(|link| self.package.picture(&link.target, description));
        if read.is_none() {
            self.warnings.push(Warning::new(
                WarningKind::SkippedContent,
                "a picture that is linked or missing was not saved",
            ));
        }
        read.map(Content::Picture)
    }

    fn table(&self, table: Element) -> Result<Content, Error> {
        let mut filled = FilledCells::new(&self.package.limits);
        for row in table.children("tr") {
            filled.start_row();
            for cell in
                row.children("tc").filter(|cell| !cell.is_set("hMerge") && !cell.is_set("vMerge"))
            {
                let text = cell
                    .at(&["txBody"])
                    .map(|body| flatten(self.text_body(body, &[]), &mut Vec::new()))
                    .unwrap_or_default();
                filled.push(Cell::spanning(
                    text,
                    cell.number("rowSpan").unwrap_or(1),
                    cell.number("gridSpan").unwrap_or(1),
                ))?;
            }
        }
        compact(filled.cells, 1, &self.package.limits).map(Content::Table)
    }

    /// A chart's title, and the values that it keeps a copy of: a row for each category, a column for each series.
    fn chart(&self, chart: Element) -> Result<Vec<Content>, Error> {
        let words = |title: Element| {
            Text::from(
                title
                    .descendants("p")
                    .chain(title.descendants("v"))
                    .map(Element::text)
                    .collect::<Vec<_>>()
                    .join(" ")
                    .as_str(),
            )
        };
        let mut contents: Vec<Content> = chart
            .descendants("title")
            .map(words)
            .filter(|text| !text.is_empty())
            .map(Content::Caption)
            .collect();
        let mut cells: BTreeMap<(u32, u32), Text> = BTreeMap::new();
        for (series, column) in chart.descendants("ser").zip(1..) {
            cells.extend(series.at(&["tx"]).map(|name| ((0, column), words(name))));
            for part in series.elements() {
                let column = match part.name() {
                    "cat" | "xVal" => 0,
                    "val" | "yVal" => column,
                    _ => continue,
                };
                let format = part.descendants("formatCode").next().map(Element::text);
                for (index, value) in part
                    .descendants("pt")
                    .filter_map(|point| Some((point.number::<u32>("idx")?, point.text())))
                {
                    let number = format.as_deref().zip(value.trim().parse().ok());
                    let shown = number
                        .map_or(value, |(format, number)| crate::sheets::displayed(number, format));
                    cells
                        .entry((index.saturating_add(1), column))
                        .or_insert_with(|| shown.as_str().into());
                }
            }
        }
        let cells: Vec<Placed> = cells
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|((row, column), text)| Placed { row, column, cell: text.into() })
            .collect();
        if !cells.is_empty() {
            contents.push(Content::Table(compact(cells, 1, &self.package.limits)?));
        }
        Ok(contents)
    }

    /// The texts of a SmartArt diagram, as a list.
    fn diagram(&self, model: Element) -> Vec<Content> {
        let texts = model
            .descendants("pt")
            .filter_map(|point| point.at(&["t"]))
            .map(|body| flatten(self.text_body(body, &[]), &mut Vec::new()));
        texts
            .filter(|text| !text.is_empty())
            .map(|text| Content::ListItem { depth: 0, label: BULLET.to_owned(), text })
            .collect()
    }
}

/// From a scheme's name, such as `arabicPeriod` or `alphaLcParenR`.
fn number_label(scheme: &str, number: i64) -> String {
    let styles = [("alphaLc", 'a'), ("alphaUc", 'A'), ("romanLc", 'i'), ("romanUc", 'I')];
    let number = ordinal(
        number,
        styles
            .into_iter()
            .find(|(name, _)| scheme.starts_with(name))
            .map_or('1', |(_, style)| style),
    );
    match scheme {
        _ if scheme.ends_with("ParenBoth") => format!("({number})"),
        _ if scheme.ends_with("ParenR") => format!("{number})"),
        _ => format!("{number}."),
    }
}
