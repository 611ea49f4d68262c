//! Measures text in the embedding model's own tokens.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, Sub};

use quire_document::{Cause, Error};
use tokenizers::{ModelWrapper, PreTokenizerWrapper, Tokenizer};

use crate::ascii_words::AsciiWords;

/// A tokenizer counts any very long word as one token, so the budget bounds code points too.
const CHARS_PER_TOKEN: usize = 16;
/// Bounds the memory of remembered words to about 30 MB.
const MOST_REMEMBERED_WORDS: usize = 200_000;
/// BERT's tokenizer spells no longer word, so a longer one is quick to count again.
const LONGEST_REMEMBERED_BYTES: usize = 100;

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
        if text.len() > room.chars * char::MAX.len_utf8() {
            return None;
        }
        let chars = text.chars().count();
        if chars > room.chars {
            return None;
        }
        let tokens = self.tokens_until_past(room.tokens, text);
        (tokens <= room.tokens).then_some(Size { tokens, chars })
    }

    fn tokens(&self, text: &str) -> usize {
        self.tokens_until_past(usize::MAX, text)
    }

    /// May stop counting once past `most`. Base64, minified JSON and long addresses have no spaces
    /// and a token in every letter or two, so that most of what is tried for size need not be read.
    fn tokens_until_past(&self, most: usize, text: &str) -> usize {
        if !self.counts_by_word {
            return self.encode(text);
        }
        let mut tokens = 0;
        let mut word_start = 0;
        for (at, byte) in text.bytes().enumerate() {
            let is_sign = self.ascii_words.as_ref().is_some_and(|ascii| ascii.is_lone_sign(byte));
            if is_sign || byte == b' ' || byte == b'\n' {
                tokens += self.word_tokens(&text[word_start..at]) + usize::from(is_sign);
                word_start = at + 1;
                if tokens > most {
                    return tokens;
                }
            }
        }
        tokens + self.word_tokens(&text[word_start..])
    }

    fn word_tokens(&self, word: &str) -> usize {
        if word.is_empty() {
            return 0;
        }
        let mut words = self.words.borrow_mut();
        if let Some(tokens) = words.get(word) {
            return *tokens;
        }
        let ascii = self.ascii_words.as_ref().and_then(|ascii| ascii.tokens(word, &self.tokenizer));
        let tokens = ascii.unwrap_or_else(|| self.encode(word));
        if words.len() == MOST_REMEMBERED_WORDS {
            words.clear();
        }
        if word.len() <= LONGEST_REMEMBERED_BYTES {
            words.insert(word.into(), tokens);
        }
        tokens
    }

    /// Text that the tokenizer cannot encode counts a token a byte, which no tokenizer exceeds.
    fn encode(&self, text: &str) -> usize {
        self.tokenizer.encode_fast(text, false).map_or(text.len(), |encoding| encoding.len())
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn counter() -> Counter {
        let pieces = "[UNK] [SEP] a b c z ab abc abcab ##a ##b ##c ##ca ##cabc + / [ ] : =";
        let ids = pieces.split(' ').enumerate().map(|(id, piece)| format!(r#""{piece}":{id}"#));
        let vocabulary = ids.collect::<Vec<_>>().join(",");
        let json = format!(
            r###"{{"added_tokens":[{{"id":1,"content":"[SEP]","single_word":false,"lstrip":false,
                "rstrip":false,"normalized":false,"special":true}}],
            "normalizer":{{"type":"BertNormalizer","clean_text":true,"handle_chinese_chars":true,
                "strip_accents":null,"lowercase":true}},
            "pre_tokenizer":{{"type":"BertPreTokenizer"}},
            "model":{{"type":"WordPiece","unk_token":"[UNK]","continuing_subword_prefix":"##",
                "max_input_chars_per_word":9,"vocab":{{{vocabulary}}}}}}}"###
        );
        Counter::new(json.as_bytes()).unwrap()
    }

    #[test]
    fn text_without_spaces_is_counted_as_the_library_counts_it() {
        let counter = counter();
        let parts = ["abCab", "cabc", "a", "q", "+", "\"", "[SEP]", "]", "ż", "\u{301}", "租", " "];
        for mut choice in 0..parts.len().pow(4) {
            let mut text = String::new();
            for _ in 0..4 {
                text.push_str(parts[choice % parts.len()]);
                choice /= parts.len();
            }
            let tokens = counter.encode(&text);
            assert_eq!(counter.tokens(&text), tokens, "{text:?}");
            let room = Size { tokens: 3, chars: 99 };
            let within = counter.size_within(&text, room).map(|size| size.tokens);
            assert_eq!(within, (tokens <= 3).then_some(tokens), "{text:?}");
        }
    }

    #[test]
    fn counting_stops_once_the_room_is_full() {
        assert_eq!(counter().tokens_until_past(5, &"ab/".repeat(1000)), 6);
    }
}
