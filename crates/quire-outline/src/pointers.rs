//! Bookmarks and the entries of a table of contents: where they match the text, they dictate levels.

use std::collections::{BTreeSet, HashMap};

use quire_document::PageNumber;

use crate::draft::{Draft, Extent, Found, Placement, Reason, letters};
use crate::features::{Features, MOST_LINES};
use crate::labels::{Label, Scheme, is_roman, starts_caption};
use crate::{Kind, Passage, Stated};

/// Titles that share this much of their letters are one title.
const ALIKE: f32 = 0.85;
/// Longer titles are compared only letter for letter. In bytes.
const LONGEST_COMPARED: usize = 300;
/// Where fewer of the pointers match, they are not of this text.
const LEAST_MATCHED_SHARE: f32 = 0.4;
/// Where more of them are sentences, they were not made from headings.
const MOST_SENTENCE_SHARE: f32 = 0.3;
/// The likeness of titles that differ only in a label, and the most for those that differ in letters.
const SAME_BUT_FOR_LABEL: f32 = 0.99;
const MOST_FOR_OTHER_LETTERS: f32 = 0.98;
/// With more evidence for a heading than this, a passage may differ from its pointer in a few letters.
const LENIENT_EVIDENCE: f32 = 1.5;
const FEWEST_SENTENCE_WORDS: usize = 8;
/// Bounds the work on a page of countless fragments.
const MOST_PASSAGES_A_PAGE: usize = 400;

pub(crate) struct Pointer<'a> {
    pub title: &'a str,
    /// `None` where it points before the first page.
    pub page: Option<PageNumber>,
    /// `None` where it only says that a heading is there.
    pub level: Option<u8>,
}

/// A title's letters, with its label and without.
pub(crate) struct Name {
    pub whole: String,
    pub unlabelled: String,
}

impl Name {
    pub fn of(title: &str) -> Self {
        let label = Label::of(title).filter(|label| !matches!(label.scheme, Scheme::Named(_)));
        // A bookmark may have the letter or numeral of "Appendix B" or "Part II" without a stop.
        let lone = title.split_once(' ').filter(|(first, _)| {
            first.len() == 1 && first.starts_with(char::is_uppercase) || is_roman(first)
        });
        let rest = label.map(|label| label.rest).or(lone.map(|(_, rest)| rest));
        let whole = letters(title);
        let unlabelled = rest.map(letters).filter(|rest| !rest.is_empty());
        Self { unlabelled: unlabelled.unwrap_or_else(|| whole.clone()), whole }
    }

    /// From 0 to 1.
    fn likeness(&self, other: &Self, is_lenient: bool) -> f32 {
        if self.whole == other.whole {
            1.0
        } else if self.unlabelled == other.unlabelled
            || self.whole == other.unlabelled
            || self.unlabelled == other.whole
        {
            SAME_BUT_FOR_LABEL
        } else if is_lenient {
            MOST_FOR_OTHER_LETTERS * shared_share(&self.unlabelled, &other.unlabelled)
        } else {
            0.0
        }
    }
}

/// The longest common subsequence, as a share of the mean length.
fn shared_share(a: &str, b: &str) -> f32 {
    let shorter = a.len().min(b.len());
    let longer = a.len().max(b.len());
    let share = |shared: usize| 2.0 * shared as f32 / (shorter + longer) as f32;
    if longer > LONGEST_COMPARED || share(shorter) < ALIKE {
        return 0.0;
    }
    let mut row = vec![0; b.len() + 1];
    for own in a.bytes() {
        let mut diagonal = 0;
        for (at, other) in b.bytes().enumerate() {
            let best = if own == other { diagonal + 1 } else { row[at].max(row[at + 1]) };
            diagonal = row[at + 1];
            row[at + 1] = best;
        }
    }
    share(row[b.len()])
}

/// Words of a page that a pointer could name.
struct Target {
    first: usize,
    extent: Extent,
    name: Name,
    /// Decides between equally good matches.
    evidence: f32,
    is_heading: bool,
}

struct Match {
    first: usize,
    extent: Extent,
    level: Option<u8>,
    name: String,
}

