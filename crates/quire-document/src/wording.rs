//! Puts hints into a front end's own words.

use std::collections::BTreeMap;

use crate::{Error, Failure, Hint, Warning};

/// A front end's advice for each hint. A hint that it lacks gets general advice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wording(BTreeMap<Hint, String>);

impl Wording {
    pub fn set(&mut self, hint: Hint, advice: impl Into<String>) {
        self.0.insert(hint, advice.into());
    }

    pub fn advice(&self, hint: Hint) -> &str {
        self.0.get(&hint).map_or(hint.advice(), String::as_str)
    }

    /// The error's message, and then the advice.
    pub fn describe(&self, error: &Error) -> String {
        self.advised(&error.message, error.hint)
    }

    pub fn failure(&self, error: &Error) -> Failure {
        Failure::new(error.cause, self.describe(error))
    }

    /// The warning with the advice added to its detail.
    pub fn warning(&self, warning: Warning) -> Warning {
        Warning { detail: self.advised(&warning.detail, warning.hint), ..warning }
    }

    fn advised(&self, message: &str, hint: Option<Hint>) -> String {
        hint.map_or_else(|| message.to_owned(), |hint| hint.after(message, self.advice(hint)))
    }
}
