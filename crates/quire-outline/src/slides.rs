//! In a deck of slides, the heading that opens each page stands at the top, whatever its size.

use crate::draft::{Draft, Found, Placement, Reason};
use crate::features::LARGER;

const FEWEST_SLIDES: usize = 3;
/// On average. In bytes.
const MOST_SLIDE_TEXT: usize = 1200;
/// At least this share of a deck's pages open with a title.
const LEAST_TITLED_SHARE: f32 = 0.5;

pub(crate) fn find(draft: &mut Draft) {
    let Draft { passages, body, .. } = *draft;
    let pages = draft.page_count();
    let text: usize = passages.iter().map(|passage| passage.text.len()).sum();
    let is_title = |first: usize, found: &Found| {
        passages[first].cues.opens_page && found.look.typeface.ratio_to(&body) > LARGER
    };
    let titles = draft.found.iter().filter(|(first, found)| is_title(**first, found)).count();
    let is_deck = pages >= FEWEST_SLIDES
        && text <= MOST_SLIDE_TEXT * pages
        && titles as f32 >= LEAST_TITLED_SHARE * pages as f32;
    if !is_deck {
        return;
    }
    for (first, found) in &mut draft.found {
        if is_title(*first, found) {
            found.placement = Placement::Top;
            found.reason = Reason::SlideTitle;
        } else {
            found.placement = Placement::Loose;
        }
    }
}
