//! Headings by their type, their place and their numbers. A style is judged once for the whole document.

use std::collections::BTreeMap;

use crate::draft::{Draft, Extent, Found, Placement, Reason};
use crate::features::{ENOUGH, Features, LARGER, MUCH_LARGER};
use crate::labels::{Label, Number, Scheme, ends_sentence, is_provision};
use crate::look::{Look, Looks};
use crate::{Kind, Passage, Stated};

/// With this many headings in styles, their author has marked all that are meant as headings.
const FEWEST_STYLED: usize = 3;
/// A style is judged once it has this many uses.
const FEWEST_USES: usize = 3;
/// A candidate with less evidence than this is no part of a sequence or of a style's usage.
const PLAUSIBLE: f32 = 1.5;
/// A candidate with this much evidence came close, and its refusal is given a reason.
const NEARLY_ENOUGH: f32 = ENOUGH - 1.0;
/// With this much, it counts for its style although no space stands above it.
const NEARLY_ENOUGH_UNSPACED: f32 = ENOUGH - 0.5;
/// How many other numbered candidates may stand between two that follow each other.
const MOST_SKIPPED: usize = 24;
/// Type this many times the body's size is that of a title, whose lines may differ.
const DISPLAY_RATIO: f32 = 2.0;

struct Candidate {
    first: usize,
    extent: Extent,
    label: Option<(Scheme, Number)>,
    look: Look,
    features: Features,
}

/// Makes headings of what the author styled as such.
pub(crate) fn find_stated(draft: &mut Draft) {
    for (index, passage) in draft.passages.iter().enumerate() {
        match (passage.cues.stated, draft.heading_at(index)) {
            _ if passage.kind != Kind::Prose => {}
            (Stated::Style(level), Some(first)) => {
                if let Some(found) = draft.found.get_mut(&first) {
                    found.dictated.get_or_insert(level);
                }
            }
            (Stated::Style(_), None) => {
                draft.add(index, Extent::Passages(1), Reason::Styled);
            }
            (Stated::Title, _) => {
                draft.add(index, Extent::Passages(1), Reason::Styled).placement = Placement::Title;
            }
            _ => {}
        }
    }
}

pub(crate) fn find(draft: &mut Draft) {
    if draft.found.values().filter(|found| found.dictated.is_some()).count() >= FEWEST_STYLED {
        return;
    }
    let mut candidates = candidates(draft);
    mark_provisions(draft, &mut candidates);
    doubt_tags(draft, &mut candidates);
    mark_sequences(draft, &mut candidates);
    judge_styles(draft, &mut candidates);
    for Candidate { first, extent, features, .. } in candidates {
        if features.evidence() >= ENOUGH {
            draft.add(first, extent, Reason::Evidence(features));
        } else if features.evidence() >= NEARLY_ENOUGH {
            draft.refused.insert(first, Reason::Evidence(features));
        }
    }
    mark_numbered(draft);
}

fn candidates(draft: &Draft) -> Vec<Candidate> {
    let passages = draft.passages;
    let mut candidates = Vec::new();
    let mut first = 0;
    while let Some(passage) = passages.get(first) {
        let mut end = first + 1;
        if draft.is_open(first) && (passage.could_be_heading() || is_numbered_code(passage)) {
            let mut whole = passage.clone();
            while end < passages.len() && draft.is_open(end) && joins(draft, &whole, &passages[end])
            {
                whole = joined(whole, &passages[end]);
                end += 1;
            }
            let extent = Extent::Passages(end - first);
            candidates.push(candidate(draft, first, extent, &whole, passages.get(end)));
        } else if let Some((words, lead)) =
            numbered_lead(draft, passage).filter(|_| draft.is_open(first))
        {
            candidates.push(candidate(draft, first, Extent::Words(words), &lead, Some(passage)));
        }
        first = end;
    }
    candidates
}

