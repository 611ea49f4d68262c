//! Lines from words. A phrase is words with ordinary spaces between them; a line is the phrases that
//! a reader takes in together, across stretched spaces but never across a gutter.

use quire_document::{Rect, push_raised};
use quire_outline::{Label, is_bullet, is_enumerator};

use super::rules::Rules;
use super::words::{Word, is_raised};
use crate::script::{append_spaced, is_right_to_left, mostly_right_to_left, to_logical_order};
use crate::{Ems, Points};
use crate::{Style, Tag};

/// The widest ordinary space: a typewriter's is 0.6.
const PHRASE_GAP: Ems = Ems(0.65);
/// The widest space of justified text, and the widest tab after a label.
const STRETCHED_GAP: Ems = Ems(3.2);
pub(super) const TICK_BOXES: [char; 3] = ['☐', '☑', '☒'];
/// The widest space beside a tick box in a row of answers.
const TICK_GAP: Ems = Ems(2.0);
/// A smaller gap than this is no space at all.
const TOUCHING: Ems = Ems(0.12);
/// A raised mark this close belongs to the word before it.
const RAISED_GAP: Ems = Ems(0.2);
/// How far above and below a gap to look for its gutter.
const GUTTER_REACH: Ems = Ems(6.0);
/// Lines that start within this of each other are aligned.
const ALIGNED: Points = Points(1.2);
/// The stretched spaces of one line differ by less than this share.
const EVEN_SPACING: f32 = 0.08;
/// An initial this many times its line's size is a drop cap.
const DROP_CAP_RATIO: f32 = 1.8;

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// Left to right.
    pub words: Vec<Word>,
    pub bounds: Rect,
    pub baseline: f32,
    pub style: Style,
    /// The share of the text that is in `style`.
    pub purity: f32,
}

impl Line {
    pub fn new(mut words: Vec<Word>) -> Self {
        words.sort_by(|a, b| a.bounds.left.total_cmp(&b.bounds.left));
        let (style, purity) = dominant_style(words.iter());
        let typical = words.iter().find(|word| word.style.same_size(&style)).unwrap_or(&words[0]);
        // A tall symbol must not make the line overlap its neighbours.
        let bounds = Rect {
            top: typical.bounds.top,
            bottom: typical.bounds.bottom,
            ..Rect::around(words.iter().map(|word| word.bounds))
        };
        Self { baseline: typical.baseline, bounds, style, purity, words }
    }

    pub fn is_turned(&self) -> bool {
        self.words[0].turned
    }

    pub fn first_order(&self) -> u32 {
        self.words.iter().map(|word| word.order).min().unwrap_or(0)
    }

    pub fn last_order(&self) -> u32 {
        self.words.iter().map(|word| word.order).max().unwrap_or(0)
    }

    pub fn tag(&self) -> Tag {
        self.words[self.words.len() / 2].tag
    }

    pub fn text(&self) -> String {
        let mut words: Vec<&Word> = self.words.iter().collect();
        let is_backwards = |word: &&Word| word.text.contains(is_right_to_left);
        if words.iter().any(is_backwards) {
            if mostly_right_to_left(words.iter().map(|word| word.text.as_str())) {
                to_logical_order(&mut words, |word| {
                    !is_backwards(word) && word.text.contains(char::is_alphabetic)
                });
            } else {
                for run in words.chunk_by_mut(|a, b| is_backwards(a) && is_backwards(b)) {
                    run.reverse();
                }
            }
        }
        let mut text = String::new();
        for (index, word) in words.iter().enumerate() {
            let raised = is_raised(word.baseline, word.style.size, self.baseline, self.style.size);
            let mut lifted = String::new();
            for letter in word.text.chars().filter(|_| raised) {
                push_raised(&mut lifted, letter);
            }
            let letters = if raised { &lifted } else { &word.text };
            let before = index
                .checked_sub(1)
                .map(|before| words[before])
                .filter(|before| before.order + 1 != word.order);
            match before {
                // Parts of one word that were drawn at different times.
                Some(before)
                    if word.bounds.overlap_x(&before.bounds).abs()
                        < TOUCHING.at(self.style.size) =>
                {
                    text.push_str(letters)
                }
                _ if raised
                    && index > 0
                    && word.bounds.left - words[index - 1].bounds.right
                        < RAISED_GAP.at(self.style.size) =>
                {
                    text.push_str(letters)
                }
                _ => append_spaced(&mut text, letters),
            }
        }
        text
    }

    fn is_tick_box(&self) -> bool {
        matches!(&self.words[..], [word] if word.text.trim_matches(TICK_BOXES).is_empty())
    }

