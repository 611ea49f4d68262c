//! The way of one document through the pool.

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
            languages,
            limits,
            pdfium,
            tokenizer,
            workers,
            ..
        } = settings.clone();
        let setup = Setup { pdfium, tokenizer, limits, furniture, languages, budget, wanted };
        Self { settings, pool: Pool::new(workers, setup) }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn mode(&self) -> ChunkingMode {
        if self.settings.wanted.chunks { ChunkingMode::Hybrid } else { ChunkingMode::Page }
    }

    /// Blocks until the document is converted. One that has no text is `Ok`, with a warning that says why.
    pub fn convert(&self, source: &Source) -> Result<Outputs, Failure> {
        self.settings.limits.check(Limit::FileBytes, source.bytes.len() as u64)?;
        let fallback_title = source.fallback_title();
        let hints = Hints { name: source.name.clone(), mime: source.mime.clone() };
        let open = Job::Open {
            bytes: source.bytes.clone(),
            hints,
            fallback_title: fallback_title.clone(),
        };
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
