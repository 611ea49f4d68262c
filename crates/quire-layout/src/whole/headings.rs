//! Headings, from the outline, structure tags, numbering and type, at levels that hold through the
//! whole document.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::{Entry, Role};
use crate::draft::{Body, Prose, Setting};
use crate::label::{Numbering, is_bullet, split_numbering};
use crate::script::ends_sentence;
use crate::{OutlineEntry, Style, Tag};

const MOST_LINES: usize = 3;
const MOST_CHARS: usize = 200;
/// Type this many times the body's size is larger, and this many times is much larger.
const LARGER: f32 = 1.1;
const MUCH_LARGER: f32 = 1.3;
/// The evidence that makes a heading; see [`evidence`].
const ENOUGH: f32 = 3.0;

pub(super) fn mark(entries: &mut Vec<Entry>, outline: &[OutlineEntry], body: &Style) {
    join_parts(entries, body);
    let bookmarks: HashMap<_, _> = outline
        .iter()
        .map(|entry| ((entry.page as usize - 1, letters(&entry.title)), entry.level))
        .collect();
    let mut found = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let Some(prose) = entry.undecided().filter(|prose| could_be_heading(prose)) else {
            continue;
        };
        let text = prose.lines.join(" ");
        let numbering = split_numbering(&text);
        let titles = [text.as_str(), numbering.map_or("", |(_, title)| title)].map(letters);
        let bookmarked = titles
            .into_iter()
            .filter(|title| !title.is_empty())
            .find_map(|title| bookmarks.get(&(entry.page, title)).copied());
        let next = entries[index + 1..].iter().find(|next| next.role != Role::Furniture);
        if evidence(prose, &text, next, bookmarked.is_some(), body) >= ENOUGH {
            let tagged = if let Tag::Heading(level) = prose.tag { Some(level) } else { None };
            found.push((
                index,
                Rank::of(prose, &text, numbering.map(|(numbering, _)| numbering)),
                tagged.or(bookmarked),
            ));
        }
    }
    let levels = levels(&found);
    for (index, rank, _) in found {
        entries[index].role = Role::Heading(levels[&rank]);
    }
    // "Chapter 2" is often set smaller than the title under it, but is no part of the section before.
    for index in 1..entries.len() {
        let is_label = entries[index - 1].prose().is_some_and(|prose| {
            prose.lines.len() == 1
                && matches!(split_numbering(prose.first_line()), Some((Numbering::Division(_), "")))
        });
        if let (true, Role::Heading(label), Role::Heading(title)) =
            (is_label, entries[index - 1].role, entries[index].role)
        {
            entries[index - 1].role = Role::Heading(label.min(title));
        }
    }
}

/// Joins a heading's number to its words, and the widely spaced lines of a title.
fn join_parts(entries: &mut Vec<Entry>, body: &Style) {
    entries.dedup_by(|lower, upper| {
        let (Some(first), Some(second)) = (upper.undecided(), lower.undecided()) else {
            return false;
        };
        let is_label = first.lines.len() == 1
            && split_numbering(&format!("{} ", first.first_line()))
                .is_some_and(|(_, title)| title.is_empty());
        let is_title =
            first.style.size > MUCH_LARGER * body.size && !ends_sentence(first.last_line());
        let is_set_apart =
            first.style.size > LARGER * body.size || (first.style.bold && !body.bold);
        let is_close = (0.0..first.style.size).contains(&(lower.bounds.top - upper.bounds.bottom))
            && upper.bounds.overlap_x(&lower.bounds) > 0.0;
        let is_bare_number =
            is_label && !first.first_line().contains(' ') && second.style.size > LARGER * body.size;
        let is_alike = (is_bare_number
            || first.style.looks_like(&second.style) && first.style.font == second.style.font)
            && split_numbering(second.first_line()).is_none();
        let joins = (is_label || is_title)
            && is_set_apart
            && is_close
            && is_alike
            && upper.page == lower.page
            && could_be_heading(first)
            && could_be_heading(second);
        if let (true, Body::Prose(first), Body::Prose(second)) =
            (joins, &mut upper.body, &mut lower.body)
        {
            first.lines.append(&mut second.lines);
            (first.space_below, first.style) = (second.space_below, second.style);
            upper.bounds = upper.bounds.union(&lower.bounds);
        }
        joins
    });
}

