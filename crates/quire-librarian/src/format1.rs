//! Opens stores of format 1. No other module knows how that format differs from today's.
//!
//! A marker or a manifest is upgraded as it is read, and stored in today's form when it next changes.
//! An edition's files are never rewritten. Format 1 differs in these ways:
//!
//! - A recipe is two strings. Each holds JSON, or in the earliest stores a list of phrases.
//! - A warning has no severity, so only its words tell a loss from a note.
//! - The earliest editions have no seal, and their records have no `embed_hash`.

use std::collections::BTreeMap;

use bytes::Bytes;
use quire_engine::{Document, Record, embed_hash};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Edition, Part};

type Ingredients = BTreeMap<String, String>;

/// Each ingredient of a recipe, and the words before its value in a phrase.
const PHRASES: [(&str, &str); 11] = [
    // Format 1 had one version for all steps. No step has this name, so its editions are stale.
    ("format 1 version", "version "),
    ("chunking version", "chunking "),
    ("ocr", "ocr "),
    ("table-model", "table model "),
    ("spreadsheets", "spreadsheets "),
    ("pages", "pages "),
    ("furniture", "furniture "),
    ("languages", "languages "),
    ("chunk-overlap", "overlap "),
    ("chunk-min-tokens", "merging under "),
    ("tokenizer file", "tokenizer "),
];
/// Each ingredient of a recipe, and the place of its value in the JSON.
const POINTERS: [(&str, &str); 12] = [
    ("format 1 version", "/output_version"),
    ("ocr", "/ocr"),
    ("table-model", "/table_model"),
    ("spreadsheets", "/spreadsheets"),
    ("pages", "/pages"),
    ("furniture", "/furniture"),
    ("languages", "/languages"),
    ("chunking version", "/chunks/chunking_version"),
    ("chunk-max-tokens", "/chunks/budget/max_tokens"),
    ("chunk-overlap", "/chunks/budget/overlap_tokens"),
    ("chunk-min-tokens", "/chunks/min_tokens"),
    ("tokenizer file", "/chunks/tokenizer"),
];
/// Each tool, and how its name begins.
const TOOLS: [(&str, &str); 3] = [
    ("recogniser", "tesseract-"),
    ("table-model files", "tatr@"),
    ("layout-model files", "heron@"),
];
/// A warning with one of these reports an error that cost a part of the document.
const WORDS_OF_LOSS: [&str; 6] = [
    "not read: ",
    ": not read, because ",
    "; raise ",
    "are damaged",
    "is damaged",
    "skipping unreadable",
];

/// Parses JSON of today's format, or else of format 1.
pub(crate) fn parse<T: DeserializeOwned>(
    json: &[u8],
    upgrade: fn(&mut Value),
) -> serde_json::Result<T> {
    serde_json::from_slice(json).or_else(|_| {
        let mut value = serde_json::from_slice(json)?;
        upgrade(&mut value);
        serde_json::from_value(value)
    })
}

pub(crate) fn upgrade_marker(marker: &mut Value) {
    upgrade_recipe(marker.get_mut("recipe"));
}

pub(crate) fn upgrade_manifest(manifest: &mut Value) {
    upgrade_edition(manifest.get_mut("edition"));
    for earlier in items(manifest.get_mut("earlier")) {
        upgrade_edition(earlier.get_mut("edition"));
    }
    if let Some(reading) = manifest.pointer_mut("/failure/reading") {
        upgrade_ingredients(reading);
    }
    if let Some(fields) = manifest.as_object_mut()
        && let Some(limits) = fields.remove("allowance")
    {
        fields.insert("limits".to_owned(), limits);
    }
}

fn items(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    list.and_then(Value::as_array_mut).into_iter().flatten()
}

fn upgrade_edition(edition: Option<&mut Value>) {
    let Some(edition) = edition else { return };
    upgrade_recipe(edition.get_mut("recipe"));
    items(edition.get_mut("warnings")).filter(|warning| warning.is_object()).for_each(classify);
}

