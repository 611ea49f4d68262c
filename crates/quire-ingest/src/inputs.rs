//! From paths to sources.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use quire_engine::{
    Control, Conversion, Engine, Limit, Options, Reservation, Source, content_id, timestamp,
};
use walkdir::{DirEntry, WalkDir};

use crate::{FileError, Spool};

const STANDARD_INPUT: &str = "-";

pub struct Input {
    pub path: PathBuf,
    /// The path below the folder that was named, or the file's name.
    pub relative: PathBuf,
    /// Why the walk could not look here.
    walk_error: Option<String>,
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
            let (path, walk_error) = match entry {
                Ok(entry) if entry.file_type().is_file() => (entry.into_path(), None),
                Ok(_) => continue,
                Err(error) => (error.path().unwrap_or(root).to_owned(), Some(error.to_string())),
            };
            inputs.push(Input {
                relative: path.strip_prefix(root).unwrap_or(&path).to_owned(),
                path,
                walk_error,
            });
        }
    }
    inputs
}

impl Input {
    pub fn file(path: PathBuf) -> Self {
        let name = if path == Path::new(STANDARD_INPUT) { None } else { path.file_name() };
        Self { relative: name.unwrap_or("stdin".as_ref()).into(), path, walk_error: None }
    }

    /// Whether it can be read only once, as standard input and a pipe can.
    pub fn is_stream(&self) -> bool {
        self.path == Path::new(STANDARD_INPUT)
            || self.path.metadata().is_ok_and(|facts| !facts.is_file() && !facts.is_dir())
    }

    pub(crate) fn check_reachable(&self) -> io::Result<()> {
        self.walk_error.as_deref().map_or(Ok(()), |why| Err(io::Error::other(why)))
    }

    /// Reads it once there is room in the engine's memory budget, and converts it.
    pub fn convert(
        &self,
        engine: &Engine,
        options: &Options,
        control: &Control,
    ) -> Result<Conversion, FileError> {
        let Loaded { source, room } = self.load(engine, control)?;
        let conversion = engine.run_reserved(&room, &source, options, control);
        conversion.map_err(|error| engine.failure(&error).into())
    }

    /// Waits for room, and then reads. A stream is spooled first, to learn its size.
    pub(crate) fn load(&self, engine: &Engine, control: &Control) -> Result<Loaded, FileError> {
        if self.is_stream() {
            return self.spool(engine)?.load(engine, control);
        }
        let Opened { source, content, size } = self.open()?;
        let room = reserve(engine, size, control)?;
        let source = with_content(source, content.take(most_to_read(engine)), size)?;
        Ok(Loaded { source, room })
    }

    /// Reads it whatever its size, for a caller that has no engine.
    pub fn read(&self) -> io::Result<Source> {
        let Opened { source, content, size } = self.open()?;
        with_content(source, content, size)
    }

    pub(crate) fn spool(&self, engine: &Engine) -> io::Result<SpooledStream> {
        let Opened { source, content, .. } = self.open()?;
        let mut spool = Spool::default();
        io::copy(&mut content.take(most_to_read(engine)), &mut spool)?;
        spool.flush()?;
        Ok(SpooledStream { source, spool })
    }

    fn open(&self) -> io::Result<Opened> {
        self.check_reachable()?;
        let mut source = Source::default();
        if self.path == Path::new(STANDARD_INPUT) {
            source.name = self.relative.to_string_lossy().into_owned();
            return Ok(Opened { source, content: Box::new(io::stdin()), size: 0 });
        }
        let file = File::open(&self.path)?;
        let facts = file.metadata()?;
        source.name = self.path.to_string_lossy().into_owned();
        source.modified = facts.modified().ok().map(timestamp);
        Ok(Opened { source, content: Box::new(file), size: facts.len() })
    }
}

/// A source, and the room that it has in the memory budget.
pub(crate) struct Loaded {
    pub source: Source,
    pub room: Reservation,
}

struct Opened {
    /// Its name and date.
    source: Source,
    content: Box<dyn Read>,
    /// In bytes; 0 for a stream.
    size: u64,
}

/// A stream that has been read to its end.
pub(crate) struct SpooledStream {
    /// Its name and date.
    pub source: Source,
    pub spool: Spool,
}

impl SpooledStream {
    pub fn load(&self, engine: &Engine, control: &Control) -> Result<Loaded, FileError> {
        let room = reserve(engine, self.spool.size(), control)?;
        let source = with_content(self.source.clone(), self.spool.reader()?, self.spool.size())?;
        Ok(Loaded { source, room })
    }
}

/// Refuses a file that is past the limit without waiting for room.
pub(crate) fn reserve(
    engine: &Engine,
    size: u64,
    control: &Control,
) -> Result<Reservation, FileError> {
    let allowed = engine.configuration().limits.enforce(Limit::FileBytes, size);
    let room = allowed.and_then(|()| engine.reserve(size, control));
    room.map_err(|error| engine.failure(&error).into())
}

/// One byte past the limit shows that the limit is passed.
fn most_to_read(engine: &Engine) -> u64 {
    engine.configuration().limits.most(Limit::FileBytes).saturating_add(1)
}

fn with_content(source: Source, mut content: impl Read, size: u64) -> io::Result<Source> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    content.read_to_end(&mut bytes)?;
    Ok(Source { id: content_id(&bytes), bytes: bytes.into(), ..source })
}
