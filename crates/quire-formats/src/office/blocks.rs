//! `anydoc`'s tree to our flat blocks.

use std::collections::{HashMap, VecDeque};

use anydoc::model::{self as source, CellSlot, ImageSource, Inline, LinkTarget, TableKind};
use quire_document::{
    BULLET, Block, Cell, Content, Document, Format, HeadingSearch, MarkKind, Picture, Table, Text,
    TextBuilder, Warning, WarningKind, flatten,
};
use quire_outline::{Cues, Stated, Typeface};

use crate::tally::Tally;

pub(super) fn convert(source: &source::Document, document: &mut Document) {
    let notes = source.notes.iter().map(|note| (note.id.as_str(), (note, None))).collect();
    let mut converter = Converter {
        source,
        document,
        notes,
        due_notes: VecDeque::new(),
        note_count: 0,
        pictures: Vec::new(),
        blocks: Vec::new(),
    };
    for block in &source.blocks {
        converter.block(block, Place::Body);
        // A note beside its paragraph lands in the same chunk.
        converter.write_due_notes();
    }
    for note in &source.notes {
        converter.note_label(&note.id);
        converter.write_due_notes();
    }
    let blocks = converter.blocks.into_iter();
    if document.format == Format::Doc {
        document.blocks = blocks.map(undecided).collect();
        document.heading_search = HeadingSearch::All;
    } else {
        document.blocks = blocks.map(|(content, _)| content.into()).collect();
    }
}

/// A heading as a paragraph that states its level.
fn undecided((content, cues): (Content, Cues)) -> Block {
    match content {
        Content::Heading { level, text } => {
            Block::cued(Content::Paragraph(text), Cues { stated: Stated::Style(level), ..cues })
        }
        content => Block::cued(content, cues),
    }
}

/// Of a paragraph's type, `anydoc` tells only bold and italic.
fn cues(inlines: &[Inline], label: &str) -> Cues {
    let mut tally = Tally::default();
    count(inlines, &mut tally);
    tally.cues(label, Typeface::default())
}

