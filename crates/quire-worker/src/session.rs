//! One worker's state: its libraries, loaded on first use, and the document that it has open.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use quire_chunk::Counter;
use quire_document::{Cause, Document, Error, Format, PageIndex, Warning, WarningKind};
use quire_pdf::{Effort, Ocr, PageDraft, Paged, Reader, TableModel};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::converted::convert;
use crate::protocol::{Context, Hints, Job, PageOutcome, Reply, Setup};
use crate::whole;

pub struct Session {
    setup: Setup,
    counter: Option<Counter>,
    reader: Reader,
    open: Option<Paged>,
}

impl Session {
    pub fn new(setup: Setup) -> Self {
        let reader = Reader::new(setup.reading.clone(), setup.limits, setup.wanted.pictures);
        Self { setup, counter: None, reader, open: None }
    }

    /// `progress` is called whenever a long job has moved on.
    pub fn handle(&mut self, job: Job, progress: &mut dyn FnMut()) -> Reply {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.work(job, progress)));
        let outcome = outcome.unwrap_or_else(|panic| {
            let reason = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(Error::new(
                Cause::Crash,
                format!("the reader failed: {}", reason.unwrap_or("no reason given")),
            ))
        });
        outcome.unwrap_or_else(Reply::Failed)
    }

    fn work(&mut self, job: Job, progress: &mut dyn FnMut()) -> Result<Reply, Error> {
        let not_open = || Error::new(Cause::Crash, "no document is open");
        match job {
            Job::Open { bytes, hints, context } => self.open(bytes, &hints, &context, progress),
            Job::Page { index, effort } => {
                let file = self.open.as_mut().ok_or_else(not_open)?;
                Ok(Reply::Page(pack(&self.reader.read_page(
                    file,
                    PageIndex(index),
                    effort,
                    progress,
                )?)?))
            }
            Job::Draw { index } => Ok(Reply::Page(
                self.open.as_mut().ok_or_else(not_open)?.draw_page(PageIndex(index))?.into(),
            )),
            Job::Finish { format, facts, pages, context } => {
                self.open = None;
                self.finish(assemble(format, &facts, pages)?, &context, progress)
            }
            Job::Recut { parsed_form, context } => {
                self.finish(Document::from_protobuf(&parsed_form)?, &context, progress)
            }
            Job::NameTools { languages } => self.name_tools(&languages).map(Reply::Tools),
        }
    }

    fn open(
        &mut self,
        bytes: Bytes,
        hints: &Hints,
        context: &Context,
        progress: &mut dyn FnMut(),
    ) -> Result<Reply, Error> {
        self.open = None;
        self.reader.languages.clone_from(&context.languages);
        let format = quire_formats::detect(&bytes, hints, &self.setup.limits)?;
        if !format.is_drawn() {
            let mut whole = whole::Whole { setup: &self.setup, reader: &mut self.reader, progress };
            let document = whole.read(&bytes, format, hints, 0)?;
            drop(bytes);
            return self.finish(document, context, progress);
        }
        let file = self.open.insert(Paged::open(bytes.into(), format, &self.setup.pdfium)?);
        file.check(&self.setup.limits)?;
        Ok(Reply::Opened { format, pages: file.page_count(), facts: pack(&file.facts())? })
    }

    fn name_tools(&self, languages: &[String]) -> Result<Vec<String>, Error> {
        let (reading, tools) = (&self.setup.reading, &self.setup.reading.tools);
        let names = [
            (reading.ocr != Ocr::Off).then(|| tools.recogniser_name(languages)),
            (reading.table_model != TableModel::Off).then(|| tools.table_model_name()),
            tools.layout_model.as_ref().map(|_| tools.layout_model_name()),
        ];
        Ok(names.into_iter().flatten().collect::<Result<_, _>>()?)
    }

    fn finish(
        &mut self,
        document: Document,
        context: &Context,
        progress: &mut dyn FnMut(),
    ) -> Result<Reply, Error> {
        progress();
        if self.setup.wanted.chunks && self.counter.is_none() {
            let json = std::fs::read(&self.setup.tokenizer).map_err(|error| {
                let path = self.setup.tokenizer.display();
                Error::new(
                    Cause::Unavailable,
                    format!("cannot read the tokenizer {path}: {error}; run `quire setup`"),
                )
            })?;
            self.counter = Some(Counter::new(&json)?);
        }
        let converted = convert(document, context, &self.setup, self.counter.as_ref(), progress);
        Ok(Reply::Done(Box::new(converted)))
    }
}

fn assemble(format: Format, facts: &[u8], outcomes: Vec<PageOutcome>) -> Result<Document, Error> {
    // A picture has no plain text to fall back on.
    let is_lost = |outcome: &PageOutcome| {
        outcome
            .draft
            .as_ref()
            .is_none_or(|(_, effort)| *effort == Effort::Plain && format.is_image())
    };
    if let Some(why) = outcomes.first().and_then(|first| first.trouble.clone())
        && format.is_image()
        && outcomes.iter().all(is_lost)
    {
        return Err(why);
    }
    let mut drafts = Vec::with_capacity(outcomes.len());
    for (outcome, index) in outcomes.into_iter().zip(0..) {
        let number = PageIndex(index).number();
        let (mut draft, kind, what) = match outcome.draft.as_ref().filter(|_| !is_lost(&outcome)) {
            Some((draft, Effort::Plain)) => {
                (unpack(draft)?, WarningKind::PlainText, "read as plain text")
            }
            Some((draft, _)) => {
                (unpack(draft)?, WarningKind::ModelFailed, "read by geometry alone")
            }
            None => (PageDraft::unread(number), WarningKind::SkippedContent, "not read"),
        };
        let warning =
            |why| Warning::new(kind, format!("{what}, because {why}")).on_page(number.get());
        draft.warnings.extend(outcome.trouble.map(warning));
        drafts.push(draft);
    }
    Ok(quire_pdf::assemble(format, unpack(facts)?, drafts))
}

fn pack(value: &impl Serialize) -> Result<Bytes, Error> {
    postcard::to_stdvec(value)
        .map(Bytes::from)
        .map_err(|error| Error::new(Cause::Crash, error.to_string()))
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(|error| Error::new(Cause::Crash, error.to_string()))
}
