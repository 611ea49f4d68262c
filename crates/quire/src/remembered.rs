//! The flags that a store remembers from one `ingest` to the next.
//!
//! Limits, workers and folders are a machine's own, and a password is never stored.

use quire_engine::Options;
use quire_librarian::{Settings, StoreState};

use crate::document_options::DocumentOptions;

const EXCLUDE: &str = "exclude";

/// The flags that were given, with the store's for those that were not.
pub struct Remembered {
    pub document: DocumentOptions,
    pub exclude: Vec<String>,
}

impl Remembered {
    /// A store that only processors have written has no settings, so its recipe stands in for them.
    pub fn new(state: &StoreState, given: &DocumentOptions, given_exclude: &[String]) -> Self {
        let mut document = DocumentOptions::default();
        let mut exclude = Vec::new();
        match (&state.settings, &state.recipe) {
            (Some(settings), _) => {
                let last = |(name, values): (&String, &Vec<String>)| {
                    Some((name.clone(), values.last()?.clone()))
                };
                document.0.extend(settings.iter().filter_map(last));
                exclude.extend(settings.get(EXCLUDE).into_iter().flatten().cloned());
            }
            (None, Some(recipe)) => document.0 = recipe.options(),
            (None, None) => {}
        }
        document.0.extend(given.0.clone());
        if !given_exclude.is_empty() {
            exclude = given_exclude.to_vec();
        }
        Self { document, exclude }
    }

    /// Each value is taken from `options`, where a file's path is one for any working folder.
    pub fn settings(&self, options: &Options) -> Settings {
        let given =
            Options::DECLARATIONS.iter().filter(|one| self.document.0.contains_key(one.name));
        let mut settings: Settings =
            given.map(|one| (one.name.to_owned(), vec![(one.show)(options)])).collect();
        if !self.exclude.is_empty() {
            settings.insert(EXCLUDE.to_owned(), self.exclude.clone());
        }
        settings
    }
}
