//! The way of one document through the pool.

use bytes::Bytes;
use quire_document::{Failure, Limit, Warning, WarningKind};
use quire_worker::protocol::{Context, Hints, Job, Ocr, Reply, Setup, language_codes};

use crate::pool::{Pool, out_of_turn};
use crate::{ChunkingMode, Conversion, Outputs, Settings, Source, ids, paged};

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
            chunk_min_tokens,
            furniture,
            spreadsheets,
            reading,
            limits,
            pdfium,
            tokenizer,
            max_entity_bytes,
            workers,
            ..
        } = settings.clone();
        let setup = Setup {
            pdfium,
            tokenizer,
            limits,
            furniture,
            spreadsheets,
            reading,
            budget,
            chunk_min_tokens,
            max_entity_bytes,
            wanted,
        };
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
        let (open, mut lease) = (open_job(source, self.context(source).0), self.pool.lease());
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
        Ok(Outputs::from(&self.conversion(source)?))
    }

    pub fn conversion(&self, source: &Source) -> Result<Conversion, Failure> {
        self.settings.limits.check(Limit::FileBytes, source.bytes.len() as u64)?;
        let (context, refusal) = self.context(source);
        let open = open_job(source, context.clone());
        let mut lease = self.pool.lease();
        let reply = match lease.insist(|lease| lease.ask(&open))? {
            Reply::Opened { format, pages, facts } => {
                let (mut lease, pages) = paged::read_pages(&self.pool, lease, &open, pages)?;
                let finish = Job::Finish { format, facts, pages, context };
                lease.insist(|lease| lease.ask(&finish))?
            }
            reply => {
                drop(lease);
                reply
            }
        };
        self.outputs(source, ids::content_hash(&source.bytes), reply, refusal)
    }

    /// Renders and cuts the [`parsed_form`](Outputs::parsed_form) of an earlier conversion, and reads
    /// nothing. The source needs no bytes, since its [`content_hash`](Outputs::content_hash) is given.
    pub fn recut(
        &self,
        source: &Source,
        content_hash: String,
        parsed_form: Bytes,
    ) -> Result<Outputs, Failure> {
        Ok(Outputs::from(&self.recut_conversion(source, content_hash, parsed_form)?))
    }

    pub fn recut_conversion(
        &self,
        source: &Source,
        content_hash: String,
        parsed_form: Bytes,
    ) -> Result<Conversion, Failure> {
        let (context, refusal) = self.context(source);
        let recut = Job::Recut { parsed_form, context };
        let reply = self.pool.lease().insist(|lease| lease.ask(&recut))?;
        self.outputs(source, content_hash, reply, refusal)
    }

    /// The versions and hashes of the recogniser and models in use, as `parser` shows them. Fails if one is missing.
    pub(crate) fn tool_names(&self) -> Result<Vec<String>, Failure> {
        let mut lease = self.pool.lease();
        let reply = lease.ask(&Job::NameTools { languages: self.settings.languages.clone() });
        // It has mapped Tesseract, which the documents to come may never need.
        lease.retire();
        if let Reply::Tools(names) = reply? { Ok(names) } else { Err(out_of_turn()) }
    }

    /// How many workers have died at work since this was last asked.
    pub fn take_worker_deaths(&self) -> u64 {
        self.pool.take_deaths()
    }

    /// With the reason, if the source's own languages cannot be used.
    fn context(&self, source: &Source) -> (Context, Option<String>) {
        let tagged = source.tagged_languages();
        let reading = &self.settings.reading;
        let installed = |codes: Vec<String>| match reading.tools.check_languages(&codes) {
            Err(failure) if reading.ocr != Ocr::Off => Err(failure.message),
            _ => Ok(codes),
        };
        let own = (!tagged.is_empty())
            .then(|| language_codes(&tagged.join(",")).and_then(installed))
            .transpose();
        let languages =
            own.clone().ok().flatten().unwrap_or_else(|| self.settings.languages.clone());
        (Context { fallback_title: source.fallback_title(), languages }, own.err())
    }

    fn outputs(
        &self,
        source: &Source,
        content_hash: String,
        reply: Reply,
        refusal: Option<String>,
    ) -> Result<Conversion, Failure> {
        let Reply::Done(mut converted) = reply else { return Err(out_of_turn()) };
        if let Some(why) = refusal.filter(|_| converted.source_pages.iter().any(|page| page.ocr)) {
            let detail = format!("it was not recognised in its own language: {why}");
            converted.warnings.push(Warning::new(WarningKind::DoubtfulText, detail));
        }
        Ok(Conversion::new(
            source.clone(),
            content_hash,
            *converted,
            self.settings.doc_type.as_deref(),
        ))
    }
}

fn open_job(source: &Source, context: Context) -> Job {
    let hints = Hints { name: source.name.clone(), mime: source.mime.clone() };
    Job::Open { bytes: source.bytes.clone(), hints, context }
}
