//! The things that a document gives, each with an id of its own.

use bytes::Bytes;

use crate::{ChunkRecord, PageRecord};

#[derive(Clone, Debug)]
pub struct Image {
    pub id: String,
    /// Its page or section, or the source if that page has no text.
    pub parent_id: String,
    /// The attached file that it comes from, whose page `page` then is.
    pub attachment: Option<String>,
    pub page: Option<u32>,
    pub mime: String,
    pub data: Bytes,
    /// The author's alternative text.
    pub description: String,
}

impl Image {
    /// Its id's hash, and an ending for its type.
    pub fn file_name(&self) -> String {
        let subtype = self.mime.trim_start_matches("image/").trim_start_matches("x-");
        let extension: String =
            subtype.chars().take_while(char::is_ascii_alphanumeric).take(8).collect();
        format!("{}.{extension}", self.id.trim_start_matches("urn:image:"))
    }
}

/// A spreadsheet's table, or a part of a long one, that was kept out of the text.
#[derive(Clone, Debug)]
pub struct DataTable {
    pub id: String,
    /// The section that holds its header, or the source if there is no text.
    pub parent_id: String,
    /// Its place in the document, from 1.
    pub index: usize,
    /// `{"header": [[...]], "rows": [[...]]}`, every cell a string.
    pub json: String,
}

/// One output that a librarian stores and provenance describes, made for as long as that takes.
#[derive(Clone, Debug)]
pub enum Entity<'a> {
    Page(Box<PageRecord>),
    Chunk(Box<ChunkRecord>),
    Image(&'a Image),
    Table(&'a DataTable),
}

impl Entity<'_> {
    pub fn id(&self) -> &str {
        match self {
            Self::Page(page) => &page.id,
            Self::Chunk(chunk) => &chunk.id,
            Self::Image(image) => &image.id,
            Self::Table(table) => &table.id,
        }
    }

    /// The attached file that it comes from.
    pub fn attachment(&self) -> Option<&str> {
        match self {
            Self::Page(page) => page.attachment.as_deref(),
            Self::Chunk(chunk) => chunk.attachment.as_deref(),
            Self::Image(image) => image.attachment.as_deref(),
            Self::Table(_) => None,
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Page(page) if page.page.is_some() => match &page.attachment {
                Some(attachment) => format!("Page {} of {attachment}", page.number),
                None => format!("Page {}", page.number),
            },
            Self::Page(section) => format!("Section {}", section.number),
            Self::Chunk(chunk) => format!("Chunk {}", chunk.index),
            Self::Image(Image { page: Some(number), .. }) => format!("Image from page {number}"),
            Self::Image(_) => "Image".to_owned(),
            Self::Table(table) => format!("Table {}", table.index),
        }
    }

    /// `page`, `section`, `chunk`, `image` or `table`.
    pub fn document_type(&self) -> &'static str {
        match self {
            Self::Page(page) if page.page.is_some() => "page",
            Self::Page(_) => "section",
            Self::Chunk(_) => "chunk",
            Self::Image(_) => "image",
            Self::Table(_) => "table",
        }
    }

    pub fn mime(&self) -> &str {
        match self {
            Self::Image(image) => &image.mime,
            Self::Table(_) => "application/json",
            Self::Page(_) | Self::Chunk(_) => "text/plain",
        }
    }

    /// What is stored under the id.
    pub fn content(&self) -> &[u8] {
        match self {
            Self::Page(page) => page.text.as_bytes(),
            Self::Chunk(chunk) => chunk.embed_text.as_bytes(),
            Self::Image(image) => &image.data,
            Self::Table(table) => table.json.as_bytes(),
        }
    }
}
