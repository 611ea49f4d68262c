//! Books, chapters, articles and annexes: headings by their label and its sequence, whatever their type.

use std::collections::BTreeMap;

use quire_document::Division;

use crate::draft::{Draft, Extent, Reason, Standing, letters};
use crate::features::{MOST_LINES, is_continuation};
use crate::label::{Label, Scheme};
use crate::look::is_capitals;
use crate::marks::{ends_sentence, is_bullet, starts_caption};
use crate::sequence::{self, Step};
use crate::{Passage, Stated, quotations};

/// The longest title of a chapter. In bytes.
const LONGEST_TITLE: usize = 400;
/// The longest that is known for a title by its shape alone. In bytes.
const LONGEST_PLAIN_TITLE: usize = 120;
/// The worth of a label that stands out; a plain one has 1.
const DISPLAYED_WORTH: f32 = 2.0;
/// This many labels of one kind with nothing between them are a list of them.
const FEWEST_LISTED: usize = 3;

/// How a label stands to the words after it.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Nothing follows it in its passage.
    Bare,
    /// Its title does.
    Titled,
    /// Its text does, after this many words.
    RunIn(usize),
}

struct Candidate<'a> {
    index: usize,
    label: Label<'a>,
    division: Division,
    form: Form,
    /// Whether the label's type or place sets it apart from the text.
    is_displayed: bool,
}

pub(crate) fn find(draft: &mut Draft) {
    let quoted = quotations::quoted(draft.passages);
    let mut kinds: BTreeMap<Division, Vec<Candidate>> = BTreeMap::new();
    for (index, is_quoted) in quoted.into_iter().enumerate() {
        match candidate(draft, index) {
            Some(_) if is_quoted => draft.refuse(index, Reason::Quoted),
            Some(candidate) => kinds.entry(candidate.division).or_default().push(candidate),
            None => {}
        }
    }
    let mut accepted: BTreeMap<usize, Candidate> = BTreeMap::new();
    for (division, mut candidates) in kinds {
        agree_on_form(draft, &mut candidates);
        if division == Division::Paragraph {
            candidates.retain(|candidate| !is_clause(candidate, &accepted));
        }
        drop_lists(draft, &mut candidates);
        let verdicts = in_sequence(draft, &candidates);
        for (candidate, is_in_sequence) in candidates.into_iter().zip(verdicts) {
            let is_styled = matches!(draft.passages[candidate.index].cues.stated, Stated::Style(_));
            if is_in_sequence || is_styled {
                accepted.insert(candidate.index, candidate);
            } else {
                draft.refuse(candidate.index, Reason::OutOfSequence);
            }
        }
    }
    for candidate in accepted.values() {
        if draft.heading_at(candidate.index).is_none() {
            let extent = extent(draft, candidate);
            draft.add(candidate.index, extent, Reason::Division).standing = Standing::Numbered;
        }
    }
}

/// The divisions that hold text, rather than other divisions.
pub(crate) fn is_provision(division: Division) -> bool {
    matches!(division, Division::Article | Division::Paragraph)
}

fn candidate<'a>(draft: &Draft<'a>, index: usize) -> Option<Candidate<'a>> {
    let passage = &draft.passages[index];
    let label = Label::of(&passage.text).filter(|_| passage.is_prose())?;
    let division = label.division_kind()?;
    if is_continuation(&passage.text) || !draft.is_open(index) {
        return None;
    }
    let cues = &passage.cues;
    let is_set_apart = !cues.is_mixed && cues.typeface.stands_out_of(&draft.body);
    let lead = cues.lead.filter(|lead| lead.typeface.stands_out_of(&draft.body));
    let first_line = passage.text.lines().next().unwrap_or_default();
    let has_own_line = first_line.split_whitespace().count() == label.words;
    let is_cited = label.rest.starts_with(|letter: char| letter.is_lowercase() || letter == ',');
    let is_sentence = ends_sentence(label.rest) || label.rest.ends_with([',', ';']);
    let is_brief = passage.text.len() <= LONGEST_TITLE;
    let label_text = passage.text[..passage.text.len() - label.rest.len()].trim_end();
    let has_stop = label_text.contains(". ") && label_text.matches('.').count() > 1
        || ends_sentence(label_text);
    let may_run_in = is_provision(division) || division == Division::Section;
    let form = if label.rest.is_empty() {
        Form::Bare
    } else if division == Division::Annex {
        let is_heading = is_set_apart || cues.opens_page || !is_sentence || has_own_line;
        (is_heading && is_brief).then_some(Form::Titled)?
    } else if is_cited && !is_set_apart && !(has_stop && lead.is_some()) {
        return None;
    } else if is_brief && (is_set_apart || is_capitals(label.rest)) && !opens_clause(label.rest) {
        Form::Titled
    } else if !may_run_in {
        (is_brief && (!is_sentence || has_own_line)).then_some(Form::Titled)?
    } else if !is_sentence
        && passage.text.len() <= LONGEST_PLAIN_TITLE
        && !opens_clause(label.rest)
        && !label.rest.starts_with('(')
    {
        Form::Titled
    } else if has_stop || has_own_line || lead.is_some() || opens_clause(label.rest) {
        Form::RunIn(run_in_words(passage, &label, lead.map(|lead| lead.words)))
    } else {
        return None;
    };
    let is_displayed = is_set_apart || lead.is_some() || cues.is_centered || form == Form::Bare;
    Some(Candidate { index, label, division, form, is_displayed })
}

