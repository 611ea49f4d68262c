//! All that a store knows of a document. A field that format 1 lacked is left out when it says nothing.

use std::collections::BTreeMap;

use quire_engine::{Cause, Failure, Recipe, Warning};
use serde::{Deserialize, Serialize};

use crate::Part;

/// The limits of a reading, by name.
pub type Allowance = BTreeMap<String, u64>;

/// Writing it is the commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub id: String,
    pub source: SourceEntry,
    /// The files with this content, by name. Empty for a document that came over the bus.
    pub paths: Vec<KnownPath>,
    /// `None` until the document has been read.
    pub edition: Option<Edition>,
    /// Set if the latest reading failed. An earlier edition then stays.
    pub failure: Option<FailedReading>,
    /// Set if the latest reading lost something that a higher limit might save.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allowance: Option<Allowance>,
    /// Replaced editions that are kept for their citations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<EarlierEdition>,
    /// Its files are replaced or gone, and it is kept only for its citations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retired: bool,
    /// It is unread, and a processor has been asked to read it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sent: bool,
    /// Raised when a lease is taken over, so that its holder can no longer replace this manifest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) takeovers: u32,
}

/// A source as its sender described it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceEntry {
    pub name: String,
    pub title: Option<String>,
    pub modified: Option<String>,
    pub mime: Option<String>,
    pub tags: Vec<String>,
    /// Holds the bytes, beside the manifest. `None` if they were too many, or never came.
    pub file: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KnownPath {
    /// As it was first given on a command line.
    pub name: String,
    pub absolute: String,
    pub modified: Option<String>,
    /// Its size and times. While they stay the same, the file is not hashed again.
    pub stamp: String,
    /// Whose path it is. `None` is any machine's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// The id of what the file holds now, if that is no longer this document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<String>,
}

/// One set of outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edition {
    /// Holds them, beside the manifest.
    pub folder: String,
    pub title: String,
    pub content_hash: String,
    pub output_version: u32,
    pub recipe: Recipe,
    pub ingested: String,
    pub pages: usize,
    pub doubtful_pages: usize,
    pub chunks: usize,
    pub images: usize,
    pub warnings: Vec<Warning>,
    /// `None` in an edition of the first release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) seal: Option<Seal>,
}

/// What an edition's files are checked against.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seal {
    /// In the order of [`Part::ALL`].
    pub part_bytes: [u64; Part::ALL.len()],
    /// Of the names and contents of all its files.
    pub checksum: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlierEdition {
    /// The source that it cites.
    pub source_file: Option<String>,
    pub edition: Edition,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedReading {
    #[serde(flatten)]
    pub failure: Failure,
    /// The recipe that it was tried with.
    pub reading: String,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Manifest {
    pub fn has_text(&self) -> bool {
        self.edition.as_ref().is_some_and(|edition| edition.pages > 0)
    }

    pub fn is_unread(&self) -> bool {
        self.edition.is_none() && self.failure.is_none()
    }

    /// Whether each of its files holds something else now.
    pub fn is_outdated(&self) -> bool {
        !self.paths.is_empty() && self.paths.iter().all(|path| path.replaced_by.is_some())
    }

    /// The ids of what its files hold now.
    pub fn successors(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().filter_map(|path| path.replaced_by.as_deref())
    }

    /// Whether a higher limit might give more of it.
    pub fn has_met_limit(&self) -> bool {
        match (&self.failure, &self.edition) {
            (Some(failed), _) => {
                matches!(failed.failure.cause, Cause::Limit | Cause::Timeout | Cause::OutOfMemory)
            }
            (None, edition) => edition.iter().flat_map(Edition::losses).next().is_some(),
        }
    }

    /// Each with the file of its source, the current one first.
    pub fn editions(&self) -> impl Iterator<Item = (&Edition, Option<&str>)> {
        let current = self.edition.iter().map(|edition| (edition, self.source.file.as_deref()));
        current.chain(self.earlier.iter().map(|kept| (&kept.edition, kept.source_file.as_deref())))
    }
}

impl Edition {
    /// The warnings of pages and attachments that a limit, a timeout, memory or a crash has cost.
    pub fn losses(&self) -> impl Iterator<Item = &Warning> {
        // A warning has no cause but its words, and the first release's must be told as well.
        self.warnings.iter().filter(|warning| {
            warning.detail.contains("; raise ") || warning.detail.starts_with("not read, because")
        })
    }
}

impl KnownPath {
    pub fn is_on(&self, machine: Option<&str>) -> bool {
        self.machine.as_deref().zip(machine).is_none_or(|(own, other)| own == other)
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.absolute == other.absolute && self.is_on(other.machine.as_deref())
    }
}
