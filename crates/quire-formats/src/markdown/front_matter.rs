//! A note's YAML front matter, as metadata.

use std::collections::BTreeMap;

use quire_document::Metadata;
use serde_json::Value;

use super::wikilink::linked_note;

/// The metadata and the text after it. What is no YAML mapping is no front matter, and stays text.
pub(super) fn split(note: &str) -> Option<(Metadata, &str)> {
    let mut lines = note.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let end = start
        + lines
            .by_ref()
            .take_while(|line| !matches!(line.trim_end(), "---" | "..."))
            .map(str::len)
            .sum::<usize>();
    let closing = note[end..].split_inclusive('\n').next()?;
    let fields: BTreeMap<String, Value> = serde_saphyr::from_str(&note[start..end]).ok()?;
    (!fields.is_empty()).then(|| (metadata(&fields), &note[end + closing.len()..]))
}

fn metadata(fields: &BTreeMap<String, Value>) -> Metadata {
    let mut metadata = Metadata::default();
    let mut created = None;
    for (name, value) in fields {
        let values = strings(value);
        let first = values.first().cloned();
        match name.to_lowercase().as_str() {
            "title" => metadata.title = first,
            "type" | "doc_type" => metadata.doc_type = first,
            "modified" | "updated" | "lastmod" if is_date(first.as_deref()) => {
                metadata.modified = first
            }
            "date" if is_date(first.as_deref()) => created = first,
            "tags" | "tag" => {
                let separators: &[char] = if value.is_array() { &[','] } else { &[',', ' '] };
                let tags = values
                    .iter()
                    .flat_map(|tags| tags.split(separators))
                    .map(|tag| tag.trim().trim_start_matches('#'));
                metadata.tags.extend(tags.filter(|tag| !tag.is_empty()).map(str::to_owned));
            }
            _ => {
                let links =
                    values.iter().filter_map(|value| value.strip_prefix("[[")?.strip_suffix("]]"));
                metadata.links.extend(links.map(linked_note));
                metadata.properties.extend(values.into_iter().map(|value| (name.clone(), value)));
            }
        }
    }
    metadata.modified = metadata.modified.or(created);
    metadata
}

/// Whether a value starts as `2025-04-08` does. Any other spelling stays a plain property.
fn is_date(value: Option<&str>) -> bool {
    let shape = |date: &str| {
        date.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(*b"0000-00-00")
    };
    value.and_then(|value| value.get(..10)).is_some_and(shape)
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.trim().is_empty() => Vec::new(),
        Value::String(text) => vec![text.trim().to_owned()],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        other => vec![other.to_string()],
    }
}