/// As in "§ 1. Umowa" and "1. Umowa".
fn opens_clause(text: &str) -> bool {
    Label::of(text).is_some_and(|label| {
        matches!(label.scheme, Scheme::Division(Division::Paragraph) | Scheme::Bracketed)
            || label.scheme == Scheme::Decimal && text.starts_with("1.")
    })
}

/// The label's words, and those of a title in square brackets or in the label's own type.
fn run_in_words(passage: &Passage, label: &Label, lead_words: Option<usize>) -> usize {
    const MOST_TITLE_WORDS: usize = 20;
    let mut words = label.rest.split_whitespace().take(MOST_TITLE_WORDS);
    let bracketed = label.rest.starts_with('[').then(|| words.position(|word| word.contains(']')));
    let in_lead = lead_words.map(|words| words.saturating_sub(label.words));
    let in_lead = in_lead.filter(|words| *words <= MOST_TITLE_WORDS && !opens_clause(label.rest));
    let title_words = bracketed.flatten().map(|last| last + 1).or(in_lead).unwrap_or(0);
    (label.words + title_words).min(passage.text.split_whitespace().count())
}

/// Where most articles run into their text, a short line is text too, cut off by the end of a page.
fn agree_on_form(draft: &Draft, candidates: &mut [Candidate]) {
    let run_in = candidates.iter().filter(|candidate| matches!(candidate.form, Form::RunIn(_)));
    if run_in.count() * 2 <= candidates.len() {
        return;
    }
    for candidate in candidates.iter_mut().filter(|candidate| candidate.form == Form::Titled) {
        let passage = &draft.passages[candidate.index];
        let is_plain = passage.cues.is_mixed || !passage.cues.typeface.stands_out_of(&draft.body);
        if is_plain || candidate.label.rest.starts_with('(') {
            candidate.form = Form::RunIn(candidate.label.words);
        }
    }
}

/// Within an article, a `§` that runs into its text is one of its numbered sentences.
fn is_clause(candidate: &Candidate, accepted: &BTreeMap<usize, Candidate>) -> bool {
    let outer = accepted.range(..candidate.index).next_back();
    outer.is_some_and(|(_, outer)| outer.division == Division::Article)
        && (matches!(candidate.form, Form::RunIn(_)) || !candidate.is_displayed)
}

/// Drops a list of annexes, and the chapters of a table of contents that has no page numbers.
fn drop_lists(draft: &mut Draft, candidates: &mut Vec<Candidate>) {
    let is_entry = |candidate: &Candidate| {
        candidate.form == Form::Titled && !candidate.label.rest.starts_with('(')
    };
    let adjoin =
        |a: &Candidate, b: &Candidate| a.index + 1 == b.index && is_entry(a) && is_entry(b);
    for run in candidates.chunk_by(adjoin) {
        let fewest = if run[0].division == Division::Annex { 2 } else { FEWEST_LISTED };
        if run.len() >= fewest {
            // The body may start right after the list, with its first number again.
            let listed = run.iter().enumerate().take_while(|(position, candidate)| {
                *position == 0 || candidate.label.number != run[0].label.number
            });
            for (_, candidate) in listed {
                draft.refuse(candidate.index, Reason::Listed);
            }
        }
    }
    candidates.retain(|candidate| draft.is_open(candidate.index));
}

