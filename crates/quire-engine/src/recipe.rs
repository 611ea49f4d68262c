//! The settings that decide a document's outputs, in words that can be stored and compared.

use quire_document::{Cause, Failure};
use serde::{Deserialize, Serialize};

use crate::{CHUNKING_VERSION, Engine, OUTPUT_VERSION, Ocr, Settings, ids};

/// The prefix, and enough of a hash to tell one tokenizer from another.
const SHORT_HASH_CHARS: usize = "sha256:".len() + 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recipe {
    /// While this stays the same, so does a document's parsed form.
    pub reading: String,
    /// While this does too, so do its text, pages and chunks.
    pub cutting: String,
}

impl Engine {
    /// Fails if something that the settings call for is missing.
    pub fn recipe(&self) -> Result<Recipe, Failure> {
        let Settings {
            reading,
            spreadsheets,
            furniture,
            languages,
            doc_type,
            budget,
            chunk_min_tokens,
            wanted,
            tokenizer,
            ..
        } = self.settings();
        let ocr = if reading.ocr == Ocr::Off {
            "no ocr".to_owned()
        } else {
            format!("ocr {:?}", reading.ocr)
        };
        let flags = format!(
            "version {OUTPUT_VERSION}, {ocr}, table model {:?}, spreadsheets {spreadsheets:?}",
            reading.table_model
        );
        let reading = [vec![flags.to_lowercase()], self.tool_names()?].concat();

        let mut cutting = vec![
            format!("furniture {furniture:?}, languages {}", languages.join("+")).to_lowercase(),
        ];
        cutting.extend(doc_type.iter().map(|name| format!("type {name:?}")));
        if wanted.chunks {
            let unreadable = |error| {
                Failure::new(
                    Cause::Unavailable,
                    format!("cannot read {}: {error}", tokenizer.display()),
                )
            };
            let hash = ids::content_hash(&std::fs::read(tokenizer).map_err(unreadable)?);
            cutting.push(format!(
                "chunking {CHUNKING_VERSION}, {} tokens, overlap {}, tokenizer {}",
                budget.max_tokens,
                budget.overlap_tokens,
                &hash[..SHORT_HASH_CHARS]
            ));
            if *chunk_min_tokens > 0 {
                cutting.push(format!("merging under {chunk_min_tokens} tokens"));
            }
        }
        Ok(Recipe { reading: reading.join(", "), cutting: cutting.join(", ") })
    }
}
