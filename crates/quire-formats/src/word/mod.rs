//! Word's XML format, read as Word shows it with all changes accepted.
//!
//! An element that is not known here is read through for its words, and text that is no word of
//! a run is named in a warning. Headings are left to `quire-outline`, which gets each block's cues.

mod body;
mod drawings;
mod fields;
mod formatting;
mod inserted;
mod margins;
mod notes;
mod numbering;
mod pages;
mod runs;
mod styles;
mod tables;
#[cfg(test)]
mod tests;

use quire_document::{
    Block, Cause, Content, Document, Error, Format, Limits, Origin, Warning, WarningKind,
};
use quire_outline::Cues;

use crate::drawing::Drawings;
use crate::package::Package;
use crate::xml::Element;
use body::Story;
use pages::PageCounter;

/// A file of another program's making may have a new complaint in every paragraph.
const MOST_WARNINGS: usize = 50;
/// The endings of the namespaces whose markup we read, of those that a choice may require.
const KNOWN_NAMESPACES: [&str; 9] = [
    "/chartex",
    "/wordprocessingShape",
    "/wordprocessingGroup",
    "/wordprocessingCanvas",
    "/wordprocessingDrawing",
    "/wordml",
    "/main",
    "/math",
    ":vml",
];

pub(crate) fn read(bytes: &[u8], limits: &Limits) -> Result<Document, Error> {
    read_within(bytes, limits, 0)
}

/// `nesting` counts the documents that this one was inserted into.
fn read_within(bytes: &[u8], limits: &Limits, nesting: u64) -> Result<Document, Error> {
    let package = Package::open(bytes, limits)?;
    let (blocks, warnings) = cued_blocks(&package, nesting)?;
    Ok(Document {
        blocks: quire_outline::with_headings(blocks),
        warnings,
        metadata: crate::office::metadata(&package),
        ..Document::new(Format::Docx, "word")
    })
}

type CuedBlocks = Vec<(Block, Cues)>;

fn cued_blocks(package: &Package, nesting: u64) -> Result<(CuedBlocks, Vec<Warning>), Error> {
    let main = package.main_part("word/document.xml");
    let mut reader = Reader {
        part: Drawings::of(package, &main),
        styles: styles::Styles::default(),
        numbering: numbering::Numbering::default(),
        notes: notes::Notes::default(),
        fields: fields::Fields::default(),
        warnings: Vec::new(),
        nesting,
    };
    reader.read_definitions()?;
    reader.read_notes()?;
    let blocks = package.xml(&main, |root| reader.document(root))??;
    Ok((blocks, reader.warnings))
}

struct Reader<'a> {
    /// The part that is being read, with its links.
    part: Drawings<'a>,
    styles: styles::Styles,
    numbering: numbering::Numbering,
    notes: notes::Notes,
    fields: fields::Fields,
    warnings: Vec<Warning>,
    nesting: u64,
}

