//! How many tokens a chunk may have.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    /// For `embed_text`, special tokens included.
    pub max_tokens: usize,
    /// The most tokens that a chunk repeats from the one before it.
    pub overlap_tokens: usize,
}

impl Budget {
    /// Below this, context and markup leave no room for text.
    pub const MIN_TOKENS: usize = 16;
    /// A chunk of this budget still fits one bus message.
    pub const MAX_TOKENS: usize = 32_768;
    pub const DEFAULT_OVERLAP_PERCENT: usize = 15;

    pub fn new(max_tokens: usize) -> Self {
        Self { max_tokens, overlap_tokens: max_tokens * Self::DEFAULT_OVERLAP_PERCENT / 100 }
    }
}
