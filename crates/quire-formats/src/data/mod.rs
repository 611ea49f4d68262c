//! XML and JSON. Each is parsed into one tree of names and values, which is then laid out as lists
//! and tables. A value keeps its own spelling.

mod json;
mod layout;
mod records;
mod tree;
mod xml;

use quire_document::{Cause, Document, Error, Format, Limits, Warning, WarningKind};

use crate::{damage, docling, plain_text};
use tree::Tree;

pub(crate) fn read_xml(text: &str, limits: &Limits) -> Result<Document, Error> {
    match xml::parse(text, limits) {
        Ok(tree) => Ok(laid_out(&tree, Format::Xml)),
        Err(error) => as_text(text, error, xml::is_cut_short),
    }
}

/// One value, or one on each line.
pub(crate) fn read_json(text: &str, limits: &Limits) -> Result<Document, Error> {
    let read = docling::read(text, limits)
        .unwrap_or_else(|| Ok(laid_out(&json::parse(text, limits)?, Format::Json)));
    read.or_else(|error| as_text(text, error, json::is_cut_short))
}

fn laid_out(tree: &Tree, format: Format) -> Document {
    Document { blocks: layout::blocks(tree), ..Document::new(format, format.name()) }
}

/// A file that is cut short, or only looks like data as a template or a log does, still has its words.
fn as_text(text: &str, error: Error, is_cut_short: fn(&str) -> bool) -> Result<Document, Error> {
    if error.cause != Cause::Corrupt {
        return Err(error);
    }
    let mut document = plain_text::read(text);
    let detail = format!("read as plain text, because {error}");
    document.warnings.push(Warning::new(WarningKind::PlainText, detail));
    document.warnings.extend(is_cut_short(text).then(damage::cut_short));
    Ok(document)
}
