//! Which of the labels of one kind make the document's own sequence. The others are cited or quoted.

use crate::labels::Number;

/// What a step costs, in the worth of one plain label. Repealed articles and lost pages make gaps;
/// an article may be printed in two wordings; a chapter or an annex starts its count again.
const GAP_COST: f32 = 0.8;
const REPEAT_COST: f32 = 0.9;
const RESTART_COST: f32 = 0.5;
const STEP_BACK_COST: f32 = 6.0;
/// How many labels in a row may be passed over between two that follow each other.
const MOST_SKIPPED: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub number: Number,
    /// 1 for a label that is set like the text, and more for one that stands out.
    pub worth: f32,
}

/// The best sequence that ends with some step.
struct Ending {
    worth: f32,
    step_before: Option<usize>,
}

/// The indices of the steps that are worth most together, in order.
pub(crate) fn best(steps: &[Step], may_repeat: bool) -> Vec<usize> {
    let mut endings: Vec<Ending> = Vec::with_capacity(steps.len());
    let mut best_end: Option<usize> = None;
    for (index, step) in steps.iter().enumerate() {
        let worth_as_start = if step.number.is_first() { 0.0 } else { -GAP_COST };
        let mut ending = Ending { worth: worth_as_start, step_before: None };
        for before in best_end.into_iter().chain(index.saturating_sub(MOST_SKIPPED)..index) {
            let worth =
                endings[before].worth - cost(&steps[before].number, &step.number, may_repeat);
            if worth > ending.worth {
                ending = Ending { worth, step_before: Some(before) };
            }
        }
        ending.worth += step.worth;
        if best_end.is_none_or(|best| ending.worth > endings[best].worth) {
            best_end = Some(index);
        }
        endings.push(ending);
    }
    let mut chosen: Vec<usize> =
        std::iter::successors(best_end, |at| endings[*at].step_before).collect();
    chosen.reverse();
    chosen
}

fn cost(before: &Number, number: &Number, may_repeat: bool) -> f32 {
    if number.follows(before) {
        0.0
    } else if number > before {
        GAP_COST
    } else if number.is_first() {
        RESTART_COST
    } else if number == before && may_repeat {
        REPEAT_COST
    } else {
        STEP_BACK_COST
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(numbers: &[u16]) -> Vec<u16> {
        let step = |number: &u16| Step { number: Number::of(*number), worth: 1.0 };
        let steps: Vec<Step> = numbers.iter().map(step).collect();
        best(&steps, true).into_iter().map(|index| numbers[index]).collect()
    }

    #[test]
    fn a_cited_number_is_left_out_and_gaps_and_restarts_are_not() {
        assert_eq!(kept(&[1, 2, 415, 3, 4, 2, 5]), [1, 2, 3, 4, 5]);
        assert_eq!(kept(&[28, 29, 35, 36, 1, 2]), [28, 29, 35, 36, 1, 2]);
    }
}
