//! One worker's state: its libraries, loaded on first use, and the document that it has open.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use quire_chunk::Counter;
use quire_document::{Cause, Document, Failure, Format, Limit, Warning, WarningKind};
use quire_pdf::{PageDraft, PageOptions, Pdf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::converted::convert;
use crate::protocol::{Hints, Job, PageOutcome, Reply, Setup};
use crate::whole;

pub struct Session {
    setup: Setup,
    counter: Option<Counter>,
    open: Option<Pdf>,
}

impl Session {
    pub fn new(setup: Setup) -> Self {
        Self { setup, counter: None, open: None }
    }

    /// `progress` is called whenever a long job has moved on.
    pub fn handle(&mut self, job: Job, progress: &mut dyn FnMut()) -> Reply {
        let work = AssertUnwindSafe(|| match job {
            Job::Open { bytes, hints, fallback_title } => {
                self.open(bytes, &hints, &fallback_title, progress)
            }
            Job::Page { index, plain } => self.page(index, plain),
            Job::Draw { index } => Ok(Reply::Page(self.pdf()?.draw_page(index)?.into())),
            Job::Finish { facts, pages, fallback_title, .. } => {
                self.open = None;
                self.finish(assemble(&facts, pages)?, &fallback_title, progress)
            }
        });
        let outcome = catch_unwind(work).unwrap_or_else(|panic| {
            let reason = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(Failure::new(
                Cause::Crash,
                format!("the reader failed: {}", reason.unwrap_or("no reason given")),
            ))
        });
        outcome.unwrap_or_else(Reply::Failed)
    }

    fn open(
        &mut self,
        bytes: Bytes,
        hints: &Hints,
        title: &str,
        progress: &mut dyn FnMut(),
    ) -> Result<Reply, Failure> {
        self.open = None;
        let format = quire_formats::detect(&bytes, hints, &self.setup.limits)?;
        if format != Format::Pdf {
            let document = whole::read(&bytes, format, hints, &self.setup, 0, progress)?;
            drop(bytes);
            return self.finish(document, title, progress);
        }
        let pdf = self.open.insert(Pdf::open(&self.setup.pdfium, bytes.into())?);
        self.setup.limits.check(Limit::Pages, pdf.page_count().into())?;
        Ok(Reply::Opened { format, pages: pdf.page_count(), facts: pack(&pdf.facts())? })
    }

    fn pdf(&mut self) -> Result<&mut Pdf, Failure> {
        self.open.as_mut().ok_or_else(|| Failure::new(Cause::Crash, "no document is open"))
    }

    fn page(&mut self, index: u32, plain: bool) -> Result<Reply, Failure> {
        let options =
            PageOptions { plain, pictures: self.setup.wanted.pictures, limits: self.setup.limits };
        Ok(Reply::Page(pack(&self.pdf()?.read_page(index, options)?)?))
    }

    fn finish(
        &mut self,
        document: Document,
        title: &str,
        progress: &mut dyn FnMut(),
    ) -> Result<Reply, Failure> {
        progress();
        if self.setup.wanted.chunks && self.counter.is_none() {
            let json = std::fs::read(&self.setup.tokenizer).map_err(|error| {
                let path = self.setup.tokenizer.display();
                Failure::new(
                    Cause::Unavailable,
                    format!("cannot read the tokenizer {path}: {error}; run `quire setup`"),
                )
            })?;
            self.counter = Some(Counter::new(&json)?);
        }
        Ok(Reply::Done(Box::new(convert(
            document,
            title,
            &self.setup,
            self.counter.as_ref(),
            progress,
        ))))
    }
}

fn assemble(facts: &[u8], outcomes: Vec<PageOutcome>) -> Result<Document, Failure> {
    let mut drafts = Vec::with_capacity(outcomes.len());
    for (PageOutcome { draft, trouble }, number) in outcomes.into_iter().zip(1..) {
        let (mut draft, kind, outcome) = match draft {
            Some(draft) => (unpack(&draft)?, WarningKind::PlainText, "read as plain text"),
            None => (PageDraft::unread(number), WarningKind::SkippedContent, "not read"),
        };
        draft
            .warnings
            .extend(trouble.map(|why| {
                Warning::new(kind, format!("{outcome}, because {why}")).on_page(number)
            }));
        drafts.push(draft);
    }
    Ok(quire_pdf::assemble(unpack(facts)?, drafts))
}

fn pack(value: &impl Serialize) -> Result<Bytes, Failure> {
    postcard::to_stdvec(value)
        .map(Bytes::from)
        .map_err(|error| Failure::new(Cause::Crash, error.to_string()))
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Failure> {
    postcard::from_bytes(bytes).map_err(|error| Failure::new(Cause::Crash, error.to_string()))
}