fn letters(title: &str) -> String {
    title.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn could_be_heading(prose: &Prose) -> bool {
    let bulleted = prose.first_line().split(' ').next().is_some_and(is_bullet);
    let is_upright = matches!(prose.setting, Setting::Flow | Setting::Head);
    is_upright
        && !bulleted
        && prose.lines.len() <= MOST_LINES + usize::from(prose.length() < MOST_CHARS / 2) * 2
        && prose.length() <= MOST_CHARS
}

fn is_capitals(text: &str) -> bool {
    text.chars().filter(|letter| letter.is_uppercase()).count() > 3
        && !text.contains(char::is_lowercase)
}

/// How much speaks for a heading. One strong sign, such as bold type, needs one weak one, such as space above.
fn evidence(
    prose: &Prose,
    text: &str,
    next: Option<&Entry>,
    bookmarked: bool,
    body: &Style,
) -> f32 {
    let style = &prose.style;
    let ratio = style.size / body.size;
    let numbering = split_numbering(text);
    let title = numbering.map_or(text, |(_, title)| title);
    let is_division = matches!(numbering, Some((Numbering::Division(_), _)));
    let is_pure = prose.purity > 0.8;
    let next_prose = next.and_then(Entry::prose);
    let letter_count = title.chars().filter(|letter| letter.is_alphabetic()).count();
    let has_words = letter_count >= 2
        && letter_count * 2 > title.chars().filter(|letter| *letter != ' ').count();
    let signs = [
        (bookmarked || prose.tag == Tag::SeenHeading, 3.0),
        (matches!(prose.tag, Tag::Heading(_)), 1.5),
        (ratio > 1.0 && !style.same_size(body), 1.0),
        (ratio >= LARGER, 1.0),
        (ratio >= MUCH_LARGER, 1.5),
        (style.bold && !body.bold && is_pure, 2.0),
        (is_capitals(title), 1.5),
        (style.italic && !body.italic && is_pure, 0.5),
        (!style.same_color(body) && is_pure, 1.0),
        (style.font != body.font && !style.bold && !style.italic && is_pure, 0.5),
        (numbering.is_some(), 0.5),
        (
            matches!(numbering, Some((Numbering::Decimal(2..), _)))
                && title.starts_with(char::is_uppercase),
            1.0,
        ),
        (is_division && title.is_empty(), 2.0),
        (prose.space_above > 0.6 * body.size, 0.5),
        (prose.space_above > prose.space_below * 1.15, 0.5),
        (
            next_prose
                .is_some_and(|next| next.style.looks_like(body) && next.length() > text.len()),
            0.5,
        ),
        (!has_words && !is_division, -5.0),
        (
            style.math
                || text.contains(['=', '@'])
                || text.contains("://")
                || text.contains("www."),
            -3.0,
        ),
        (ratio < 0.93, -1.0),
        (ratio < 0.8, -1.5),
        (title.starts_with(char::is_lowercase), -2.0),
        (title.ends_with(['.', ',', ';']), -1.5),
        (ends_sentence(title) && title.len() > 70, -1.0),
        (prose.lines.len() >= MOST_LINES && ratio < MUCH_LARGER, -1.0),
        (next.is_none() && ratio < MUCH_LARGER, -1.0),
        (
            next_prose.is_some_and(|next| {
                next.style.looks_like(style)
                    && next.style.font == style.font
                    && next.lines.len() > MOST_LINES
            }) && !style.looks_like(body),
            -2.0,
        ),
    ];
    signs.into_iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum()
}

/// Headings of one rank have one level. A lesser rank is a higher level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    half_points: Reverse<u32>,
    bold: Reverse<bool>,
    capitals: Reverse<bool>,
    italic: bool,
    numbering: Option<Numbering>,
}

impl Rank {
    fn of(prose: &Prose, text: &str, numbering: Option<Numbering>) -> Self {
        let Style { size, bold, italic, .. } = prose.style;
        let half_points = Reverse((size * 2.0).round() as u32);
        // A number alone shows no case, and a numbered heading's level shows in its number.
        Self {
            half_points,
            bold: Reverse(bold),
            capitals: Reverse(numbering.is_none() && is_capitals(text)),
            italic,
            numbering,
        }
    }

    fn same_type(&self, other: &Self) -> bool {
        self.half_points.0.abs_diff(other.half_points.0) <= 1
            && (self.bold, self.italic) == (other.bold, other.italic)
    }
}

/// Each rank is one level below the rank above it, unless the file's own levels put it beside that one.
fn levels(found: &[(usize, Rank, Option<u8>)]) -> BTreeMap<Rank, u8> {
    let mut stated: BTreeMap<Rank, Vec<u8>> = BTreeMap::new();
    found.iter().for_each(|(_, rank, level)| stated.entry(*rank).or_default().extend(level));
    let mut ranks: Vec<(Rank, Option<u8>)> = stated
        .into_iter()
        .map(|(rank, mut levels)| {
            levels.sort_unstable();
            (rank, levels.get(levels.len() / 2).copied())
        })
        .collect();
    // Within one type, numbering decides; an unnumbered heading stands beside the widest numbered one.
    ranks
        .chunk_by_mut(|a, b| a.0.same_type(&b.0))
        .for_each(|alike| alike.sort_by_key(|(rank, _)| (rank.numbering, rank.capitals)));

    let mut levels = BTreeMap::new();
    let mut by_stated: BTreeMap<u8, u8> = BTreeMap::new();
    let mut above: Option<(Rank, u8)> = None;
    for (rank, stated) in ranks {
        let by_type = above.map_or(1, |(above, level)| {
            let unnumbered_peer = above.numbering.is_none()
                && (rank.numbering.is_some() || above.capitals == rank.capitals);
            let is_peer = above.same_type(&rank)
                && (unnumbered_peer
                    || above.numbering.is_some() && above.numbering == rank.numbering);
            if is_peer { level } else { level.saturating_add(1) }
        });
        let level = stated.map_or(by_type, |stated| {
            let outer =
                by_stated.range(..stated).next_back().map(|(_, level)| level.saturating_add(1));
            *by_stated.entry(stated).or_insert(outer.unwrap_or(by_type))
        });
        levels.insert(rank, level);
        above = Some((rank, level));
    }
    levels
}
