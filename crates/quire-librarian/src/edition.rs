//! The files that hold one set of a document's outputs.

use std::collections::BTreeMap;
use std::{io, iter};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use quire_engine::{Conversion, DataTable, Image, LibrarianError};
use tokio::task::yield_now;

use crate::Part;
use crate::layout::ShortHash;
use crate::manifest::Seal;
use crate::objects::{BLOCK_BYTES, Blocks, Objects, REQUESTS_IN_FLIGHT, shared};

/// A file up to this size is held while it is hashed. Nearly all are.
const MOST_KEPT_BYTES: usize = 16 << 20;

/// One file of an edition. Its content is made anew each time that it is read.
#[derive(Clone, Copy)]
pub(crate) enum File<'a> {
    Part(Part, &'a Conversion),
    Image(&'a Image),
    Table(&'a DataTable),
}

impl<'a> File<'a> {
    pub fn all_of(conversion: &'a Conversion) -> Vec<Self> {
        let parts = Part::ALL.into_iter().map(|part| Self::Part(part, conversion));
        let images = conversion.images.iter().map(Self::Image);
        parts.chain(images).chain(conversion.data_tables.iter().map(Self::Table)).collect()
    }

    /// From the edition's folder.
    pub fn path(self) -> String {
        match self {
            Self::Part(part, _) => part.file().to_owned(),
            Self::Image(image) => format!("images/{}", image.file_name()),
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

pub(crate) async fn write(
    objects: &Objects,
    folder: &Path,
    conversion: &Conversion,
    ingested: &str,
) -> Result<Seal, LibrarianError> {
    let mut writes = Vec::new();
    for file in File::all_of(conversion) {
        writes.push(async move {
            let name = file.path();
            let mut digest = FileDigest::default();
            let blocks = file.blocks(Some(ingested));
            let blocks = blocks.inspect(|block| block.iter().for_each(|block| digest.add(block)));
            objects.write_blocks(format!("{folder}/{name}").into(), Box::new(blocks)).await?;
            Ok::<_, LibrarianError>((name, digest))
        });
    }
    Ok(seal(stream::iter(writes).buffer_unordered(REQUESTS_IN_FLIGHT).try_collect().await?))
}

#[derive(Default)]
pub(crate) struct FileDigest {
    bytes: u64,
    hash: ShortHash,
}

impl FileDigest {
    pub fn add(&mut self, block: &[u8]) {
        self.bytes += block.len() as u64;
        self.hash.update(block);
    }
}

/// `files` are by their paths from the edition's folder.
pub(crate) fn seal(files: BTreeMap<String, FileDigest>) -> Seal {
    let part_bytes = Part::ALL.map(|part| files.get(part.file()).map_or(0, |file| file.bytes));
    let mut part_hashes = Part::ALL.map(|_| String::new());
    let mut checksum = ShortHash::default();
    for (name, file) in files {
        let hash = file.hash.finish();
        checksum.update(format!("{name} {hash}\n").as_bytes());
        if let Some(part) = Part::ALL.into_iter().find(|part| part.file() == name) {
            part_hashes[part as usize] = hash;
        }
    }
    Seal { part_bytes, part_hashes: Some(part_hashes), checksum: checksum.finish() }
}