impl Reader<'_> {
    fn read_definitions(&mut self) -> Result<(), Error> {
        let package = self.part.package;
        let theme = self.linked("theme").and_then(|part| package.xml(&part, styles::theme).ok());
        if let Some(part) = self.linked_or_usual("styles") {
            let styles = styles::Styles::read(package, &part, theme.unwrap_or_default());
            self.styles = self.unless_damaged("styles", styles)?.unwrap_or_default();
        }
        if let Some(part) = self.linked_or_usual("numbering") {
            let lists = package.xml(&part, |root| numbering::Numbering::read(root, &self.styles));
            self.numbering = self.unless_damaged("list numbers", lists)?.unwrap_or_default();
        }
        Ok(())
    }

    fn document(&mut self, root: Element) -> Result<Vec<(Block, Cues)>, Error> {
        let body = root.at(&["body"]).ok_or_else(|| Error::corrupt("it has no body"))?;
        let mut story = Story::default();
        let mut origins = Vec::new();
        match PageCounter::of(body) {
            Some(mut counter) => self.paged_blocks(body, &mut counter, &mut story, &mut origins)?,
            None => self.blocks(body, &mut story)?,
        }
        let mut origins = origins.into_iter();
        let placed = |(content, cues): (Content, Cues)| {
            (Block { origin: origins.next().map(Box::new), ..content.into() }, cues)
        };
        let blocks = story.finish().into_iter().map(placed).collect();
        self.notes.call_the_rest();
        let mut blocks = self.notes.placed_among(blocks);

        let margins = self.margins(body)?;
        blocks.splice(..0, margins.top.into_iter().map(plain));
        blocks.extend(margins.bottom.into_iter().map(plain));
        let has_comments = self.linked("comments").is_some_and(|part| {
            self.part.package.xml(&part, |root| root.elements().next().is_some()).unwrap_or(true)
        });
        if has_comments {
            self.warn(crate::left_out::comments());
        }
        Ok(blocks)
    }

    /// As [`blocks`](Self::blocks), with an origin for each block of the story.
    fn paged_blocks(
        &mut self,
        parent: Element,
        counter: &mut PageCounter,
        story: &mut Story,
        origins: &mut Vec<Origin>,
    ) -> Result<(), Error> {
        for element in parent.elements() {
            if matches!(element.name(), "sdt" | "sdtContent" | "customXml") {
                self.paged_blocks(element, counter, story, origins)?;
                continue;
            }
            self.block(element, story)?;
            let origin = counter.pass(element);
            origins.resize(story.len(), origin);
        }
        Ok(())
    }

    /// The part of this kind that the current one links to.
    fn linked(&self, kind: &str) -> Option<String> {
        let link = self.part.links.values().find(|link| link.kind == kind && !link.is_external);
        link.map(|link| link.target.clone())
    }

    /// Some writers leave out the links to parts that have their usual names.
    fn linked_or_usual(&self, kind: &str) -> Option<String> {
        let name = self.linked(kind).unwrap_or_else(|| format!("word/{kind}.xml"));
        let mut names = self.part.package.archive.file_names();
        names.any(|other| other.eq_ignore_ascii_case(&name)).then_some(name)
    }

    /// Reads another part that holds text, with its own links, fields and list counts.
    fn in_part<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self, Element) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let package = self.part.package;
        let outer = std::mem::replace(&mut self.part, Drawings::of(package, name));
        let result = package.xml(name, |root| read(self, root));
        self.part = outer;
        self.fields = fields::Fields::default();
        self.numbering.start_afresh();
        result?
    }

    /// Damage to a lesser part is a warning. A limit still refuses the document.
    fn unless_damaged<T>(
        &mut self,
        what: &str,
        result: Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        match result {
            Ok(read) => Ok(Some(read)),
            Err(failure) if failure.cause == Cause::Limit => Err(failure),
            Err(failure) => {
                let detail = format!("its {what} could not be read: {failure}");
                self.warn(Warning::new(WarningKind::Damaged, detail));
                Ok(None)
            }
        }
    }

    fn warn(&mut self, warning: Warning) {
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn skipped(&mut self, detail: &str) {
        self.warn(Warning::new(WarningKind::SkippedContent, detail));
    }

    /// Names an unknown element that holds text of its own, outside any run.
    fn warn_of_bare_text(&mut self, element: Element) {
        let mut texts = element.0.children().filter(roxmltree::Node::is_text);
        if texts.any(|node| node.text().is_some_and(|text| !text.trim().is_empty())) {
            self.warn(Warning::lost(format!(
                "the text of an unknown element, {}, was left out",
                element.name()
            )));
        }
    }
}

fn plain(content: Content) -> (Block, Cues) {
    (content.into(), Cues::default())
}

/// The `val` of the element down a path.
pub(crate) fn value<'a>(element: Element<'a>, path: &[&str]) -> Option<&'a str> {
    element.at(path)?.attribute("val")
}

fn number<T: std::str::FromStr>(element: Element, path: &[&str]) -> Option<T> {
    value(element, path)?.parse().ok()
}

/// A switch is on unless it says otherwise.
pub(crate) fn is_on(switch: Element) -> bool {
    !matches!(switch.attribute("val"), Some("0" | "false" | "off" | "none"))
}

/// Whether an element holds no shown content: it is properties, or was tracked as removed.
pub(crate) fn is_unshown(element: Element) -> bool {
    let name = element.name();
    name.ends_with("Pr") || matches!(name, "del" | "moveFrom" | "tblPrEx" | "tblGrid")
}

/// The one branch of an `AlternateContent` that is read.
fn branch(alternatives: Element) -> Option<Element> {
    let is_known = |choice: &Element| {
        choice.attribute("Requires").unwrap_or_default().split_whitespace().all(|prefix| {
            let namespace = choice.0.lookup_namespace_uri(Some(prefix)).unwrap_or_default();
            KNOWN_NAMESPACES.iter().any(|ending| namespace.ends_with(ending))
        })
    };
    let choice = alternatives.children("Choice").find(is_known);
    choice.or_else(|| alternatives.at(&["Fallback"])).or_else(|| alternatives.at(&["Choice"]))
}
