//! What opens a document: a masthead, a cover, the title, the authors and the contents. Of these only
//! the title may stand above the body, and only if nothing else could be the title.

use quire_document::Lexicon;

use crate::draft::{Draft, Extent, Found, Reason, Standing, letters};
use crate::features::{LARGER, MOST_LINES};
use crate::label::{Label, Scheme};
use crate::look::is_capitals;
use crate::{Passage, Stated};

/// A title stands within this many pages.
const FRONT_PAGES: u32 = 3;
/// An act's kind, its maker, its date and its subject.
const MOST_ACT_PASSAGES: usize = 5;
const LONGEST_ACT_LINE: usize = 500;
/// A deck has at least this many slides, with at most this much text on each, on average. In bytes.
const FEWEST_SLIDES: u32 = 4;
const MOST_SLIDE_TEXT: usize = 700;

/// Finds titles such as "USTAWA / z dnia 26 czerwca 1974 r. / Kodeks pracy".
pub(crate) fn find_acts(draft: &mut Draft) {
    for index in 0..draft.passages.len() {
        if let Some(count) = act_length(draft, index) {
            draft.add(index, Extent::Passages(count), Reason::Act).standing = Standing::Top;
        }
    }
}

fn act_length(draft: &Draft, index: usize) -> Option<usize> {
    let opening = &draft.passages[index];
    let kind = opening.text.split_whitespace().next()?;
    let is_displayed = |passage: &Passage| {
        passage.cues.is_centered
            || !passage.cues.is_mixed && passage.cues.typeface.stands_out_of(&draft.body)
    };
    if !(is_capitals(kind)
        || kind.starts_with(char::is_uppercase)
            && opening.cues.is_centered
            && opening.cues.typeface.bold)
        || !Lexicon::has(|lexicon| lexicon.acts, &kind.to_lowercase())
    {
        return None;
    }
    let is_part = |(at, passage): &(usize, &Passage)| {
        draft.is_open(*at)
            && passage.is_prose()
            && passage.cues.stated != Stated::Title
            && passage.page == opening.page
            && passage.text.len() <= LONGEST_ACT_LINE
    };
    let parts = draft.passages.iter().enumerate().skip(index).take(MOST_ACT_PASSAGES);
    let parts: Vec<&Passage> = parts.take_while(is_part).map(|(_, passage)| passage).collect();
    let dated = parts.iter().take(MOST_LINES).position(|part| gives_date(&part.text))?;
    let ends_with_date = parts[dated]
        .text
        .trim_end_matches([' ', '.', 'r', 'o', 'k', 'u'])
        .ends_with(|letter: char| letter.is_ascii_digit());
    let is_subject = |part: &&&Passage| {
        !part.text.starts_with('(')
            && (is_displayed(part) || part.is_short() && !crate::ends_sentence(&part.text))
    };
    let has_subject = ends_with_date && parts.get(dated + 1).filter(is_subject).is_some();
    Some(dated + 1 + usize::from(has_subject))
}

fn gives_date(text: &str) -> bool {
    let text = text.to_lowercase().replace('\n', " ");
    Lexicon::words(|lexicon| lexicon.act_dates).any(|words| {
        let mut after =
            text.match_indices(words).map(|(at, _)| text[at + words.len()..].trim_start());
        after.any(|date| date.starts_with(|letter: char| letter.is_ascii_digit()))
    })
}

/// In a deck of slides, the heading that opens each page stands at the top, whatever its size.
pub(crate) fn find_slides(draft: &mut Draft, bookmarks: &[crate::Bookmark]) {
    let pages = draft.passages.last().map_or(0, |last| last.page);
    let text: usize = draft.passages.iter().map(|passage| passage.text.len()).sum();
    let is_title = |first: usize, found: &Found| {
        draft.passages[first].cues.opens_page && found.look.typeface.ratio_to(&draft.body) > LARGER
    };
    let titles: Vec<usize> = draft
        .found
        .iter()
        .filter(|(first, found)| is_title(**first, found))
        .map(|(first, _)| *first)
        .collect();
    let is_deck = pages >= FEWEST_SLIDES
        && text <= MOST_SLIDE_TEXT * pages as usize
        && titles.len() * 3 >= pages as usize * 2;
    if !is_deck || bookmarks.iter().any(|mark| mark.level > 1) {
        return;
    }
    for (first, found) in &mut draft.found {
        found.standing = Standing::Loose;
        if titles.binary_search(first).is_ok() {
            found.standing = Standing::Top;
            found.reason = Reason::SlideTitle;
        }
    }
}

