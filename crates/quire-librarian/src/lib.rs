//! Our own librarian: sources and their outputs as plain files, in a folder or an S3 bucket.
//!
//! A document's outputs are written to a new folder, and become its outputs when its manifest is
//! replaced. A reader therefore sees the old set or the new one, and never a mix. Writers take
//! turns on a document, and one that is cut short leaves a mark by which the next tidies up.

mod bucket;
mod claim;
mod damage;
mod edition;
mod id_index;
mod layout;
mod listing;
mod location;
mod manifest;
mod marker;
mod objects;
mod store;
mod turn;
mod writing;

pub use bucket::{BUCKET_SCHEME, BucketFile, files_in_bucket};
pub use damage::Damage;
pub use edition::Part;
pub use id_index::IdIndex;
pub use layout::{MARKER, key};
pub use listing::{Check, Listing};
pub use manifest::{
    Allowance, EarlierEdition, Edition, FailedReading, KnownPath, Manifest, SourceEntry,
};
pub use marker::{Memory, Settings};
pub use store::{OpenError, Store, Writers};
pub use writing::Revision;
