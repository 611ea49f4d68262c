//! The options that decide a document's outputs, as JSON that can be stored and compared.

use quire_chunk::Budget;
use quire_document::{Cause, Error, Furniture};
use serde::{Deserialize, Serialize};

use crate::released::prose;
use crate::{
    CHUNKING_VERSION, Engine, OUTPUT_VERSION, Ocr, Options, PageRange, Spreadsheets, TableModel,
    ids,
};

/// The prefix, and enough of a hash to tell one tokenizer from another.
const SHORT_HASH_CHARS: usize = "sha256:".len() + 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    /// While this stays the same, so does a document's parsed form.
    pub reading: String,
    /// While this does too, so do its text, pages and chunks.
    pub cutting: String,
}

// A field that is added to these must be left out at its default, or every store turns stale.

#[derive(Serialize, Deserialize)]
pub(crate) struct ReadingRecipe {
    pub output_version: u32,
    pub ocr: Ocr,
    pub table_model: TableModel,
    pub spreadsheets: Spreadsheets,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<PageRange>,
    /// The recogniser and the models, each with a hash of its files.
    pub tools: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CuttingRecipe {
    pub furniture: Furniture,
    pub languages: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunks: Option<ChunkingRecipe>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ChunkingRecipe {
    pub chunking_version: u32,
    pub budget: Budget,
    pub min_tokens: usize,
    /// The start of its hash.
    pub tokenizer: String,
}

impl Recipe {
    /// Whether both give the same parsed form. Unlike `==`, it knows the first release's wording.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.reading == other.reading
            || self.in_words().reading == other.reading
            || self.reading == other.in_words().reading
    }

    /// Whether both cut one parsed form alike.
    pub fn cuts_as(&self, other: &Self) -> bool {
        self.cutting == other.cutting
            || self.in_words().cutting == other.cutting
            || self.cutting == other.in_words().cutting
    }

    /// The same for people to read, as the first release stored it.
    #[must_use]
    pub fn in_words(&self) -> Self {
        let reading = serde_json::from_str(&self.reading).map(prose::reading);
        let cutting = serde_json::from_str(&self.cutting).map(prose::cutting);
        Self {
            reading: reading.unwrap_or_else(|_| self.reading.clone()),
            cutting: cutting.unwrap_or_else(|_| self.cutting.clone()),
        }
    }
}

impl Engine {
    /// Fails if something that the options call for is missing.
    pub fn recipe_for(&self, options: &Options) -> Result<Recipe, Error> {
        // Every field is named, so that a new option does not compile until it has its place.
        let Options {
            ocr,
            table_model,
            spreadsheets,
            pages,
            furniture,
            languages,
            doc_type,
            wanted,
            budget,
            chunk_min_tokens,
            // These enter by the hashes of their files.
            layout_model: _,
            tokenizer: _,
            // These decide whether a document is read or sent whole, and not how.
            password: _,
            limits: _,
            max_entity_bytes: _,
        } = options.clone();
        let reading = ReadingRecipe {
            output_version: OUTPUT_VERSION,
            ocr,
            table_model,
            spreadsheets,
            pages,
            tools: self.tool_names(options)?,
        };
        let tokenizer = wanted.chunks.then(|| self.tokenizer_hash(options)).transpose()?;
        let chunks = tokenizer.map(|tokenizer| ChunkingRecipe {
            chunking_version: CHUNKING_VERSION,
            budget,
            min_tokens: chunk_min_tokens,
            tokenizer,
        });
        let cutting = CuttingRecipe { furniture, languages, doc_type, chunks };
        Ok(Recipe { reading: json(&reading)?, cutting: json(&cutting)? })
    }

    fn tokenizer_hash(&self, options: &Options) -> Result<String, Error> {
        let file = self.configuration().tokenizer_file(options);
        let tokenizer = std::fs::read(&file).map_err(|error| {
            Error::new(Cause::Unavailable, format!("cannot read {}: {error}", file.display()))
        })?;
        Ok(ids::content_hash(&tokenizer)[..SHORT_HASH_CHARS].to_owned())
    }
}

fn json(recipe: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(recipe).map_err(|error| Error::new(Cause::Unavailable, error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const READING: &str = r#"{"output_version":4,"ocr":"Auto","table_model":"Off","spreadsheets":"Tables","tools":["tesseract-5.3.0:pol,eng@55a3c2e5"]}"#;
    const CUTTING: &str = r#"{"furniture":"Drop","languages":["pol","eng"],"chunks":{"chunking_version":1,"budget":{"max_tokens":256,"overlap_tokens":38},"min_tokens":0,"tokenizer":"sha256:be50c362"}}"#;

    #[test]
    fn the_recipe_of_a_format_1_store_is_the_same_recipe() {
        let marker = include_str!("../../../tests/store-format-1/quire-store.json");
        let marker: serde_json::Value = serde_json::from_str(marker).unwrap();
        let stored: Recipe = serde_json::from_value(marker["recipe"].clone()).unwrap();
        let same = Recipe { reading: READING.to_owned(), cutting: CUTTING.to_owned() };
        assert!(same.reads_as(&stored) && same.cuts_as(&stored));
        assert!(stored.reads_as(&same) && stored.cuts_as(&same));

        let other = Recipe {
            reading: READING.replace(r#""tools""#, r#""pages":"3-7","tools""#),
            cutting: CUTTING.replace(r#""min_tokens":0"#, r#""min_tokens":9"#),
        };
        assert!(!other.reads_as(&stored) && !other.cuts_as(&stored));
    }
}
