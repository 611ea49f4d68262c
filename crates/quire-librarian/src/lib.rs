//! Our own librarian: sources and their outputs as plain files, in a folder or an S3 bucket.
//!
//! A document's outputs are written to a new folder, and become its outputs when its manifest is
//! replaced. A reader therefore sees the old set or the new one, and never a mix. Writers take
//! turns on a document, and one that is cut short leaves a mark by which the next tidies up.

mod bucket;
mod claim;
mod conditional;
mod damage;
mod edition;
mod exact_keys;
mod format1;
mod id_index;
mod keys;
mod layout;
mod lease;
mod librarian;
mod listing;
mod location;
mod manifest;
mod marker;
mod objects;
mod parse;
mod part;
mod signing;
mod store;
mod transport;
mod turn;
mod writing;

pub use bucket::{BucketFile, files_in_bucket};
pub use damage::{Check, Damage};
pub use id_index::IdIndex;
pub use layout::{MARKER, key};
pub use listing::Listing;
pub use location::BUCKET_SCHEME;
pub use manifest::{
    EarlierEdition, Edition, FailedReading, KnownPath, LimitValues, Manifest, SourceEntry,
};
pub use marker::{Settings, StoreState};
pub use part::Part;
pub use store::{OpenError, Store, Writers};
pub use writing::Revision;