fn classify(warning: &mut Value) {
    // A detail may follow its attachment's name, so each is searched as if it did.
    let detail = format!(": {}", warning["detail"].as_str().unwrap_or_default());
    let is_at_limit = detail.contains("; raise ");
    let is_error = WORDS_OF_LOSS.iter().any(|words| detail.contains(words));
    let is_harmless = detail.ends_with("the file is empty")
        || (warning["kind"] == "plain-text" && warning["page"].is_null() && !is_at_limit);
    // A page falls back on less structure only after an error.
    let is_fallback = warning["kind"] == "plain-text" && !warning["page"].is_null();
    let is_loss = warning["kind"] == "damaged" || is_fallback || (is_error && !is_harmless);
    warning["severity"] = json!(if is_loss { "loss" } else { "note" });
    warning["cause"] = json!(is_at_limit.then_some("limit"));
}

fn upgrade_recipe(recipe: Option<&mut Value>) {
    let halves = recipe.and_then(Value::as_object_mut).into_iter().flatten();
    halves.for_each(|(_, half)| upgrade_ingredients(half));
}

fn upgrade_ingredients(half: &mut Value) {
    let Some(text) = half.as_str() else { return };
    let mut ingredients = match serde_json::from_str(text) {
        Ok(json) => from_json(&json),
        Err(_) => from_phrases(text),
    };
    // Only the cutting half of a recipe names the furniture.
    if ingredients.contains_key("furniture") {
        let mode = if ingredients.contains_key("chunk-max-tokens") { "hybrid" } else { "page" };
        ingredients.insert("chunking-mode".to_owned(), mode.to_owned());
    }
    *half = json!(ingredients);
}

fn from_json(json: &Value) -> Ingredients {
    fn plain(value: &Value) -> String {
        match value {
            Value::String(text) => text.to_lowercase(),
            Value::Array(values) => values.iter().map(plain).collect::<Vec<_>>().join(","),
            other => other.to_string(),
        }
    }
    let stated = POINTERS.iter().filter_map(|(name, place)| Some((name, json.pointer(place)?)));
    let mut ingredients: Ingredients =
        stated.map(|(name, value)| ((*name).to_owned(), plain(value))).collect();
    if let Some(doc_type) = json["doc_type"].as_str() {
        ingredients.insert("doc-type".to_owned(), doc_type.to_owned());
    }
    let tools = json["tools"].as_array().into_iter().flatten().filter_map(Value::as_str);
    ingredients.extend(tools.filter_map(tool));
    ingredients
}

/// Reads such a list as `furniture drop, languages pol+eng, type "lease", chunking 1, 256 tokens`.
fn from_phrases(text: &str) -> Ingredients {
    let mut ingredients = Ingredients::new();
    // The type is the user's own text, so it is taken out before the rest is split.
    let (before, typed) = text.split_once(", type ").unwrap_or((text, ""));
    let mut types = serde_json::Deserializer::from_str(typed).into_iter::<String>();
    if let Some(Ok(doc_type)) = types.next() {
        ingredients.insert("doc-type".to_owned(), doc_type);
    }
    let phrases = [before, &typed[types.byte_offset()..]].concat().replace("no ocr", "ocr off");
    for phrase in phrases.split(", ") {
        let count = phrase.trim_end_matches(" tokens");
        let named =
            PHRASES.iter().find_map(|(name, start)| Some((*name, count.strip_prefix(start)?)));
        let budget = count.parse::<usize>().is_ok().then_some(("chunk-max-tokens", count));
        let option = named.or(budget).map(|(name, value)| (name.into(), value.replace('+', ",")));
        ingredients.extend(option.or_else(|| tool(phrase)));
    }
    ingredients
}

fn tool(name: &str) -> Option<(String, String)> {
    let (ingredient, _) = TOOLS.iter().find(|(_, start)| name.starts_with(start))?;
    Some(((*ingredient).to_owned(), name.to_owned()))
}

/// Gives the records of an edition without a seal their `embed_hash`. A damaged line stays as it is.
pub(crate) fn upgrade_part(edition: &Edition, part: Part, content: Bytes) -> Bytes {
    #[derive(Deserialize)]
    struct Embedded {
        text: String,
        embed_text: Option<String>,
    }
    if edition.seal.is_some() || !matches!(part, Part::Pages | Part::Chunks) {
        return content;
    }
    let mut upgraded = Vec::with_capacity(content.len());
    for line in content.split_inclusive(|byte| *byte == b'\n') {
        match (serde_json::from_slice::<Embedded>(line), line.strip_suffix(b"}\n")) {
            (Ok(record), Some(fields)) => {
                let hash = embed_hash(&record.embed_text.unwrap_or(record.text));
                upgraded.extend_from_slice(fields);
                upgraded.extend_from_slice(format!(",\"embed_hash\":\"{hash}\"}}\n").as_bytes());
            }
            _ => upgraded.extend_from_slice(line),
        }
    }
    upgraded.into()
}

