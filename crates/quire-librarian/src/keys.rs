//! A path for every key of a bucket.
//!
//! A key is any text. A [`Path`] has no control character, and no segment that is empty, `.` or
//! `..`. So in a path such a segment is spelt in hexadecimal, after a mark.

use std::borrow::Cow;

use object_store::path::{Path, PathPart};

/// A noncharacter, which Unicode keeps for a program's own use.
const MARK: char = '\u{fdd0}';

pub(crate) fn to_path(key: &str) -> Path {
    if key.is_empty() {
        return Path::ROOT;
    }
    let spelt = Vec::from_iter(key.split('/').map(spell));
    Path::parse(spelt.join("/")).expect("every segment is one that a path can hold")
}

pub(crate) fn to_key(path: &str) -> String {
    Vec::from_iter(path.split('/').map(unspell)).join("/")
}

/// Whether a path is its own key, as those of all of a store's files are below its prefix.
pub(crate) fn is_plain(path: &str) -> bool {
    !path.contains(MARK)
}

fn spell(segment: &str) -> Cow<'_, str> {
    let fits = !segment.is_empty() && is_plain(segment) && PathPart::parse(segment).is_ok();
    if fits { segment.into() } else { format!("{MARK}{}", hex::encode(segment)).into() }
}

fn unspell(segment: &str) -> Cow<'_, str> {
    let bytes = segment.strip_prefix(MARK).and_then(|digits| hex::decode(digits).ok());
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).map_or(segment.into(), Cow::Owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_comes_back_from_its_path() {
        let odd = ["a//b", "/", "/a/", "a/./../b", "a\u{1b}\n/b", "\u{fdd0}61", "a/\u{fdd0}"];
        for key in odd {
            assert!(!is_plain(to_path(key).as_ref()), "{key:?}");
            assert_eq!(to_key(to_path(key).as_ref()), key);
        }
        for key in ["", "Spółka/a b#1%20.txt"] {
            assert_eq!(to_path(key).as_ref(), key);
            assert_eq!(to_key(key), key);
        }
    }
}
