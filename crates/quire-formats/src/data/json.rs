//! JSON and JSON Lines, into a tree.

use json_event_parser::{JsonEvent, SliceJsonParser};
use quire_document::{Error, Limit, Limits};
use serde::de::IgnoredAny;

use super::tree::{Kind, Tree};

pub(super) fn parse(text: &str, limits: &Limits) -> Result<Tree, Error> {
    let mut tree = Tree::default();
    let Err(error) = add_value(text, limits, &mut tree) else { return Ok(tree) };
    tree = Tree::default();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        add_value(line, limits, &mut tree).map_err(|_| error.clone())?;
    }
    Ok(tree)
}

/// Whether it is well formed as far as it goes, and ends within a value.
pub(super) fn is_cut_short(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    // The library calls a number that ends at its sign or point invalid, and not cut.
    let ends_in_number = |error: &serde_json::Error| {
        let last_line = (text.lines().count(), text.lines().next_back().map_or(0, str::len));
        text.ends_with(['-', '+', '.', 'e', 'E']) && (error.line(), error.column()) == last_line
    };
    values.find_map(Result::err).is_some_and(|error| error.is_eof() || ends_in_number(&error))
}

fn add_value(json: &str, limits: &Limits, tree: &mut Tree) -> Result<(), Error> {
    let mut open = Vec::new();
    let mut key = None;
    for event in SliceJsonParser::new(json.as_bytes()) {
        let event = event.map_err(Error::corrupt)?;
        let name = key.take().unwrap_or_default();
        let value = match &event {
            JsonEvent::ObjectKey(name) => {
                key = Some(name.clone());
                continue;
            }
            JsonEvent::StartArray | JsonEvent::StartObject => {
                open.push(tree.open(Kind::Element, &name, "")?);
                limits.enforce(Limit::Depth, open.len() as u64)?;
                continue;
            }
            JsonEvent::String(value) | JsonEvent::Number(value) => &**value,
            JsonEvent::Boolean(true) => "true",
            JsonEvent::Boolean(false) => "false",
            JsonEvent::Null => "null",
            _ => {
                open.pop().map_or(Ok(()), |node| tree.close(node))?;
                continue;
            }
        };
        tree.open(Kind::Scalar, &name, value)?;
    }
    Ok(())
}
