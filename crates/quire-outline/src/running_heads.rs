//! Running heads that stayed in the text, because they are large or stand on too few pages to be
//! furniture. They are no headings.

use std::collections::BTreeMap;

use quire_document::Division;

use crate::draft::{Draft, Reason, letters};
use crate::label::Scheme;
use crate::look::Looks;
use crate::number::Number;

/// A heading that opens this many pages in the same words and type is a running head.
const FEWEST_PAGES: usize = 3;

pub(crate) fn refuse(draft: &mut Draft) {
    let opens_page = |first: usize| {
        let beside =
            draft.before(first).filter(|before| before.cues.opens_page && before.is_short());
        let passage = &draft.passages[first];
        passage.page > 0
            && (passage.cues.opens_page
                || beside.is_some_and(|before| {
                    before.page == passage.page
                        && before.cues.typeface.looks_like(&passage.cues.typeface)
                }))
    };
    let mut looks = Looks::default();
    let mut repeated: BTreeMap<(String, usize), Vec<usize>> = BTreeMap::new();
    // The last number of each scheme and depth, with its heading's letters.
    let mut current: BTreeMap<(Scheme, u8), (Number, String)> = BTreeMap::new();
    let mut heads = Vec::new();
    for (first, found) in draft.found.iter().filter(|(_, found)| found.reason != Reason::SlideTitle)
    {
        let name = letters(&found.text);
        match found.scheme.zip(found.number) {
            Some((Scheme::Division(Division::Article | Division::Paragraph), _)) => {}
            Some((scheme, number)) => {
                let key = (scheme, number.depth());
                let echoes = current
                    .get(&key)
                    .is_some_and(|(last, whole)| *last == number && whole.starts_with(&name));
                if echoes && opens_page(*first) {
                    heads.push(*first);
                } else {
                    current.insert(key, (number, name));
                }
            }
            None if opens_page(*first) => {
                repeated.entry((name, looks.id(&found.look))).or_default().push(*first)
            }
            None => {}
        }
    }
    for places in repeated.into_values().filter(|places| places.len() >= FEWEST_PAGES) {
        // A heading that many sections have, such as "Examples", opens a page now and then by chance.
        let name = &draft.found[&places[0]].text;
        let uses = draft.found.values().filter(|found| found.text == *name).count();
        if places.len() * 2 > uses {
            heads.extend(places);
        }
    }
    for first in heads {
        draft.refuse(first, Reason::RunningHead);
    }
}
