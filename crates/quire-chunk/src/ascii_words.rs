//! Counts the tokens of an ASCII word under BERT's tokenizer. The library gives the same count, but
//! tracks every letter's offset to do it, which is most of the cost of chunking a short document.

use std::collections::HashMap;

use tokenizers::models::wordpiece::WordPiece;
use tokenizers::{Model, ModelWrapper, NormalizerWrapper, Tokenizer};

/// Few pieces share this many first letters, and most of a code's openings start none.
const OPENING_LETTERS: usize = 3;

pub(crate) struct AsciiWords {
    lowercase: bool,
    /// Such as `[SEP]`, which are one token wherever they stand.
    added_tokens: Vec<String>,
    /// By ASCII code: the signs that are a token each, and have no bearing on their neighbours.
    is_lone_sign: [bool; 128],
    /// The length of the longest piece with each opening, whether it starts a word or goes on with one.
    longest_pieces: HashMap<[u8; OPENING_LETTERS], usize>,
}

impl AsciiWords {
    /// `None` unless the tokenizer normalises as BERT's does.
    pub fn of(tokenizer: &Tokenizer) -> Option<Self> {
        let NormalizerWrapper::BertNormalizer(normalizer) = tokenizer.get_normalizer()? else {
            return None;
        };
        let ModelWrapper::WordPiece(model) = tokenizer.get_model() else { return None };
        let mut added_tokens = Vec::new();
        for token in tokenizer.get_added_tokens_decoder().into_values() {
            if token.normalized || token.single_word {
                return None;
            }
            added_tokens.push(token.content);
        }
        let is_lone_sign = std::array::from_fn(|code| {
            let sign = char::from(code as u8);
            sign.is_ascii_punctuation() && !added_tokens.iter().any(|token| token.contains(sign))
        });
        Some(Self {
            lowercase: normalizer.lowercase,
            added_tokens,
            is_lone_sign,
            longest_pieces: longest_pieces(model),
        })
    }

    /// Whether a text has one token for this byte, and those of what stands on either side.
    pub fn is_lone_sign(&self, byte: u8) -> bool {
        self.is_lone_sign.get(usize::from(byte)) == Some(&true)
    }

    /// `None` for a word that only the library can count.
    pub fn tokens(&self, word: &str, tokenizer: &Tokenizer) -> Option<usize> {
        let ModelWrapper::WordPiece(model) = tokenizer.get_model() else { return None };
        if !word.bytes().all(|byte| byte.is_ascii_graphic())
            || self.added_tokens.iter().any(|token| word.contains(token))
        {
            return None;
        }
        let word = if self.lowercase { word.to_ascii_lowercase() } else { word.to_owned() };
        let signs = word.bytes().filter(u8::is_ascii_punctuation).count();
        let runs = word.split(|letter: char| letter.is_ascii_punctuation());
        // A run that cannot be spelt is the one unknown token.
        Some(signs + runs.map(|run| self.pieces(run, model).unwrap_or(1)).sum::<usize>())
    }

    /// How many pieces of the vocabulary spell `run`, each the longest there is.
    fn pieces(&self, mut run: &str, model: &WordPiece) -> Option<usize> {
        if run.len() > model.max_input_chars_per_word {
            return None;
        }
        let mut count = 0;
        let mut candidate = String::new();
        while !run.is_empty() {
            let prefix = if count == 0 { "" } else { &model.continuing_subword_prefix };
            let opened = run.as_bytes().first_chunk().and_then(|key| self.longest_pieces.get(key));
            let longest = opened.copied().unwrap_or(OPENING_LETTERS - 1).min(run.len());
            candidate.clear();
            candidate.push_str(prefix);
            candidate.push_str(&run[..longest]);
            let is_known =
                |length: &usize| model.token_to_id(&candidate[..prefix.len() + length]).is_some();
            run = &run[(1..=longest).rfind(is_known)?..];
            count += 1;
        }
        Some(count)
    }
}

fn longest_pieces(model: &WordPiece) -> HashMap<[u8; OPENING_LETTERS], usize> {
    let mut longest = HashMap::new();
    for piece in model.get_vocab().keys() {
        let letters = piece.strip_prefix(&model.continuing_subword_prefix).unwrap_or(piece);
        if let Some(opening) = letters.as_bytes().first_chunk() {
            let length = longest.entry(*opening).or_default();
            *length = letters.len().max(*length);
        }
    }
    longest
}
