//! What a parent and its worker say to each other. Each first sends its [`version`], and they go on
//! only if the two are the same, so nothing else here is a stable format.

use bytes::Bytes;
use quire_chunk::CHUNKING_VERSION;
use quire_document::{Error, Kind, PageIndex};
pub use quire_formats::{Hints, Spreadsheets};
pub use quire_pdf::{Effort, Ocr, Reading, TableModel, Tools, language_codes};
use serde::{Deserialize, Serialize};

use crate::pipe::Message;
pub use crate::task::{PageRange, Password, Task, Wanted};
use crate::{Converted, OUTPUT_VERSION};

pub fn version() -> String {
    let release = env!("CARGO_PKG_VERSION");
    format!("Quire {release} (output {OUTPUT_VERSION}, chunking {CHUNKING_VERSION})")
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Job {
    /// Opens a file. One that has neither drawn pages nor attachments, and is no attachment
    /// itself, is converted at once.
    Open { file: File, is_attachment: bool, task: Box<Task> },
    /// Reads one page of the open file.
    Page { index: PageIndex, effort: Effort },
    /// Draws one page of the open file, as a PNG.
    Draw { index: PageIndex },
    /// Settles what needs the whole document, then renders and cuts.
    Finish { read: ReadFile, task: Box<Task> },
    /// Renders and cuts a document that was read before.
    Recut { parsed_form: Bytes, task: Box<Task> },
    /// Names the exact recogniser and models that these settings call for.
    NameTools { reading: Reading, languages: Vec<String> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    pub hints: Hints,
    pub bytes: Bytes,
}

/// What workers made of a file and its attachments. The bytes mean nothing to the parent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ReadFile {
    Paged { kind: Kind, facts: Bytes, pages: Vec<PageOutcome> },
    Parsed { parsed_form: Bytes },
    Container { itself: Box<ReadFile>, attachments: Vec<ReadAttachment> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadAttachment {
    pub name: String,
    pub outcome: Result<ReadFile, Error>,
}

/// The default is a page that was not asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PageOutcome {
    /// With the effort that gave it. `None` when even the plain text could not be read.
    pub draft: Option<(Bytes, Effort)>,
    /// Why the page was not read in full.
    pub trouble: Option<Error>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The job goes on.
    Progress,
    /// The file is to be read page by page.
    Opened {
        kind: Kind,
        page_count: u32,
        facts: Bytes,
        attachments: Vec<File>,
    },
    /// The file is read, but for its attachments.
    Parsed {
        parsed_form: Bytes,
        attachments: Vec<File>,
    },
    Page(Bytes),
    Tools(Vec<String>),
    /// `text` is that of `converted`, taken out to travel as bulk.
    Done {
        converted: Box<Converted>,
        text: Bytes,
    },
    Failed(Error),
}

impl Message for Job {
    fn bulk(&mut self) -> Vec<&mut Bytes> {
        match self {
            Self::Open { file, .. } => vec![&mut file.bytes],
            Self::Finish { read, .. } => read.bulk(),
            Self::Recut { parsed_form, .. } => vec![parsed_form],
            Self::Page { .. } | Self::Draw { .. } | Self::NameTools { .. } => Vec::new(),
        }
    }
}

impl Message for ReadFile {
    fn bulk(&mut self) -> Vec<&mut Bytes> {
        match self {
            Self::Paged { pages, .. } => {
                pages.iter_mut().flat_map(|page| &mut page.draft).map(|(draft, _)| draft).collect()
            }
            Self::Parsed { parsed_form } => vec![parsed_form],
            Self::Container { itself, attachments } => {
                let attached = attachments.iter_mut().flat_map(|file| &mut file.outcome);
                attached.chain([&mut **itself]).flat_map(Self::bulk).collect()
            }
        }
    }
}

impl Message for Reply {
    fn bulk(&mut self) -> Vec<&mut Bytes> {
        match self {
            Self::Opened { facts: own, attachments, .. }
            | Self::Parsed { parsed_form: own, attachments } => {
                attachments.iter_mut().map(|file| &mut file.bytes).chain([own]).collect()
            }
            Self::Page(draft) => vec![draft],
            Self::Done { converted, text } => {
                let pictures = converted.pictures.iter_mut().map(|picture| &mut picture.data);
                pictures.chain([text, &mut converted.parsed_form]).collect()
            }
            Self::Progress | Self::Tools(_) | Self::Failed(_) => Vec::new(),
        }
    }
}
