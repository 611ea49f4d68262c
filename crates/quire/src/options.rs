//! The flags that all converting commands share, turned into the engine's configuration and options.

use std::num::NonZeroUsize;

use anyhow::{Context, anyhow, ensure};
use clap::ValueEnum;
use quire_engine::{
    Budget, ChunkingMode, Configuration, Furniture, InvalidOption, LayoutModel, Options, PageRange,
    Spreadsheets, language_codes,
};

use crate::asset_options::AssetOptions;
use crate::limit_options::LimitOptions;
use crate::password_options::PasswordOptions;
use crate::vision_options::VisionOptions;
use crate::wording::wording;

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
    /// Read only these pages or slides, such as 3, 3-7 or 3-; other formats are read whole
    #[arg(long, env = "QUIRE_PAGES", value_name = "RANGE")]
    pages: Option<PageRange>,
    #[command(flatten)]
    password: PasswordOptions,
    /// The most tokens in a chunk, with its context and special tokens
    #[arg(long, env = "QUIRE_CHUNK_MAX_TOKENS", value_name = "N", default_value_t = Options::DEFAULT_MAX_TOKENS)]
    chunk_max_tokens: usize,
    /// Merge neighbouring sibling sections with fewer tokens, under their common headings; 0 is off
    #[arg(long, env = "QUIRE_CHUNK_MIN_TOKENS", value_name = "N", default_value_t = 0)]
    chunk_min_tokens: usize,
    /// How much a chunk may repeat of the one before: tokens, or a share of the budget [default: 15%]
    #[arg(long, env = "QUIRE_CHUNK_OVERLAP", value_name = "N|N%")]
    chunk_overlap: Option<String>,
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
    pub workers: Option<NonZeroUsize>,
    #[command(flatten)]
    assets: AssetOptions,
    #[command(flatten)]
    vision: VisionOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl EngineOptions {
    pub fn configuration(&self) -> anyhow::Result<Configuration> {
        let workers = self.limits.workers(self.workers)?;
        let mut configuration = Configuration::new(self.assets.assets(), workers);
        self.vision.set_folders(&mut configuration.tools);
        configuration.limits = self.limits.limits();
        if let Some(megabytes) = self.limits.memory_budget_mb {
            configuration.memory_budget_megabytes = megabytes;
        }
        configuration.wording = wording(self.assets.model());
        Ok(configuration)
    }

    /// Fails if a language, model or tokenizer that was asked for is not installed.
    pub fn options(&self, configuration: &Configuration) -> anyhow::Result<Options> {
        let options = self.unchecked_options()?;
        if let LayoutModel::File(file) = &options.layout_model {
            let shown = file.display();
            ensure!(file.is_file(), "--layout-model {shown} is neither off, heron nor a file");
        }
        configuration.check(&options).map_err(|error| configuration.wording.failure(&error))?;
        Ok(options)
    }

    /// For a long job, which fails now, and not at some document, if any file is missing.
    pub fn complete_options(&self, configuration: &Configuration) -> anyhow::Result<Options> {
        let options = self.options(configuration)?;
        let checked = configuration.check_complete(&options);
        checked.map_err(|error| configuration.wording.failure(&error))?;
        Ok(options)
    }

    /// Valid, but what they ask for may not be installed.
    pub fn unchecked_options(&self) -> anyhow::Result<Options> {
        let mut options = Options::new(match self.chunking_mode {
            ModeFlag::Page => ChunkingMode::Page,
            ModeFlag::Hybrid => ChunkingMode::Hybrid,
        });
        self.vision.set_models(&mut options);
        options.tokenizer = self.assets.tokenizer()?;
        options.budget = self.budget()?;
        options.chunk_min_tokens = self.chunk_min_tokens;
        options.languages =
            language_codes(&self.languages).map_err(|why| anyhow!("--languages: {why}"))?;
        options.pages = self.pages;
        options.password = self.password.password()?;
        options.doc_type.clone_from(&self.doc_type);
        options.furniture = match self.furniture {
            FurnitureFlag::Drop => Furniture::Drop,
            FurnitureFlag::Keep => Furniture::Keep,
        };
        options.spreadsheets = match self.spreadsheets {
            SpreadsheetsFlag::Tables => Spreadsheets::Tables,
            SpreadsheetsFlag::Prose => Spreadsheets::Prose,
        };
        options.validate().map_err(in_flags)?;
        Ok(options)
    }

    fn budget(&self) -> anyhow::Result<Budget> {
        // Only a budget that may be valid is multiplied, so that nothing overflows.
        let mut budget = Budget::new(self.chunk_max_tokens.min(Budget::MAX_TOKENS));
        budget.max_tokens = self.chunk_max_tokens;
        let Some(overlap) = &self.chunk_overlap else { return Ok(budget) };
        budget.overlap_tokens = budget
            .overlap_of(overlap)
            .context("--chunk-overlap is a number of tokens, or a share such as 10%")?;
        Ok(budget)
    }
}

fn in_flags(invalid: InvalidOption) -> anyhow::Error {
    match invalid {
        InvalidOption::MaxTokens => anyhow!(
            "--chunk-max-tokens must be from {} to {}",
            Budget::MIN_TOKENS,
            Budget::MAX_TOKENS
        ),
        InvalidOption::Overlap => {
            anyhow!("--chunk-overlap must be at most half of --chunk-max-tokens")
        }
        InvalidOption::MinTokens => {
            anyhow!("--chunk-min-tokens must be at most --chunk-max-tokens")
        }
        other => other.into(),
    }
}
