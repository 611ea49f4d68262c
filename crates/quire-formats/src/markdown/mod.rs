//! Markdown and the notes of Obsidian and its like.

mod front_matter;

use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use quire_document::{
    BULLET, Cell, Content, Document, Format, MarkKind, Table, Text, TextBuilder, Warning,
    WarningKind,
};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_WIKILINKS);

pub(crate) fn read(note: &str) -> Document {
    let (metadata, body) = front_matter::split(note).unwrap_or((Default::default(), note));
    let mut reader =
        Reader::new(Document { metadata, ..Document::new(Format::Markdown, "markdown") });
    for (event, range) in Parser::new_ext(body, OPTIONS).into_offset_iter() {
        reader.event(event, &body[range]);
    }
    let mut document = reader.document;
    for names in [&mut document.metadata.tags, &mut document.metadata.links] {
        let mut seen = HashSet::new();
        names.retain(|name| !name.is_empty() && seen.insert(name.clone()));
    }
    document
}

/// The note that `Note#Heading|shown words` links to.
fn linked_note(target: &str) -> String {
    target.split(['#', '|']).next().unwrap_or_default().trim_end_matches('\\').trim().to_owned()
}

fn tags(text: &Text) -> impl Iterator<Item = String> {
    let words = text
        .pieces()
        .filter(|(_, mark)| mark.is_none())
        .flat_map(|(range, _)| text.as_str()[range].split_whitespace());
    let names = words.filter_map(|word| {
        word.strip_prefix('#')?.split(|c: char| !c.is_alphanumeric() && !"-_/".contains(c)).next()
    });
    names.filter(|name| name.contains(char::is_alphabetic)).map(str::to_owned)
}

struct Reader {
    document: Document,
    text: TextBuilder,
    /// The code or HTML block being read.
    verbatim: Option<String>,
    language: String,
    /// The marks around the current words, innermost last; `None` for a span that leaves no mark.
    marks: Vec<Option<MarkKind>>,
    /// For each open list, the number of its last item.
    lists: Vec<Option<u64>>,
    /// The label of the item or footnote whose first paragraph is still to come.
    item_label: Option<String>,
    note_label: Option<String>,
    quote_depth: usize,
    picture_depth: usize,
    rows: Vec<Vec<Cell>>,
}

impl Reader {
    fn new(document: Document) -> Self {
        Self {
            document,
            text: TextBuilder::default(),
            verbatim: None,
            language: String::new(),
            marks: Vec::new(),
            lists: Vec::new(),
            item_label: None,
            note_label: None,
            quote_depth: 0,
            picture_depth: 0,
            rows: Vec::new(),
        }
    }

