//! What crosses the pipes: each message is its length, then its `postcard` form. Both ends are the
//! same program, so nothing here is a stable format.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use bytes::Bytes;
use quire_chunk::Budget;
use quire_document::{Error, Format, Furniture, Limits};
pub use quire_formats::{Hints, Spreadsheets};
pub use quire_pdf::{Effort, Ocr, Reading, TableModel, Tools, language_codes};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Converted;

/// The first message that a worker gets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub pdfium: PathBuf,
    pub tokenizer: PathBuf,
    pub limits: Limits,
    pub furniture: Furniture,
    pub spreadsheets: Spreadsheets,
    pub reading: Reading,
    pub budget: Budget,
    pub chunk_min_tokens: usize,
    pub max_entity_bytes: usize,
    pub wanted: Wanted,
}

/// What to make besides the text. Each costs time, and none changes another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub pages: bool,
    pub chunks: bool,
    pub pictures: bool,
    pub parsed_form: bool,
}

/// What a document's sender and the settings add to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Context {
    pub fallback_title: String,
    /// Tesseract's codes, which are those of ISO 639-3.
    pub languages: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Job {
    /// Converts a document whole, or opens one that is read page by page.
    Open { bytes: Bytes, hints: Hints, context: Context },
    /// Reads one page of the open document.
    Page { index: u32, effort: Effort },
    /// Draws one page of the open document, as a PNG.
    Draw { index: u32 },
    /// Settles what needs the whole document, then renders and cuts.
    Finish { format: Format, facts: Bytes, pages: Vec<PageOutcome>, context: Context },
    /// Renders and cuts a document that was read before.
    Recut { parsed_form: Bytes, context: Context },
    /// Names the exact recogniser and models that the settings call for.
    NameTools { languages: Vec<String> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageOutcome {
    /// With the effort that gave it. `None` when even the plain text could not be read.
    pub draft: Option<(Bytes, Effort)>,
    /// Why the page was not read in full.
    pub trouble: Option<Error>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Ready,
    /// The job goes on.
    Progress,
    /// `facts` and each page's draft mean nothing to the parent, which hands them to the last job.
    Opened {
        format: Format,
        pages: u32,
        facts: Bytes,
    },
    Page(Bytes),
    Tools(Vec<String>),
    Done(Box<Converted>),
    Failed(Error),
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let length = postcard::experimental::serialized_size(message).map_err(io::Error::other)?;
    pipe.write_all(&(length as u64).to_le_bytes())?;
    postcard::to_io(message, &mut *pipe).map_err(io::Error::other)?;
    pipe.flush()
}

/// `None` when the other end has closed the pipe.
pub fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<Option<T>> {
    let mut length = [0; 8];
    match pipe.read_exact(&mut length) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    // Memory grows with the bytes that really come, whatever length a broken worker claims.
    let mut message = Vec::new();
    pipe.take(u64::from_le_bytes(length)).read_to_end(&mut message)?;
    postcard::from_bytes(&message).map(Some).map_err(io::Error::other)
}
