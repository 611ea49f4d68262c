//! Whether a file has changed, told without reading it.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// The time of the last change of any kind is in it, because programs that copy files keep the other.
pub fn of(facts: &std::fs::Metadata) -> String {
    format!(
        "{} {}.{:09} {}.{:09}",
        facts.len(),
        facts.mtime(),
        facts.mtime_nsec(),
        facts.ctime(),
        facts.ctime_nsec()
    )
}

/// A file that merely cannot be looked at is not gone.
pub fn is_gone(path: &str) -> bool {
    match Path::new(path).metadata() {
        Ok(facts) => facts.is_dir(),
        Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
    }
}
