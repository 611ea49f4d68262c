//! The flags that bound what a document may ask of the process.

use std::num::NonZeroUsize;
use std::time::Duration;

use quire_engine::{Limits, WorkerSettings};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// The largest file
    #[arg(long, env = "QUIRE_MAX_FILE_MB", value_name = "MB", default_value_t = Limits::DEFAULT.file_megabytes)]
    max_file_mb: u64,
    /// The most that an Office file, a book or an archive may unpack to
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
    /// For the sources and outputs in hand, of which one document may take 7/8 [default: 2400, or
    /// what the workers leave of the container's memory]
    #[arg(long, env = "QUIRE_MEMORY_BUDGET_MB", value_name = "MB")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub memory_budget_mb: Option<u64>,
    /// A worker that makes no progress for this long is stopped
    #[arg(long, env = "QUIRE_STALL_SECONDS", value_name = "S", default_value_t = WorkerSettings::DEFAULT_STALL_SECONDS,
          value_parser = clap::value_parser!(u64).range(1..))]
    stall_seconds: u64,
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        Limits {
            file_megabytes: self.max_file_mb,
            inflated_megabytes: self.max_inflated_mb,
            depth: self.max_depth,
            attachment_depth: self.max_attachment_depth,
            cells: self.max_cells,
            pages: self.max_pages,
            megapixels: self.max_megapixels,
        }
    }

    /// Copies of this program.
    pub fn workers(&self, count: Option<NonZeroUsize>) -> std::io::Result<WorkerSettings> {
        let mut workers = WorkerSettings::new(std::env::current_exe()?);
        if let Some(count) = count {
            workers.set_count(count);
        }
        if let Some(megabytes) = self.worker_memory_mb {
            workers.memory_megabytes = megabytes;
        }
        workers.stall = Duration::from_secs(self.stall_seconds);
        Ok(workers)
    }
}
