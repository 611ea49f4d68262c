//! A node of a document's tree.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub kind: SectionKind,
    /// Indices into the document's blocks. They lie within the parent's, and may end before the
    /// next heading.
    pub blocks: Range<usize>,
    /// An earlier index into the document's sections. Only the root has none.
    pub parent: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// The whole document.
    Root,
    /// Its first block is its heading.
    Heading,
    /// A numbered clause, with its label as printed but without a final full stop. It holds no heading.
    Clause(String),
}
