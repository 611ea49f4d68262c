//! The flags that all converting commands share, turned into validated settings once.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::ValueEnum;
use quire_engine::{
    Budget, ChunkingMode, Furniture, Limits, Ocr, Settings, Spreadsheets, WorkerSettings,
    language_codes,
};

use crate::assets::{self, AssetsFolder};
use crate::vision_options::VisionOptions;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ModeFlag {
    /// One output for each page
    Page,
    /// Token-bounded chunks, cut at the document's structure
    Hybrid,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FurnitureFlag {
    Drop,
    Keep,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum SpreadsheetsFlag {
    /// They are in the text
    Tables,
    /// They are saved as data; only titles, headers, notes and commentary are in the text
    Prose,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Reading and chunking")]
pub struct EngineOptions {
    /// What a document is cut into
    #[arg(long, env = "QUIRE_CHUNKING_MODE", default_value = "page", ignore_case = true)]
    chunking_mode: ModeFlag,
    /// The documents' languages, such as pol,eng
    #[arg(long, env = "QUIRE_LANGUAGES", default_value = "eng")]
    languages: String,
    /// The most tokens in a chunk, with its context and special tokens
    #[arg(long, env = "QUIRE_CHUNK_MAX_TOKENS", value_name = "N", default_value_t = Settings::DEFAULT_MAX_TOKENS)]
    chunk_max_tokens: usize,
    /// Merge neighbouring sibling sections with fewer tokens, under their common headings; 0 is off
    #[arg(long, env = "QUIRE_CHUNK_MIN_TOKENS", value_name = "N", default_value_t = 0)]
    chunk_min_tokens: usize,
    /// How much a chunk may repeat of the one before: tokens, or a share of the budget [default: 15%]
    #[arg(long, env = "QUIRE_CHUNK_OVERLAP", value_name = "N|N%")]
    chunk_overlap: Option<String>,
    /// The embedding model's tokenizer.json [default: that of all-MiniLM-L6-v2]
    #[arg(long, env = "QUIRE_TOKENIZER", value_name = "FILE")]
    tokenizer: Option<PathBuf>,
    /// Whether running headers, footers and page numbers enter the text
    #[arg(long, env = "QUIRE_FURNITURE", default_value = "drop", ignore_case = true)]
    furniture: FurnitureFlag,
    /// What becomes of a spreadsheet's tables
    #[arg(long, env = "QUIRE_SPREADSHEETS", default_value = "tables", ignore_case = true)]
    spreadsheets: SpreadsheetsFlag,
    /// The doc_type of documents that name none [default: their format]
    #[arg(long, env = "QUIRE_DOC_TYPE", value_name = "NAME")]
    doc_type: Option<String>,
    /// Worker processes [default: as many as the CPUs and memory allow]
    #[arg(long, env = "QUIRE_WORKERS", value_name = "N")]
    workers: Option<NonZeroUsize>,
    #[command(flatten)]
    pub assets: AssetsFolder,
    #[command(flatten)]
    pub vision: VisionOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitOptions {
    /// The largest file
    #[arg(long, env = "QUIRE_MAX_FILE_MB", value_name = "MB", default_value_t = Limits::DEFAULT.file_megabytes)]
    max_file_mb: u64,
    /// The most that an Office or EPUB file may unpack to
    #[arg(long, env = "QUIRE_MAX_INFLATED_MB", value_name = "MB", default_value_t = Limits::DEFAULT.inflated_megabytes)]
    max_inflated_mb: u64,
    /// The deepest nesting of elements, lists and quotations
    #[arg(long, env = "QUIRE_MAX_DEPTH", value_name = "N", default_value_t = Limits::DEFAULT.depth)]
    max_depth: u64,
    /// How deep attachments within attachments are read
    #[arg(long, env = "QUIRE_MAX_ATTACHMENT_DEPTH", value_name = "N", default_value_t = Limits::DEFAULT.attachment_depth)]
    max_attachment_depth: u64,
    /// The most cells in a table or sheet
    #[arg(long, env = "QUIRE_MAX_CELLS", value_name = "N", default_value_t = Limits::DEFAULT.cells)]
    max_cells: u64,
    /// The most pages or slides in a document
    #[arg(long, env = "QUIRE_MAX_PAGES", value_name = "N", default_value_t = Limits::DEFAULT.pages)]
    max_pages: u64,
    /// The largest picture
    #[arg(long, env = "QUIRE_MAX_MEGAPIXELS", value_name = "N", default_value_t = Limits::DEFAULT.megapixels)]
    max_megapixels: u64,
    /// A worker with more resident memory is stopped [default: 2000, or its share of the container's]
    #[arg(long, env = "QUIRE_WORKER_MEMORY_MB", value_name = "MB")]
    worker_memory_mb: Option<u64>,
    /// A worker that makes no progress for this long is stopped
    #[arg(long, env = "QUIRE_STALL_SECONDS", value_name = "S", default_value_t = WorkerSettings::DEFAULT_STALL_SECONDS,
          value_parser = clap::value_parser!(u64).range(1..))]
    stall_seconds: u64,
}

impl EngineOptions {
    /// The settings for a long job, which fails now, and not at some document, if a file is missing.
    pub fn complete_settings(&self) -> anyhow::Result<Settings> {
        let settings = self.settings()?;
        let needed =
            [Some(&settings.pdfium), Some(&settings.tokenizer).filter(|_| settings.wanted.chunks)];
        for file in needed.into_iter().flatten() {
            ensure!(file.is_file(), "{} is missing; run `quire setup`", file.display());
        }
        Ok(settings)
    }

    /// Fails if a language or a model that was asked for is not installed.
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let settings = self.unchecked_settings()?;
        if settings.reading.ocr != Ocr::Off {
            settings.reading.tools.check_languages(&settings.languages)?;
        }
        self.vision.check(&self.assets)?;
        Ok(settings)
    }

    pub fn unchecked_settings(&self) -> anyhow::Result<Settings> {
        let mut workers =
            WorkerSettings::new(std::env::current_exe()?, vec![crate::WORKER_COMMAND.into()]);
        workers.set_count(self.workers.unwrap_or(workers.count));
        workers.memory_megabytes = self.limits.worker_memory_mb.unwrap_or(workers.memory_megabytes);
        workers.stall = Duration::from_secs(self.limits.stall_seconds);

        let mode = match self.chunking_mode {
            ModeFlag::Page => ChunkingMode::Page,
            ModeFlag::Hybrid => ChunkingMode::Hybrid,
        };
        if let Some(file) = &self.tokenizer {
            ensure!(
                file.is_file(),
                "--tokenizer {} is not a file; give the path of a tokenizer.json",
                file.display()
            );
        }
        let folder = &self.assets;
        let tokenizer =
            self.tokenizer.clone().unwrap_or_else(|| folder.path_of(&assets::TOKENIZER));
        let mut settings = Settings::new(mode, folder.path_of(&assets::PDFIUM), tokenizer, workers);
        settings.budget = self.budget()?;
        ensure!(
            self.chunk_min_tokens <= self.chunk_max_tokens,
            "--chunk-min-tokens must be at most --chunk-max-tokens"
        );
        settings.chunk_min_tokens = self.chunk_min_tokens;
        settings.languages =
            language_codes(&self.languages).map_err(|why| anyhow!("--languages: {why}"))?;
        settings.reading = self.vision.reading(folder);
        settings.doc_type.clone_from(&self.doc_type);
        settings.furniture = match self.furniture {
            FurnitureFlag::Drop => Furniture::Drop,
            FurnitureFlag::Keep => Furniture::Keep,
        };
        settings.limits.file_megabytes = self.limits.max_file_mb;
        settings.limits.inflated_megabytes = self.limits.max_inflated_mb;
        settings.limits.depth = self.limits.max_depth;
        settings.limits.attachment_depth = self.limits.max_attachment_depth;
        settings.limits.cells = self.limits.max_cells;
        settings.spreadsheets = match self.spreadsheets {
            SpreadsheetsFlag::Tables => Spreadsheets::Tables,
            SpreadsheetsFlag::Prose => Spreadsheets::Prose,
        };
        settings.limits.pages = self.limits.max_pages;
        settings.limits.megapixels = self.limits.max_megapixels;
        Ok(settings)
    }

    fn budget(&self) -> anyhow::Result<Budget> {
        let allowed = Budget::MIN_TOKENS..=Budget::MAX_TOKENS;
        ensure!(
            allowed.contains(&self.chunk_max_tokens),
            "--chunk-max-tokens must be from {} to {}",
            allowed.start(),
            allowed.end()
        );
        let mut budget = Budget::new(self.chunk_max_tokens);
        if let Some(overlap) = self.chunk_overlap.as_deref() {
            let number = overlap.trim_end_matches('%').trim().parse::<u32>();
            let number = number
                .context("--chunk-overlap is a number of tokens, or a share such as 10%")?
                as usize;
            budget.overlap_tokens =
                if overlap.ends_with('%') { budget.max_tokens * number / 100 } else { number };
            ensure!(
                budget.overlap_tokens <= budget.max_tokens / 2,
                "--chunk-overlap must be at most half of --chunk-max-tokens"
            );
        }
        Ok(budget)
    }
}
