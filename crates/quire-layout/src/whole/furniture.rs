//! Running headers and footers, page numbers, stamps and watermarks.
//!
//! Furniture leaves the text, so doubt keeps a line in: it must recur, be a page number, be tagged
//! as an artifact, or, in a document too short for anything to recur, be small and well apart.

use std::collections::HashMap;

use quire_document::{Lexicon, Rect};
use quire_outline::{Label, ends_sentence, is_roman, starts_caption};

use super::{Entry, Role};
use crate::draft::{Frame, ItemContent, Placement, Prose};
use crate::{Ems, Points};
use crate::{Style, Tag};

/// Recurring text may move this much from page to page.
const DRIFT: Points = Points(6.0);
/// Left and right pages alternate, and a chapter's first page often has no header.
const FARTHEST_REPEAT_PAGES: usize = 4;
/// Recurring text this close to an edge is furniture even if the body crowds it. A share of the height.
const EDGE_SHARE: f32 = 0.12;
/// Text that cannot be seen to recur must be this close to an edge, and this far from the body.
const LONE_EDGE_SHARE: f32 = 0.1;
const LONE_GAP: Ems = Ems(1.1);
/// With this many pages, a running header would be seen to recur.
const PAGES_TO_RECUR: usize = 4;
/// Type this many times the body's size is a heading, whatever stands beside it.
const LARGEST_RATIO: f32 = 1.3;
/// Turned text this many times the body's size is a watermark.
const WATERMARK_RATIO: f32 = 2.0;

pub(super) fn mark(entries: &mut Vec<Entry>, frames: &[Frame], body: &Style) {
    let mut recurring: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        let frame = &frames[entry.page.position()];
        let Some(prose) = entry.prose().filter(|prose| prose.placement != Placement::Plain) else {
            continue;
        };
        let from_edge = entry.bounds.bottom.min(frame.height - entry.bounds.top) / frame.height;
        let in_margin = matches!(prose.placement, Placement::Head | Placement::Foot);
        let is_large = prose.style.size > WATERMARK_RATIO * body.size;
        if in_margin || from_edge < EDGE_SHARE || prose.placement == Placement::Turned {
            recurring.entry(signature(prose, body)).or_default().push(index);
        }
        let at_side =
            entry.bounds.right.min(frame.width - entry.bounds.left) < LONE_EDGE_SHARE * frame.width;
        let is_stamp = prose.placement == Placement::Turned
            && (at_side
                || is_large
                    && (prose.style.is_pale()
                        || entry.bounds.width().min(entry.bounds.height())
                            > 2.0 * prose.style.size));
        let is_lone = in_margin
            && frames.len() < PAGES_TO_RECUR
            && from_edge < LONE_EDGE_SHARE
            && is_small_and_apart(prose, body);
        let is_artifact = prose.tag == Tag::Artifact && (in_margin || from_edge < LONE_EDGE_SHARE);
        if is_stamp || is_lone || is_artifact || (in_margin && is_page_number(prose)) {
            entry.role = Role::Furniture;
        }
    }
    for places in recurring.values() {
        let from_edge = |entry: &Entry| {
            if entry.bounds.top < frames[entry.page.position()].height / 2.0 {
                entry.bounds.top
            } else {
                entry.bounds.top - frames[entry.page.position()].height
            }
        };
        for (position, index) in places.iter().enumerate() {
            let page = entries[*index].page;
            let later = places[position + 1..].iter().copied().take_while(|other| {
                entries[*other].page.position() <= page.position() + FARTHEST_REPEAT_PAGES
            });
            let again = later.into_iter().find(|other| {
                entries[*other].page > page
                    && (from_edge(&entries[*other]) - from_edge(&entries[*index])).abs() < DRIFT
            });
            let is_apart = |at: usize| {
                entries[at].prose().is_some_and(|prose| {
                    matches!(prose.placement, Placement::Head | Placement::Foot)
                })
            };
            if let Some(again) = again.filter(|again| {
                is_apart(*again) && is_apart(*index) || places.len() * 2 > frames.len()
            }) {
                entries[*index].role = Role::Furniture;
                entries[again].role = Role::Furniture;
            }
        }
    }
    extend_along_margins(entries, body);
    mark_trailing_numbers(entries, frames);
    drop_repeated_pictures(entries, frames);
}

