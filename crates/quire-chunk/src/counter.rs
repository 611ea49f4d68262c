//! Measures text in the embedding model's own tokens.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, Sub};

use quire_document::{Cause, Error};
use tokenizers::{ModelWrapper, PreTokenizerWrapper, Tokenizer};

use crate::ascii_words::AsciiWords;

/// A tokenizer counts any very long word as one token, so the budget bounds code points too.
const CHARS_PER_TOKEN: usize = 16;
/// Bounds the memory of remembered words to about 15 MB.
const MOST_REMEMBERED_WORDS: usize = 200_000;
/// A longer word is unlikely to come again.
const LONGEST_REMEMBERED_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub tokens: usize,
    pub chars: usize,
}

impl Size {
    pub fn of_budget(tokens: usize) -> Self {
        Self { tokens, chars: tokens * CHARS_PER_TOKEN }
    }

    pub fn fits(self, room: Self) -> bool {
        self.tokens <= room.tokens && self.chars <= room.chars
    }

    pub fn half(self) -> Self {
        Self { tokens: self.tokens / 2, chars: self.chars / 2 }
    }

    pub fn quarter(self) -> Self {
        self.half().half()
    }

    pub fn max(self, other: Self) -> Self {
        Self { tokens: self.tokens.max(other.tokens), chars: self.chars.max(other.chars) }
    }

    pub fn min(self, other: Self) -> Self {
        Self { tokens: self.tokens.min(other.tokens), chars: self.chars.min(other.chars) }
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { tokens: self.tokens + other.tokens, chars: self.chars + other.chars }
    }
}

impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.saturating_sub(other.tokens),
            chars: self.chars.saturating_sub(other.chars),
        }
    }
}

pub struct Counter {
    tokenizer: Tokenizer,
    special_tokens: usize,
    /// Whether a text has exactly the tokens of its words, as with BERT's tokenizer.
    counts_by_word: bool,
    ascii_words: Option<AsciiWords>,
    words: RefCell<HashMap<Box<str>, usize>>,
}

impl Counter {
    /// From the bytes of a Hugging Face `tokenizer.json`.
    pub fn new(json: &[u8]) -> Result<Self, Error> {
        let unusable = |error| {
            Error::new(Cause::Unavailable, format!("the tokenizer cannot be used: {error}"))
        };
        let mut tokenizer = Tokenizer::from_bytes(json).map_err(unusable)?;
        // As shipped, a tokenizer may pad and truncate every text to one length.
        tokenizer.with_padding(None).with_truncation(None).map_err(unusable)?;
        let special_tokens = tokenizer.encode("", true).map_err(unusable)?.len();
        let counts_by_word = matches!(tokenizer.get_model(), ModelWrapper::WordPiece(_))
            && matches!(
                tokenizer.get_pre_tokenizer(),
                Some(PreTokenizerWrapper::BertPreTokenizer(_))
            );
        let ascii_words = AsciiWords::of(&tokenizer);
        Ok(Self {
            tokenizer,
            special_tokens,
            counts_by_word,
            ascii_words,
            words: RefCell::default(),
        })
    }

    /// The exact length of what the model is given for `text`, special tokens included.
    pub fn embedded_tokens(&self, text: &str) -> usize {
        self.special_tokens + self.tokens(text)
    }

    pub(crate) fn special(&self) -> Size {
        Size { tokens: self.special_tokens, chars: 0 }
    }

    pub(crate) fn size(&self, text: &str) -> Size {
        Size { tokens: self.tokens(text), chars: text.chars().count() }
    }

    /// The size of `text` if it fits. A text far too long is refused unread, which keeps cutting linear.
    pub(crate) fn size_within(&self, text: &str, room: Size) -> Option<Size> {
        let short_enough =
            text.len() <= room.chars * char::MAX.len_utf8() && text.chars().count() <= room.chars;
        short_enough.then(|| self.size(text)).filter(|size| size.fits(room))
    }

    fn tokens(&self, text: &str) -> usize {
        if !self.counts_by_word {
            return self.encode(text);
        }
        let mut remembered = self.words.borrow_mut();
        let mut total = 0;
        for word in text.split([' ', '\n']) {
            if let Some(tokens) = remembered.get(word) {
                total += tokens;
                continue;
            }
            let tokens = self.tokens_of_word(word);
            total += tokens;
            if remembered.len() == MOST_REMEMBERED_WORDS {
                remembered.clear();
            }
            if word.len() <= LONGEST_REMEMBERED_BYTES {
                remembered.insert(word.into(), tokens);
            }
        }
        total
    }

    fn tokens_of_word(&self, word: &str) -> usize {
        let counted =
            self.ascii_words.as_ref().and_then(|ascii| ascii.tokens(word, &self.tokenizer));
        counted.unwrap_or_else(|| self.encode(word))
    }

    /// Text that the tokenizer cannot encode counts a token a byte, which no tokenizer exceeds.
    fn encode(&self, text: &str) -> usize {
        self.tokenizer.encode_fast(text, false).map_or(text.len(), |encoding| encoding.len())
    }
}
