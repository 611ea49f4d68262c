//! The way of one document through the pool.

use bytes::Bytes;
use quire_document::{Failure, Limit};
use quire_worker::protocol::{Hints, Job, Reply, Setup};

use crate::pool::{Pool, out_of_turn};
use crate::{ChunkingMode, Outputs, Settings, Source, paged};

/// Shared by any number of threads. Workers start when first needed and end with the engine.
pub struct Engine {
    settings: Settings,
    pool: Pool,
}

impl Engine {
    pub fn new(settings: Settings) -> Self {
        let Settings {
            wanted,
            budget,
            furniture,
            spreadsheets,
            languages,
            limits,
            pdfium,
            tokenizer,
            workers,
            ..
        } = settings.clone();
        let setup =
            Setup { pdfium, tokenizer, limits, furniture, spreadsheets, languages, budget, wanted };
        Self { settings, pool: Pool::new(workers, setup) }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn mode(&self) -> ChunkingMode {
        if self.settings.wanted.chunks { ChunkingMode::Hybrid } else { ChunkingMode::Page }
    }

    /// A PNG of each page that can be drawn. Empty for a format that has no look of its own.
    pub fn draw_pages(&self, source: &Source) -> Vec<Option<Bytes>> {
        let (open, mut lease) = (open_job(source), self.pool.lease());
        let Ok(Reply::Opened { pages, .. }) = lease.ask(&open) else { return Vec::new() };
        let draw = |index| {
            if !lease.has_worker() {
                lease.ask(&open).ok()?;
            }
            if let Ok(Reply::Page(picture)) = lease.ask(&Job::Draw { index }) {
                Some(picture)
            } else {
                None
            }
        };
        (0..pages).map(draw).collect()
    }

    /// Blocks until the document is converted. One that has no text is `Ok`, with a warning that says why.
    pub fn convert(&self, source: &Source) -> Result<Outputs, Failure> {
        self.settings.limits.check(Limit::FileBytes, source.bytes.len() as u64)?;
        let (open, fallback_title) = (open_job(source), source.fallback_title());
        let mut lease = self.pool.lease();
        let reply = match lease.ask(&open)? {
            Reply::Opened { format, pages, facts } => {
                let (mut lease, pages) = paged::read_pages(&self.pool, lease, &open, pages)?;
                lease.ask(&Job::Finish { format, facts, pages, fallback_title })?
            }
            reply => {
                drop(lease);
                reply
            }
        };
        let Reply::Done(converted) = reply else { return Err(out_of_turn()) };
        Ok(Outputs::new(source.clone(), *converted, &self.settings))
    }
}

fn open_job(source: &Source) -> Job {
    let hints = Hints { name: source.name.clone(), mime: source.mime.clone() };
    Job::Open { bytes: source.bytes.clone(), hints, fallback_title: source.fallback_title() }
}
