//! The files that a worker is allowed to read.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// Landlock's rules are tied to inodes. A file that was installed or replaced since is not covered.
#[derive(Default)]
pub(super) struct Grants(BTreeMap<Inode, PathBuf>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Inode {
    device: u64,
    number: u64,
}

impl Grants {
    /// Leaves out what is missing or no file.
    pub fn of(paths: Vec<PathBuf>) -> Self {
        let identify = |path: PathBuf| {
            let about = path.metadata().ok().filter(|about| about.is_file())?;
            Some((Inode { device: about.dev(), number: about.ino() }, path))
        };
        Self(paths.into_iter().filter_map(identify).collect())
    }

    pub fn cover(&self, needed: &Self) -> bool {
        needed.0.keys().all(|inode| self.0.contains_key(inode))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.values().cloned().collect()
    }
}
