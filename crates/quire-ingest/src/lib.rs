//! Keeps a store in step with folders, and answers questions about it.
//!
//! [`ingest`] surveys the files, plans the least work, and does it. [`status`] and [`trace`] only
//! read. Nothing here prints: a run tells its [`Watcher`] what happens, and the rest is returned.

pub mod batch;
mod error;
pub mod inputs;
mod plan;
mod run;
mod spool;
mod stamp;
mod status;
mod survey;
mod task;
mod totals;
mod trace;

pub use error::{FileError, IngestError, TraceError};
pub use run::{Event, Request, Stage, Summary, Watcher, ingest};
pub use spool::Spool;
pub use status::{FILE_GONE, Finding, State, Status, status};
pub use totals::Totals;
pub use trace::{Trace, sample_chunk, trace};