/// Says whether the pointers matched the text.
pub(crate) fn follow(draft: &mut Draft, pointers: &[Pointer], reason: Reason) -> bool {
    let last_page = draft.last_page();
    let is_of_use =
        |pointer: &&Pointer| pointer.page <= last_page && !starts_caption(pointer.title);
    let pointers: Vec<&Pointer> = pointers.iter().filter(is_of_use).collect();
    // Word makes a bookmark of every paragraph whose style has an outline level.
    let sentences = pointers.iter().filter(|pointer| is_sentence(pointer.title)).count();
    if sentences as f32 > MOST_SENTENCE_SHARE * pointers.len() as f32 {
        return false;
    }
    let matches = find_matches(draft, &pointers);
    if matches.len() < 2 || (matches.len() as f32) < LEAST_MATCHED_SHARE * pointers.len() as f32 {
        return false;
    }
    if passes_over_divisions(draft, &matches) {
        return false;
    }
    for Match { first, extent, level, .. } in matches {
        if draft.heading_at(first).is_some_and(|start| start != first) {
            continue;
        }
        let is_other = |found: &Found| found.extent != extent && found.reason != Reason::Division;
        if draft.found.get(&first).is_none_or(is_other) {
            let found = draft.add(first, extent, reason);
            if matches!(found.scheme, Some(Scheme::Decimal | Scheme::Division(_))) {
                found.placement = Placement::Numbered;
            }
        }
        if let Some(found) = draft.found.get_mut(&first) {
            found.dictated = level.or(found.dictated);
            if found.reason != Reason::Division {
                found.reason = reason;
            }
        }
    }
    true
}

fn find_matches(draft: &Draft, pointers: &[&Pointer]) -> Vec<Match> {
    let mut matches: Vec<Match> = Vec::new();
    let mut taken = BTreeSet::new();
    let by_name = by_name(draft);
    for on_page in pointers.chunk_by(|a, b| a.page == b.page) {
        let page = on_page[0].page;
        let pages = pages_near(page);
        let mut nearby: [Option<Vec<Target>>; 3] = [None, None, None];
        for pointer in on_page {
            let name = Name::of(pointer.title);
            let near = nearby.iter_mut().zip(pages).find_map(|(targets_there, there)| {
                let targets = targets_there.get_or_insert_with(|| targets(draft, there));
                let may_be_named = |target: &&Target| {
                    target.is_heading
                        || there == page && (target.evidence > 0.0 || !is_sentence(pointer.title))
                };
                let free = targets.iter().filter(|target| !taken.contains(&target.first));
                best_match(&name, free.filter(may_be_named))
                    .map(|target| (target.first, target.extent.clone()))
            });
            let only =
                by_name.get(&name.whole).copied().flatten().filter(|first| !taken.contains(first));
            let anywhere = only.map(|first| (first, draft.found[&first].extent.clone()));
            if let Some((first, extent)) = near.or(anywhere) {
                taken.insert(first);
                matches.push(Match { first, extent, level: pointer.level, name: name.whole });
            }
        }
    }
    keep_order(&mut matches);
    matches
}

/// The page, the next and the one before. A bookmark often points to the foot of the page before its heading.
fn pages_near(page: Option<PageNumber>) -> [Option<PageNumber>; 3] {
    let Some(own) = page else { return [None, Some(PageNumber::FIRST), None] };
    [page, PageNumber::new(own.get() + 1), PageNumber::new(own.get() - 1)]
}

/// Pointers that name none of a law's chapters are strays.
fn passes_over_divisions(draft: &Draft, matches: &[Match]) -> bool {
    let named: BTreeSet<usize> = matches.iter().map(|found| found.first).collect();
    let divisions = draft.found.iter().filter(|(_, found)| found.reason == Reason::Division);
    let divisions: Vec<usize> = divisions.map(|(first, _)| *first).collect();
    divisions.len() > named.len() && !divisions.iter().any(|first| named.contains(first))
}

/// The only heading of each name. A stale table of contents still names it, on the wrong page.
fn by_name(draft: &Draft) -> HashMap<String, Option<usize>> {
    let mut headings = HashMap::new();
    for (first, found) in &draft.found {
        let known = headings.entry(letters(&found.text));
        known.and_modify(|only| *only = None).or_insert(Some(*first));
    }
    headings
}

/// Namesakes on one page, such as an abstract's "Methods" and the paper's, are taken in their order.
fn keep_order(matches: &mut [Match]) {
    let mut by_name: Vec<usize> = (0..matches.len()).collect();
    by_name.sort_by(|a, b| matches[*a].name.cmp(&matches[*b].name));
    let groups: Vec<Vec<usize>> =
        by_name.chunk_by(|a, b| matches[*a].name == matches[*b].name).map(<[_]>::to_vec).collect();
    for namesakes in groups {
        let mut places: Vec<(usize, Extent)> =
            namesakes.iter().map(|at| (matches[*at].first, matches[*at].extent.clone())).collect();
        places.sort_by_key(|(first, _)| *first);
        for (at, (first, extent)) in namesakes.into_iter().zip(places) {
            matches[at].first = first;
            matches[at].extent = extent;
        }
    }
}

