//! HTML as a browser shows it, less its navigation.

mod elements;
mod hidden;
mod resources;
mod styles;
mod tables;

use std::cell::RefCell;

use html5ever::tendril::TendrilSink;
use quire_document::{Document, Error, Format, Limit, Limits, Text};
use scraper::{ElementRef, Html, HtmlTreeSink};

use elements::Reader;
pub(crate) use elements::embedded_picture;
pub(crate) use resources::Resources;

/// The standard asks for the declaration within 1,024 bytes; real pages put it later.
const DECLARATION_BYTES: usize = 8 * 1024;
/// Depth is checked after each piece of this size: the parser's time grows with the square of it.
const PIECE_BYTES: usize = 16 * 1024;

pub(crate) fn read(text: &str, limits: &Limits) -> Result<Document, Error> {
    read_with(text, &Resources { css: "", picture: &|_, _| None }, limits)
}

pub(crate) fn read_with(
    text: &str,
    resources: &Resources,
    limits: &Limits,
) -> Result<Document, Error> {
    let page = parse(text, limits)?;
    let mut document = Reader::new(&page, resources, limits)
        .read(page.root_element(), Document::new(Format::Html, "html"))?;
    let head = page.root_element().child_elements().find(|child| child.value().name() == "head");
    let in_head = || head.into_iter().flat_map(|head| head.child_elements());
    let title = in_head()
        .find(|child| child.value().name() == "title")
        .map(|title| Text::from(title.text().collect::<String>().as_str()));
    document.metadata.title = title.map(|title| title.to_label()).filter(|title| !title.is_empty());
    let is_date = |meta: &ElementRef| {
        matches!(
            meta.attr("property").or(meta.attr("name")),
            Some("article:modified_time" | "dcterms.modified")
        )
    };
    document.metadata.modified =
        in_head().find(is_date).and_then(|meta| meta.attr("content")).map(str::to_owned);
    Ok(document)
}

fn parse(mut text: &str, limits: &Limits) -> Result<Html, Error> {
    let mut options = html5ever::ParseOpts::default();
    // No script runs here, so what a page shows without one is its content.
    options.tree_builder.scripting_enabled = false;
    let mut parser =
        html5ever::parse_document(HtmlTreeSink(RefCell::new(Html::new_document())), options);
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        let page = parser.tokenizer.sink.sink.0.borrow();
        limits.enforce(
            Limit::Depth,
            page.tree.nodes().next_back().map_or(0, |newest| newest.ancestors().count() as u64),
        )?;
        text = rest;
    }
    Ok(parser.finish())
}

/// The charset that a `meta` element or an XML declaration names.
pub(crate) fn declared_charset(bytes: &[u8]) -> Option<&str> {
    let starts = |text: &[u8], prefix: &[u8]| {
        text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let tags = bytes[..bytes.len().min(DECLARATION_BYTES)].split(|byte| *byte == b'<');
    let declared =
        tags.filter(|tag| starts(tag, b"meta") || starts(tag, b"?xml")).find_map(|tag| {
            let mut words = tag
                .split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte))
                .filter(|word| !word.is_empty());
            words.find(|word| {
                word.eq_ignore_ascii_case(b"charset") || word.eq_ignore_ascii_case(b"encoding")
            })?;
            words.next()
        });
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    str::from_utf8(
        declared.filter(|label| !starts(label, b"utf-16") && !starts(label, b"unicode"))?,
    )
    .ok()
}