fn in_sequence(draft: &Draft, candidates: &[Candidate]) -> Vec<bool> {
    let Some(division) = candidates.first().map(|first| first.division) else { return Vec::new() };
    let ratio =
        |candidate: &Candidate| draft.passages[candidate.index].cues.typeface.ratio_to(&draft.body);
    let step = |candidate: &Candidate| Step {
        number: candidate.label.number.unwrap_or_default(),
        worth: if candidate.is_displayed { DISPLAYED_WORTH } else { 1.0 } * ratio(candidate),
    };
    let numbered: Vec<usize> =
        (0..candidates.len()).filter(|at| candidates[*at].label.number.is_some()).collect();
    let steps: Vec<Step> = numbered.iter().map(|at| step(&candidates[*at])).collect();
    let mut verdicts = vec![false; candidates.len()];
    let chosen = sequence::best(&steps, is_provision(division));
    for at in &chosen {
        verdicts[numbered[*at]] = true;
    }
    let displayed = chosen.iter().filter(|at| candidates[numbered[**at]].is_displayed).count();
    let are_displayed = displayed * 2 > chosen.len();
    let mut last: Option<&Candidate> = None;
    for (candidate, verdict) in candidates.iter().zip(&mut verdicts) {
        let passage = &draft.passages[candidate.index];
        let is_repeat = last.is_some_and(|last| {
            last.label.number == candidate.label.number
                && letters(last.label.rest) == letters(candidate.label.rest)
        });
        let numbers = candidate.label.number.zip(last.and_then(|last| last.label.number));
        *verdict = if division == Division::Annex {
            let is_marked = candidate.is_displayed || passage.cues.opens_page;
            let is_followed = draft
                .passages
                .get(candidate.index + 1)
                .is_some_and(|next| next.cues.typeface.stands_out_of(&draft.body));
            !is_repeat && (is_marked || is_followed || *verdict && chosen.len() > 1)
        } else if *verdict {
            // One plain label makes no sequence, and a running head repeats its chapter's.
            let is_running_head = is_repeat && passage.cues.opens_page && !is_provision(division);
            let is_odd = are_displayed
                && !candidate.is_displayed
                && !numbers.is_some_and(|(own, last)| own.follows(&last) || own.is_first());
            (candidate.is_displayed || chosen.len() > 1)
                && !is_running_head
                && !(is_odd && !is_provision(division))
        } else {
            // A misnumbered article is still set like its fellows.
            let is_like_last = last.is_some_and(|last| {
                let typeface = &draft.passages[last.index].cues.typeface;
                last.is_displayed && typeface.looks_like(&passage.cues.typeface)
            });
            let is_new = last.is_none_or(|last| last.label.number != candidate.label.number);
            candidate.label.number.is_none() && candidate.is_displayed
                || candidate.is_displayed && is_like_last && is_new
                || numbers.is_some_and(|(own, last)| own.is_flattened_after(&last))
        };
        let is_flattened = numbers.is_some_and(|(own, last)| own.is_flattened_after(&last));
        if *verdict && !is_flattened {
            last = Some(candidate);
        }
    }
    verdicts
}

fn extent(draft: &Draft, candidate: &Candidate) -> Extent {
    let label = &draft.passages[candidate.index];
    let following = &draft.passages[candidate.index + 1..];
    let mut count = match candidate.form {
        Form::RunIn(words) => return Extent::Words(words),
        Form::Bare if following.first().is_some_and(|next| is_title(draft, candidate, next)) => 2,
        Form::Bare | Form::Titled => 1,
    };
    let has_title = count == 2 || candidate.form == Form::Titled;
    while has_title
        && count <= MOST_LINES
        && following.get(count - 1).is_some_and(|next| {
            next.page == label.page
                && carries_on(draft, &draft.passages[candidate.index + count - 1], next)
        })
    {
        count += 1;
    }
    Extent::Passages(count)
}

/// Whether the passage after a bare label is its title.
fn is_title(draft: &Draft, candidate: &Candidate, next: &Passage) -> bool {
    let opens_otherwise = Label::of(&next.text)
        .is_some_and(|label| label.number.is_some() && !matches!(label.scheme, Scheme::Named(_)));
    let is_item = next.text.split(' ').next().is_some_and(is_bullet);
    let is_own_heading = match (draft.passages[candidate.index].cues.stated, next.cues.stated) {
        (Stated::Style(label), Stated::Style(title)) => {
            title > label && !next.cues.is_centered && is_provision(candidate.division)
        }
        _ => false,
    };
    if !next.is_prose()
        || next.text.len() > LONGEST_TITLE
        || opens_otherwise
        || is_item
        || is_own_heading
        || starts_caption(&next.text)
    {
        return false;
    }
    let is_sentence = ends_sentence(&next.text) || next.text.ends_with([',', ';']);
    let is_set_apart = !next.cues.is_mixed && next.cues.typeface.stands_out_of(&draft.body);
    if is_set_apart || is_capitals(&next.text) || matches!(next.cues.stated, Stated::Style(_)) {
        return !is_sentence || next.text.len() <= LONGEST_PLAIN_TITLE;
    }
    let is_title_shaped = next.cues.is_centered
        || next.text.len() <= LONGEST_PLAIN_TITLE && next.text.starts_with(char::is_uppercase);
    let is_repeal = next.text.starts_with('(');
    !is_sentence && is_title_shaped && !(is_repeal && is_provision(candidate.division))
}

/// Whether a title goes on in the next passage, as it does when its lines are widely spaced.
fn carries_on(draft: &Draft, title: &Passage, next: &Passage) -> bool {
    let typeface = &next.cues.typeface;
    let is_displayed = typeface.stands_out_of(&draft.body) || next.cues.is_centered;
    let is_same_case = next.text.starts_with(char::is_lowercase)
        || is_capitals(&title.text)
            && is_capitals(&next.text)
            && title.page > 0
            && next.cues.space_above < typeface.size;
    next.could_be_heading()
        && is_displayed
        && is_same_case
        && !next.cues.is_mixed
        && typeface.looks_like(&title.cues.typeface)
        && Label::of(&next.text).is_none()
        && !ends_sentence(&title.text)
}
