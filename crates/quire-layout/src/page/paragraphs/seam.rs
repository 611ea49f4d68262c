//! Whether a paragraph ends between two lines: first what can be seen there, then the decision.

use quire_outline::{
    Label, ends_sentence, is_bullet, is_enumerator, split_list_label, starts_caption,
};

use super::super::lines::{Line, TICK_BOXES, are_typewritten};
use super::{INDENT, Stack, are_centered};
use crate::script::is_right_to_left;
use crate::{Ems, Tag};

/// A line this much in one style is wholly in it.
const PURE: f32 = 0.9;
/// Sizes further apart are not the same paragraph's, unless a sentence runs from one to the other.
const SIZE_JUMP_RATIO: f32 = 1.09;
/// Sizes this far apart are not the same paragraph's, even if a sentence runs from one to the other.
const SIZE_LEAP_RATIO: f32 = 1.3;
/// The last line of a centred paragraph is this much shorter than the next one's first.
const CENTERED_SHORTFALL: Ems = Ems(3.0);

/// The features of the place between an upper and a lower line.
pub(super) struct Seam {
    /// Either line is a label with its value, or the lower starts with a tick box.
    is_at_form_line: bool,
    size_ratio: f32,
    is_spaced_apart: bool,
    is_at_tagged_heading: bool,
    sentence: Sentence,
    /// The lower line's first word would have fitted on the upper line.
    ended_early: bool,
    ends_in_hyphen: bool,
    emphasis: Emphasis,
    is_in_code: bool,
    item: Option<ItemStart>,
    number: Option<NumberedStart>,
    alignment: Alignment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sentence {
    Ended,
    /// It has not ended, and the lower line starts in lower case.
    RunsOn,
    Unclear,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Emphasis {
    /// Weight, colour or pitch change from whole lines to whole lines.
    Changes,
    /// Both lines are wholly in one bold type, as those of a title are.
    BoldThroughout,
    Unremarkable,
}

/// The lower line starts as a list item does. A dash or a number may also just happen to.
struct ItemStart {
    is_plain_bullet: bool,
    is_level_with_last_item: bool,
    is_shifted: bool,
    follows_punctuation: bool,
}

/// The lower line starts with the number of a section or a figure.
struct NumberedStart {
    is_set_off_division: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Alignment {
    /// Or flush right, in a script that runs from the right.
    Centered {
        upper_is_shorter: bool,
    },
    /// The lower line is a paragraph's indented first, or comes back out from a hanging indent.
    Shifted,
    Flush,
}

impl Seam {
    pub fn starts_paragraph(&self) -> bool {
        let runs_on = self.sentence == Sentence::RunsOn;
        let has_ended = self.sentence == Sentence::Ended;
        let widest_ratio =
            if runs_on && !self.ended_early { SIZE_LEAP_RATIO } else { SIZE_JUMP_RATIO };
        if self.is_at_form_line
            || self.size_ratio > widest_ratio
            || self.is_spaced_apart
            || self.is_at_tagged_heading
        {
            return true;
        }
        if runs_on {
            return false;
        }
        if self.emphasis == Emphasis::Changes {
            return true;
        }
        if self.is_in_code {
            return false;
        }
        let starts_item = self.item.as_ref().is_some_and(|item| {
            item.is_plain_bullet
                || item.is_level_with_last_item
                || item.is_shifted
                || item.follows_punctuation
                || self.ended_early
        });
        let is_centered = matches!(self.alignment, Alignment::Centered { .. });
        let starts_section = self.number.as_ref().is_some_and(|number| {
            number.is_set_off_division || has_ended || self.ended_early && !is_centered
        });
        let is_in_title = self.emphasis == Emphasis::BoldThroughout && !has_ended;
        starts_item
            || starts_section
            || match self.alignment {
                Alignment::Centered { upper_is_shorter } => has_ended && upper_is_shorter,
                Alignment::Shifted => true,
                Alignment::Flush => self.ended_early && !is_in_title && !self.ends_in_hyphen,
            }
    }

    /// Above line `next`, in the paragraph that began at line `start`.
    pub fn measure(stack: &Stack, start: usize, next: usize) -> Self {
        let (upper, lower) = (stack.lines[next - 1], stack.lines[next]);
        let (upper_text, lower_text) = (&*stack.texts[next - 1], &*stack.texts[next]);
        let em = upper.style.size;
        let label = split_list_label(lower_text).map(|(label, _)| label);
        let sentence = if ends_sentence(upper_text) {
            Sentence::Ended
        } else if lower_text.starts_with(char::is_lowercase) && label.is_none() {
            Sentence::RunsOn
        } else {
            Sentence::Unclear
        };
        let ended_early = stack.ended_early(next - 1, lower.words[0].bounds.width() + em);
        let shift = Ems::of(lower.bounds.left - upper.bounds.left, em);
        let in_item = split_list_label(&stack.texts[start]).is_some();
        let item = label.map(|label| ItemStart {
            is_plain_bullet: is_bullet(label) && !"–—-*".contains(label),
            is_level_with_last_item: in_item
                && is_enumerator(label)
                && (lower.bounds.left - stack.lines[start].bounds.left).abs() < em / 4.0,
            is_shifted: shift.abs() > INDENT,
            follows_punctuation: upper_text.ends_with([':', ';'])
                || (in_item || label.ends_with(')')) && upper_text.ends_with(['.', ',']),
        });
        let is_typewritten = |line: &Line| are_typewritten(line.words.iter());
        let runs_on = sentence == Sentence::RunsOn;
        Self {
            is_at_form_line: lower_text.starts_with(TICK_BOXES)
                || lower.is_pair
                || upper.is_pair && !runs_on,
            size_ratio: em.max(lower.style.size) / em.min(lower.style.size),
            is_spaced_apart: stack.is_spaced_apart(start, next, runs_on && !ended_early),
            is_at_tagged_heading: is_heading(upper.tag()) != is_heading(lower.tag()),
            sentence,
            ended_early,
            ends_in_hyphen: upper_text.ends_with('-'),
            emphasis: emphasis(&stack.lines[start..next], lower, ended_early, sentence),
            is_in_code: !stack.is_wordy && is_typewritten(upper) && is_typewritten(lower),
            item,
            number: if runs_on { None } else { numbered_start(upper, lower, lower_text, shift) },
            alignment: alignment(stack, start, next, shift, in_item),
        }
    }
}

fn emphasis(opening: &[&Line], lower: &Line, ended_early: bool, sentence: Sentence) -> Emphasis {
    let upper = &opening[opening.len() - 1].style;
    let opens_whole = opening.iter().all(|line| {
        line.purity > PURE && line.style.bold == upper.bold && line.style.same_color(upper)
    });
    let is_whole = lower.purity > PURE;
    let differs = upper.bold != lower.style.bold
        || !upper.same_color(&lower.style)
        || upper.monospace != lower.style.monospace;
    if differs
        && (opens_whole && (ended_early || is_whole) || is_whole && sentence == Sentence::Ended)
    {
        Emphasis::Changes
    } else if opens_whole && is_whole && upper.bold && lower.style.looks_like(upper) {
        Emphasis::BoldThroughout
    } else {
        Emphasis::Unremarkable
    }
}

fn numbered_start(upper: &Line, lower: &Line, text: &str, shift: Ems) -> Option<NumberedStart> {
    let Some(label) = Label::of(text).filter(Label::is_numbering) else {
        return starts_caption(text).then_some(NumberedStart { is_set_off_division: false });
    };
    let is_emphasised = lower.words[0].style.bold && !upper.words[upper.words.len() - 1].style.bold;
    let is_alone = label.rest.is_empty() && shift > INDENT;
    Some(NumberedStart {
        is_set_off_division: label.division_kind().is_some() && (is_emphasised || is_alone),
    })
}

fn alignment(stack: &Stack, start: usize, next: usize, shift: Ems, in_item: bool) -> Alignment {
    let (upper, lower) = (stack.lines[next - 1], stack.lines[next]);
    let upper_text = &stack.texts[next - 1];
    let em = upper.style.size;
    let is_flush_right = (upper.bounds.right - lower.bounds.right).abs() < em / 2.0
        && upper_text.contains(is_right_to_left);
    if are_centered(upper, lower) || is_flush_right {
        let shortfall = lower.bounds.width() - upper.bounds.width();
        return Alignment::Centered { upper_is_shorter: shortfall > CENTERED_SHORTFALL.at(em) };
    }
    let has_ended = ends_sentence(upper_text);
    let is_second_line = next - start == 1;
    let indents =
        shift > INDENT && has_ended && !(is_second_line && in_item) && !stack.hangs_on(next);
    let outdents = shift < -INDENT
        && (!is_second_line || in_item && has_ended)
        && (has_ended || in_item || stack.hangs_on(next + 1));
    if indents || outdents { Alignment::Shifted } else { Alignment::Flush }
}

fn is_heading(tag: Tag) -> bool {
    matches!(tag, Tag::Heading(_) | Tag::SeenHeading)
}
