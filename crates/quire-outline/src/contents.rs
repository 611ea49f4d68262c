//! A table of contents, read as pointers to the headings that it lists.

use std::collections::{BTreeMap, HashMap};

use quire_document::PageNumber;

use crate::draft::Draft;
use crate::labels::{Label, Number, Scheme};
use crate::look::Look;
use crate::pointers::{Name, Pointer, names_in};
use crate::{Kind, Passage, Stated};

/// An entry that starts this much further in lies under the one before. In ems.
const INDENT: f32 = 0.45;
/// A title that stands more often than this says nothing of how pages are numbered.
const MOST_NAMESAKES: usize = 8;

struct Entry<'a> {
    title: &'a str,
    printed_page: Option<u32>,
    number: Option<Number>,
    indent: f32,
    look: Look,
}

pub(crate) fn pointers<'a>(draft: &Draft<'a>) -> Vec<Pointer<'a>> {
    let listed = draft.passages.iter().filter(|passage| passage.cues.stated == Stated::Contents);
    let entries: Vec<Entry> = listed.filter(|passage| passage.page.is_some()).map(entry).collect();
    let Some(offset) = page_offset(draft, &entries) else { return Vec::new() };
    let levels = levels(&entries);
    let is_flat = levels.iter().all(|level| *level == 1);
    let mut pointers = Vec::new();
    let mut next_page = None;
    // A part's title has no page number of its own, and stands where its first entry does.
    for (entry, level) in entries.iter().zip(levels).rev() {
        next_page = entry.printed_page.or(next_page);
        let Some(page) = next_page.and_then(|printed| printed.checked_add_signed(offset)) else {
            continue;
        };
        let level = Some(level).filter(|_| !is_flat);
        pointers.push(Pointer { title: entry.title, page: PageNumber::new(page), level });
    }
    pointers.reverse();
    pointers
}

fn entry<'a>(passage: &'a Passage) -> Entry<'a> {
    let is_leader = |letter: char| letter.is_whitespace() || matches!(letter, '.' | '…' | '·');
    let text = &*passage.text;
    let before_number = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_label = Label::of(text)
        .is_some_and(|label| label.division_kind().is_some() && label.rest.is_empty());
    let printed_page = text[before_number.len()..].parse().ok().filter(|_| !is_label);
    let title =
        if printed_page.is_some() { before_number } else { text }.trim_end_matches(is_leader);
    let label = Label::of(title).filter(|label| label.scheme == Scheme::Decimal);
    let cues = &passage.cues;
    Entry {
        title,
        printed_page,
        number: label.and_then(|label| label.number),
        indent: cues.indent,
        look: Look::of(title, cues.typeface, false, &cues.typeface),
    }
}

/// What most printed page numbers lack of their pages' places in the file.
fn page_offset(draft: &Draft, entries: &[Entry]) -> Option<i32> {
    if entries.is_empty() {
        return None;
    }
    let mut pages: HashMap<String, Vec<PageNumber>> = HashMap::new();
    for (first, found) in &draft.found {
        pages
            .entry(Name::of(&found.text).unlabelled)
            .or_default()
            .extend(draft.passages[*first].page);
    }
    for table in draft.passages.iter().filter(|passage| passage.kind == Kind::Table) {
        for cell in names_in(table) {
            pages.entry(Name::of(cell).unlabelled).or_default().extend(table.page);
        }
    }
    let mut votes: BTreeMap<i32, usize> = BTreeMap::new();
    for entry in entries {
        let found = pages.get(&Name::of(entry.title).unlabelled);
        let found = found.filter(|pages| pages.len() <= MOST_NAMESAKES);
        if let (Some(printed), Some(found)) = (entry.printed_page, found) {
            for offset in found.iter().filter_map(|page| page.get().checked_signed_diff(printed)) {
                *votes.entry(offset).or_default() += 1;
            }
        }
    }
    votes.into_iter().max_by_key(|(_, votes)| *votes).map(|(offset, _)| offset)
}

fn levels(entries: &[Entry]) -> Vec<u8> {
    let mut open: Vec<&Entry> = Vec::new();
    let mut levels = Vec::new();
    for entry in entries {
        while open.last().is_some_and(|outer| !holds(outer, entry)) {
            open.pop();
        }
        open.push(entry);
        levels.push(u8::try_from(open.len()).unwrap_or(u8::MAX));
    }
    levels
}

fn holds(outer: &Entry, inner: &Entry) -> bool {
    if let (Some(outer), Some(inner)) = (outer.number, inner.number) {
        return outer.holds(&inner);
    }
    let shift = (inner.indent - outer.indent) / inner.look.typeface.size.max(1.0);
    let by_type = outer
        .look
        .by_size(&inner.look)
        .then(outer.look.typeface.bold.cmp(&inner.look.typeface.bold));
    if shift.abs() > INDENT { shift > 0.0 && by_type.is_ge() } else { by_type.is_gt() }
}
