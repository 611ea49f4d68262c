//! What inline markup refers to by name.

use std::collections::HashMap;

/// Markup that is still open after this many bytes is a stray character. It keeps reading linear.
pub(super) const LONGEST_MARKUP: usize = 2000;

/// The link targets and the text substitutions that a document defines, by their names in lower case.
pub(super) struct Definitions {
    pub targets: HashMap<String, String>,
    pub replacements: HashMap<String, String>,
}

impl Definitions {
    pub fn of(lines: &[&str]) -> Self {
        let defined = |start: &str, middle: &str| {
            let pairs = lines
                .iter()
                .filter_map(|line| line.trim_start().strip_prefix(start)?.split_once(middle));
            pairs
                .filter(|(_, value)| value.len() < LONGEST_MARKUP)
                .map(|(name, value)| {
                    (name.trim_matches('`').to_lowercase(), value.trim().to_owned())
                })
                .collect()
        };
        Self { targets: defined(".. _", ": "), replacements: defined(".. |", "| replace::") }
    }
}
