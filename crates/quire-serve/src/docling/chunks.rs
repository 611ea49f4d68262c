//! Our chunks as Docling's, with our own record in each one's `metadata`.

use std::io::Write;

use quire_document::{Content, Document, Origin, Span, render};
use quire_engine::{ChunkRecord, Conversion};
use serde::Serialize;
use serde_json::Value;

use super::convert::convert;
use super::document::{DoclingDocument, origin};
use super::exports::{self, Exports};
use super::options::Plan;
use super::pictures::Pictures;
use super::report::Report;
use super::words::words;
use crate::buffer::Buffer;
use crate::job::{Input, Run};
use crate::json;
use crate::refusal::Refusal;
use crate::reply::Reply;

const PATH_SEPARATOR: &str = " > ";

#[derive(Serialize)]
struct Chunk<'a> {
    filename: &'a str,
    chunk_index: usize,
    text: String,
    raw_text: Option<&'a str>,
    num_tokens: Option<usize>,
    headings: Option<&'a [String]>,
    captions: Option<Vec<String>>,
    doc_items: Vec<String>,
    page_numbers: &'a [u32],
    metadata: Metadata<'a>,
}

#[derive(Serialize)]
struct Metadata<'a> {
    origin: &'a Value,
    #[serde(flatten)]
    record: &'a ChunkRecord,
}

#[derive(Serialize)]
#[serde(tag = "kind")]
struct ExportResult<'a> {
    content: Exports<'a>,
    #[serde(flatten)]
    report: Report,
}

/// A JSON list's items, written as they come, since each conversion is dropped before the next.
struct Items<'a>(Buffer<'a>);

impl Items<'_> {
    fn push(&mut self, item: &impl Serialize) -> Result<(), Refusal> {
        if self.0.len() > 0 {
            self.0.write_all(b",")?;
        }
        json::write(&mut self.0, item)
    }
}

pub(super) fn answer(run: &Run, inputs: Vec<Input>, plan: &Plan) -> Result<Reply, Refusal> {
    let mut chunks = Items(run.buffer()?);
    let mut documents = Items(run.buffer()?);
    for input in inputs {
        let name = input.name();
        match convert(run, input, plan)? {
            Ok(conversion) => {
                let (document, _held) = run.document(&conversion)?;
                write_chunks(&mut chunks, &conversion, &document, plan)?;
                documents.push(&ExportResult {
                    content: Exports::of(&conversion, &document, plan),
                    report: exports::report(&conversion, &document, plan),
                })?;
            }
            Err(failure) => {
                let report = Report::failed(&failure);
                documents.push(&ExportResult { content: Exports::none(&name), report })?;
            }
        }
    }
    let mut body = run.buffer()?;
    body.write_all(b"{\"chunks\":[")?;
    body.write_all(&chunks.0.into_bytes())?;
    body.write_all(b"],\"documents\":[")?;
    body.write_all(&documents.0.into_bytes())?;
    write!(body, "],\"processing_time\":{}}}", run.seconds())?;
    Ok(Reply::json(body.into_bytes()))
}

fn write_chunks(
    out: &mut Items,
    conversion: &Conversion,
    document: &Document,
    plan: &Plan,
) -> Result<(), Refusal> {
    let furniture = plan.options.furniture;
    let tree = DoclingDocument::new(conversion, document, furniture, Pictures::Placeholder);
    let spans = render(document, furniture).spans;
    let origin = origin(conversion);
    let mut letters = conversion.text().char_indices().map(|(at, _)| at).enumerate().peekable();
    for record in conversion.chunks() {
        while letters.next_if(|(count, _)| *count < record.char_offset).is_some() {}
        let start = letters.peek().map_or(conversion.text().len(), |(_, at)| *at);
        let first = spans.partition_point(|span| span.range.end <= start);
        let end = spans.partition_point(|span| span.range.start < start + record.text.len());
        let own_spans = &spans[first..end];
        out.push(&Chunk {
            filename: &conversion.source.name,
            chunk_index: record.index - 1,
            text: with_headings(&record),
            raw_text: plan.includes_raw_text.then_some(&record.text),
            num_tokens: plan.counts_tokens.then_some(record.tokens),
            headings: Some(&*record.heading_path).filter(|path| !path.is_empty()),
            captions: captions(own_spans, document),
            doc_items: items(own_spans, document, &tree),
            page_numbers: if record.attachment.is_none() { &record.pages } else { &[] },
            metadata: Metadata { origin: &origin, record: &record },
        })?;
    }
    Ok(())
}

/// `embed_text`, with its title and headings on a line each. So it never has more tokens.
fn with_headings(record: &ChunkRecord) -> String {
    let embed_text = &record.embed_text;
    let context = &embed_text[..embed_text.rfind(&record.text).unwrap_or(0)];
    let Some(path_end) = context.find("\n\n") else { return embed_text.clone() };
    let (path, rest) = (&embed_text[..path_end], &embed_text[path_end + 1..]);
    let mut steps = record.heading_path.iter().chain([&record.title]);
    if steps.any(|step| step.contains(PATH_SEPARATOR)) {
        return format!("{path}{rest}");
    }
    path.replace(PATH_SEPARATOR, "\n") + rest
}

/// An uploaded DoclingDocument keeps the names of its own items.
fn items(spans: &[Span], document: &Document, tree: &DoclingDocument) -> Vec<String> {
    let mut items = Vec::new();
    for span in spans {
        match document.blocks[span.block].origin.as_deref() {
            Some(Origin::Items(own)) => items.extend_from_slice(own),
            _ => items.extend(tree.items[span.block].map(|item| item.to_string())),
        }
    }
    items.dedup();
    items
}

fn captions(spans: &[Span], document: &Document) -> Option<Vec<String>> {
    let caption = |span: &Span| match &document.blocks[span.block].content {
        Content::Caption(text) => Some(words(text).into_owned()),
        _ => None,
    };
    Some(spans.iter().filter_map(caption).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}
