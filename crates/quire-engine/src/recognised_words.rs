//! The words that OCR found in a document, kept so that reading it again recognises nothing.
//!
//! The parent only sorts them by file and page. A worker reuses words only if they came from the
//! same pixels and the same recogniser, so stale or damaged ones cost time and never change the text.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;

/// What one job reads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Unit {
    /// An attachment's content hash. It is empty for the document itself.
    pub file: String,
    /// `None` stands for all pictures of a file that has no drawn pages.
    pub page: Option<u32>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct RecognisedWords(BTreeMap<Unit, Bytes>);

/// Stores keep this message, so fields may be added but never renumbered.
#[derive(Message)]
struct Stored {
    #[prost(message, repeated, tag = "1")]
    units: Vec<StoredUnit>,
}

#[derive(Clone, PartialEq, Message)]
struct StoredUnit {
    #[prost(string, tag = "1")]
    file: String,
    #[prost(uint32, optional, tag = "2")]
    page: Option<u32>,
    #[prost(bytes = "bytes", tag = "3")]
    words: Bytes,
}

impl RecognisedWords {
    /// What cannot be decoded counts as no words.
    pub fn decode(stored: Bytes) -> Self {
        let units = Stored::decode(stored).unwrap_or_default().units;
        let entry = |StoredUnit { file, page, words }| (Unit { file, page }, words);
        Self(units.into_iter().map(entry).collect())
    }

    /// Empty if there are no words.
    pub fn encode(self) -> Bytes {
        let unit = |(Unit { file, page }, words)| StoredUnit { file, page, words };
        Stored { units: self.0.into_iter().map(unit).collect() }.encode_to_vec().into()
    }

    pub fn of(&self, unit: &Unit) -> Bytes {
        self.0.get(unit).cloned().unwrap_or_default()
    }

    /// A unit that needed no words this time keeps its old ones, in case OCR is turned on again.
    pub fn replace(&mut self, unit: Unit, words: Bytes) {
        if !words.is_empty() {
            self.0.insert(unit, words);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(file: &str, page: Option<u32>) -> Unit {
        Unit { file: file.to_owned(), page }
    }

    #[test]
    fn each_file_and_page_has_its_own_words_after_storing() {
        let mut words = RecognisedWords::default();
        words.replace(unit("", Some(1)), "own".into());
        words.replace(unit("sha256:ab", Some(1)), "attached".into());
        words.replace(unit("", None), "pictures".into());
        words.replace(unit("", Some(1)), Bytes::new());
        let stored = words.encode();
        let words = RecognisedWords::decode(stored.clone());
        assert_eq!(words.of(&unit("", Some(1))), "own");
        assert_eq!(words.of(&unit("sha256:ab", Some(1))), "attached");
        assert_eq!(words.of(&unit("", None)), "pictures");
        assert_eq!(words.of(&unit("", Some(2))), "");
        let cut_short = stored.slice(..stored.len() - 1);
        assert_eq!(RecognisedWords::decode(cut_short), RecognisedWords::default());
    }
}