/// A text with its numbers blanked. A heading keeps them: `Chapter 3` does not repeat `Chapter 2`.
fn signature(prose: &Prose, body: &Style) -> String {
    let is_division =
        Label::of(prose.first_line()).is_some_and(|label| label.division_kind().is_some());
    let keeps_numbers = prose.style.size > body.size * 1.15
        || is_division
        || starts_caption(prose.first_line())
        || ends_sentence(prose.last_line());
    prose
        .lines
        .concat()
        .chars()
        .filter(|letter| !letter.is_whitespace() && (keeps_numbers || !letter.is_numeric()))
        .collect()
}

/// As in `7`, `- 7 -`, `vii`, `Page 7 of 20` and `Strona 7 z 20`.
fn is_page_number(prose: &Prose) -> bool {
    let line = prose.first_line().to_lowercase();
    let mut words =
        line.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_number = |word: &str| {
        (word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_digit())) || is_roman(word)
    };
    let is_filler = |word: &str| Lexicon::has(|lexicon| lexicon.page_words, word);
    let numbers = words.clone().filter(|word| is_number(word)).count();
    prose.lines.len() == 1
        && (1..=2).contains(&numbers)
        && !line.contains(['§', '%', ','])
        && words.all(|word| is_number(word) || is_filler(word))
}

fn is_small_and_apart(prose: &Prose, body: &Style) -> bool {
    let gap =
        if prose.placement == Placement::Head { prose.space_below } else { prose.space_above };
    let is_note = prose.placement == Placement::Foot
        && super::roles::starts_note(prose.first_line())
        && ends_sentence(prose.last_line());
    let is_small = prose.style.size < body.size && !prose.style.same_size(body);
    let ends = [prose.first_line().split(' ').next(), prose.last_line().rsplit(' ').next()];
    let is_numbered = prose.style.same_size(body)
        && !prose.style.bold
        && ends.into_iter().flatten().any(|word| word.parse::<u16>().is_ok());
    (is_small || is_numbered)
        && gap > LONE_GAP.at(body.size)
        && !is_note
        && !starts_caption(prose.first_line())
}

/// What shares a margin's line with furniture, or lies outside it, is furniture too, such as a
/// section's name beside the page number.
fn extend_along_margins(entries: &mut [Entry], body: &Style) {
    let placement = |entry: &Entry| {
        entry
            .prose()
            .map(|prose| prose.placement)
            .filter(|placement| matches!(placement, Placement::Head | Placement::Foot))
    };
    for margin in entries.chunk_by_mut(|a, b| a.page == b.page && placement(a) == placement(b)) {
        let Some(side) = placement(&margin[0]) else { continue };
        let known: Vec<Rect> = margin
            .iter()
            .filter(|entry| entry.role == Role::Furniture)
            .map(|entry| entry.bounds)
            .collect();
        for entry in margin {
            let is_modest = entry.prose().is_some_and(|prose| {
                prose.style.size < body.size * LARGEST_RATIO && prose.lines.len() == 1
            });
            let is_outside = |bounds: &Rect| {
                if side == Placement::Head {
                    entry.bounds.top < bounds.bottom
                } else {
                    entry.bounds.bottom > bounds.top
                }
            };
            if is_modest && known.iter().any(is_outside) {
                entry.role = Role::Furniture;
            }
        }
    }
}

/// A page number that follows a short page's text, or stands above a stamp, is outside the margin.
fn mark_trailing_numbers(entries: &mut [Entry], frames: &[Frame]) {
    for page in entries.chunk_by_mut(|a, b| a.page == b.page) {
        let lowest = page
            .iter_mut()
            .filter(|entry| entry.role != Role::Furniture)
            .max_by(|a, b| a.bounds.bottom.total_cmp(&b.bounds.bottom));
        let Some(entry) =
            lowest.filter(|entry| entry.bounds.top > frames[entry.page.position()].height / 2.0)
        else {
            continue;
        };
        let is_bare_number = |prose: &Prose| {
            prose.placement == Placement::Flow && prose.length() <= 3 && is_page_number(prose)
        };
        if entry.prose().is_some_and(|prose| {
            is_bare_number(prose) && prose.space_above > LONE_GAP.at(prose.style.size)
        }) {
            entry.role = Role::Furniture;
        }
    }
}

/// Keeps only the first of a logo that stands in the margin of page after page.
fn drop_repeated_pictures(entries: &mut Vec<Entry>, frames: &[Frame]) {
    let mut seen = std::collections::HashSet::new();
    entries.retain(|entry| {
        let Rect { left, top, right, bottom } = entry.bounds;
        let height = frames[entry.page.position()].height;
        let is_logo = matches!(entry.content, ItemContent::Picture { .. })
            && bottom.min(height - top) < EDGE_SHARE * height;
        !is_logo || seen.insert([left, top, right, bottom].map(|edge| edge.round() as i32))
    });
}
