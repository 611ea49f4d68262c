//! From the paths on a command line to sources.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use quire_engine::{Limit, Limits, Source, content_id, timestamp};
use walkdir::{DirEntry, WalkDir};

const STANDARD_INPUT: &str = "-";

pub struct Input {
    pub path: PathBuf,
    /// The path below the folder that was named, or the file's name.
    pub relative: PathBuf,
    /// Why the walk could not look here.
    pub trouble: Option<String>,
}

/// Every file under `paths`, each folder in name order. Hidden files, Office's lock files, stores
/// and the folder `outputs` are passed over, unless named.
pub fn find(paths: &[PathBuf], outputs: Option<&Path>) -> Vec<Input> {
    let outputs = outputs.and_then(|folder| folder.canonicalize().ok());
    let is_passed_over = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let holds_outputs = || {
            entry.path().join(quire_librarian::MARKER).exists()
                || entry.path().canonicalize().ok() == outputs
        };
        name.starts_with('.')
            || name.starts_with("~$")
            || (entry.file_type().is_dir() && holds_outputs())
    };
    let mut inputs = Vec::new();
    for root in paths {
        if !root.is_dir() {
            inputs.push(Input::file(root.clone()));
            continue;
        }
        let walk =
            WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| !is_passed_over(entry)) {
            let (path, trouble) = match entry {
                Ok(entry) if entry.file_type().is_file() => (entry.into_path(), None),
                Ok(_) => continue,
                Err(error) => (error.path().unwrap_or(root).to_owned(), Some(error.to_string())),
            };
            inputs.push(Input {
                relative: path.strip_prefix(root).unwrap_or(&path).to_owned(),
                path,
                trouble,
            });
        }
    }
    inputs
}

impl Input {
    pub fn file(path: PathBuf) -> Self {
        let name = if path == Path::new(STANDARD_INPUT) { None } else { path.file_name() };
        Self { relative: name.unwrap_or("stdin".as_ref()).into(), path, trouble: None }
    }

    /// Whether it can be read only once, as standard input and a pipe can.
    pub fn is_stream(&self) -> bool {
        self.path == Path::new(STANDARD_INPUT)
            || self.path.metadata().is_ok_and(|facts| !facts.is_file() && !facts.is_dir())
    }

    pub fn read(&self, limits: &Limits) -> anyhow::Result<Source> {
        if let Some(trouble) = &self.trouble {
            return Err(anyhow!("{trouble}"));
        }
        let mut bytes = Vec::new();
        let (name, modified) = if self.path == Path::new(STANDARD_INPUT) {
            std::io::stdin()
                .take(limits.most(Limit::FileBytes).saturating_add(1))
                .read_to_end(&mut bytes)?;
            (self.relative.to_string_lossy(), None)
        } else {
            let file = std::fs::File::open(&self.path)?;
            let facts = file.metadata()?;
            limits.check(Limit::FileBytes, facts.len())?;
            bytes.reserve_exact(facts.len() as usize);
            file.take(limits.most(Limit::FileBytes).saturating_add(1)).read_to_end(&mut bytes)?;
            (self.path.to_string_lossy(), facts.modified().ok().map(timestamp))
        };
        Ok(Source {
            id: content_id(&bytes),
            name: name.into_owned(),
            modified,
            bytes: bytes.into(),
            ..Source::default()
        })
    }
}
