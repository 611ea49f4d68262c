//! Markdown and the notes of Obsidian and its like.

mod front_matter;
mod wikilink;

use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use quire_document::{
    BULLET, Cell, Content, Document, Error, Format, HeadingSearch, Limit, Limits, MarkKind, Table,
    Text, Warning, WarningKind,
};

use crate::flow::Flow;
use crate::html;
use wikilink::linked_note;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_WIKILINKS);
/// Tags that style words. Anything else in angle brackets, such as `<tenant's name>`, is the author's text.
const INLINE_TAGS: [&str; 22] = [
    "a", "b", "i", "u", "em", "strong", "span", "mark", "small", "font", "kbd", "code", "img",
    "ins", "abbr", "p", "div", "li", "ul", "ol", "center", "cite",
];

pub(crate) fn read(note: &str, limits: &Limits) -> Result<Document, Error> {
    let (metadata, body) = front_matter::split(note).unwrap_or((Default::default(), note));
    let document = Document { metadata, ..Document::new(Format::Markdown, "markdown") };
    let mut reader = Reader { document, limits, flow: Flow::default(), open: Open::default() };
    for (event, range) in Parser::new_ext(body, OPTIONS).into_offset_iter() {
        reader.event(event, &body[range])?;
    }
    let Reader { mut document, flow, .. } = reader;
    document.blocks = flow.into_blocks();
    document.heading_search = HeadingSearch::Divisions;
    let texts = document.blocks.iter().flat_map(|block| block.content.texts());
    document.metadata.tags.extend(texts.flat_map(tags));
    for names in [&mut document.metadata.tags, &mut document.metadata.links] {
        let mut seen = HashSet::new();
        names.retain(|name| !name.is_empty() && seen.insert(name.clone()));
    }
    Ok(document)
}

fn tags(text: &Text) -> impl Iterator<Item = String> {
    let words = text
        .pieces()
        .filter(|piece| piece.kind.is_none())
        .flat_map(|piece| text.as_str()[piece.range].split_whitespace());
    let names = words.filter_map(|word| {
        word.strip_prefix('#')?.split(|c: char| !c.is_alphanumeric() && !"-_/".contains(c)).next()
    });
    names.filter(|name| name.contains(char::is_alphabetic)).map(str::to_owned)
}

struct Reader<'a> {
    document: Document,
    limits: &'a Limits,
    flow: Flow,
    open: Open,
}

#[derive(Default)]
struct Open {
    /// The code or HTML block being read.
    verbatim: Option<String>,
    language: String,
    /// For each open list, the number of its last item.
    lists: Vec<Option<u64>>,
    pictures: usize,
    rows: Vec<Vec<Cell>>,
    cells: u64,
}

