//! The work that a request asks for, and what that work has at hand on its thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quire_document::Content;
use quire_engine::{
    Control, Conversion, Document, Error, Failure, Options, Progress, Source, content_id,
};
use tokio::runtime::Handle;
use tokio::sync::watch;

use crate::buffer::Buffer;
use crate::fetch::Remote;
use crate::memory::{Held, Purpose};
use crate::refusal::Refusal;
use crate::reply::Reply;
use crate::service::Service;
use crate::task::State;

/// A document's blocks take this many times its text at most, as a sheet of short cells does.
const BLOCKS_PER_TEXT_BYTE: u64 = 16;
/// The parsed form is decoded, and its pictures may be written as base64.
const COPIES_OF_PARSED_FORM: u64 = 3;
/// A block, and its item in a DoclingDocument.
const BLOCK_BYTES: u64 = 600;
/// A table's grid is written a row at a time, and one merged cell can make that row very wide.
const COLUMN_BYTES: u64 = 250;

/// The work is given the memory of its request, which it holds until it ends.
type Work = Box<dyn FnOnce(&Run, Held) -> Result<Reply, Refusal> + Send>;

pub(crate) struct Job {
    /// `convert` or `chunk`.
    pub kind: &'static str,
    pub documents: usize,
    /// Whether a source has yet to be fetched, so that `held` says nothing of the job's size.
    pub has_urls: bool,
    pub held: Held,
    pub work: Work,
}

pub(crate) enum Input {
    Given(Source),
    Remote(Remote),
    /// The parsed form of an earlier conversion.
    Parsed(Source),
}

impl Input {
    pub fn name(&self) -> String {
        match self {
            Self::Given(source) | Self::Parsed(source) => source.name.clone(),
            Self::Remote(remote) => remote.file_name(),
        }
    }
}

pub(crate) struct Run {
    pub service: Arc<Service>,
    control: Control,
    state: watch::Sender<State>,
    started: Instant,
}

impl Run {
    pub fn new(service: Arc<Service>, control: Control, state: watch::Sender<State>) -> Self {
        let followed = state.clone();
        let control = control.on_progress(move |Progress { pages_read, pages, .. }| {
            followed.send_modify(|state| {
                state.counts.pages_read = pages_read;
                state.counts.pages = pages;
            });
        });
        Self { service, control, state, started: Instant::now() }
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Drop each conversion before the next, which may wait for memory in the engine.
    pub fn convert(
        &self,
        input: Input,
        options: &Options,
        timeout: Option<Duration>,
    ) -> Result<Conversion, Failure> {
        let ceiling = self.service.settings.document_time;
        let limit = timeout.map_or(ceiling, |own| own.min(ceiling));
        let outcome = self.read(input, options, limit);
        self.service.metrics.converted(match &outcome {
            Ok(_) => "converted",
            Err(error) if error.is_cancelled() => "cancelled",
            Err(error) => error.cause.as_str(),
        });
        self.state.send_modify(|State { counts, .. }| {
            counts.num_processed += 1;
            counts.num_succeeded += usize::from(outcome.is_ok());
            counts.num_failed += usize::from(outcome.is_err());
        });
        outcome.map_err(|error| self.service.engine.failure(&error))
    }

    fn read(&self, input: Input, options: &Options, limit: Duration) -> Result<Conversion, Error> {
        let engine = &self.service.engine;
        let control = self.control.clone().with_deadline(Instant::now() + limit);
        // The server's memory holds the source. Counted again, a few long scans would fill the engine's.
        let reservation = engine.reserve(0, &control)?;
        let source = match input {
            Input::Given(source) => source,
            Input::Remote(remote) => self.fetch(&remote, limit)?,
            Input::Parsed(mut source) => {
                let form = std::mem::take(&mut source.bytes);
                return engine.run_parsed(
                    &reservation,
                    &source,
                    String::new(),
                    form,
                    options,
                    &control,
                );
            }
        };
        engine.run_reserved(&reservation, &identified(source), options, &control)
    }

    /// Ends as soon as the task does, however silent the host is.
    fn fetch(&self, remote: &Remote, limit: Duration) -> Result<Source, Error> {
        let mut states = self.state.subscribe();
        Handle::current().block_on(async {
            tokio::select! {
                biased;
                _ = states.wait_for(|state| state.end.is_some()) => Err(Error::cancelled()),
                fetched = remote.fetch(&self.service, limit) => fetched,
            }
        })
    }

    /// The blocks, with memory reserved for them and for what is made of them.
    pub fn document(&self, conversion: &Conversion) -> Result<(Document, Held), Refusal> {
        let estimate = conversion.text().len() as u64 * BLOCKS_PER_TEXT_BYTE
            + conversion.parsed_form.len() as u64 * COPIES_OF_PARSED_FORM;
        let mut held = self.service.hold(estimate, Purpose::Result)?;
        let document = conversion.document().map_err(Refusal::internal)?;
        let of_blocks =
            document.blocks.len() as u64 * BLOCK_BYTES + most_columns(&document) * COLUMN_BYTES;
        self.service.grow(&mut held, estimate + of_blocks, Purpose::Result)?;
        Ok((document, held))
    }

    pub fn buffer(&self) -> Result<Buffer<'_>, Refusal> {
        Buffer::new(&self.service, Purpose::Result)
    }
}

fn identified(mut source: Source) -> Source {
    if source.id.is_empty() {
        source.id = content_id(&source.bytes);
    }
    source
}

fn most_columns(document: &Document) -> u64 {
    let columns = document.blocks.iter().map(|block| match &block.content {
        Content::Table(table) => table.columns() as u64,
        _ => 0,
    });
    columns.max().unwrap_or(0)
}
