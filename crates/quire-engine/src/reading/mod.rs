//! The way of one document through the pool. An attachment goes the same way as the file that holds it.

mod pages;

use std::sync::Mutex;

use quire_document::{Cause, Error, Hint, Limit};
use quire_worker::protocol::{File, Job, ReadAttachment, ReadFile, Reply, Task};

use crate::memory::{Account, Charge};
use crate::pool::{Answer, Lease, Pool, out_of_turn};
use crate::waiting::lock;
use crate::{Control, Progress};

pub(crate) struct DocumentReader<'a> {
    pool: &'a Pool,
    account: &'a Account,
    control: &'a Control,
    task: &'a Task,
    progress: Mutex<Progress>,
    /// For the drafts and attachments that are held until the last job.
    charges: Mutex<Vec<Charge>>,
    unpacked: Mutex<Unpacked>,
}

/// All that the document's containers have held so far, however deep.
#[derive(Default)]
struct Unpacked {
    files: u64,
    bytes: u64,
}

impl<'a> DocumentReader<'a> {
    pub fn new(pool: &'a Pool, account: &'a Account, control: &'a Control, task: &'a Task) -> Self {
        Self {
            pool,
            account,
            control,
            task,
            progress: Mutex::default(),
            charges: Mutex::default(),
            unpacked: Mutex::default(),
        }
    }

    /// The answer is [`Reply::Done`].
    pub fn read(self, file: File) -> Result<Answer, Error> {
        let mut lease = self.pool.lease(self.account, self.control)?;
        let open = self.open_job(file, false);
        let answer = lease.run(&open)?;
        if matches!(answer.reply, Reply::Done { .. }) {
            return Ok(answer);
        }
        let read = self.read_opened(&mut lease, &open, answer, 0)?;
        lease.run(&Job::Finish { read, task: Box::new(self.task.clone()) })
    }

    fn open_job(&self, file: File, is_attachment: bool) -> Job {
        Job::Open { file, is_attachment, task: Box::new(self.task.clone()) }
    }

    /// `depth` counts the files around this one.
    fn read_opened(
        &self,
        lease: &mut Lease<'a>,
        open: &Job,
        answer: Answer,
        depth: u64,
    ) -> Result<ReadFile, Error> {
        let (itself, files) = match self.keep(answer) {
            Reply::Opened { kind, page_count, facts, attachments } => {
                let range = self.task.pages.filter(|_| depth == 0);
                let pages = self.read_pages(lease, open, page_count, range)?;
                (ReadFile::Paged { kind, facts, pages }, attachments)
            }
            Reply::Parsed { parsed_form, attachments } => {
                (ReadFile::Parsed { parsed_form }, attachments)
            }
            _ => return Err(out_of_turn()),
        };
        self.count_unpacked(&files)?;
        let mut attachments = Vec::with_capacity(files.len());
        for file in files {
            let name = file.hints.name.clone();
            let outcome = self.read_attachment(lease, file, depth + 1);
            if let Err(error) = &outcome {
                self.go_on_after(error)?;
            }
            attachments.push(ReadAttachment { name, outcome });
        }
        Ok(ReadFile::Container { itself: Box::new(itself), attachments })
    }

    fn read_attachment(
        &self,
        lease: &mut Lease<'a>,
        file: File,
        depth: u64,
    ) -> Result<ReadFile, Error> {
        self.task.limits.enforce(Limit::AttachmentDepth, depth)?;
        lease.take_turns()?;
        let open = self.open_job(file, true);
        let answer = lease.run(&open)?;
        self.read_opened(lease, &open, answer, depth)
    }

    fn count_unpacked(&self, files: &[File]) -> Result<(), Error> {
        let mut unpacked = lock(&self.unpacked);
        unpacked.files += files.len() as u64;
        unpacked.bytes += files.iter().map(|file| file.bytes.len() as u64).sum::<u64>();
        self.task.limits.enforce(Limit::Pages, unpacked.files)?;
        self.task.limits.enforce(Limit::InflatedBytes, unpacked.bytes)
    }

    /// Fails if what went wrong with one page or attachment ends the whole document.
    fn go_on_after(&self, error: &Error) -> Result<(), Error> {
        self.control.check()?;
        self.count_unpacked(&[])?;
        if error.cause == Cause::Unavailable || error.hint == Some(Hint::RaiseMemoryBudget) {
            return Err(error.clone());
        }
        Ok(())
    }

    /// Holds the reply's room until the document is finished.
    fn keep(&self, answer: Answer) -> Reply {
        lock(&self.charges).push(answer.charge);
        answer.reply
    }

    fn advance(&self, step: impl FnOnce(&mut Progress)) {
        let mut progress = lock(&self.progress);
        step(&mut progress);
        self.control.report(*progress);
    }
}