impl Reader<'_> {
    fn event(&mut self, event: Event, source: &str) -> Result<(), Error> {
        let flow = &mut self.flow;
        match event {
            Event::Start(tag) => self.start(tag, source),
            Event::End(tag) => self.end(tag)?,
            _ if self.open.pictures > 0 => {}
            Event::Text(words) | Event::Html(words) => match &mut self.open.verbatim {
                Some(block) => block.push_str(&words),
                None => flow.words(&words),
            },
            Event::InlineHtml(tag) => inline_html(&tag, flow),
            Event::Code(code) => flow.marked_words(&code, MarkKind::Code),
            Event::InlineMath(_) | Event::DisplayMath(_) if !flow.marks.is_empty() => {
                flow.words(source)
            }
            Event::DisplayMath(tex) if flow.text.is_empty() && self.open.rows.is_empty() => {
                flow.push(Content::Formula(tex.into_string()))
            }
            Event::InlineMath(tex) | Event::DisplayMath(tex) => {
                flow.text.push_marked(&tex, MarkKind::Formula)
            }
            Event::FootnoteReference(label) => {
                flow.text.push_marked(&label, MarkKind::NoteReference)
            }
            Event::SoftBreak => flow.text.push(" "),
            Event::HardBreak => flow.text.break_line(),
            Event::Rule | Event::TaskListMarker(_) => flow.end_paragraph(),
        }
        self.limits.enforce(
            Limit::Depth,
            (self.flow.list_depth + self.flow.quote_depth + self.flow.marks.len()) as u64,
        )
    }

    fn start(&mut self, tag: Tag, source: &str) {
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Superscript | Tag::Subscript => {}
            Tag::Strikethrough => self.flow.marks.push(MarkKind::Struck),
            Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. } => {
                self.document.metadata.links.push(linked_note(&dest_url));
                // A link without a target leaves only its words in the text.
                self.flow.marks.push(MarkKind::Link(String::new()));
            }
            Tag::Link { dest_url, .. } => {
                self.flow.marks.push(MarkKind::Link(dest_url.into_string()))
            }
            Tag::Image { link_type, dest_url, .. } => {
                self.open.pictures += 1;
                if matches!(link_type, LinkType::WikiLink { .. }) {
                    self.document.metadata.links.push(linked_note(&dest_url));
                }
                match html::embedded_picture(&dest_url, "") {
                    Some(picture) => self.flow.floats.push(Content::Picture(picture)),
                    None => self.document.warn_once(Warning::new(
                        WarningKind::SkippedContent,
                        "pictures and files that the note only names were not opened",
                    )),
                }
            }
            Tag::TableHead | Tag::TableRow => self.open.rows.push(Vec::new()),
            Tag::TableCell => {}
            block => {
                // The items of a tight list hold their words without a paragraph around them.
                self.flow.end_paragraph();
                self.flow.marks.clear();
                self.start_block(block, source);
            }
        }
    }

    fn start_block(&mut self, tag: Tag, source: &str) {
        match tag {
            Tag::List(_) => {
                self.open.lists.push(None);
                self.flow.open_list();
            }
            Tag::Item => self.flow.item_label = Some(self.label_of_item(source)),
            Tag::BlockQuote(_) => self.flow.quote_depth += 1,
            Tag::FootnoteDefinition(label) => {
                self.flow.note_label = Some(label.into_string());
                self.flow.is_in_note = true;
            }
            Tag::CodeBlock(kind) => {
                self.open.language = if let CodeBlockKind::Fenced(info) = kind {
                    info.into_string()
                } else {
                    String::new()
                };
                self.open.verbatim = Some(String::new());
            }
            Tag::HtmlBlock => self.open.verbatim = Some(String::new()),
            _ => {}
        }
    }

    /// The author's own number, unless every item is written `1.` for the viewer to count.
    fn label_of_item(&mut self, source: &str) -> String {
        let source = source.trim_start();
        let digits = source.bytes().take_while(u8::is_ascii_digit).count();
        let Ok(written) = source[..digits].parse::<u64>() else { return BULLET.to_owned() };
        let Some(last) = self.open.lists.last_mut() else { return BULLET.to_owned() };
        let number = last.filter(|_| written <= 1).map_or(written, |last| last.saturating_add(1));
        *last = Some(number);
        format!("{number}{}", if source[digits..].starts_with(')') { ')' } else { '.' })
    }

    fn end(&mut self, tag: TagEnd) -> Result<(), Error> {
        let Self { flow, open, .. } = self;
        match tag {
            TagEnd::Strikethrough | TagEnd::Link => {
                flow.marks.pop();
            }
            TagEnd::Image => open.pictures -= 1,
            TagEnd::Paragraph | TagEnd::Item => flow.end_paragraph(),
            TagEnd::List(_) => {
                open.lists.pop();
                flow.close_list();
            }
            TagEnd::BlockQuote(_) => flow.quote_depth -= 1,
            TagEnd::FootnoteDefinition => {
                flow.note_label = None;
                flow.is_in_note = false;
            }
            TagEnd::Heading(level) => {
                let text = flow.take_text();
                flow.push(Content::Heading { level: level as u8, text });
            }
            TagEnd::CodeBlock => flow.push(Content::Code {
                language: std::mem::take(&mut open.language),
                text: open.verbatim.take().unwrap_or_default(),
            }),
            TagEnd::HtmlBlock => {
                let block = open.verbatim.take().unwrap_or_default();
                let page = html::read(&block, self.limits)?;
                // A line such as `<signature>` is a placeholder, and no element.
                if page.blocks.is_empty()
                    && !block.contains(['/', '=', '!'])
                    && !block.trim().contains('\n')
                    && !["<details>", "<hr>"].contains(&block.trim())
                {
                    inline_html(&block, flow);
                }
                flow.extend(page.blocks.into_iter().map(|block| block.content));
                for warning in page.warnings {
                    self.document.warn_once(warning);
                }
            }
            TagEnd::TableCell => {
                open.cells += 1;
                self.limits.enforce(Limit::Cells, open.cells)?;
                let cell = Cell::from(flow.take_text());
                if let Some(row) = open.rows.last_mut() {
                    row.push(cell);
                }
            }
            TagEnd::Table => {
                flow.push(Content::Table(Table::new(std::mem::take(&mut open.rows), 1)))
            }
            _ => {}
        }
        Ok(())
    }
}

fn open_or_close(tag: &str, kind: MarkKind, flow: &mut Flow) {
    if tag.starts_with("</") {
        flow.marks.pop_if(|mark| *mark == kind);
    } else {
        flow.marks.push(kind);
    }
}

fn inline_html(tag: &str, flow: &mut Flow) {
    let name = tag
        .trim_start_matches(['<', '/'])
        .split([' ', '\n', '/', '>'])
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    match name.as_str() {
        "br" => flow.text.break_line(),
        "del" | "s" | "strike" => open_or_close(tag, MarkKind::Struck, flow),
        "sup" => open_or_close(tag, MarkKind::Raised, flow),
        "sub" => open_or_close(tag, MarkKind::Lowered, flow),
        _ if INLINE_TAGS.contains(&name.as_str()) || tag.starts_with("<!--") => {}
        _ => flow.words(tag),
    }
}
