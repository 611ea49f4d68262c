//! A converted document as Markdown, text, HTML and JSON.

use std::borrow::Cow;

use pulldown_cmark::{Event, Options, Parser, html};
use quire_document::{Content, Document, Furniture, Picture, Table, render};
use quire_engine::Conversion;
use serde::Serialize;

use super::document::{DoclingDocument, own_page};
use super::options::{Export, Plan, not_obeyed};
use super::pictures::{Pictures, size_in_json};
use super::report::Report;
use super::table::TableData;
use super::words::{Written, words};

const PLACEHOLDER: &str = "<!-- image -->";
const BLANK_LINE: &str = "\n\n";

/// A format that was not asked for is null.
#[derive(Default, Serialize)]
pub(super) struct Exports<'a> {
    filename: &'a str,
    pub md_content: Option<Cow<'a, str>>,
    pub json_content: Option<DoclingDocument<'a>>,
    pub text_content: Option<String>,
    pub html_content: Option<String>,
    doctags_content: (),
    doclang_content: (),
}

impl<'a> Exports<'a> {
    pub fn none(filename: &'a str) -> Self {
        Self { filename, ..Self::default() }
    }

    pub fn of(conversion: &'a Conversion, document: &'a Document, plan: &Plan) -> Self {
        let furniture = plan.options.furniture;
        let marked = |page_mark| markdown(document, furniture, plan.pictures, page_mark);
        let md_content = || match plan.options.wanted.chunks {
            // The chunks' offsets count in the text without marks.
            true => conversion.text().into(),
            false => marked(plan.page_mark.as_deref()).into(),
        };
        let tree = || DoclingDocument::new(conversion, document, furniture, plan.pictures);
        Self {
            md_content: plan.exports(Export::Markdown).then(md_content),
            json_content: plan.exports(Export::Json).then(tree),
            text_content: plan.exports(Export::Text).then(|| text(document, furniture)),
            html_content: plan
                .exports(Export::Html)
                .then(|| page(&conversion.title, &marked(None))),
            ..Self::none(&conversion.source.name)
        }
    }
}

pub(super) fn report(conversion: &Conversion, document: &Document, plan: &Plan) -> Report {
    let mut notes = plan.notes.clone();
    let mut contents = document.blocks.iter().map(|block| &block.content);
    if plan.wants_table_sentences && contents.any(|content| matches!(content, Content::Table(_))) {
        notes.push(not_obeyed("use_markdown_tables", "keeps a table's grid"));
    }
    let has_pictures_in_json = plan.exports(Export::Json) && plan.pictures != Pictures::Placeholder;
    let is_unfit = |picture: &Picture| !picture.data.is_empty() && size_in_json(picture).is_none();
    if has_pictures_in_json && pictures_of(document).any(is_unfit) {
        notes.push(not_obeyed("image_export_mode", "puts only PNG, JPEG, GIF and BMP in the JSON"));
    }
    Report::of(conversion, &notes)
}

pub(super) fn pictures_of(document: &Document) -> impl Iterator<Item = &Picture> {
    document.blocks.iter().filter_map(|block| match &block.content {
        Content::Picture(picture) => Some(picture),
        _ => None,
    })
}

/// Our text, with a mark for each picture, and one wherever the page changes.
fn markdown(
    document: &Document,
    furniture: Furniture,
    pictures: Pictures,
    page_mark: Option<&str>,
) -> String {
    let rendered = render(document, furniture);
    let mut spans = rendered.spans.iter().peekable();
    let mut out = String::with_capacity(rendered.text.len());
    let mut marks: Vec<Cow<str>> = Vec::new();
    let mut page = None;
    let mut written = 0;
    for (index, block) in document.blocks.iter().enumerate() {
        let span = spans.next_if(|span| span.block == index);
        let picture = match &block.content {
            Content::Picture(picture) => Some(picture),
            _ if span.is_none() => continue,
            _ => None,
        };
        if let Some(own) = own_page(block)
            && page.replace(own).is_some_and(|before| before != own)
        {
            marks.extend(page_mark.map(Cow::from));
        }
        marks.extend(picture.map(|picture| match pictures.uri(picture) {
            Some(uri) => format!("![Image]({uri})").into(),
            None => PLACEHOLDER.into(),
        }));
        let Some(span) = span else { continue };
        let gap = &rendered.text[written..span.range.start];
        let own_text = &rendered.text[span.range.clone()];
        // A blank line would end the paragraph or the list that this block carries on.
        let carries_on = matches!(gap, " " | "\n") || own_text.starts_with(' ');
        for mark in marks.drain(..) {
            append(&mut out, if carries_on { " " } else { BLANK_LINE }, &mark);
        }
        append(&mut out, if gap.is_empty() { BLANK_LINE } else { gap }, own_text);
        written = span.range.end;
    }
    for mark in marks {
        append(&mut out, BLANK_LINE, &mark);
    }
    out
}

fn append(out: &mut String, separator: &str, more: &str) {
    if !out.is_empty() {
        out.push_str(separator);
    }
    out.push_str(more);
}

fn text(document: &Document, furniture: Furniture) -> String {
    let mut out = String::new();
    for span in render(document, furniture).spans {
        let (separator, own) = match &document.blocks[span.block].content {
            Content::RunOn(text) => (" ", words(text)),
            Content::ListItem { depth, label, text } => {
                let indent = "  ".repeat((*depth).into());
                ("\n", format!("{indent}{label} {}", words(text)).into())
            }
            Content::Footnote { label, text } => (BLANK_LINE, Written::footnote(label, text).words),
            Content::Code { text, .. } | Content::Formula(text) => (BLANK_LINE, text.into()),
            Content::Table(table) => (BLANK_LINE, tab_separated(table).into()),
            other => (BLANK_LINE, other.text().map(words).unwrap_or_default()),
        };
        append(&mut out, separator, &own);
    }
    out
}

/// A merged cell's words stand once, and its other positions are empty.
fn tab_separated(table: &Table) -> String {
    let mut lines = Vec::new();
    for (row, cells) in TableData(table).grid().enumerate() {
        let fields = cells.iter().enumerate().map(|(column, cell)| {
            let starts_here =
                (cell.start_row_offset_idx, cell.start_col_offset_idx) == (row, column);
            if starts_here { cell.text.replace('\n', " ") } else { String::new() }
        });
        lines.push(fields.collect::<Vec<_>>().join("\t"));
    }
    lines.join("\n")
}

/// Our Markdown holds no markup but our own, so the document's words stay text.
fn page(title: &str, markdown: &str) -> String {
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH;
    let mut out = "<!doctype html>\n<meta charset=\"utf-8\">\n<title>".to_owned();
    html::push_html(&mut out, [Event::Text(title.into())].into_iter());
    out.push_str("</title>\n");
    html::push_html(&mut out, Parser::new_ext(markdown, extensions));
    out
}
