//! Counts how often the process has died with a document in hand. No broker counts that for us.
//!
//! A document has a file while it is worked on, one byte longer for each attempt. The file is
//! removed when the attempt ends in any way that the process survives.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use quire_engine::content_id;

/// After this many deaths a document is worked on alone, so that the next one is surely its own doing.
pub(crate) const DEATHS_TO_ISOLATE: u64 = 2;
pub(crate) const DEATHS_TO_SET_ASIDE: u64 = 3;
/// A file this old is of a document that another replica has finished.
const STALE_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
const FOLDER: &str = "attempts";
const EXTENSION: &str = "attempt";

#[derive(Default)]
pub(crate) struct Attempts {
    /// `None` counts nothing.
    folder: Option<PathBuf>,
}

/// Ends when it is dropped.
pub(crate) struct Attempt {
    path: PathBuf,
    /// Its lock tells replicas that share the folder that the file is no sign of a death.
    _file: File,
}

impl Attempts {
    pub fn open(state_folder: &Path) -> io::Result<Self> {
        let folder = state_folder.join(FOLDER);
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            let age =
                fs::metadata(&path).and_then(|about| about.modified()).map(|time| time.elapsed());
            if path.extension() == Some(EXTENSION.as_ref())
                && matches!(age, Ok(Ok(age)) if age > STALE_AGE)
            {
                let _ = fs::remove_file(path);
            }
        }
        Ok(Self { folder: Some(folder) })
    }

    pub fn deaths(&self, queue: &str, document: &str) -> u64 {
        let file = self.path(queue, document).and_then(|path| File::open(path).ok());
        let unheld = file.filter(|file| file.try_lock_shared().is_ok());
        unheld.and_then(|file| file.metadata().ok()).map_or(0, |about| about.len())
    }

    /// `None` if this attempt is not counted, as when a copy of the document is being worked on.
    pub fn begin(&self, queue: &str, document: &str) -> Option<Attempt> {
        let path = self.path(queue, document)?;
        let begin = || {
            let mut file = File::options().create(true).append(true).open(&path)?;
            if file.try_lock().is_err() {
                return Ok(None);
            }
            file.write_all(b".")?;
            io::Result::Ok(Some(file))
        };
        let file =
            begin().inspect_err(|error| tracing::warn!("cannot write {}: {error}", path.display()));
        Some(Attempt { _file: file.ok()??, path })
    }

    /// Gives a document that is set aside a fresh start, for when it is replayed.
    pub fn forget(&self, queue: &str, document: &str) {
        drop(self.begin(queue, document));
    }

    fn path(&self, queue: &str, document: &str) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        let name = content_id(format!("{queue}\0{document}").as_bytes());
        Some(folder.join(name.rsplit(':').next()?).with_extension(EXTENSION))
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the kernel does to a killed process: the lock goes, and the file stays.
    fn die(attempt: Attempt) {
        attempt._file.unlock().unwrap();
        std::mem::forget(attempt);
    }

    #[test]
    fn only_attempts_that_the_process_did_not_survive_count() {
        let folder = tempfile::tempdir().unwrap();
        let attempts = Attempts::open(folder.path()).unwrap();
        let begin = || attempts.begin("in", "../a").unwrap();
        die(begin());
        die(begin());
        assert_eq!(attempts.deaths("in", "../a"), 2);
        assert_eq!(attempts.deaths("other", "../a"), 0);

        let living = begin();
        assert_eq!(attempts.deaths("in", "../a"), 0);
        assert!(attempts.begin("in", "../a").is_none());
        drop(living);
        assert_eq!(fs::read_dir(folder.path().join(FOLDER)).unwrap().count(), 0);
    }
}
