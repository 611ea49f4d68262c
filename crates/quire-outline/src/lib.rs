//! Decides which blocks are headings, and how they nest, for every format.

mod blocks;
mod input;

pub use blocks::with_headings;
pub use input::{Bookmark, Cues, Lead, Stated, Typeface};
