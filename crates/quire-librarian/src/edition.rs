//! The files that hold one set of a document's outputs.

use std::{io, iter};

use bytes::Bytes;
use quire_engine::{Conversion, DataTable, Image};
use tokio::task::yield_now;

use crate::layout::ShortHash;

/// Large enough to be worth a write, and quick enough to make that other tasks do not wait.
const BLOCK_BYTES: usize = 256 << 10;
/// A file up to this size is held while it is hashed. Nearly all are.
const MOST_KEPT_BYTES: usize = 16 << 20;

/// The files that every edition has.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    ParsedForm,
    Text,
    Pages,
    Chunks,
    Triples,
}

impl Part {
    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::ParsedForm => "document.pb",
            Self::Text => "text.md",
            Self::Pages => "pages.jsonl",
            Self::Chunks => "chunks.jsonl",
            Self::Triples => "triples.ttl",
        }
    }
}

/// A file's content, a block at a time.
pub(crate) type Blocks<'a> = Box<dyn Iterator<Item = io::Result<Bytes>> + Send + 'a>;

/// One file of an edition. Its content is made anew each time that it is read.
#[derive(Clone, Copy)]
pub(crate) enum File<'a> {
    Part(Part, &'a Conversion),
    Image(&'a Image),
    Table(&'a DataTable),
}

impl<'a> File<'a> {
    pub fn all_of(conversion: &'a Conversion) -> Vec<Self> {
        let parts = [Part::ParsedForm, Part::Text, Part::Pages, Part::Chunks, Part::Triples];
        let parts = parts.into_iter().map(|part| Self::Part(part, conversion));
        let images = conversion.images.iter().map(Self::Image);
        parts.chain(images).chain(conversion.data_tables.iter().map(Self::Table)).collect()
    }

    /// From the edition's folder.
    pub fn path(self) -> String {
        match self {
            Self::Part(part, _) => part.file().to_owned(),
            Self::Image(image) => image_file(image),
            Self::Table(table) => {
                format!("tables/{}.json", table.id.trim_start_matches("urn:table:"))
            }
        }
    }

    pub fn blocks(self, ingested: Option<&'a str>) -> Blocks<'a> {
        match self {
            Self::Part(Part::ParsedForm, conversion) => shared(&conversion.parsed_form),
            Self::Part(Part::Text, conversion) => copied(conversion.text()),
            Self::Part(Part::Pages, conversion) => gathered(conversion.page_lines(ingested)),
            Self::Part(Part::Chunks, conversion) => gathered(conversion.chunk_lines(ingested)),
            Self::Part(Part::Triples, conversion) => gathered(conversion.turtle_pieces(ingested)),
            Self::Image(image) => shared(&image.data),
            Self::Table(table) => copied(&table.json),
        }
    }
}

fn shared(content: &Bytes) -> Blocks<'static> {
    Box::new(iter::once(Ok(content.clone())))
}

fn copied(text: &str) -> Blocks<'_> {
    Box::new(text.as_bytes().chunks(BLOCK_BYTES).map(Bytes::copy_from_slice).map(Ok))
}

/// Joins small pieces, each of which would otherwise be a write of its own.
fn gathered<'a>(pieces: impl Iterator<Item = io::Result<Vec<u8>>> + Send + 'a) -> Blocks<'a> {
    let mut pieces = pieces.fuse();
    let mut next_block = move || {
        let mut gathered = Vec::new();
        let mut length = 0;
        while length < BLOCK_BYTES
            && let Some(piece) = pieces.next().transpose()?
        {
            length += piece.len();
            gathered.push(piece);
        }
        Ok((length > 0).then(|| gathered.concat().into()))
    };
    Box::new(iter::from_fn(move || next_block().transpose()))
}

/// The same for the same outputs, whenever they were made.
pub(crate) async fn name(conversion: &Conversion) -> io::Result<String> {
    let mut hash = ShortHash::default();
    for file in File::all_of(conversion) {
        // The hash takes a file's length before its content, so a long file is made twice.
        let mut length = 0;
        let mut kept = Vec::new();
        for block in file.blocks(None) {
            let block = block?;
            length += block.len();
            if length <= MOST_KEPT_BYTES {
                kept.push(Ok(block));
            }
            yield_now().await;
        }
        let blocks: Blocks =
            if length <= MOST_KEPT_BYTES { Box::new(kept.into_iter()) } else { file.blocks(None) };
        hash.start_part(length);
        for block in blocks {
            hash.update(&block?);
            yield_now().await;
        }
    }
    Ok(hash.finish())
}

fn image_file(image: &Image) -> String {
    let subtype = image.mime.trim_start_matches("image/").trim_start_matches("x-");
    let extension: String =
        subtype.chars().take_while(char::is_ascii_alphanumeric).take(8).collect();
    format!("images/{}.{extension}", image.id.trim_start_matches("urn:image:"))
}
