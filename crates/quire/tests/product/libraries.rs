//! Only the binary knows its flags. A library gives a hint, which each front end words for itself.

use std::collections::BTreeSet;

use crate::support::{files_in, quire, tree};

/// The words of `text` that have the shape of a long flag. `<flow>--input` and `<!--a` have not.
fn flags_in(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "-!>}".contains(letter);
    let words = text.split(move |letter| !is_in_word(letter));
    words.filter(|word| word.starts_with("--") && word.len() > 2)
}

#[test]
fn no_library_names_a_flag() {
    let completions = quire(&["completions", "bash"]).out;
    let flags: BTreeSet<&str> = flags_in(&completions).collect();
    assert!(flags.contains("--max-pages") && flags.contains("--pulsar-api-key"));

    let mut searched = 0;
    let mut named = Vec::new();
    for library in files_in("crates").iter().filter(|folder| !folder.ends_with("quire")) {
        for (file, source) in tree(&library.join("src")) {
            searched += 1;
            let source = String::from_utf8_lossy(&source);
            for flag in flags_in(&source).filter(|word| flags.contains(word)) {
                named.push(format!("{}: {flag}", library.join("src").join(&file).display()));
            }
        }
    }
    assert!(searched > 0);
    assert!(named.is_empty(), "{named:#?}");
}