fn candidate(
    draft: &Draft,
    first: usize,
    extent: Extent,
    passage: &Passage,
    next: Option<&Passage>,
) -> Candidate {
    let features = Features::of(passage, draft.before(first), next, &draft.body);
    let cues = &passage.cues;
    Candidate {
        first,
        extent,
        label: Label::of(&passage.text).and_then(|label| Some((label.scheme, label.number?))),
        look: Look {
            capitals: features.capitals,
            ..Look::of("", cues.typeface, cues.is_centered, &draft.body)
        },
        features,
    }
}

fn is_subsection(text: &str) -> bool {
    Label::of(text).is_some_and(|label| {
        label.scheme == Scheme::Decimal && label.number.is_some_and(|number| number.depth() > 1)
    })
}

/// A manual's section that is named after a command.
fn is_numbered_code(passage: &Passage) -> bool {
    passage.kind == Kind::Code
        && passage.lines() == 1
        && passage.is_short()
        && is_subsection(&passage.text)
}

/// A numbered heading that runs into its paragraph: "2.1.3 Scope. This covers".
fn numbered_lead<'a>(draft: &Draft, passage: &Passage<'a>) -> Option<(usize, Passage<'a>)> {
    let lead = passage
        .cues
        .lead
        .filter(|lead| lead.words > 1 && lead.typeface.stands_out_of(&draft.body))?;
    if !passage.is_prose() || !is_subsection(&passage.text) {
        return None;
    }
    let words: Vec<&str> = passage.text.split_whitespace().take(lead.words).collect();
    let mut heading = passage.clone();
    heading.text = words.join(" ").trim_end_matches('.').to_owned().into();
    heading.cues.typeface = lead.typeface;
    heading.cues.is_mixed = false;
    heading.is_short().then_some((lead.words, heading))
}

/// Whether two passages are a number and its words, or the widely spaced lines of one title.
fn joins(draft: &Draft, upper: &Passage, lower: &Passage) -> bool {
    let first = &upper.cues.typeface;
    let second = &lower.cues.typeface;
    let ratio = first.ratio_to(&draft.body);
    let is_label = Label::of(&upper.text).is_some_and(|label| label.rest.is_empty());
    let is_title = ratio > MUCH_LARGER && !ends_sentence(&upper.text);
    let is_broken = upper.page.is_some()
        && !ends_sentence(&upper.text)
        && lower.text.starts_with(char::is_lowercase)
        && !upper.cues.is_mixed
        && !lower.cues.is_mixed;
    let is_set_apart = ratio > LARGER || (first.bold && !draft.body.bold);
    let is_bare_number =
        is_label && !upper.text.contains(' ') && second.ratio_to(&draft.body) > LARGER;
    let is_close = upper.page == lower.page
        && lower.cues.space_above < first.size * if is_label { 2.0 } else { 1.0 }
        && (upper.cues.space_below - lower.cues.space_above).abs() < 1.0;
    // A display title may change its size at a small word: "THE TALK / of the / TOWN".
    let ends_open = upper
        .text
        .rsplit([' ', '\n'])
        .next()
        .is_some_and(|word| word.starts_with(char::is_lowercase) && word.len() <= 3);
    let is_display = ratio > DISPLAY_RATIO
        && second.ratio_to(&draft.body) > DISPLAY_RATIO
        && (ends_open || lower.text.starts_with(char::is_lowercase));
    let is_alike =
        is_bare_number || is_display || first.looks_like(second) && first.font == second.font;
    let is_numbered =
        Label::of(&lower.text).is_some_and(|label| !matches!(label.scheme, Scheme::Named(_)));
    (is_label || is_title || is_broken)
        && is_set_apart
        && is_close
        && is_alike
        && !is_numbered
        && upper.is_short()
        && lower.could_be_heading()
}

fn joined<'a>(mut upper: Passage<'a>, lower: &Passage) -> Passage<'a> {
    upper.text = format!("{}\n{}", upper.text, lower.text).into();
    upper.cues.typeface = lower.cues.typeface;
    upper.cues.space_below = lower.cues.space_below;
    upper
}