fn is_sentence(title: &str) -> bool {
    title.trim_end().ends_with(['.', ',', ';', ':'])
        && title.split(' ').count() >= FEWEST_SENTENCE_WORDS
        || title.len() > LONGEST_COMPARED / 2
}

/// What a table's first cells could name it: each cell, and the value in "Subject: Anatomy".
pub(crate) fn names_in<'a>(table: &'a Passage) -> impl Iterator<Item = &'a str> {
    let values = table.text.lines().filter_map(|cell| Some(cell.split_once(':')?.1.trim()));
    table.text.lines().chain(values)
}

/// What decides between matches, the weightiest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Merit {
    is_heading_of_that_name: bool,
    likeness: f32,
    evidence: f32,
}

fn best_match<'a>(name: &Name, targets: impl Iterator<Item = &'a Target>) -> Option<&'a Target> {
    if name.whole.is_empty() {
        return None;
    }
    let mut best: Option<(Merit, &Target)> = None;
    for target in targets {
        let is_lenient = target.is_heading || target.evidence > LENIENT_EVIDENCE;
        let likeness = name.likeness(&target.name, is_lenient);
        let merit = Merit {
            is_heading_of_that_name: target.is_heading && likeness > MOST_FOR_OTHER_LETTERS,
            likeness,
            evidence: target.evidence,
        };
        if likeness >= ALIKE && best.is_none_or(|(known, _)| merit > known) {
            best = Some((merit, target));
        }
    }
    best.map(|(_, target)| target)
}

fn targets(draft: &Draft, page: Option<PageNumber>) -> Vec<Target> {
    let passages = draft.passages;
    let start = passages.partition_point(|passage| passage.page < page);
    let on_page = passages[start..].iter().take_while(|passage| passage.page == page);
    let mut targets = Vec::new();
    for (first, passage) in (start..).zip(on_page.take(MOST_PASSAGES_A_PAGE)) {
        let heading = draft.heading_at(first);
        if heading.is_some_and(|start| start != first)
            || passage.cues.stated == Stated::Contents
            || starts_caption(&passage.text) && passage.kind != Kind::Table
        {
            continue;
        }
        let evidence = if passage.is_short() {
            Features::of(passage, draft.before(first), passages.get(first + 1), &draft.body)
                .evidence()
        } else {
            0.0
        };
        let mut add = |extent: Extent, text: &str, is_heading: bool| {
            targets.push(Target { first, extent, name: Name::of(text), evidence, is_heading });
        };
        if let Some(found) = draft.found.get(&first) {
            add(found.extent.clone(), &found.text, true);
            // "Chapter 2" names the heading "Chapter 2 Notice".
            if let Some(label) =
                Label::of(&found.text).filter(|label| label.division_kind().is_some())
            {
                add(found.extent.clone(), &found.text[..found.text.len() - label.rest.len()], true);
            }
        }
        if passage.kind == Kind::Table {
            for cell in names_in(passage) {
                add(Extent::Cell(cell.to_owned()), cell, false);
            }
            continue;
        }
        let mut text = String::new();
        let parts = passages[first..].iter().take(MOST_LINES);
        let is_part = |part: &&Passage| {
            part.page == page
                && part.kind != Kind::Table
                && part.is_short()
                && !part.text.is_empty()
        };
        for (count, part) in (1..).zip(parts.take_while(is_part)) {
            text = format!("{text} {}", part.text);
            add(Extent::Passages(count), text.trim_start(), false);
        }
        let first_line =
            passage.text.split_once('\n').map(|(line, _)| line.split_whitespace().count());
        for count in passage.cues.lead.map(|lead| lead.words).into_iter().chain(first_line) {
            let words: Vec<&str> = passage.text.split_whitespace().take(count).collect();
            // A term that opens its own definition is a part of the sentence.
            let next = passage.text.split_whitespace().nth(count);
            if !next.is_some_and(|word| word.starts_with(char::is_lowercase)) {
                add(Extent::Words(count), &words.join(" "), false);
            }
        }
    }
    targets
}
