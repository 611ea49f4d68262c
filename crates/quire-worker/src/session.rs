//! One worker's state: its libraries, loaded on first use, and the file that it has open.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use quire_document::{Cause, Document, Error};
use quire_formats::AttachedFile;
use quire_pdf::{Ocr, Paged, Reader, Reading, TableModel};

use crate::assembly::{assemble, keep_pages};
use crate::converted::convert;
use crate::counters::Counters;
use crate::packing::pack;
use crate::protocol::{File, Hints, Job, Password, Reply, Task};

#[derive(Default)]
pub struct Session {
    counters: Counters,
    reader: Reader,
    open: Option<Paged>,
}

impl Session {
    /// `progress` is called whenever a long job has moved on.
    pub fn handle(&mut self, job: Job, progress: &mut dyn FnMut()) -> Reply {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.work(job, progress)));
        outcome.unwrap_or_else(|panic| Err(crash(&*panic))).unwrap_or_else(Reply::Failed)
    }

    fn work(&mut self, job: Job, progress: &mut dyn FnMut()) -> Result<Reply, Error> {
        let not_open = || Error::new(Cause::Crash, "no document is open");
        match job {
            Job::Open { file, is_attachment, task } => {
                self.open(file, is_attachment, &task, progress)
            }
            Job::Page { index, effort } => {
                let file = self.open.as_mut().ok_or_else(not_open)?;
                let draft = self.reader.read_page(file, index, effort, progress)?;
                Ok(Reply::Page(pack(&draft)?))
            }
            Job::Draw { index } => {
                let file = self.open.as_mut().ok_or_else(not_open)?;
                Ok(Reply::Page(file.draw_page(index)?.into()))
            }
            Job::Finish { read, task } => {
                self.open = None;
                self.finish(assemble(read, &task.wording)?, &task, progress)
            }
            Job::Recut { parsed_form, task } => {
                let document = Document::from_protobuf(&parsed_form)?;
                drop(parsed_form);
                self.cut(document, &task, progress)
            }
            Job::NameTools { reading, languages } => {
                name_tools(&reading, &languages).map(Reply::Tools)
            }
        }
    }

    fn open(
        &mut self,
        File { hints, bytes }: File,
        is_attachment: bool,
        task: &Task,
        progress: &mut dyn FnMut(),
    ) -> Result<Reply, Error> {
        self.open = None;
        self.reader.configure(&task.reading, task.limits, task.wanted.pictures, &task.languages);
        let kind = quire_formats::detect(&bytes, &hints, &task.limits)?;
        let format = kind.format();
        if format.is_drawn() {
            let password = task.password.as_ref().map(Password::expose);
            let file = Paged::open(bytes.into(), format, &task.pdfium, password)?;
            file.check(&task.limits)?;
            let facts = pack(&file.facts())?;
            let page_count = file.page_count();
            let attached = |(name, bytes): (String, Vec<u8>)| File {
                hints: Hints { name, ..Hints::default() },
                bytes: bytes.into(),
            };
            let attachments = file.attachments(&task.limits)?.into_iter().map(attached).collect();
            self.open = Some(file);
            return Ok(Reply::Opened { kind, page_count, facts, attachments });
        }
        let options =
            quire_formats::ReadOptions { limits: task.limits, spreadsheets: task.spreadsheets };
        let read = quire_formats::read(&bytes, kind, &hints, &options)?;
        drop(bytes);
        let mut document = read.document;
        self.reader.read_pictures(&mut document, progress)?;
        if read.attachments.is_empty() && !is_attachment {
            return self.finish(document, task, progress);
        }
        let file = |AttachedFile { hints, bytes }| File { hints, bytes: bytes.into() };
        Ok(Reply::Parsed {
            parsed_form: document.into_protobuf().into(),
            attachments: read.attachments.into_iter().map(file).collect(),
        })
    }

    fn finish(
        &mut self,
        mut document: Document,
        task: &Task,
        progress: &mut dyn FnMut(),
    ) -> Result<Reply, Error> {
        if let Some(range) = task.pages {
            keep_pages(&mut document, range)?;
        }
        self.cut(document, task, progress)
    }

    fn cut(
        &mut self,
        document: Document,
        task: &Task,
        progress: &mut dyn FnMut(),
    ) -> Result<Reply, Error> {
        progress();
        let counter = task.wanted.chunks.then(|| self.counters.get(&task.tokenizer)).transpose()?;
        let mut converted = convert(document, task, counter, progress)?;
        let text = std::mem::take(&mut converted.text).into();
        Ok(Reply::Done { converted: Box::new(converted), text })
    }
}

fn name_tools(reading: &Reading, languages: &[String]) -> Result<Vec<String>, Error> {
    let tools = &reading.tools;
    let mut names = Vec::new();
    if reading.ocr != Ocr::Off {
        names.push(tools.name_recogniser(languages)?);
    }
    if reading.table_model != TableModel::Off {
        names.push(tools.table_model_name()?);
    }
    if tools.layout_model.is_some() {
        names.push(tools.layout_model_name()?);
    }
    Ok(names)
}

fn crash(panic: &(dyn Any + Send)) -> Error {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let reason = formatted.or(panic.downcast_ref::<&str>().copied());
    Error::new(Cause::Crash, format!("the reader failed: {}", reason.unwrap_or("no reason given")))
}