/// In a law, a numbered sentence is a clause, and a few words between two articles are a heading.
fn mark_provisions(draft: &Draft, candidates: &mut [Candidate]) {
    let heads_provision = |found: &Found| matches!(found.scheme, Some(Scheme::Division(division)) if is_provision(division));
    for Candidate { first, label, features, .. } in candidates {
        let passage = &draft.passages[*first];
        let is_sentence = passage.is_punctuated();
        let above = draft.found.range(..*first).next_back();
        let is_item =
            label.is_some_and(|(scheme, _)| matches!(scheme, Scheme::Decimal | Scheme::Bracketed));
        features.clause =
            is_item && is_sentence && above.is_some_and(|(_, found)| heads_provision(found));
        let follows_sentence = draft.before(*first).is_some_and(|before| {
            before.text.ends_with('.') || draft.heading_at(*first - 1).is_some()
        });
        features.before_provision = !is_item
            && !is_sentence
            && follows_sentence
            && (features.centered || features.italic || features.bold)
            && draft.found.get(&(*first + 1)).is_some_and(heads_provision);
    }
}

/// A file that tags its sentences as headings says nothing by its tags.
fn doubt_tags(draft: &Draft, candidates: &mut [Candidate]) {
    let tagged =
        draft.passages.iter().filter(|passage| matches!(passage.cues.stated, Stated::Tag(_)));
    let sentences = tagged.clone().filter(|passage| passage.text.ends_with(['.', ',', ';']));
    if sentences.count() * 2 > tagged.count() {
        for candidate in candidates {
            candidate.features.tagged = false;
        }
    }
}

/// Marks the numbered candidates that follow, or are followed by, another of their scheme.
fn mark_sequences(draft: &Draft, candidates: &mut [Candidate]) {
    let mut series: BTreeMap<Scheme, Vec<(usize, Number)>> = BTreeMap::new();
    for (at, candidate) in candidates.iter().enumerate() {
        let is_sentence = candidate.features.punctuated && !candidate.features.bold;
        match candidate.label {
            Some((scheme, number))
                if candidate.features.evidence() >= PLAUSIBLE && !is_sentence
                    || is_named_section(candidate) =>
            {
                series.entry(scheme).or_default().push((at, number));
            }
            _ => {}
        }
    }
    for members in series.values() {
        for (position, (at, number)) in members.iter().enumerate() {
            let mut earlier = members[position.saturating_sub(MOST_SKIPPED)..position].iter().rev();
            let Some((before, _)) = earlier.find(|(_, before)| number.follows(before)) else {
                continue;
            };
            // The items of a list follow each other too, but with nothing between them.
            let is_list = candidates[*before].first + 1 == candidates[*at].first
                && candidates[*before].label.is_some_and(|(_, before)| !before.holds(number));
            if is_list {
                continue;
            }
            for at in [*before, *at] {
                let candidate = &mut candidates[at];
                let typeface = &candidate.look.typeface;
                let is_marked = !typeface.looks_like(&draft.body)
                    || candidate.look.capitals
                    || candidate.look.centered;
                candidate.features.in_sequence = is_marked || number.depth() > 1;
                if number.depth() > 1 && is_marked {
                    candidate.features.lower_case = false;
                    candidate.features.wordless = false;
                    candidate.features.formula_or_address = false;
                }
            }
        }
    }
}

/// A subsection that is named after a command or a file may start in lower case, or with a sign.
fn is_named_section(candidate: &Candidate) -> bool {
    let features = &candidate.features;
    let is_subsection = candidate
        .label
        .is_some_and(|(scheme, number)| scheme == Scheme::Decimal && number.depth() > 1);
    is_subsection
        && !features.punctuated
        && (candidate.look.typeface.bold
            || features.above_body_size
            || candidate.look.typeface.monospace)
}

/// What a document does with one look.
#[derive(Default)]
struct Usage {
    /// Passages in it that are headings by their own evidence.
    headings: usize,
    /// Those of them that text follows.
    opening: usize,
    /// Passages in it that are too long or otherwise no headings.
    others: usize,
}

