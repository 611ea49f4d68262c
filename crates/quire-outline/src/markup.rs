//! Divisions in a format that states its headings. Its author could have marked them, so they
//! need more than their labels.

use std::collections::BTreeMap;

use quire_document::Division;

use crate::Kind;
use crate::draft::{Draft, Reason};
use crate::labels::{Label, Scheme, is_provision};

/// One label alone may be a word of a menu or a form, such as "Schedule".
const FEWEST_OF_A_KIND: usize = 2;

pub(crate) fn keep_sure_divisions(draft: &mut Draft) {
    let stated = draft.passages.iter().filter(|passage| passage.kind == Kind::Heading);
    let narrowest_stated =
        stated.filter_map(|heading| Label::of(&heading.text)?.division_kind()).max();
    let mut kinds: BTreeMap<Division, Vec<usize>> = BTreeMap::new();
    for (first, found) in &draft.found {
        if let Some(Scheme::Division(division)) = found.scheme {
            kinds.entry(division).or_default().push(*first);
        }
    }
    let has_law = kinds.keys().any(|division| is_provision(*division));
    for (division, members) in kinds {
        // A stated article holds clauses, and a chapter cannot be put under the article before it.
        let is_left_to_us =
            narrowest_stated.is_none_or(|stated| stated < division && !is_provision(stated));
        let ends = members.iter().skip(1).copied().chain([draft.passages.len()]);
        let with_text =
            members.iter().zip(ends).filter(|(first, end)| holds_text(draft, **first, *end));
        let is_series = members.len() >= FEWEST_OF_A_KIND || has_law && !is_provision(division);
        if !(is_left_to_us && is_series && with_text.count() * 2 > members.len()) {
            for first in members {
                draft.refuse(first, Reason::NotStated);
            }
        }
    }
}

/// Whether a sentence follows a label before `end`, and before the next stated heading.
fn holds_text(draft: &Draft, first: usize, end: usize) -> bool {
    let passages = draft.passages[first..end].iter().take_while(|next| next.kind != Kind::Heading);
    let is_bare = |text: &str| Label::of(text).is_some_and(|label| label.rest.is_empty());
    passages
        .filter(|passage| passage.is_prose())
        .any(|passage| passage.is_punctuated() && !is_bare(&passage.text))
}
