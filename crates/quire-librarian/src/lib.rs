//! Our own librarian: sources and their outputs as plain files, in a folder or an S3 bucket.
//!
//! A document's outputs are written to a new folder, and become its outputs when its manifest is
//! replaced. A reader therefore sees the old set or the new one, and never a mix.

mod edition;
mod layout;
mod location;
mod store;

pub use layout::Manifest;
pub use store::Store;
