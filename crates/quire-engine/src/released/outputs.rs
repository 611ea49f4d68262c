//! A conversion with every record made and held, as the first release gave it.

use std::io::{self, Write};

use bytes::Bytes;
use oxrdf::Triple;
use quire_document::{Document, Failure, Format, Metadata, Warning};

use crate::conversion::Records;
use crate::provenance::Provenance;
use crate::{ChunkRecord, Conversion, DataTable, EntityView, Image, PageRecord, Source};

/// Takes many times the memory of the [`Conversion`] that it is made from.
#[derive(Clone, Debug)]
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

impl From<&Conversion> for Outputs {
    fn from(conversion: &Conversion) -> Self {
        Self {
            source: conversion.source.clone(),
            format: conversion.format,
            mime: conversion.mime,
            content_hash: conversion.content_hash.clone(),
            title: conversion.title.clone(),
            metadata: conversion.metadata.clone(),
            page_count: conversion.page_count,
            warnings: conversion.warnings.clone(),
            text: conversion.text.clone(),
            images: conversion.images.clone(),
            data_tables: conversion.data_tables.clone(),
            parsed_form: conversion.parsed_form.clone(),
            pages: conversion.pages().collect(),
            chunks: conversion.chunks().collect(),
        }
    }
}

/// Keeps the records as they are, with any change that their owner has made.
impl From<&Outputs> for Conversion {
    fn from(outputs: &Outputs) -> Self {
        let records = HeldRecords { pages: outputs.pages.clone(), chunks: outputs.chunks.clone() };
        Self {
            source: outputs.source.clone(),
            format: outputs.format,
            mime: outputs.mime,
            content_hash: outputs.content_hash.clone(),
            title: outputs.title.clone(),
            metadata: outputs.metadata.clone(),
            page_count: outputs.page_count,
            warnings: outputs.warnings.clone(),
            text: outputs.text.clone(),
            images: outputs.images.clone(),
            data_tables: outputs.data_tables.clone(),
            parsed_form: outputs.parsed_form.clone(),
            records: Box::new(records),
            guards: Vec::new(),
        }
    }
}

struct HeldRecords {
    pages: Vec<PageRecord>,
    chunks: Vec<ChunkRecord>,
}

impl Records for HeldRecords {
    fn page_count(&self) -> usize {
        self.pages.len()
    }

    fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    fn page(&self, index: usize, _: &Conversion) -> PageRecord {
        self.pages[index].clone()
    }

    fn chunk(&self, index: usize, _: &Conversion) -> ChunkRecord {
        self.chunks[index].clone()
    }

    fn held_bytes(&self) -> usize {
        let of_page = |page: &PageRecord| size_of_val(page) + page.text.len() + page.title.len();
        let of_chunk = |chunk: &ChunkRecord| {
            let lists = chunk.heading_path.iter().chain(&chunk.tags).chain(&chunk.links);
            let strings = lists.chain([&chunk.text, &chunk.embed_text, &chunk.title]);
            size_of_val(chunk) + strings.map(String::len).sum::<usize>()
        };
        self.pages.iter().map(of_page).chain(self.chunks.iter().map(of_chunk)).sum()
    }
}

impl Outputs {
    /// Pages, then images and data tables, then chunks: each comes after what it derives from.
    pub fn entities(&self) -> Vec<Entity<'_>> {
        let pages = self.pages.iter().map(Entity::Page);
        pages
            .chain(self.images.iter().map(Entity::Image))
            .chain(self.data_tables.iter().map(Entity::Table))
            .chain(self.chunks.iter().map(Entity::Chunk))
            .collect()
    }

    /// Writes the pages as JSON Lines.
    pub fn write_pages(&self, mut out: impl Write, ingested: Option<&str>) -> io::Result<()> {
        self.pages.iter().try_for_each(|page| out.write_all(&page.clone().into_line(ingested)?))
    }

    /// Writes the chunks as JSON Lines.
    pub fn write_chunks(&self, mut out: impl Write, ingested: Option<&str>) -> io::Result<()> {
        self.chunks.iter().try_for_each(|chunk| out.write_all(&chunk.clone().into_line(ingested)?))
    }

    /// The blocks and their boxes. Needs [`Wanted::parsed_form`](crate::Wanted).
    pub fn document(&self) -> Result<Document, Failure> {
        Document::from_protobuf(&self.parsed_form)
    }

    /// What an entity is and where it came from. `started_at` is RFC 3339.
    pub fn triples(&self, entity: &Entity, started_at: Option<&str>) -> Vec<Triple> {
        self.provenance().of_entity(&entity.view(), started_at)
    }

    /// The document's own triples, which TrustGraph's librarian sends only for documents it was given.
    pub fn source_triples(&self) -> Vec<Triple> {
        self.provenance().of_source()
    }

    /// A note's tags, links and front matter, on the source.
    pub fn note_triples(&self) -> Vec<Triple> {
        self.provenance().of_note()
    }

    /// Writes all of the document's triples as Turtle.
    pub fn write_turtle(&self, mut out: impl Write, started_at: Option<&str>) -> io::Result<()> {
        let entities = self.entities().into_iter().map(|entity| entity.view());
        self.provenance().turtle(entities, started_at).try_for_each(|piece| out.write_all(&piece?))
    }

    fn provenance(&self) -> Provenance<'_> {
        let Self { source, mime, content_hash, title, metadata, .. } = self;
        Provenance { source_id: &source.id, mime, content_hash, title, metadata }
    }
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
        self.view().label()
    }

    /// `page`, `section`, `chunk`, `image` or `table`.
    pub fn document_type(&self) -> &'static str {
        self.view().document_type()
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

    fn view(&self) -> EntityView<'a> {
        match *self {
            Self::Page(page) => EntityView::Page(Box::new(page.clone())),
            Self::Chunk(chunk) => EntityView::Chunk(Box::new(chunk.clone())),
            Self::Image(image) => EntityView::Image(image),
            Self::Table(table) => EntityView::Table(table),
        }
    }
}
