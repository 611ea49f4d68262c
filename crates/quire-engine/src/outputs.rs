//! Everything that one document gave, with ids.

use std::io::{self, Write};

use bytes::Bytes;
use quire_chunk::{CHUNKING_VERSION, Slice};
use quire_document::{Document, Failure, Format, Metadata, Page, Warning};
use quire_worker::{Converted, ConvertedChunk, ConvertedData, Trust};
use serde::Serialize;

use crate::{ChunkRecord, OUTPUT_VERSION, PageBox, PageRecord, Record, Settings, Source, ids};

/// Marks the tag that gives a document its `doc_type`.
const TYPE_TAG: &str = "type:";

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outputs {
    pub source: Source,
    pub format: Format,
    /// Of the format that was detected.
    pub mime: &'static str,
    pub content_hash: String,
    pub title: String,
    /// The document's own, with the source's tags added.
    pub metadata: Metadata,
    /// All pages of the source, with text or without; 0 for a format without pages.
    pub page_count: usize,
    pub warnings: Vec<Warning>,
    /// The canonical Markdown, of which every page and chunk is a slice.
    pub text: String,
    pub pages: Vec<PageRecord>,
    pub chunks: Vec<ChunkRecord>,
    pub images: Vec<Image>,
    pub data_tables: Vec<DataTable>,
    /// The document as `schemas/document.proto` describes it.
    pub parsed_form: Bytes,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    pub id: String,
    /// Its page or section, or the source if that page has no text.
    pub parent_id: String,
    pub page: Option<u32>,
    pub mime: String,
    pub data: Bytes,
    /// The author's alternative text.
    pub description: String,
}

/// A spreadsheet's table, or a part of a long one, that was kept out of the text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DataTable {
    pub id: String,
    /// The section that holds its header, or the source if there is no text.
    pub parent_id: String,
    /// Its place in the document, from 1.
    pub index: usize,
    /// `{"header": [[...]], "rows": [[...]]}`, every cell a string.
    pub json: String,
}

impl Outputs {
    pub(crate) fn new(
        source: Source,
        content_hash: String,
        converted: Converted,
        settings: &Settings,
    ) -> Self {
        let Converted {
            format,
            parser,
            title,
            mut metadata,
            source_pages,
            warnings,
            text,
            parsed_form,
            ..
        } = converted;
        let added_tags: Vec<_> =
            source.tags.iter().filter(|tag| !metadata.tags.contains(tag)).cloned().collect();
        metadata.tags.extend(added_tags);
        let tagged_type =
            source.tags.iter().chain(&metadata.tags).find_map(|tag| tag.strip_prefix(TYPE_TAG));
        let doc_type = tagged_type
            .or(metadata.doc_type.as_deref())
            .or(settings.doc_type.as_deref())
            .unwrap_or(format.name());

        let record = |id: String, slice: &Slice, lang: String, trust: Trust, numbers: &[u32]| {
            let mut pages =
                numbers.iter().filter_map(|number| source_pages.get(*number as usize - 1));
            Record {
                id,
                text: text[slice.bytes.clone()].to_owned(),
                char_offset: slice.char_offset,
                char_length: slice.char_length,
                source: if source.name.is_empty() {
                    source.id.clone()
                } else {
                    source.name.clone()
                },
                title: title.clone(),
                page: numbers.first().copied(),
                lang,
                doc_type: doc_type.to_owned(),
                modified: metadata.modified.clone().or_else(|| source.modified.clone()),
                parser: pages
                    .find_map(|page: &Page| page.parser.clone())
                    .unwrap_or_else(|| parser.clone()),
                ocr: trust.ocr,
                quality: trust.quality,
                doubts: trust.doubts.iter().map(|doubt| doubt.as_str().to_owned()).collect(),
                content_hash: content_hash.clone(),
                output_version: OUTPUT_VERSION,
                ingested: None,
            }
        };

        let mut pages = Vec::with_capacity(converted.pages.len());
        for (page, section) in converted.pages.into_iter().zip(1..) {
            let (slice, page_number) = (page.cut.slice, page.cut.number);
            let (kind, number) =
                page_number.map_or(("section", section), |number| ("page", number as usize));
            let id = ids::derive(
                kind,
                &source.id,
                &[number, slice.char_offset],
                text[slice.bytes.clone()].as_bytes(),
            );
            let record = record(id, &slice, page.lang, page.trust, page_number.as_slice());
            pages.push(PageRecord { record, number, tables: page.tables, pictures: page.pictures });
        }

        let mut chunks = Vec::with_capacity(converted.chunks.len());
        for (ConvertedChunk { chunk, lang, trust }, index) in converted.chunks.into_iter().zip(1..)
        {
            let parent = &pages
                [pages.partition_point(|page| page.char_offset <= chunk.slice.char_offset) - 1];
            let embed_text =
                [&chunk.before, &text[chunk.slice.bytes.clone()], &chunk.after].concat();
            let offset_in_parent = chunk.slice.char_offset - parent.char_offset;
            let id = ids::derive(
                "chunk",
                &parent.id,
                &[index, offset_in_parent, chunk.slice.char_length],
                embed_text.as_bytes(),
            );
            chunks.push(ChunkRecord {
                record: record(id, &chunk.slice, lang, trust, &chunk.pages),
                embed_text,
                tokens: chunk.tokens,
                index,
                heading_path: chunk.heading_path,
                clause: chunk.clause,
                pages: chunk.pages,
                boxes: chunk.boxes.into_iter().map(rounded).collect(),
                parent_id: parent.id.clone(),
                chunking_version: CHUNKING_VERSION,
                tags: metadata.tags.clone(),
                links: metadata.links.clone(),
                text_start: chunk.before.chars().count(),
                offset_in_parent,
            });
        }

        let mut images = Vec::with_capacity(converted.pictures.len());
        for (position, picture) in converted.pictures.into_iter().enumerate() {
            let parent_id = picture.parent.map_or(&source.id, |page| &pages[page].id).clone();
            let id = ids::derive("image", &parent_id, &[position], &picture.data);
            images.push(Image {
                id,
                parent_id,
                page: picture.page,
                mime: picture.mime,
                data: picture.data,
                description: picture.description,
            });
        }

        let data_table = |(table, index): (ConvertedData, usize)| {
            let parent_id = table.parent.map_or(&source.id, |page| &pages[page].id).clone();
            DataTable {
                id: ids::derive("table", &parent_id, &[index], table.json.as_bytes()),
                parent_id,
                index,
                json: table.json,
            }
        };
        let data_tables = converted.data_tables.into_iter().zip(1..).map(data_table).collect();

        let (mime, page_count) = (format.mime(), source_pages.len());
        Self {
            source,
            format,
            mime,
            content_hash,
            title,
            metadata,
            page_count,
            warnings,
            text,
            pages,
            chunks,
            images,
            data_tables,
            parsed_form,
        }
    }

