//! The flags that a store remembers from one `ingest` to the next.

use std::ffi::OsString;
use std::path::Path;

use clap::ArgMatches;
use clap::parser::ValueSource;
use quire_engine::{Budget, Recipe};
use quire_librarian::{Memory, Settings};

/// Limits, workers and folders of tools are a machine's own, and a password is never stored.
const FLAGS: [&str; 15] = [
    "chunking-mode",
    "languages",
    "pages",
    "chunk-max-tokens",
    "chunk-min-tokens",
    "chunk-overlap",
    "furniture",
    "spreadsheets",
    "doc-type",
    "tokenizer",
    "ocr",
    "table-model",
    "layout-model",
    "exclude",
    "keep-versions",
];
/// They must be found from any working folder.
const FILE_FLAGS: [&str; 2] = ["tokenizer", "layout-model"];
/// Each flag, and the words before its value in a recipe.
const IN_RECIPE: [(&str, &str); 9] = [
    ("ocr", "ocr "),
    ("table-model", "table model "),
    ("spreadsheets", "spreadsheets "),
    ("pages", "pages "),
    ("furniture", "furniture "),
    ("languages", "languages "),
    ("chunk-overlap", "overlap "),
    ("chunk-min-tokens", "merging under "),
    ("chunk-max-tokens", ""),
];

/// Those that came from the command line or a variable.
pub fn given(matches: &ArgMatches) -> Settings {
    let mut settings = Settings::new();
    for flag in FLAGS {
        let id = flag.replace('-', "_");
        if matches.value_source(&id).is_none_or(|source| source == ValueSource::DefaultValue) {
            continue;
        }
        let values = matches.get_raw(&id).into_iter().flatten().map(|value| {
            let is_file = FILE_FLAGS.contains(&flag) && Path::new(value).is_file();
            let whole = std::path::absolute(value).ok().filter(|_| is_file);
            whole.as_deref().map_or(value, Path::as_os_str).to_string_lossy().into_owned()
        });
        settings.insert(flag.to_owned(), values.collect());
    }
    settings
}

/// A store that remembers none is taken at the word of its recipe.
pub fn of_store(memory: &Memory) -> Settings {
    let mut settings = match (&memory.settings, &memory.recipe) {
        (Some(settings), _) => settings.clone(),
        (None, Some(recipe)) => of_recipe(&recipe.in_words()),
        (None, None) => Settings::new(),
    };
    settings.retain(|flag, _| FLAGS.contains(&flag.as_str()));
    settings
}

pub fn as_arguments(settings: &Settings) -> Vec<OsString> {
    let pairs =
        settings.iter().flat_map(|(flag, values)| values.iter().map(move |one| (flag, one)));
    pairs.map(|(flag, value)| format!("--{flag}={value}").into()).collect()
}

/// The start of its hash. A recipe has no more, so the tokenizer cannot be found from it.
pub fn tokenizer_of(recipe: &Recipe) -> Option<String> {
    let words = recipe.in_words().cutting;
    Some(words.rsplit_once(", tokenizer ")?.1.split(',').next()?.to_owned())
}

fn of_recipe(words: &Recipe) -> Settings {
    let mut settings = Settings::new();
    let mut set =
        |flag: &str, value: &str| settings.insert(flag.to_owned(), vec![value.to_owned()]);
    // The type is the user's own text, so it is taken out before the rest is split.
    let (before, typed) = words.cutting.split_once(", type ").unwrap_or((&words.cutting, ""));
    let mut types = serde_json::Deserializer::from_str(typed).into_iter::<String>();
    if let Some(Ok(doc_type)) = types.next() {
        set("doc-type", &doc_type);
    }
    let all = format!("{}, {before}{}", words.reading, &typed[types.byte_offset()..]);
    let mut default_overlap = None;
    for phrase in all.split(", ") {
        let phrase = if phrase == "no ocr" { "ocr off" } else { phrase };
        if phrase.starts_with("heron@") {
            set("layout-model", "heron");
        }
        let named =
            IN_RECIPE.iter().find_map(|(flag, start)| Some((*flag, phrase.strip_prefix(start)?)));
        let Some((flag, value)) = named else { continue };
        let value = value.trim_end_matches(" tokens");
        match (flag, value.parse::<usize>()) {
            ("chunk-max-tokens", Err(_)) => {}
            ("chunk-max-tokens", Ok(tokens)) => {
                set("chunking-mode", "hybrid");
                set(flag, value);
                default_overlap = Some(Budget::new(tokens).overlap_tokens);
            }
            // The default is a share, which must follow a new budget.
            ("chunk-overlap", Ok(tokens)) if Some(tokens) == default_overlap => {}
            _ => _ = set(flag, &value.replace('+', ",")),
        }
    }
    settings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_gives_its_flags_back() {
        let mut recipe = Recipe::default();
        recipe.reading =
            "version 4, no ocr, table model auto, spreadsheets prose, heron@1f, pages 3-7".into();
        recipe.cutting = r#"furniture keep, languages pol+eng, type "a, \"b\"", chunking 1, 256 tokens, overlap 9, tokenizer sha256:be50c362, merging under 40 tokens"#.into();
        let expected = [
            "--chunk-max-tokens=256",
            "--chunk-min-tokens=40",
            "--chunk-overlap=9",
            "--chunking-mode=hybrid",
            "--doc-type=a, \"b\"",
            "--furniture=keep",
            "--languages=pol,eng",
            "--layout-model=heron",
            "--ocr=off",
            "--pages=3-7",
            "--spreadsheets=prose",
            "--table-model=auto",
        ];
        assert_eq!(as_arguments(&of_recipe(&recipe)), expected);
        assert_eq!(tokenizer_of(&recipe).as_deref(), Some("sha256:be50c362"));
    }
}
