//! A page's horizontal and vertical lines, with their pieces joined.

use quire_document::Rect;

use crate::{Shape, ShapeKind};

/// Lines this close side by side are one line, doubled or redrawn. In points.
const SAME_LINE: f32 = 1.6;
/// Pieces this close end to end are one line, dashed or drawn cell by cell. In points.
const LINE_BREAK: f32 = 3.0;
/// Anything shorter is a dot or a tick. In points.
const SHORTEST_RULE: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rule {
    /// The y of a horizontal line, or the x of a vertical one.
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

/// Each list is sorted by `at`.
pub(super) struct Rules {
    pub horizontal: Vec<Rule>,
    pub vertical: Vec<Rule>,
}

impl Rules {
    pub fn new(shapes: &[Shape]) -> Self {
        let (mut horizontal, mut vertical) = (Vec::new(), Vec::new());
        for Shape { bounds, .. } in shapes.iter().filter(|shape| shape.kind == ShapeKind::Rule) {
            // A dot may be a piece of a dotted line that runs either way.
            if bounds.width() >= bounds.height() / 2.0 {
                horizontal.push(Rule {
                    at: bounds.center_y(),
                    from: bounds.left,
                    to: bounds.right,
                });
            }
            if bounds.height() >= bounds.width() / 2.0 {
                vertical.push(Rule { at: bounds.center_x(), from: bounds.top, to: bounds.bottom });
            }
        }
        Self { horizontal: join(horizontal), vertical: join(vertical) }
    }

    /// Whether a vertical line passes between `left` and `right` at height `y`.
    pub fn part_sideways(&self, left: f32, right: f32, y: f32) -> bool {
        between(&self.vertical, left, right).iter().any(|rule| rule.from <= y && y <= rule.to)
    }

    /// Whether a horizontal line passes between two lines of text. One that is no wider than the
    /// upper line only underlines it.
    pub fn part_downwards(&self, upper: &Rect, lower: &Rect) -> bool {
        let parts = |rule: &Rule| {
            rule.from < upper.left.max(lower.left) + 1.0 && rule.to > upper.right + upper.height()
        };
        between(&self.horizontal, upper.bottom, lower.top).iter().any(parts)
    }
}

pub(super) fn between(rules: &[Rule], low: f32, high: f32) -> &[Rule] {
    let start = rules.partition_point(|rule| rule.at < low);
    &rules[start..start + rules[start..].partition_point(|rule| rule.at <= high)]
}

fn join(mut pieces: Vec<Rule>) -> Vec<Rule> {
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut joined: Vec<Rule> = Vec::new();
    let mut rest = &mut pieces[..];
    while let Some(&Rule { at, .. }) = rest.first() {
        let (line, later) =
            rest.split_at_mut(rest.partition_point(|piece| piece.at <= at + SAME_LINE).max(1));
        line.sort_by(|a, b| a.from.total_cmp(&b.from));
        let first = joined.len();
        for piece in line {
            match joined[first..].last_mut() {
                Some(rule) if piece.from <= rule.to + LINE_BREAK => rule.to = rule.to.max(piece.to),
                _ => joined.push(*piece),
            }
        }
        rest = later;
    }
    joined.retain(|rule| rule.to - rule.from >= SHORTEST_RULE);
    joined.sort_by(|a, b| a.at.total_cmp(&b.at));
    joined
}
