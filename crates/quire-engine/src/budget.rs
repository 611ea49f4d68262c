//! How many tokens an embedding model reads, which is the default budget of a chunk.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::assets::{MODEL_CONFIGURATIONS, TOKENIZER, TOKENIZER_MODEL_TOKENS};
use crate::waiting::lock;

/// What the model of each tokenizer file reads. Finding that out may take parsing the file.
#[derive(Default)]
pub(crate) struct ModelLengths(Mutex<HashMap<PathBuf, Option<usize>>>);

impl ModelLengths {
    /// `None` if the model does not say.
    pub fn tokens_for(&self, tokenizer: &Path) -> Option<usize> {
        if let Some(tokens) = lock(&self.0).get(tokenizer) {
            return *tokens;
        }
        let tokens = stated_tokens(tokenizer);
        // A client may ask for a tokenizer that is not installed, or is installed only later.
        if tokenizer.is_file() {
            lock(&self.0).insert(tokenizer.to_owned(), tokens);
        }
        tokens
    }
}

/// The budget of a chunk for a model that reads so many tokens.
pub(crate) fn default_budget(model_tokens: Option<usize>) -> usize {
    /// Longer chunks blur what they are about, even for a model that reads them.
    const MOST_TOKENS: usize = 512;
    model_tokens.map_or(MOST_TOKENS, |tokens| tokens.min(MOST_TOKENS))
}

/// The fields of all three files that state a length. They are floats because some models state 1e30.
#[derive(Deserialize)]
struct Lengths {
    max_seq_length: Option<f64>,
    model_max_length: Option<f64>,
    truncation: Option<Truncation>,
}

#[derive(Deserialize)]
struct Truncation {
    max_length: f64,
}

/// The model's configuration comes first, since a tokenizer's own truncation is often that of training.
fn stated_tokens(tokenizer: &Path) -> Option<usize> {
    let configured = MODEL_CONFIGURATIONS.iter().find_map(|name| {
        let lengths: Lengths = read_json(&tokenizer.with_file_name(name))?;
        lengths.max_seq_length.or(lengths.model_max_length)
    });
    if let Some(tokens) = configured {
        return Some(tokens as usize);
    }
    if TOKENIZER.is_in(tokenizer) {
        return Some(TOKENIZER_MODEL_TOKENS);
    }
    let lengths: Lengths = read_json(tokenizer)?;
    Some(lengths.truncation?.max_length as usize)
}

fn read_json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn budget_beside(files: &[(&str, &str)]) -> usize {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            std::fs::write(folder.path().join(name), content).unwrap();
        }
        default_budget(ModelLengths::default().tokens_for(&folder.path().join("tokenizer.json")))
    }

    #[test]
    fn the_budget_is_what_the_model_says_and_at_most_512() {
        let truncating = ("tokenizer.json", r#"{"truncation": {"max_length": 100}}"#);
        let transformer = ("tokenizer_config.json", r#"{"model_max_length": 384}"#);
        let sentences = ("sentence_bert_config.json", r#"{"max_seq_length": 128}"#);
        assert_eq!(budget_beside(&[truncating, transformer, sentences]), 128);
        assert_eq!(budget_beside(&[truncating, transformer]), 384);
        assert_eq!(budget_beside(&[truncating]), 100);

        let silent = ("tokenizer.json", r#"{"truncation": null}"#);
        let boundless = r#"{"model_max_length": 1000000000000000019884624838656}"#;
        assert_eq!(budget_beside(&[silent]), 512);
        assert_eq!(budget_beside(&[truncating, ("tokenizer_config.json", boundless)]), 512);
    }
}