fn judge_styles(draft: &Draft, candidates: &mut [Candidate]) {
    let mut looks = Looks::default();
    let mut usages: BTreeMap<usize, Usage> = BTreeMap::new();
    for candidate in candidates.iter() {
        let usage = usages.entry(looks.id(&candidate.look)).or_default();
        let features = &candidate.features;
        // A style may make headings of whole sentences, and one that is only a font or italics needs its habit to be known.
        let is_plausible = features.evidence() >= NEARLY_ENOUGH
            && (features.spaced_above || features.evidence() >= NEARLY_ENOUGH_UNSPACED)
            || features.italic
                && features.spaced_above
                && features.opens_text
                && !features.punctuated
                && !features.lower_case;
        usage.headings += usize::from(is_plausible);
        usage.opening += usize::from(is_plausible && features.opens_text);
        // What is ruled out for where it stands says nothing of its style.
        usage.others += usize::from(!is_plausible && features.evidence() > -ENOUGH);
    }
    for passage in draft.passages.iter().filter(|passage| passage.is_prose() && !passage.is_short())
    {
        let cues = &passage.cues;
        let look = Look::of(&passage.text, cues.typeface, false, &draft.body);
        usages.entry(looks.id(&look)).or_default().others += 1;
    }
    for candidate in candidates {
        let usage = &usages[&looks.id(&candidate.look)];
        let is_body = candidate.look.typeface.looks_like(&draft.body)
            && !candidate.look.capitals
            && candidate.look.telling_font.is_none();
        let features = &mut candidate.features;
        features.heading_style = !is_body
            && usage.opening >= FEWEST_USES
            && usage.opening * 2 >= usage.headings
            && usage.headings >= 2 * usage.others;
        // Italics are all that such a style has.
        features.lone_sign = features.heading_style
            && features.italic
            && !features.bold
            && features.opens_text
            && !features.punctuated
            && !features.smaller;
        features.text_style = !is_body
            && !features.in_sequence
            && !features.opens_text
            && usage.others >= 2 * FEWEST_USES
            && usage.others > 2 * usage.headings;
    }
}

/// Decimal numbers place their headings, but for those of a list in a look of its own.
fn mark_numbered(draft: &mut Draft) {
    // "A Examples" is known for an appendix by the "A.1" after it.
    let mut next_number: Option<Number> = None;
    for found in draft.found.values_mut().rev() {
        let word = found.text.split([' ', '.']).next().unwrap_or_default();
        let letter = Number::letter(word).or(Number::roman(word));
        let is_appendix = letter.zip(next_number).is_some_and(|(own, next)| own.holds(&next));
        if is_appendix
            && found.scheme != Some(Scheme::Decimal)
            && found.text.starts_with(char::is_uppercase)
        {
            found.scheme = Some(Scheme::Decimal);
            found.number = letter;
        }
        next_number = found.number.filter(|number| number.is_first());
    }
    let decimals = draft.found.values_mut().filter(|found| found.scheme == Some(Scheme::Decimal));
    let mut decimals: Vec<&mut Found> = decimals.collect();
    let has_depth =
        |found: &Found, depth| found.number.is_some_and(|number| number.depth() == depth);
    let is_parent = |pair: &&[&mut Found]| {
        let numbers = pair[0].number.zip(pair[1].number);
        has_depth(pair[0], 1) && numbers.is_some_and(|(outer, inner)| outer.holds(&inner))
    };
    let mut top_looks: Vec<Look> =
        decimals.windows(2).filter(is_parent).map(|pair| pair[0].look).collect();
    if top_looks.is_empty() && !decimals.iter().any(|found| has_depth(found, 2)) {
        let in_sequence = decimals.iter().filter(
            |found| matches!(found.reason, Reason::Evidence(features) if features.in_sequence),
        );
        top_looks.extend(in_sequence.map(|found| found.look).max_by(Look::by_size));
    }
    top_looks.dedup_by(|a, b| a.by_size(b).is_eq());
    for found in &mut decimals {
        let is_top = top_looks.iter().any(|look| {
            look.by_size(&found.look).is_eq() && look.typeface.bold == found.look.typeface.bold
        });
        if is_top || !has_depth(found, 1) {
            found.placement = Placement::Numbered;
        }
    }
}