    fn event(&mut self, event: Event, source: &str) {
        match event {
            Event::Start(tag) => self.start(tag, source),
            Event::End(tag) => self.end(tag),
            _ if self.picture_depth > 0 => {}
            Event::InlineHtml(tag) if tag.to_ascii_lowercase().starts_with("<br") => {
                self.text.break_line()
            }
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.words(&words)
            }
            Event::Code(code) if matches!(self.marks.last(), Some(Some(_))) => self.words(&code),
            Event::Code(code) => self.text.push_marked(&code, MarkKind::Code),
            Event::DisplayMath(tex) if self.text.is_empty() && self.rows.is_empty() => {
                self.document.push(Content::Formula(tex.into_string()));
            }
            Event::InlineMath(tex) | Event::DisplayMath(tex) => {
                self.text.push_marked(&tex, MarkKind::Formula)
            }
            Event::FootnoteReference(label) => {
                self.text.push_marked(&label, MarkKind::NoteReference)
            }
            Event::SoftBreak => self.text.push(" "),
            Event::HardBreak => self.text.break_line(),
            Event::Rule | Event::TaskListMarker(_) => self.end_paragraph(),
        }
    }

    fn words(&mut self, words: &str) {
        let mut marks = self.marks.iter().flatten();
        match (
            &mut self.verbatim,
            marks.clone().find(|mark| **mark == MarkKind::Struck).or(marks.next_back()),
        ) {
            (Some(block), _) => block.push_str(words),
            (None, Some(mark)) => self.text.push_marked(words, mark.clone()),
            (None, None) => self.text.push(words),
        }
    }

    fn start(&mut self, tag: Tag, source: &str) {
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Superscript | Tag::Subscript => {}
            Tag::Strikethrough => self.marks.push(Some(MarkKind::Struck)),
            Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. } => {
                self.document.metadata.links.push(linked_note(&dest_url));
                self.marks.push(None);
            }
            Tag::Link { dest_url, .. } => {
                self.marks.push(Some(MarkKind::Link(dest_url.into_string())))
            }
            Tag::Image { link_type, dest_url, .. } => {
                self.picture_depth += 1;
                if matches!(link_type, LinkType::WikiLink { .. }) {
                    self.document.metadata.links.push(linked_note(&dest_url));
                }
                let detail = "a picture or file that the note only names was not opened";
                self.document.warn_once(Warning::new(WarningKind::SkippedContent, detail));
            }
            block => {
                // The items of a tight list hold their words without a paragraph around them.
                self.end_paragraph();
                self.start_block(block, source);
            }
        }
    }

    fn start_block(&mut self, tag: Tag, source: &str) {
        match tag {
            Tag::List(_) => self.lists.push(None),
            Tag::Item => self.item_label = Some(self.label_of_item(source)),
            Tag::BlockQuote(_) => self.quote_depth += 1,
            Tag::FootnoteDefinition(label) => self.note_label = Some(label.into_string()),
            Tag::CodeBlock(kind) => {
                self.language = if let CodeBlockKind::Fenced(info) = kind {
                    info.into_string()
                } else {
                    String::new()
                };
                self.verbatim = Some(String::new());
            }
            Tag::HtmlBlock => self.verbatim = Some(String::new()),
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            _ => {}
        }
    }

    /// The author's own number, unless every item is written `1.` for the viewer to count.
    fn label_of_item(&mut self, source: &str) -> String {
        let source = source.trim_start();
        let digits = source.bytes().take_while(u8::is_ascii_digit).count();
        let (Ok(written), Some(last)) = (source[..digits].parse::<u64>(), self.lists.last_mut())
        else {
            return BULLET.to_owned();
        };
        let number = last.filter(|_| written <= 1).map_or(written, |last| last + 1);
        *last = Some(number);
        format!("{number}{}", if source[digits..].starts_with(')') { ')' } else { '.' })
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strikethrough | TagEnd::Link => drop(self.marks.pop()),
            TagEnd::Image => self.picture_depth -= 1,
            TagEnd::Paragraph | TagEnd::Item => self.end_paragraph(),
            TagEnd::List(_) => (_, self.item_label) = (self.lists.pop(), None),
            TagEnd::BlockQuote(_) => self.quote_depth -= 1,
            TagEnd::FootnoteDefinition => self.note_label = None,
            TagEnd::Heading(level) => {
                let text = self.take_text();
                self.document.push(Content::Heading { level: level as u8, text });
            }
            TagEnd::CodeBlock => {
                let (language, text) =
                    (std::mem::take(&mut self.language), self.verbatim.take().unwrap_or_default());
                self.document.push(Content::Code { language, text });
            }
            TagEnd::HtmlBlock => {
                self.text.push(&self.verbatim.take().unwrap_or_default());
                self.end_paragraph();
            }
            TagEnd::TableCell => {
                let cell = Cell::from(self.take_text());
                self.rows.last_mut().into_iter().for_each(|row| row.push(cell.clone()));
            }
            TagEnd::Table => {
                self.document.push(Content::Table(Table::new(std::mem::take(&mut self.rows), 1)))
            }
            _ => {}
        }
    }

    fn take_text(&mut self) -> Text {
        let text = std::mem::take(&mut self.text).finish();
        self.document.metadata.tags.extend(tags(&text));
        text
    }

    fn end_paragraph(&mut self) {
        let text = self.take_text();
        if text.is_empty() {
            return;
        }
        let content = match (self.note_label.take(), self.lists.len()) {
            (Some(label), _) => Content::Footnote { label, text },
            (None, 0) if self.quote_depth > 0 => Content::Quote(text),
            (None, 0) => Content::Paragraph(text),
            (None, lists) => {
                let depth = u8::try_from(lists - 1).unwrap_or(u8::MAX);
                Content::ListItem { depth, label: self.item_label.take().unwrap_or_default(), text }
            }
        };
        self.document.push(content);
    }
}