/// Settles the front matter, and gives the document's title if that is clear.
pub(crate) fn settle(draft: &mut Draft, stated_title: Option<&str>) -> Option<String> {
    close_contents(draft);
    if draft.found.values().any(|found| found.reason == Reason::SlideTitle) {
        return None;
    }
    let is_body = |found: &Found| found.standing == Standing::Numbered;
    let first_numbered = draft.found.iter().find(|(_, found)| {
        is_body(found) && found.scheme != Some(Scheme::Division(quire_document::Division::Annex))
    });
    let body_start = first_numbered.map_or(draft.passages.len(), |(first, _)| *first);
    let acts = draft.found.range(..body_start).filter(|(_, found)| found.reason == Reason::Act);
    let acts: Vec<usize> = acts.map(|(first, _)| *first).collect();
    let text_start = draft.passages.iter().position(|passage| {
        passage.is_running_text() && !passage.cues.typeface.is_larger_than(&draft.body)
            || passage.page > FRONT_PAGES
            || passage.cues.stated == Stated::Contents
    });
    let end = text_start.unwrap_or(draft.passages.len()).min(body_start);

    // A heading whose look comes back in the body is the first of its kind.
    let recurs = |found: &Found| {
        let mut later = draft.found.range(end..).map(|(_, later)| later);
        later.any(|later| later.look.is_like(&found.look))
    };
    let in_front = draft.found.range(..end).filter(|(_, found)| {
        found.standing == Standing::Loose && found.dictated.is_none() && !found.is_usual()
    });
    let has_cover = has_cover(draft, end);
    let mut front: Vec<usize> = in_front
        .filter(|(first, found)| {
            has_cover && draft.passages[**first].page == 1
                || !recurs(found)
                || acts.first().is_some_and(|act| *first < act)
        })
        .map(|(first, _)| *first)
        .collect();
    // Without running text, as on a form or a poster, only what has no peer is front matter.
    if text_start.is_none() || !has_cover {
        let peers = |first: &usize| {
            front
                .iter()
                .filter(|other| draft.found[*other].look.is_like(&draft.found[first].look))
                .count()
        };
        let alone = front
            .iter()
            .take_while(|first| peers(first) == 1 || text_start.is_some() && peers(first) == 2)
            .count();
        front.truncate(alone);
    }
    for first in front
        .extract_if(.., |first| {
            is_masthead(&draft.found[first]) || acts.first().is_some_and(|act| *first < *act)
        })
        .collect::<Vec<_>>()
    {
        draft.refuse(first, Reason::FrontMatter);
    }
    if let Some(act) = acts.last() {
        return Some(draft.found[act].text.clone());
    }
    let stated = stated_title.map(letters).filter(|title| !title.is_empty());
    let named = front.iter().find(|first| Some(letters(&draft.found[*first].text)) == stated);
    let largest =
        front.iter().rev().max_by(|a, b| draft.found[*a].look.by_prominence(&draft.found[*b].look));
    let has_styled_title = draft.found.values().any(|found| found.standing == Standing::Title);
    let title = named.or(largest).copied().filter(|_| !has_styled_title);
    let is_one_page = draft.passages.last().is_some_and(|last| last.page == 1);
    for first in front.iter().filter(|first| Some(**first) != title) {
        let found = &draft.found[first];
        let is_on_cover = has_cover && draft.passages[*first].page == 1;
        let is_credit = title.is_some_and(|title| title < *first) && is_credit(&found.text);
        if is_on_cover || is_credit && !is_one_page {
            draft.refuse(*first, Reason::FrontMatter);
        } else if let Some(found) = draft.found.get_mut(first) {
            found.standing = Standing::Leaf;
        }
    }
    let title = title?;
    let look = draft.found[&title].look;
    let is_outdone = draft.found.range(title + 1..).any(|(_, later)| {
        later.look.by_prominence(&look).is_ge() && later.standing != Standing::Numbered
    });
    let is_first = front.first() == Some(&title);
    let has_rival = front.iter().any(|first| *first != title && draft.found.contains_key(first));
    let page = draft.passages[title].page;
    let is_dwarfed = draft.passages[..end].iter().any(|other| {
        other.page == page && other.is_prose() && other.cues.typeface.is_larger_than(&look.typeface)
    });
    let is_clear =
        named.is_some() || is_first && !is_dwarfed && !has_rival && (has_cover || !is_outdone);
    let found = draft.found.get_mut(&title)?;
    found.standing = if is_clear { Standing::Title } else { Standing::Leaf };
    if is_clear {
        found.reason = Reason::Title;
    }
    is_clear.then(|| found.text.clone())
}

