//! Converts documents in worker processes, and gives what comes out its ids and provenance.
//!
//! The engine knows no broker and no store: it returns a [`Conversion`], which a [`Librarian`] keeps.
//! Its workers are copies of your own program, whose `main` must begin with [`serve_if_worker`].
//! `quire setup` fetches the native files, and the engine finds them.
//!
//! ```no_run
#![doc = include_str!("../examples/convert.rs")]
//! ```

pub mod assets;
mod configuration;
mod container;
mod control;
mod conversion;
mod document_json;
mod engine;
mod entity;
mod form;
mod ids;
mod librarian;
mod memory;
mod options;
mod pool;
mod provenance;
mod quotation;
mod ranges;
mod reading;
mod recipe;
mod records;
mod released;
mod source;
mod waiting;

pub use assets::Assets;
pub use configuration::{Configuration, serve_if_worker};
pub use control::{Control, Progress};
pub use conversion::Conversion;
pub use document_json::DocumentJson;
pub use engine::Engine;
pub use entity::{DataTable, EntityView, Image};
pub use form::Form;
pub use ids::{content_id, content_id_of, embed_hash};
pub use librarian::{Librarian, LibrarianError, OpenSource};
pub use memory::Reservation;
pub use options::{ChunkingMode, InvalidOption, LayoutModel, Options, Tokenizer};
pub use pool::WorkerSettings;
pub use provenance::SOURCE_GRAPH;
pub use quire_chunk::{Budget, CHUNKING_VERSION};
pub use quire_document::{
    Cause, Document, Error, Failure, Format, Furniture, Hint, Kind, Limit, Limits, Warning,
    WarningKind, Wording,
};
pub use quire_worker::OUTPUT_VERSION;
pub use quire_worker::protocol::{
    Ocr, PageRange, Password, Reading, Spreadsheets, TableModel, Tools, Wanted, language_codes,
};
pub use quire_worker::serve as serve_as_worker;
pub use quotation::{Place, Quotation};
pub use recipe::Recipe;
pub use records::{Attribute, ChunkRecord, PageBox, PageRecord, Record};
pub use released::{Entity, Outputs, Settings};
pub use source::{Source, now, timestamp};