    /// Pages, then images and data tables, then chunks: each comes after what it derives from.
    pub fn entities(&self) -> Vec<Entity<'_>> {
        let (pages, images) =
            (self.pages.iter().map(Entity::Page), self.images.iter().map(Entity::Image));
        pages
            .chain(images)
            .chain(self.data_tables.iter().map(Entity::Table))
            .chain(self.chunks.iter().map(Entity::Chunk))
            .collect()
    }

    /// Writes the pages as JSON Lines.
    pub fn write_pages(&self, mut out: impl Write, ingested: Option<&str>) -> io::Result<()> {
        let stamped = |page: &PageRecord| PageRecord { record: page.stamped(ingested), ..*page };
        self.pages.iter().try_for_each(|page| write_line(&mut out, &stamped(page)))
    }

    /// Writes the chunks as JSON Lines.
    pub fn write_chunks(&self, mut out: impl Write, ingested: Option<&str>) -> io::Result<()> {
        let stamped =
            |chunk: &ChunkRecord| ChunkRecord { record: chunk.stamped(ingested), ..chunk.clone() };
        self.chunks.iter().try_for_each(|chunk| write_line(&mut out, &stamped(chunk)))
    }

    /// The blocks and their boxes. Needs [`Wanted::parsed_form`](crate::Wanted).
    pub fn document(&self) -> Result<Document, Failure> {
        Document::from_protobuf(&self.parsed_form)
    }
}

fn write_line(out: &mut impl Write, record: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, record)?;
    out.write_all(b"\n")
}

/// A tenth of a point is finer than any highlight needs.
fn rounded(quire_chunk::PageBox { page, bounds }: quire_chunk::PageBox) -> PageBox {
    let [left, top, right, bottom] = [bounds.left, bounds.top, bounds.right, bounds.bottom]
        .map(|edge| (edge * 10.0).round() / 10.0);
    PageBox { page, left, top, right, bottom }
}

/// One output that a librarian stores and provenance describes.
#[derive(Clone, Copy, Debug)]
pub enum Entity<'a> {
    Page(&'a PageRecord),
    Chunk(&'a ChunkRecord),
    Image(&'a Image),
    Table(&'a DataTable),
}

impl<'a> Entity<'a> {
    pub fn id(&self) -> &'a str {
        match self {
            Self::Page(page) => &page.id,
            Self::Chunk(chunk) => &chunk.id,
            Self::Image(image) => &image.id,
            Self::Table(table) => &table.id,
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Page(page) if page.page.is_some() => format!("Page {}", page.number),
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

    pub fn mime(&self) -> &'a str {
        match self {
            Self::Image(image) => &image.mime,
            Self::Table(_) => "application/json",
            Self::Page(_) | Self::Chunk(_) => "text/plain",
        }
    }

    /// What is stored under the id.
    pub fn content(&self) -> &'a [u8] {
        match self {
            Self::Page(page) => page.text.as_bytes(),
            Self::Chunk(chunk) => chunk.embed_text.as_bytes(),
            Self::Image(image) => &image.data,
            Self::Table(table) => table.json.as_bytes(),
        }
    }
}
