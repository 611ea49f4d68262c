//! Puts documents into the store, and has processors that share it read them.

use std::io;

use quire_engine::{Control, Source};
use quire_librarian::{Revision, Store, StoreState};
use tokio::runtime::Runtime;

use crate::plan::ReadingSetup;
use crate::run::{Converter, run};
use crate::task::{BlockingStore, Location, Outcome, Task, Work};
use crate::{FileError, IngestError, Request, Summary, Watcher};

/// Each holds one file in memory.
const THREADS: usize = 4;

/// Asks a processor to read the stored document with this id and name.
type Send<'a> = &'a (dyn Fn(&str, &str) -> io::Result<()> + Sync);

/// As [`ingest`](crate::ingest), but what needs reading is stored and sent. A document that waits
/// for a processor is not sent twice.
pub fn submit(request: &Request, send: Send, watcher: Watcher) -> Result<Summary, IngestError> {
    let state = Runtime::new()?.block_on(Store::state_at(&request.store))?;
    let recipe = state.recipe.unwrap_or_default();
    let setup = ReadingSetup { recipe, limits: None, has_password: false };
    run(request, &Sender { send, setup }, watcher)
}

struct Sender<'a> {
    send: Send<'a>,
    setup: ReadingSetup,
}

impl Converter for Sender<'_> {
    fn setup(&self) -> &ReadingSetup {
        &self.setup
    }

    fn threads(&self) -> usize {
        THREADS
    }

    fn most_stream_bytes(&self) -> u64 {
        u64::MAX
    }

    /// The processors decide how documents are read.
    fn remember(&self, _: &mut StoreState) {}

    fn read(
        &self,
        task: &Task,
        blocking: BlockingStore,
        _: &Control,
    ) -> Result<Outcome, IngestError> {
        let source = match load(task) {
            Ok(source) => source,
            Err(error) => return Ok(Outcome::Unreadable(error)),
        };
        // The processor finds the format.
        let mime = task.was_found().then_some(Store::UNDETECTED_MIME);
        let stored = Revision { source: Some(&source), mime, ..Revision::default() };
        blocking.commit(task, Work::Read, stored)?;
        (self.send)(&source.id, &source.name)?;
        // Only now, so that a run which is cut short sends it twice rather than never.
        blocking.commit(
            task,
            Work::Read,
            Revision { is_sent: true, is_update: true, ..Revision::default() },
        )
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