    /// A bullet or number that stands apart from what it labels.
    fn is_label(&self) -> bool {
        let [word] = &self.words[..] else { return false };
        is_bullet(&word.text)
            || is_enumerator(&word.text)
            || word.text.split_inclusive('.').all(is_enumerator)
            || word.text == "o"
            || Label::of(&word.text).is_some_and(|label| label.is_numbering())
    }
}

/// Bullets and other symbols come in fonts of their own, and do not count.
pub(super) fn dominant_style<'a>(words: impl Iterator<Item = &'a Word>) -> (Style, f32) {
    Style::dominant(words.map(|word| {
        (
            word.style,
            if word.text.contains(char::is_alphanumeric) { 8 * word.text.len() } else { 1 },
        )
    }))
}

fn share_line(a: &Rect, b: &Rect) -> bool {
    a.overlap_y(b) > 0.5 * a.height().min(b.height())
}

/// In drawing order.
pub(super) fn phrases(words: Vec<Word>, rules: &Rules) -> Vec<Line> {
    let mut phrases = Vec::new();
    let mut open: Vec<Word> = Vec::new();
    for word in words {
        let continues = |last: &Word| {
            let em = last.style.shared_em(&word.style);
            let gap = -last.bounds.overlap_x(&word.bounds);
            let from = last.bounds.right.min(word.bounds.right);
            let is_initial = open.len() == 1
                && last.style.size > DROP_CAP_RATIO * word.style.size
                && last.baseline > word.bounds.bottom;
            let onwards = word.bounds.right > last.bounds.left
                || word.text.contains(is_right_to_left)
                || last.text.contains(is_right_to_left);
            let is_script = !last.style.same_size(&word.style)
                && last.bounds.overlap_y(&word.bounds) > 0.0
                && gap > -em / 2.0;
            let close = gap < PHRASE_GAP.at(em)
                && onwards
                && (share_line(&last.bounds, &word.bounds) || is_script);
            close
                && !is_initial
                && !last.turned
                && !word.turned
                && !rules.part_sideways(from, from + gap, word.bounds.center_y())
        };
        if open.last().is_some_and(|last| !continues(last)) {
            phrases.push(Line::new(std::mem::take(&mut open)));
        }
        open.push(word);
    }
    phrases.extend((!open.is_empty()).then(|| Line::new(open)));
    phrases
}

/// From top to bottom.
pub(super) fn join(mut phrases: Vec<Line>, rules: &Rules) -> Vec<Line> {
    phrases.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    attach_drop_caps(&mut phrases);
    let mut next: Vec<Option<usize>> = vec![None; phrases.len()];
    let mut taken = vec![false; phrases.len()];
    for (index, left) in phrases.iter().enumerate().filter(|(_, phrase)| !phrase.is_turned()) {
        let beside = near(&phrases, left.baseline, left.style.size).filter(|other| {
            let right = &phrases[*other];
            !right.is_turned()
                && right.bounds.left > left.bounds.right - left.style.size / 2.0
                && right.bounds.left > left.bounds.left
                && share_line(&left.bounds, &right.bounds)
        });
        let nearest =
            beside.min_by(|a, b| phrases[*a].bounds.left.total_cmp(&phrases[*b].bounds.left));
        if let Some(right) = nearest.filter(|right| {
            !taken[*right] && belong_together(left, &phrases[*right], &phrases, rules)
        }) {
            next[index] = Some(right);
            taken[right] = true;
        }
    }
    let starts = (0..phrases.len()).filter(|index| !taken[*index]);
    let mut line = |start| {
        Line::new(
            std::iter::successors(Some(start), |at: &usize| next[*at])
                .flat_map(|at| std::mem::take(&mut phrases[at].words))
                .collect(),
        )
    };
    let mut lines: Vec<Line> = starts.map(&mut line).collect();
    lines.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    lines
}

/// The indices of the lines, sorted by baseline, that lie within `reach` of `y`.
pub(super) fn near(lines: &[Line], y: f32, reach: f32) -> std::ops::Range<usize> {
    lines.partition_point(|line| line.baseline < y - reach)
        ..lines.partition_point(|line| line.baseline <= y + reach)
}

fn belong_together(left: &Line, right: &Line, all: &[Line], rules: &Rules) -> bool {
    let gap = Ems::of(right.bounds.left - left.bounds.right, left.style.shared_em(&right.style));
    // The side of a tick box does not part it from its answer.
    if (left.is_tick_box() || right.is_tick_box()) && gap < TICK_GAP {
        return true;
    }
    let widest = if right.tag() == Tag::Typed { STRETCHED_GAP * 4.0 } else { STRETCHED_GAP };
    if gap > widest
        || rules.part_sideways(left.bounds.right, right.bounds.left, left.bounds.center_y())
    {
        return false;
    }
    let drawn_in_turn = left.last_order() + 1 == right.first_order()
        || right.last_order() + 1 == left.first_order();
    let labels = left.is_label()
        && (drawn_in_turn
            || is_bullet(&left.words[0].text)
            || (left.baseline - right.baseline).abs() < 1.0 && starts_line(left, all));
    gap < PHRASE_GAP
        || right.tag() == Tag::Typed && left.tag() != Tag::Typed
        || labels && starts_line(left, all)
        || drawn_in_turn && (is_evenly_spaced(left, right, all) || !is_gutter(left, right, all))
}