fn count(inlines: &[Inline], tally: &mut Tally) {
    for inline in inlines {
        match inline {
            Inline::Text { text, style } => {
                let typeface =
                    Typeface { bold: style.bold, italic: style.italic, ..Typeface::default() };
                tally.add(text, typeface);
            }
            Inline::Link { content, .. } => count(content, tally),
            Inline::LineBreak => tally.end_word(),
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
enum Place {
    Body,
    Quote,
    Item { depth: u8 },
}

struct Converter<'a> {
    source: &'a source::Document,
    document: &'a mut Document,
    /// Each note, with its number once the text has referred to it.
    notes: HashMap<&'a str, (&'a source::Note, Option<usize>)>,
    due_notes: VecDeque<(usize, &'a source::Note)>,
    note_count: usize,
    /// Met inside the block that is being built, and written after it.
    pictures: Vec<Picture>,
    blocks: Vec<(Content, Cues)>,
}

impl Converter<'_> {
    fn each_block(&mut self, blocks: &[source::Block], place: Place) {
        for block in blocks {
            self.block(block, place);
        }
    }

    fn block(&mut self, block: &source::Block, place: Place) {
        match block {
            source::Block::Heading { level, content, .. } => {
                let text = self.text(content);
                self.push_cued(Content::Heading { level: *level, text }, cues(content, ""));
            }
            source::Block::Paragraph(inlines) => {
                let text = self.text(inlines);
                let content = match place {
                    Place::Body => Content::Paragraph(text),
                    Place::Quote => Content::Quote(text),
                    Place::Item { depth } => {
                        Content::ListItem { depth, label: String::new(), text }
                    }
                };
                self.push_cued(content, cues(inlines, ""));
            }
            source::Block::List(list) => self.list(
                list,
                if let Place::Item { depth } = place { depth.saturating_add(1) } else { 0 },
            ),
            source::Block::Table(table)
                if table.kind == TableKind::Layout || table.is_single_cell() =>
            {
                for cell in cells(table.grid.iter().flatten()) {
                    self.each_block(&cell.blocks, place);
                }
            }
            source::Block::Table(table) => {
                let table = self.table(table);
                self.push(table);
            }
            source::Block::BlockQuote(blocks) => self.each_block(blocks, Place::Quote),
            source::Block::CodeBlock { lang, text } => {
                self.push(Content::Code {
                    language: lang.clone().unwrap_or_default(),
                    text: text.clone(),
                });
            }
            source::Block::Math(tex) => self.push(Content::Formula(plain_tex(tex))),
            source::Block::Rule => {}
        }
    }

    fn push(&mut self, content: Content) {
        self.push_cued(content, Cues::default());
    }

    fn push_cued(&mut self, content: Content, cues: Cues) {
        if !content.text().is_some_and(Text::is_empty) {
            self.blocks.push((content, cues));
        }
        for picture in self.pictures.drain(..) {
            self.blocks.push((Content::Picture(picture), Cues::default()));
        }
    }

    fn list(&mut self, list: &source::List, depth: u8) {
        for (label, item) in labelled(list) {
            let (inlines, rest) = match item.blocks.split_first() {
                Some((source::Block::Paragraph(inlines), rest)) => (&inlines[..], rest),
                _ => (&[][..], &item.blocks[..]),
            };
            let text = self.text(inlines);
            let cues = cues(inlines, &label);
            // A numbered clause may hold nothing but its sub-clauses, and is still cited by its number.
            let content = match text.is_empty() && list.ordered() {
                true => Content::Paragraph(label.as_str().into()),
                false => Content::ListItem { depth, label, text },
            };
            self.push_cued(content, cues);
            self.each_block(rest, Place::Item { depth });
        }
    }

    fn table(&mut self, table: &source::Table) -> Content {
        let mut cell = |cell: &source::Cell| {
            Cell::spanning(self.flattened(&cell.blocks), cell.row_span, cell.col_span)
        };
        let rows =
            table.grid.iter().map(|row| cells(row.iter()).map(&mut cell).collect()).collect();
        Content::Table(Table::new(rows, table.header_rows.max(1)))
    }

    /// Blocks as the one text of a cell or a note. Their pictures wait in `self.pictures`.
    fn flattened(&mut self, blocks: &[source::Block]) -> Text {
        let mut contents = Vec::new();
        for block in blocks {
            match block {
                source::Block::Heading { content, .. } | source::Block::Paragraph(content) => {
                    contents.push(Content::Paragraph(self.text(content)))
                }
                source::Block::List(list) => {
                    for (label, item) in labelled(list) {
                        let text = self.flattened(&item.blocks);
                        contents.push(Content::ListItem { depth: 0, label, text });
                    }
                }
                source::Block::Table(table) => contents.push(self.table(table)),
                source::Block::BlockQuote(blocks) => {
                    contents.push(Content::Quote(self.flattened(blocks)))
                }
                source::Block::CodeBlock { text, .. } => {
                    contents.push(Content::Code { language: String::new(), text: text.clone() })
                }
                source::Block::Math(tex) => contents.push(Content::Formula(plain_tex(tex))),
                source::Block::Rule => {}
            }
        }
        flatten(contents, &mut Vec::new())
    }

    fn text(&mut self, inlines: &[Inline]) -> Text {
        let mut text = TextBuilder::default();
        self.inlines(inlines, None, &mut text);
        text.finish()
    }

    fn inlines(&mut self, inlines: &[Inline], link: Option<&str>, out: &mut TextBuilder) {
        for inline in inlines {
            match inline {
                Inline::Text { text, style } => {
                    let marks = [
                        style.strike.then_some(MarkKind::Struck),
                        link.map(|target| MarkKind::Link(target.to_owned())),
                        style.code.then_some(MarkKind::Code),
                    ];
                    // `anydoc` sees no heights, so it was given raised and lowered figures in Unicode.
                    out.push_marking_shifts(text, &Vec::from_iter(marks.into_iter().flatten()));
                }
                Inline::Link { content, target: LinkTarget::External(target) } => {
                    self.inlines(content, Some(target), out)
                }
                Inline::Link { content, .. } => self.inlines(content, None, out),
                Inline::Image { alt, source } => self.picture(alt, source),
                Inline::NoteRef(id) => {
                    if let Some(label) = self.note_label(id) {
                        out.push_marked(&label.to_string(), MarkKind::NoteReference);
                    }
                }
                Inline::LineBreak => out.break_line(),
                Inline::Math(tex) => out.push_marked(&plain_tex(tex), MarkKind::Formula),
                Inline::Checkbox(checked) => {
                    out.push(&format!("{} ", source::checkbox_text(*checked)))
                }
                Inline::Anchor(_) => {}
            }
        }
    }

    fn picture(&mut self, description: &str, image: &ImageSource) {
        let asset =
            if let ImageSource::Asset(id) = image { self.source.assets.get(id.0) } else { None };
        let detail = match asset {
            Some(asset) if asset.media_type.starts_with("image/") => {
                self.pictures.push(Picture {
                    mime: asset.media_type.clone(),
                    data: asset.bytes.clone(),
                    description: description.to_owned(),
                });
                return;
            }
            Some(_) => "an embedded object was not read",
            None => "a picture that is linked or missing was not saved",
        };
        self.document.warn_once(Warning::new(WarningKind::SkippedContent, detail));
    }

    /// Numbers notes in the order in which the text refers to them.
    fn note_label(&mut self, id: &str) -> Option<usize> {
        let (note, label) = self.notes.get_mut(id)?;
        Some(*label.get_or_insert_with(|| {
            self.note_count += 1;
            self.due_notes.push_back((self.note_count, note));
            self.note_count
        }))
    }

    fn write_due_notes(&mut self) {
        while let Some((label, note)) = self.due_notes.pop_front() {
            let text = self.flattened(&note.blocks);
            self.push(Content::Footnote { label: label.to_string(), text });
        }
    }
}

fn cells<'a>(slots: impl Iterator<Item = &'a CellSlot>) -> impl Iterator<Item = &'a source::Cell> {
    slots.filter_map(|slot| if let CellSlot::Origin(cell) = slot { Some(cell) } else { None })
}

fn labelled(list: &source::List) -> impl Iterator<Item = (String, &source::ListItem)> {
    list.items.iter().enumerate().map(|(index, item)| {
        let label = match &item.marker_label {
            None if !list.ordered() => BULLET.to_owned(),
            Some(label) if !label.contains(char::is_alphanumeric) || label.trim() == "o" => {
                BULLET.to_owned()
            }
            Some(label) => label.trim().to_owned(),
            None => list.marker.label(list.start.saturating_add(index as u64)),
        };
        (label, item)
    })
}

/// Without the `\mathrm{}` around figures and signs, which are upright anyway.
fn plain_tex(tex: &str) -> String {
    let mut parts = tex.split("\\mathrm{");
    let unwrapped = |part: &str| match part.split_once('}') {
        Some((inner, rest))
            if !inner.contains(|letter: char| letter.is_alphabetic() || "\\{".contains(letter)) =>
        {
            format!("{inner}{rest}")
        }
        _ => format!("\\mathrm{{{part}"),
    };
    parts.next().map(str::to_owned).into_iter().chain(parts.map(unwrapped)).collect()
}
