//! Puts documents into the store, and has processors that share it read them.

use std::io;

use quire_engine::{Control, Source};
use quire_librarian::{Memory, Revision, Store};
use tokio::runtime::Runtime;

use crate::plan::Terms;
use crate::run::{Reader, run};
use crate::task::{Location, Outcome, Shelf, Task, Work};
use crate::{FileError, IngestError, Request, Summary, Watcher};

/// Each holds one file in memory.
const THREADS: usize = 4;

/// Asks a processor to read the stored document with this id and name.
type Send<'a> = &'a (dyn Fn(&str, &str) -> io::Result<()> + Sync);

/// As [`ingest`](crate::ingest), but what needs reading is stored and sent. A document that waits
/// for a processor is not sent twice.
pub fn submit(request: &Request, send: Send, watcher: Watcher) -> Result<Summary, IngestError> {
    let memory = Runtime::new()?.block_on(Store::memory_at(&request.store))?;
    let recipe = memory.recipe.unwrap_or_default();
    let terms = Terms { recipe, allowance: None, has_password: false };
    run(request, &Sender { send, terms }, watcher)
}

struct Sender<'a> {
    send: Send<'a>,
    terms: Terms,
}

impl Reader for Sender<'_> {
    fn terms(&self) -> &Terms {
        &self.terms
    }

    fn threads(&self) -> usize {
        THREADS
    }

    fn most_stream_bytes(&self) -> u64 {
        u64::MAX
    }

    /// The processors decide how documents are read.
    fn remember(&self, _: &mut Memory) {}

    fn read(&self, task: &Task, shelf: Shelf, _: &Control) -> Result<Outcome, IngestError> {
        let source = match load(task) {
            Ok(source) => source,
            Err(error) => return Ok(Outcome::Unreadable(error)),
        };
        // The processor finds the format.
        let mime = task.was_found().then_some(Store::UNDETECTED_MIME);
        let stored = Revision { source: Some(&source), mime, ..Revision::default() };
        shelf.commit(task, Work::Read, stored)?;
        (self.send)(&source.id, &source.name)?;
        // Only now, so that a run which is cut short sends it twice rather than never.
        shelf.commit(task, Work::Read, Revision { is_sent: true, ..Revision::default() })
    }
}

fn load(task: &Task) -> Result<Source, FileError> {
    let read = match &task.location {
        Location::File(input) => input.read()?,
        Location::Stream(stream) => stream.read()?,
        Location::Store => return Ok(task.source.clone()),
    };
    if read.id != task.source.id {
        return Err(FileError::Changed);
    }
    Ok(Source { bytes: read.bytes, ..task.source.clone() })
}
