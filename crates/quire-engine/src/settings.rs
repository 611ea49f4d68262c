//! What an engine is started with.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use quire_chunk::Budget;
use quire_document::{Furniture, Limits};
use quire_worker::protocol::{Reading, Spreadsheets, Wanted};

use crate::container;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChunkingMode {
    /// One output for each page, for a chunker further on.
    Page,
    /// Token-bounded chunks, cut at the document's structure.
    Hybrid,
}

impl ChunkingMode {
    /// All that a flow or a store needs in this mode.
    pub fn wanted(self) -> Wanted {
        Wanted { pages: true, chunks: self == Self::Hybrid, pictures: true, parsed_form: true }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    pub wanted: Wanted,
    pub budget: Budget,
    /// Neighbouring sibling sections with fewer tokens share a chunk. 0, the default, merges none.
    pub chunk_min_tokens: usize,
    pub furniture: Furniture,
    pub spreadsheets: Spreadsheets,
    /// OCR and models.
    pub reading: Reading,
    /// Tesseract's codes, which are those of ISO 639-3. A source's `lang:` tags override them.
    pub languages: Vec<String>,
    /// For documents that name no type of their own.
    pub doc_type: Option<String>,
    pub limits: Limits,
    /// The most that a page, image or table may hold. Pages are cut, and images shrunk, to fit.
    pub max_entity_bytes: usize,
    /// The PDFium library.
    pub pdfium: PathBuf,
    /// A Hugging Face `tokenizer.json`.
    pub tokenizer: PathBuf,
    pub workers: WorkerSettings,
}

impl Settings {
    pub const DEFAULT_MAX_TOKENS: usize = 512;

    pub fn new(
        mode: ChunkingMode,
        pdfium: PathBuf,
        tokenizer: PathBuf,
        workers: WorkerSettings,
    ) -> Self {
        Self {
            wanted: mode.wanted(),
            budget: Budget::new(Self::DEFAULT_MAX_TOKENS),
            chunk_min_tokens: 0,
            furniture: Furniture::Drop,
            spreadsheets: Spreadsheets::Tables,
            languages: vec!["eng".to_owned()],
            reading: Reading::default(),
            doc_type: None,
            limits: Limits::DEFAULT,
            max_entity_bytes: usize::MAX,
            pdfium,
            tokenizer,
            workers,
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorkerSettings {
    /// A program that, given `arguments`, calls [`serve_as_worker`](crate::serve_as_worker).
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub count: NonZeroUsize,
    /// A worker with more resident memory is killed.
    pub memory_megabytes: u64,
    /// A worker that shows no progress for this long is killed.
    pub stall: Duration,
}

impl WorkerSettings {
    /// Room for the largest file allowed, a copy of it, and its pages.
    pub const DEFAULT_MEMORY_MEGABYTES: u64 = 2000;
    /// Many times what the slowest real page or Office file takes on half a CPU.
    pub const DEFAULT_STALL_SECONDS: u64 = 120;

    /// One worker for each CPU that this process may use, as far as its memory limit allows.
    pub fn new(program: PathBuf, arguments: Vec<OsString>) -> Self {
        let cpus = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let stall = Duration::from_secs(Self::DEFAULT_STALL_SECONDS);
        let mut settings = Self { program, arguments, count: cpus, memory_megabytes: 0, stall };
        settings.set_count(container::workers_within(container::memory_megabytes(), cpus));
        settings
    }

    /// Also gives each worker its share of the memory limit.
    pub fn set_count(&mut self, count: NonZeroUsize) {
        let share = container::share(container::memory_megabytes(), count);
        (self.count, self.memory_megabytes) = (count, share.min(Self::DEFAULT_MEMORY_MEGABYTES));
    }
}
