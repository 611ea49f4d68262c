//! Finds quoted words in a document's text, and says how each place is cited.

use std::ops::Range;

use quire_chunk::{Address, Slicer, addresses};
use quire_document::{Document, Furniture, render};
use serde::Serialize;

use crate::PageBox;

/// Words to look for. White space, case, quotation marks and Markdown may differ from the text's.
#[derive(Clone, Debug)]
pub struct Quotation(quire_chunk::Quotation);

/// Where a quotation stands. The fields mean what a chunk's do.
#[derive(Clone, Debug, Serialize)]
pub struct Place {
    /// As the document has it.
    pub text: String,
    pub char_offset: usize,
    pub char_length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<String>,
    pub heading_path: Vec<String>,
    pub clause: Vec<String>,
    pub page: Option<u32>,
    pub pages: Vec<u32>,
    pub boxes: Vec<PageBox>,
}

impl Quotation {
    /// `None` if there are no words.
    pub fn new(words: &str) -> Option<Self> {
        quire_chunk::Quotation::new(words).map(Self)
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.0.find_in(text).is_empty()
    }

    /// Every place in `text`, which was rendered from `document`.
    pub fn places(&self, text: &str, document: &Document) -> Vec<Place> {
        let found = self.0.find_in(text);
        let mut addresses = self.addresses(text, document, found.len()).into_iter();
        let attachment_paths = document.metadata.attachment_paths();
        let mut slicer = Slicer::new(text);
        let place = |bytes: Range<usize>| {
            let Address { heading_path, clause, attachment, pages, boxes } =
                addresses.next().unwrap_or_default();
            let slice = slicer.slice(bytes);
            Place {
                text: text[slice.bytes].to_owned(),
                char_offset: slice.char_offset,
                char_length: slice.char_length,
                attachment: attachment.map(|index| attachment_paths[index.position()].clone()),
                heading_path,
                clause,
                page: pages.first().copied(),
                pages,
                boxes: boxes.into_iter().map(PageBox::rounded).collect(),
            }
        };
        found.into_iter().map(place).collect()
    }

    /// Another release may have written other markup, so the places are paired by their order.
    /// There are none if they cannot be.
    fn addresses(&self, text: &str, document: &Document, count: usize) -> Vec<Address> {
        let renderings = [Furniture::Drop, Furniture::Keep].map(|choice| render(document, choice));
        let [without, with] = &renderings;
        let rendered = if with.text == text { with } else { without };
        let found = self.0.find_in(&rendered.text);
        if found.len() == count { addresses(document, rendered, &found) } else { Vec::new() }
    }
}
