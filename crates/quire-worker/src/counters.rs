//! The tokenizers that a worker has loaded.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use quire_chunk::Counter;
use quire_document::{Cause, Error, Hint};

/// A multilingual tokenizer takes over 100 MB, and few pools serve more than two.
const MOST_LOADED: usize = 3;

/// The one that was used last comes first.
#[derive(Default)]
pub(crate) struct Counters(VecDeque<(PathBuf, Counter)>);

impl Counters {
    pub fn get(&mut self, file: &Path) -> Result<&Counter, Error> {
        let position = self.0.iter().position(|(loaded, _)| loaded == file);
        let entry = match position.and_then(|position| self.0.remove(position)) {
            Some(entry) => entry,
            None => (file.to_owned(), load(file)?),
        };
        self.0.truncate(MOST_LOADED - 1);
        self.0.push_front(entry);
        Ok(&self.0[0].1)
    }
}

fn load(file: &Path) -> Result<Counter, Error> {
    let json = std::fs::read(file).map_err(|error| {
        let message = format!("cannot read the tokenizer {}: {error}", file.display());
        Error::new(Cause::Unavailable, message).with_hint(Hint::FetchAssets)
    })?;
    Counter::new(&json)
}
