//! Counts the tokens of an ASCII word under BERT's tokenizer. The library gives the same count, but
//! tracks every letter's offset to do it, which is most of the cost of chunking a short document.

use tokenizers::models::wordpiece::WordPiece;
use tokenizers::{Model, ModelWrapper, NormalizerWrapper, Tokenizer};

pub(crate) struct AsciiWords {
    lowercase: bool,
    /// Such as `[SEP]`, which are one token wherever they stand.
    added_tokens: Vec<String>,
}

impl AsciiWords {
    /// `None` unless the tokenizer normalises as BERT's does.
    pub fn of(tokenizer: &Tokenizer) -> Option<Self> {
        let NormalizerWrapper::BertNormalizer(normalizer) = tokenizer.get_normalizer()? else {
            return None;
        };
        let added = tokenizer.get_added_tokens_decoder().into_values();
        let added_tokens = added.map(|token| (!token.normalized).then_some(token.content));
        Some(Self {
            lowercase: normalizer.lowercase,
            added_tokens: added_tokens.collect::<Option<_>>()?,
        })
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
        Some(signs + runs.map(|run| pieces(run, model).unwrap_or(1)).sum::<usize>())
    }
}

/// How many pieces of the vocabulary spell `run`, each the longest there is.
fn pieces(mut run: &str, model: &WordPiece) -> Option<usize> {
    if run.len() > model.max_input_chars_per_word {
        return None;
    }
    let mut count = 0;
    let mut prefix = "";
    while !run.is_empty() {
        let rest = [prefix, run].concat();
        let is_known = |length: &usize| model.token_to_id(&rest[..prefix.len() + length]).is_some();
        run = &run[(1..=run.len()).rfind(is_known)?..];
        count += 1;
        prefix = &model.continuing_subword_prefix;
    }
    Some(count)
}