/// Whether the first page holds no running text, and others follow.
fn has_cover(draft: &Draft, front_end: usize) -> bool {
    /// More than this on the first page is a form or a table. In bytes.
    const MOST_COVER_TEXT: usize = 900;
    let first_page = draft.passages.iter().take_while(|passage| passage.page == 1);
    let text: usize = first_page.map(|passage| passage.text.len()).sum();
    let last_page = draft.passages.last().map_or(0, |last| last.page);
    draft.passages.get(front_end).is_some_and(|start| start.page > 1)
        && text <= MOST_COVER_TEXT
        && last_page > FRONT_PAGES
}

fn is_masthead(found: &Found) -> bool {
    let name = found.text.to_lowercase();
    Lexicon::words(|lexicon| lexicon.mastheads).any(|masthead| name.starts_with(masthead))
}

/// Whether a line under the title gives its authors, its date or its version.
fn is_credit(text: &str) -> bool {
    const MOST_NAME_WORDS: usize = 4;
    let words: Vec<&str> = text.split_whitespace().collect();
    let first = words.first().map(|word| word.trim_end_matches(':').to_lowercase());
    let is_byline = first.is_some_and(|word| Lexicon::has(|lexicon| lexicon.bylines, &word));
    let is_capitalised = |word: &&str| {
        !word.starts_with(char::is_lowercase) || Lexicon::has(|lexicon| lexicon.conjunctions, word)
    };
    let is_names = words.len() > 1
        && words.iter().all(is_capitalised)
        && !is_capitals(text)
        && (words.len() <= MOST_NAME_WORDS || text.contains(','));
    let is_dated =
        words.len() <= MOST_NAME_WORDS + 1 && text.contains(|letter: char| letter.is_ascii_digit());
    Label::of(text).is_none_or(|label| label.division_kind().is_none())
        && (is_byline || is_names || is_dated)
}

/// The heading of the contents holds the contents alone.
fn close_contents(draft: &mut Draft) {
    let is_contents = |found: &Found| {
        let name = found.text.trim_end_matches(':').to_lowercase();
        Lexicon::has(|lexicon| lexicon.contents_titles, &name)
    };
    let titles = draft.found.iter().filter(|(_, found)| is_contents(found));
    for first in titles.map(|(first, _)| *first).collect::<Vec<_>>() {
        let next =
            draft.found.range(first + 1..).next().map_or(draft.passages.len(), |(next, _)| *next);
        let section = &draft.passages[first + 1..next];
        let is_listing = |passage: &Passage| passage.cues.stated == Stated::Contents;
        let mut after_entries = section.iter().skip_while(|passage| !is_listing(passage));
        let is_styled = draft.found[&first].reason == Reason::Styled;
        if !is_styled
            && after_entries.any(|passage| {
                passage.is_running_text()
                    && !passage.text.contains(". . .")
                    && !passage.text.contains("...")
            })
        {
            draft.refuse(first, Reason::FrontMatter);
        } else if let Some(found) = draft.found.get_mut(&first) {
            found.standing = Standing::Leaf;
        }
    }
}
