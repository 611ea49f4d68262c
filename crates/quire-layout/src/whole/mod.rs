//! What needs the whole document: furniture, headings and their levels, lists, hyphens, and
//! paragraphs that run on.

mod furniture;
mod headings;
mod hyphens;
mod lists;
mod roles;
mod run_on;

use quire_document::{BULLET, Block, Content, Document, Picture, Rect, Text};

use crate::draft::{Body, Frame, PageDraft, Prose};
use crate::label::{is_bullet, split_list_label};
use crate::{OutlineEntry, Style};
use hyphens::Vocabulary;

/// An item of a page, with what has been decided of it.
struct Entry {
    /// An index into the pages.
    page: usize,
    bounds: Rect,
    body: Body,
    role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// An ordinary paragraph, or whatever is not prose.
    Body,
    RunOn,
    Furniture,
    Heading(u8),
    ListItem {
        depth: u8,
    },
    Caption,
    Footnote,
    Code,
    /// A line of a table of contents.
    Contents,
}

impl Entry {
    fn prose(&self) -> Option<&Prose> {
        if let Body::Prose(prose) = &self.body { Some(prose) } else { None }
    }

    /// The prose of an entry whose role is still open.
    fn undecided(&self) -> Option<&Prose> {
        self.prose().filter(|_| self.role == Role::Body)
    }
}

/// Adds the pages, with their blocks and warnings, to `document`.
pub fn finish(drafts: Vec<PageDraft>, outline: &[OutlineEntry], document: &mut Document) {
    let body = body_style(&drafts);
    let mut frames: Vec<Frame> = Vec::new();
    let mut entries = Vec::new();
    for (page, draft) in drafts.into_iter().enumerate() {
        entries.extend(draft.items.into_iter().map(|item| Entry {
            page,
            bounds: item.bounds,
            body: item.body,
            role: Role::Body,
        }));
        frames.push(draft.frame);
        document.pages.push(draft.page);
        document.warnings.extend(draft.warnings);
    }
    furniture::mark(&mut entries, &frames, &body);
    roles::mark(&mut entries, &frames, &body);
    headings::mark(&mut entries, outline, &body);
    lists::mark(&mut entries);
    let vocabulary =
        Vocabulary::of(entries.iter().filter_map(Entry::prose).map(|prose| &prose.lines[..]));
    for entry in run_on::join(entries, &vocabulary) {
        let (page, bounds) =
            (Some(entry.page as u32 + 1), Some(frames[entry.page].box_on_page(entry.bounds)));
        document.blocks.push(Block { page, bounds, content: content(entry, &vocabulary) });
    }
}

/// The style of most of the running text.
fn body_style(drafts: &[PageDraft]) -> Style {
    // Text in paragraphs counts for more than labels and the small print of notes.
    let weight = |prose: &Prose| {
        (prose.length() as f32 * prose.style.size.min(12.0).powi(2)) as usize
            * prose.lines.len().min(3)
    };
    Style::dominant(
        drafts.iter().flat_map(PageDraft::prose).map(|prose| (prose.style, weight(prose))),
    )
    .0
}

fn content(entry: Entry, vocabulary: &Vocabulary) -> Content {
    let prose = match entry.body {
        Body::Prose(prose) => prose,
        Body::Picture { mime, data } => {
            return Content::Picture(Picture { mime, data, ..Picture::default() });
        }
    };
    let joined = vocabulary.join(&prose.lines);
    let text = Text::from(joined.as_str());
    match entry.role {
        Role::Body | Role::Contents => Content::Paragraph(text),
        Role::RunOn => Content::RunOn(text),
        Role::Furniture => Content::Furniture(text),
        Role::Heading(level) => Content::Heading { level, text },
        Role::Caption => Content::Caption(text),
        Role::Footnote => Content::Footnote { label: String::new(), text },
        Role::Code => Content::Code { language: String::new(), text: prose.lines.join("\n") },
        Role::ListItem { depth } => {
            let (label, rest) = split_list_label(&joined).unwrap_or(("", &joined));
            Content::ListItem {
                depth,
                label: if is_bullet(label) { BULLET } else { label }.to_owned(),
                text: rest.into(),
            }
        }
    }
}