/// Whether no other text comes just before this on its line.
fn starts_line(line: &Line, all: &[Line]) -> bool {
    let just_before =
        |other: &Line| (0.0..line.style.size).contains(&(line.bounds.left - other.bounds.right));
    !all[near(all, line.baseline, line.style.size / 2.0)].iter().any(just_before)
}

/// Whether the next gap on the line is as wide as this one, as in justified text.
fn is_evenly_spaced(left: &Line, right: &Line, all: &[Line]) -> bool {
    let gap = right.bounds.left - left.bounds.right;
    let next_gaps = all[near(all, left.baseline, left.style.size / 4.0)]
        .iter()
        .filter(|_| left.words.len().min(right.words.len()) == 1)
        .flat_map(|other| {
            [left.bounds.left - other.bounds.right, other.bounds.left - right.bounds.right]
        });
    next_gaps.into_iter().any(|next| (next - gap).abs() < EVEN_SPACING * gap)
}

/// Whether the gap between two phrases runs on up or down, along the edge of other lines.
fn is_gutter(left: &Line, right: &Line, all: &[Line]) -> bool {
    let em = right.style.size;
    let x = right.bounds.left - PHRASE_GAP.at(em) / 2.0;
    let others = &all[near(all, right.baseline, GUTTER_REACH.at(em))];
    let crossing = || {
        others
            .iter()
            .filter(|other| other.bounds.left < x && x < other.bounds.right)
            .map(|other| other.baseline)
    };
    let top = crossing().filter(|y| *y < right.baseline).fold(f32::MIN, f32::max);
    let bottom = crossing().filter(|y| *y > right.baseline).fold(f32::MAX, f32::min);
    let open = others.iter().filter(|other| {
        top < other.baseline && other.baseline < bottom && !share_line(&other.bounds, &left.bounds)
    });
    open.filter(|other| (other.bounds.left - right.bounds.left).abs() < ALIGNED).count() >= 2
}

/// Puts a large initial at the start of the first line beside it.
fn attach_drop_caps(phrases: &mut Vec<Line>) {
    for index in (0..phrases.len()).rev() {
        let cap = &phrases[index];
        let is_initial = |word: &Word| {
            word.text.chars().filter(|letter| letter.is_uppercase()).count() == 1
                && word.text.chars().count() <= 2
        };
        if cap.words.len() > 1 || cap.is_turned() || !is_initial(&cap.words[0]) {
            continue;
        }
        let mut beside =
            near(phrases, cap.bounds.center_y(), cap.bounds.height() / 2.0).filter(|other| {
                let Line { bounds, style, .. } = &phrases[*other];
                cap.style.size > DROP_CAP_RATIO * style.size
                    && (bounds.left - cap.bounds.right).abs() < 1.5 * style.size
            });
        if let Some(first) = beside.next()
            && beside.next().is_some()
        {
            let letter = cap.words[0].text.clone();
            let left = cap.bounds.left;
            phrases[first].words[0].text.insert_str(0, &letter);
            phrases[first].words[0].bounds.left = left;
            phrases[first].bounds.left = left;
            phrases.remove(index);
        }
    }
}

/// Groups phrases that stand side by side.
pub(super) fn text_lines<L: std::borrow::Borrow<Line>>(mut phrases: Vec<L>) -> Vec<Vec<L>> {
    /// How far apart the middles of two phrases of one line may be.
    const SAME_LINE: Ems = Ems(0.42);
    phrases.sort_by(|a, b| a.borrow().bounds.center_y().total_cmp(&b.borrow().bounds.center_y()));
    let mut lines: Vec<Vec<L>> = Vec::new();
    for phrase in phrases {
        let Line { bounds, style, .. } = phrase.borrow();
        let is_beside = |first: &Line| {
            bounds.center_y() - first.bounds.center_y()
                < SAME_LINE.at(style.size.max(first.style.size))
        };
        match lines.last_mut() {
            Some(line) if is_beside(line[0].borrow()) => line.push(phrase),
            _ => lines.push(vec![phrase]),
        }
    }
    for line in &mut lines {
        line.sort_by(|a, b| a.borrow().bounds.left.total_cmp(&b.borrow().bounds.left));
    }
    lines
}
