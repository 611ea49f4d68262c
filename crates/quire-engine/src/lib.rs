//! Converts documents in worker processes, and gives what comes out its ids and provenance.
//!
//! The engine knows no broker and no store: it returns a [`Conversion`], which a [`Librarian`] keeps.
//! Its workers are copies of your own program, which must call [`serve_as_worker`] when it is
//! started as one. `quire setup` fetches the files that [`Settings::new`] asks for.
//!
//! ```no_run
#![doc = include_str!("../examples/chunks.rs")]
//! ```

mod container;
mod conversion;
mod document_json;
mod engine;
mod entity;
mod form;
mod ids;
mod librarian;
mod paged;
mod pool;
mod provenance;
mod ranges;
mod recipe;
mod records;
mod released;
mod settings;
mod source;

pub use conversion::Conversion;
pub use document_json::DocumentJson;
pub use engine::Engine;
pub use entity::{DataTable, EntityView, Image};
pub use form::Form;
pub use ids::{content_id, content_id_of};
pub use librarian::{Librarian, LibrarianError, OpenSource};
pub use provenance::SOURCE_GRAPH;
pub use quire_chunk::{Budget, CHUNKING_VERSION};
pub use quire_document::{
    Cause, Document, Failure, Format, Furniture, Limit, Limits, Warning, WarningKind,
};
pub use quire_worker::protocol::{
    Ocr, Reading, Spreadsheets, TableModel, Tools, Wanted, language_codes,
};
pub use quire_worker::serve as serve_as_worker;
pub use recipe::Recipe;
pub use records::{Attribute, ChunkRecord, PageBox, PageRecord, Record};
pub use released::{Entity, Outputs};
pub use settings::{ChunkingMode, Settings, WorkerSettings};
pub use source::{Source, now, timestamp};

/// Raised with every change to what a document converts to.
pub const OUTPUT_VERSION: u32 = 5;
