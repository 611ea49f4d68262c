//! A label and its value, which stay on one line however far apart they are set.

use super::lines::{Line, near};
use super::rules::Rules;
use super::tables::is_numeric;
use crate::Ems;

/// Longer text is prose, which may well have a neighbour in another column.
const MOST_WORDS: usize = 6;
/// The values of one list are aligned to within this, and no further apart than this.
const ALIGNED: Ems = Ems(0.5);
const WIDEST_PITCH: Ems = Ems(3.0);
/// A label and its value share a baseline to within this.
const LEVEL: Ems = Ems(0.3);

/// Indices of lines.
#[derive(Clone, Copy)]
struct Pair {
    label: usize,
    value: usize,
}

/// `lines` are sorted from top to bottom, and stay so.
pub(super) fn join(lines: &mut Vec<Line>, rules: &Rules) {
    let pairs: Vec<Pair> = (0..lines.len()).filter_map(|label| pair(label, lines, rules)).collect();
    let is_drawn_in_turn =
        |pair: &Pair| lines[pair.label].last_order() + 1 == lines[pair.value].first_order();
    let is_in_list = |pair: &Pair| {
        let value = &lines[pair.value];
        let em = value.style.size;
        pairs.iter().filter(|other| other.label != pair.label).any(|other| {
            let other = &lines[other.value];
            let shift = (other.bounds.left - value.bounds.left)
                .abs()
                .min((other.bounds.right - value.bounds.right).abs());
            shift < ALIGNED.at(em) && (other.baseline - value.baseline).abs() < WIDEST_PITCH.at(em)
        })
    };
    let sure: Vec<Pair> =
        pairs.iter().copied().filter(|pair| is_drawn_in_turn(pair) || is_in_list(pair)).collect();
    for Pair { label, value } in sure {
        if lines[label].words.is_empty() || lines[value].words.is_empty() {
            continue;
        }
        let mut words = std::mem::take(&mut lines[label].words);
        words.append(&mut lines[value].words);
        lines[label] = Line { is_pair: true, baseline: lines[label].baseline, ..Line::new(words) };
    }
    lines.retain(|line| !line.words.is_empty());
}

/// The line's neighbour to the right, if the two read as a label and its value.
fn pair(index: usize, lines: &[Line], rules: &Rules) -> Option<Pair> {
    let label = &lines[index];
    let is_short = |line: &Line| line.words.len() <= MOST_WORDS && !line.is_turned();
    if !is_short(label) || !label.words[0].text.starts_with(char::is_uppercase) {
        return None;
    }
    let mut beside: Vec<usize> = near(lines, label.baseline, LEVEL.at(label.style.size))
        .filter(|other| lines[*other].bounds.left > label.bounds.right)
        .collect();
    beside.sort_by(|a, b| lines[*a].bounds.left.total_cmp(&lines[*b].bounds.left));
    let value = &lines[*beside.first()?];
    let text = value.text();
    let is_announced = label.text().ends_with(':') && !text.ends_with(':') && !text.contains(": ");
    let ends_row = beside.get(1).is_none_or(|next| !is_numeric(&lines[*next].text()));
    let is_walled =
        rules.part_sideways(label.bounds.right, value.bounds.left, label.bounds.center_y());
    (is_short(value) && ends_row && !is_walled && (is_announced || is_amount(&text)))
        .then_some(Pair { label: index, value: beside[0] })
}

/// A figure with decimals, a unit or a sign, unlike the number of a page or of a formula.
fn is_amount(text: &str) -> bool {
    let bare = text.trim_matches(['(', ')']);
    is_numeric(text)
        && text.contains(|letter: char| letter.is_ascii_digit())
        && !bare.bytes().all(|byte| byte.is_ascii_digit())
        && !(bare.len() < text.len() && bare.len() <= "10.1".len())
}
