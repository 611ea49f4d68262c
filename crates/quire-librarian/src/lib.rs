//! Our own librarian: sources and their outputs as plain files, in a folder or an S3 bucket.
//!
//! A document's outputs are written to a new folder, and become its outputs when its manifest is
//! replaced. A reader therefore sees the old set or the new one, and never a mix. Writers take
//! turns on a document, and one that is cut short leaves a mark by which the next tidies up.

mod claim;
mod edition;
mod layout;
mod location;
mod objects;
mod store;
mod writing;

pub use edition::Part;
pub use layout::{Edition, FailedReading, KnownPath, MARKER, Manifest, SourceEntry};
pub use store::{OpenError, Store};
pub use writing::Revision;