/// Checks an edition without a seal: its parts can be read, and each record is a slice of its text.
pub(crate) fn parts_agree(parts: &[Bytes], edition: &Edition) -> bool {
    let part = |part: Part| &parts[part as usize][..];
    let Ok(text) = str::from_utf8(part(Part::Text)) else { return false };
    let characters: Vec<char> = text.chars().collect();
    let is_slice = |record: &Record| {
        let own = characters.iter().skip(record.char_offset).take(record.char_length);
        own.copied().eq(record.text.chars())
    };
    let has_records = |lines: &[u8], count: usize| {
        let records = serde_json::Deserializer::from_slice(lines).into_iter::<Record>();
        records.map_while(Result::ok).filter(is_slice).count() == count
    };
    Document::from_protobuf(part(Part::ParsedForm)).is_ok()
        && has_records(part(Part::Pages), edition.pages)
        && has_records(part(Part::Chunks), edition.chunks)
        && part(Part::Triples).trim_ascii_end().ends_with(b".")
}

#[cfg(test)]
mod tests {
    use quire_engine::{Recipe, Warning};

    use super::*;

    fn upgraded(reading: &str, cutting: &str) -> Recipe {
        let mut recipe = json!({"reading": reading, "cutting": cutting});
        upgrade_recipe(Some(&mut recipe));
        serde_json::from_value(recipe).unwrap()
    }

    #[test]
    fn a_recipe_in_phrases_and_one_in_json_give_the_same_options() {
        let in_phrases = upgraded(
            "version 4, no ocr, table model auto, spreadsheets prose, tatr@2e, heron@1f, pages 3-7",
            r#"furniture keep, languages pol+eng, type "A, \"b\"", chunking 1, 256 tokens, overlap 9, tokenizer sha256:be50c362, merging under 40 tokens"#,
        );
        let in_json = upgraded(
            r#"{"output_version":4,"ocr":"Off","table_model":"Auto","spreadsheets":"Prose","pages":"3-7","tools":["tatr@2e","heron@1f"]}"#,
            r#"{"furniture":"Keep","languages":["pol","eng"],"doc_type":"A, \"b\"","chunks":{"chunking_version":1,"budget":{"max_tokens":256,"overlap_tokens":9},"min_tokens":40,"tokenizer":"sha256:be50c362"}}"#,
        );
        assert_eq!(in_phrases, in_json);
        let options: Vec<_> =
            in_json.options().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let expected = [
            "chunk-max-tokens=256",
            "chunk-min-tokens=40",
            "chunk-overlap=9",
            "chunking-mode=hybrid",
            "doc-type=A, \"b\"",
            "furniture=keep",
            "languages=pol,eng",
            "layout-model=heron",
            "ocr=off",
            "pages=3-7",
            "spreadsheets=prose",
            "table-model=auto",
        ];
        assert_eq!(options, expected);
        assert_eq!(in_json.tokenizer_hash(), Some("sha256:be50c362"));
        assert!(in_json.has_other_versions());
    }

    #[test]
    fn the_words_of_a_warning_tell_a_loss_from_a_note() {
        for (kind, detail, is_loss) in [
            ("damaged", "the message is cut short, so text or attachments may be missing", true),
            ("skipped-content", "the attachment \"a.pdf\" was not read: the file is damaged", true),
            ("skipped-content", "in \"a.pdf\": page 2: not read, because the reader failed", true),
            ("skipped-content", "the attachment \"a.txt\" was not read: the file is empty", false),
            ("skipped-content", "not read, because the reader failed", true),
            (
                "skipped-content",
                "a picture holds text that was not read, because OCR is off",
                false,
            ),
            ("skipped-content", "hidden text was left out", false),
            ("skipped-content", "an embedded object was not read", false),
            ("plain-text", "read as plain text, because the file is damaged: no root", false),
        ] {
            let mut warning = json!({"kind": kind, "page": null, "detail": detail});
            classify(&mut warning);
            let warning: Warning = serde_json::from_value(warning).unwrap();
            assert_eq!(warning.is_loss(), is_loss, "{detail}");
        }
    }
}
