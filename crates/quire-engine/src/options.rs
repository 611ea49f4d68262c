//! How one document is to be read and cut.

use std::path::PathBuf;

use quire_chunk::Budget;
use quire_document::{Furniture, Limits};
use quire_worker::protocol::{
    Ocr, PageRange, Password, Spreadsheets, TableModel, Wanted, language_codes,
};
use serde::{Deserialize, Serialize};

use crate::assets::is_model_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChunkingMode {
    /// One output for each page, for a chunker further on.
    Page,
    /// Token-bounded chunks, cut at the document's structure.
    Hybrid,
}

impl ChunkingMode {
    /// All that a flow or a store needs in this mode.
    pub fn wanted(self) -> Wanted {
        Wanted { pages: true, chunks: self == Self::Hybrid, pictures: true, parsed_form: true }
    }
}

/// Options travel with their document, so one engine serves any mix of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub ocr: Ocr,
    pub table_model: TableModel,
    pub layout_model: LayoutModel,
    /// Tesseract's codes, which are those of ISO 639-3. A source's `lang:` tags override them.
    pub languages: Vec<String>,
    pub spreadsheets: Spreadsheets,
    /// Tried on encrypted PDFs, attached ones too.
    #[serde(skip_serializing)]
    pub password: Option<Password>,
    /// The pages or slides to read, which keep their numbers. A format without pages is read whole.
    pub pages: Option<PageRange>,
    pub wanted: Wanted,
    pub budget: Budget,
    /// Neighbouring sibling sections with fewer tokens share a chunk. 0, the default, merges none.
    pub chunk_min_tokens: usize,
    pub tokenizer: Tokenizer,
    pub furniture: Furniture,
    /// For documents that name no type of their own.
    pub doc_type: Option<String>,
    /// The most that a page, image or table may hold. Pages are cut, and images shrunk, to fit.
    pub max_entity_bytes: usize,
    /// These can only lower the configuration's.
    pub limits: Option<Limits>,
}

/// A detector whose regions guide the layout.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LayoutModel {
    #[default]
    Off,
    Heron,
    /// An ONNX file with Heron's inputs and outputs.
    File(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tokenizer {
    /// That of all-MiniLM-L6-v2.
    #[default]
    Default,
    /// That of a Hugging Face model, as `owner/name`, once it is among the assets.
    Named(String),
    /// A `tokenizer.json`.
    File(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidOption {
    #[error(
        "a chunk's budget must be from {} to {} tokens",
        Budget::MIN_TOKENS,
        Budget::MAX_TOKENS
    )]
    MaxTokens,
    #[error("the overlap must be at most half of a chunk's budget")]
    Overlap,
    #[error("the least size of a chunk must be at most its budget")]
    MinTokens,
    #[error("{0}")]
    Languages(String),
    #[error("{0:?} is not a model's name, such as owner/name")]
    TokenizerName(String),
}

impl Options {
    pub const DEFAULT_MAX_TOKENS: usize = 512;

    pub fn new(mode: ChunkingMode) -> Self {
        Self {
            ocr: Ocr::default(),
            table_model: TableModel::default(),
            layout_model: LayoutModel::default(),
            languages: vec!["eng".to_owned()],
            spreadsheets: Spreadsheets::default(),
            password: None,
            pages: None,
            wanted: mode.wanted(),
            budget: Budget::new(Self::DEFAULT_MAX_TOKENS),
            chunk_min_tokens: 0,
            tokenizer: Tokenizer::default(),
            furniture: Furniture::default(),
            doc_type: None,
            max_entity_bytes: usize::MAX,
            limits: None,
        }
    }

    pub fn mode(&self) -> ChunkingMode {
        if self.wanted.chunks { ChunkingMode::Hybrid } else { ChunkingMode::Page }
    }

    /// Checks the options against each other. The engine does so for every document.
    pub fn validate(&self) -> Result<(), InvalidOption> {
        let Budget { max_tokens, overlap_tokens } = self.budget;
        if !(Budget::MIN_TOKENS..=Budget::MAX_TOKENS).contains(&max_tokens) {
            return Err(InvalidOption::MaxTokens);
        }
        if overlap_tokens > max_tokens / 2 {
            return Err(InvalidOption::Overlap);
        }
        if self.chunk_min_tokens > max_tokens {
            return Err(InvalidOption::MinTokens);
        }
        let codes = language_codes(&self.languages.join(",")).map_err(InvalidOption::Languages)?;
        if codes != self.languages {
            let why = format!("the languages must be written {codes:?}");
            return Err(InvalidOption::Languages(why));
        }
        match &self.tokenizer {
            Tokenizer::Named(name) if !is_model_name(name) => {
                Err(InvalidOption::TokenizerName(name.clone()))
            }
            _ => Ok(()),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(ChunkingMode::Page)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_neither_serialised_nor_shown() {
        let options = Options {
            password: Some(Password::new("sezam".to_owned())),
            pages: "3-7".parse().ok(),
            ..Options::default()
        };
        let json = serde_json::to_string(&options).unwrap();
        assert!(!json.contains("sezam") && !format!("{options:?}").contains("sezam"));
        let read: Options = serde_json::from_str(&json).unwrap();
        assert_eq!(read, Options { password: None, ..options });
    }

    #[test]
    fn a_name_cannot_be_a_path() {
        for name in ["../etc", "a/../b", "/a", "a/b/c", "a/.."] {
            let tokenizer = Tokenizer::Named(name.to_owned());
            assert!(Options { tokenizer, ..Options::default() }.validate().is_err(), "{name}");
        }
        let languages = vec!["../pol".to_owned()];
        assert!(Options { languages, ..Options::default() }.validate().is_err());
    }
}
