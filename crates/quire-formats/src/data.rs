//! XML and JSON, as a nested list of their names and values. A value keeps its own spelling.

use json_event_parser::{JsonEvent, SliceJsonParser};
use quire_document::{
    BULLET, Cause, Content, Document, Error, Format, Limit, Limits, TextBuilder, Warning,
    WarningKind,
};

use crate::xml::{self, Element};

/// A file that only looks like data, such as a template or a log, still has its words.
pub(crate) fn or_as_text(read: Result<Document, Error>, text: &str) -> Result<Document, Error> {
    match read {
        Err(error) if error.cause == Cause::Corrupt => {
            let mut document = crate::plain_text::read(text);
            document.warnings.push(Warning::new(
                WarningKind::PlainText,
                format!("read as plain text, because {error}"),
            ));
            Ok(document)
        }
        read => read,
    }
}

pub(crate) fn read_xml(text: &str, limits: &Limits) -> Result<Document, Error> {
    let mut document = Document::new(Format::Xml, "xml");
    xml::parse_with_doctype(text, limits, |root| add_element(root, 0, &mut document))?;
    Ok(document)
}

fn add_element(element: Element, depth: usize, document: &mut Document) {
    let mut texts = element.0.children().filter(roxmltree::Node::is_text);
    let has_own_words = texts.any(|node| node.text().is_some_and(|text| !text.trim().is_empty()));
    // Those in a namespace, such as a schema's address, are for programs.
    let attributes = element.0.attributes().filter(|attribute| attribute.namespace().is_none());
    let attributes: Vec<String> = attributes
        .map(|attribute| format!("{}: {}", attribute.name(), attribute.value()))
        .collect();
    let mut name = element.name().to_owned();
    if !attributes.is_empty() {
        name += &format!(" ({})", attributes.join(", "));
    }
    if has_own_words {
        return add_item(document, depth, &name, &words_of(element));
    }
    add_item(document, depth, &name, "");
    for child in element.elements() {
        add_element(child, depth + 1, document);
    }
}

/// Prose with markup in it. Nothing says which elements are inline, so figures at least stay apart.
fn words_of(element: Element) -> String {
    let mut words = String::new();
    for text in
        element.0.descendants().filter(roxmltree::Node::is_text).filter_map(|node| node.text())
    {
        if words.ends_with(char::is_alphanumeric) && text.starts_with(char::is_alphanumeric) {
            words.push(' ');
        }
        words.push_str(text);
    }
    words
}

/// One value, or one on each line.
pub(crate) fn read_json(text: &str, limits: &Limits) -> Result<Document, Error> {
    if let Some(read) = crate::docling::read(text, limits) {
        return read;
    }
    let mut document = Document::new(Format::Json, "json");
    let Err(error) = add_value(text, limits, &mut document) else { return Ok(document) };
    document.blocks.clear();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        add_value(line, limits, &mut document).map_err(|_| error.clone())?;
    }
    Ok(document)
}

fn add_value(json: &str, limits: &Limits, document: &mut Document) -> Result<(), Error> {
    // For each open object or array, how many values it has had.
    let mut counts: Vec<usize> = Vec::new();
    let mut key: Option<String> = None;
    for event in SliceJsonParser::new(json.as_bytes()) {
        let event = event.map_err(Error::corrupt)?;
        let value = match &event {
            JsonEvent::ObjectKey(name) => {
                key = Some(name.to_string());
                continue;
            }
            JsonEvent::EndArray | JsonEvent::EndObject => {
                counts.pop();
                continue;
            }
            JsonEvent::String(value) | JsonEvent::Number(value) => Some(&**value),
            JsonEvent::Boolean(value) => Some(if *value { "true" } else { "false" }),
            JsonEvent::Null => Some("null"),
            _ => None,
        };
        let place = counts.last_mut().map(|count| {
            *count += 1;
            *count
        });
        let depth = counts.len().saturating_sub(1);
        match (key.take(), value, place) {
            (name, Some(value), _) => add_item(document, depth, &name.unwrap_or_default(), value),
            (Some(name), None, _) => add_item(document, depth, &name, ""),
            (None, None, Some(place)) => add_item(document, depth, &format!("({place})"), ""),
            (None, None, None) => {}
        }
        if value.is_none() {
            counts.push(0);
            limits.enforce(Limit::Depth, counts.len() as u64)?;
        }
    }
    Ok(())
}

fn add_item(document: &mut Document, depth: usize, name: &str, value: &str) {
    let mut text = TextBuilder::default();
    text.push(name);
    if !name.is_empty() && !value.trim().is_empty() {
        text.push(": ");
    }
    text.push(value);
    if !text.is_empty() {
        let depth = u8::try_from(depth).unwrap_or(u8::MAX);
        document.push(Content::ListItem { depth, label: BULLET.to_owned(), text: text.finish() });
    }
}
