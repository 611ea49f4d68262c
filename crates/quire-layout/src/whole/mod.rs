//! What needs the whole document: furniture, headings and their levels, lists, hyphens, and
//! paragraphs that run on.

mod furniture;
mod headings;
mod hyphens;
mod lists;
mod roles;
mod run_on;
mod tables;

use quire_document::{
    BULLET, Block, Content, Document, MarkKind, PageIndex, Picture, Rect, Text, TextBuilder,
};
use quire_outline::{Reason, is_bullet, split_list_label};

use crate::Points;
use crate::draft::{Frame, ItemContent, PageDraft, Prose};
use crate::{OutlineEntry, Style};
use hyphens::Vocabulary;

/// The largest type in which books and letters are set.
const ORDINARY_SIZE: Points = Points(12.0);
const SHORTEST_BODY_CHARS: usize = 120;

/// An item of a page, with what has been decided of it.
struct Entry {
    page: PageIndex,
    bounds: Rect,
    content: ItemContent,
    role: Role,
    reason: Option<Reason>,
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
        if let ItemContent::Prose(prose) = &self.content { Some(prose) } else { None }
    }

    fn is_on_page_after(&self, earlier: PageIndex) -> bool {
        self.page.position() == earlier.position() + 1
    }

    /// The lines of its prose, or of each of its cells.
    fn paragraphs(&self) -> impl Iterator<Item = &[String]> + Clone {
        let rows = if let ItemContent::Table(grid) = &self.content { &grid.rows[..] } else { &[] };
        self.prose()
            .map(|prose| &prose.lines[..])
            .into_iter()
            .chain(rows.iter().flatten().map(|cell| &cell.lines[..]))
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
    for (page, draft) in (0..).map(PageIndex).zip(drafts) {
        entries.extend(draft.items.into_iter().map(|item| Entry {
            page,
            bounds: item.bounds,
            content: item.content,
            role: Role::Body,
            reason: None,
        }));
        frames.push(draft.frame);
        document.pages.push(draft.page);
        document.warnings.extend(draft.warnings);
    }
    furniture::mark(&mut entries, &frames, &body);
    roles::mark(&mut entries, &frames, &body);
    let stated_title = document.metadata.title.take();
    let own_title = headings::mark(&mut entries, outline, stated_title.as_deref(), &frames, &body);
    document.metadata.title = stated_title.or(own_title);
    lists::mark(&mut entries);
    tables::repeat_headers(&mut entries);
    let vocabulary = Vocabulary::of(entries.iter().flat_map(Entry::paragraphs));
    for mut entry in run_on::join(entries, &vocabulary) {
        let recognised = match &mut entry.content {
            ItemContent::Picture { text, .. } => std::mem::take(text),
            _ => Vec::new(),
        };
        let frame = &frames[entry.page.position()];
        let page = Some(entry.page.number().get());
        let bounds = Some(frame.box_on_page(entry.bounds));
        let reason = entry.reason.map(|reason| reason.to_string());
        document.blocks.push(Block {
            page,
            bounds,
            reason,
            ..block_content(entry, frame, &vocabulary).into()
        });
        let recognised = recognised
            .iter()
            .map(|paragraph| Block::picture_text(&paragraph.text, paragraph.quality));
        document.blocks.extend(recognised.map(|block| Block { page, bounds, ..block }));
    }
}

/// The style of most of the running text.
fn body_style(drafts: &[PageDraft]) -> Style {
    let weighed =
        drafts.iter().flat_map(|draft| &draft.items).filter_map(|item| match &item.content {
            // Text in paragraphs counts for more than labels, cells and the small print of notes.
            ItemContent::Prose(prose) => {
                Some((prose.style, prose.length() * prose.lines.len().min(3)))
            }
            ItemContent::Table(grid) => Some((
                grid.style,
                grid.rows
                    .iter()
                    .flatten()
                    .flat_map(|cell| &cell.lines)
                    .map(String::len)
                    .sum::<usize>()
                    / 2,
            )),
            ItemContent::Picture { .. } => None,
        });
    let by_area = |(style, length): (Style, usize)| {
        (style, length * style.size.min(ORDINARY_SIZE.0).powi(2) as usize)
    };
    let (commonest, _) = Style::dominant(weighed.clone().map(by_area));
    // Where notes outweigh the text that they belong to, the text is still the body.
    let is_larger = |style: &Style| {
        style.size > commonest.size && !style.same_size(&commonest) && style.size <= ORDINARY_SIZE
    };
    let paragraphs = drafts
        .iter()
        .flat_map(PageDraft::prose)
        .filter(|prose| prose.lines.len() >= 3 && is_larger(&prose.style));
    let larger = paragraphs.map(|prose| (prose.style, 3 * prose.length()));
    let has_weight = larger.clone().map(|(_, weight)| weight).sum::<usize>() * 5
        > weighed.map(|(_, weight)| weight).sum();
    let (commonest_larger, _) = Style::dominant(larger);
    let style = if has_weight { commonest_larger } else { commonest };
    // A title page or a poster has no running text to compare its headings with.
    let length: usize = drafts
        .iter()
        .flat_map(PageDraft::prose)
        .filter(|prose| prose.style.same_size(&style))
        .map(Prose::length)
        .sum();
    if length < SHORTEST_BODY_CHARS && style.size > ORDINARY_SIZE {
        Style { size: ORDINARY_SIZE.0, bold: false, ..style }
    } else {
        style
    }
}

fn block_content(entry: Entry, frame: &Frame, vocabulary: &Vocabulary) -> Content {
    let prose = match entry.content {
        ItemContent::Prose(prose) => prose,
        ItemContent::Table(grid) => return Content::Table(tables::table(grid, frame, vocabulary)),
        ItemContent::Picture { mime, data, .. } => {
            return Content::Picture(Picture { mime, data, ..Picture::default() });
        }
    };
    let joined = vocabulary.join(&prose.lines);
    let text = Text::from(joined.as_str());
    match entry.role {
        Role::Body => Content::Paragraph(text),
        Role::Contents => Content::Paragraph(with_leaders_marked(&joined)),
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

fn with_leaders_marked(entry: &str) -> Text {
    let is_leader = |letter: char| matches!(letter, '.' | '…' | '·' | ' ');
    let before_number = entry.trim_end_matches(|letter| !is_leader(letter));
    let title = before_number.trim_end_matches(is_leader);
    let leader = &before_number[title.len()..];
    if leader.trim().len() < "...".len() {
        return entry.into();
    }
    let mut text = TextBuilder::default();
    text.push(title);
    text.push_marked(&format!(" {leader} "), MarkKind::Leader);
    text.push(&entry[before_number.len()..]);
    text.finish()
}
