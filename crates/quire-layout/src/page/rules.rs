//! A page's horizontal and vertical lines, with their pieces joined.

use quire_document::Rect;

use crate::Points;
use crate::{Shape, ShapeKind};

/// Lines this close side by side are one line, doubled or redrawn.
const SAME_LINE: Points = Points(1.6);
/// Pieces this close end to end are one line, dashed or drawn cell by cell.
const LINE_BREAK: Points = Points(3.0);
/// With less of it drawn, a line is the edge of some shading, and the corners of other lines.
const LEAST_DRAWN_SHARE: f32 = 0.15;
/// Anything shorter is a dot or a tick.
const SHORTEST_RULE: Points = Points(4.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rule {
    /// The y of a horizontal line, or the x of a vertical one.
    pub at: f32,
    pub from: f32,
    pub to: f32,
    /// False for the mere edge of some shading.
    pub is_drawn: bool,
}

/// Each list is sorted by `at`.
pub(super) struct Rules {
    pub horizontal: Vec<Rule>,
    pub vertical: Vec<Rule>,
    /// The boxes whose edges are among the rules.
    pub shaded: Vec<Rect>,
}

impl Rules {
    pub fn new(shapes: &[Shape]) -> Self {
        Self::of_lines(
            shapes
                .iter()
                .filter(|shape| shape.kind == ShapeKind::Rule)
                .map(|shape| (shape.bounds, true)),
        )
    }

    /// The rules, and with them the edges of shading and the white lines across it. What runs off
    /// the page is its decoration, and is left out.
    pub fn with_shading(shapes: &[Shape], page: Rect) -> Self {
        let on_page = page.grown(-1.0, -1.0);
        let mut shaded = shading(shapes);
        shaded.retain(|fill| on_page.contains(fill));
        let is_on_shading =
            |shape: &Shape| shaded.iter().any(|fill| fill.grown(1.0, 1.0).touches(&shape.bounds));
        let is_shown = |shape: &&Shape| {
            shape.kind == ShapeKind::Rule
                || shape.kind == ShapeKind::WhiteRule && is_on_shading(shape)
        };
        let drawn = shapes
            .iter()
            .filter(is_shown)
            .filter(|shape| on_page.contains(&shape.bounds))
            .map(|shape| (shape.bounds, true));
        let edges = |fill: &Rect| {
            [
                Rect { bottom: fill.top, ..*fill },
                Rect { top: fill.bottom, ..*fill },
                Rect { right: fill.left, ..*fill },
                Rect { left: fill.right, ..*fill },
            ]
        };
        let rules =
            Self::of_lines(drawn.chain(shaded.iter().flat_map(edges).map(|edge| (edge, false))));
        Self { shaded, ..rules }
    }

    fn of_lines(lines: impl Iterator<Item = (Rect, bool)>) -> Self {
        let mut horizontal = Vec::new();
        let mut vertical = Vec::new();
        for (bounds, is_drawn) in lines {
            // A dot may be a piece of a dotted line that runs either way.
            if bounds.width() >= bounds.height() / 2.0 {
                horizontal.push(Rule {
                    at: bounds.center_y(),
                    from: bounds.left,
                    to: bounds.right,
                    is_drawn: is_drawn && bounds.width() > bounds.height(),
                });
            }
            if bounds.height() >= bounds.width() / 2.0 {
                vertical.push(Rule {
                    at: bounds.center_x(),
                    from: bounds.top,
                    to: bounds.bottom,
                    is_drawn: is_drawn && bounds.height() > bounds.width(),
                });
            }
        }
        Self { horizontal: join(horizontal), vertical: join(vertical), shaded: Vec::new() }
    }

    /// The parts of the rules that lie in a box.
    pub fn within(&self, bounds: &Rect) -> Self {
        let clip = |rules: &[Rule], from: f32, to: f32| {
            rules
                .iter()
                .map(|rule| Rule { from: rule.from.max(from), to: rule.to.min(to), ..*rule })
                .filter(|rule| rule.to - rule.from >= SHORTEST_RULE)
                .collect()
        };
        let Rect { left, top, right, bottom } = SAME_LINE.around(*bounds);
        Self {
            horizontal: clip(between(&self.horizontal, top, bottom), left, right),
            vertical: clip(between(&self.vertical, left, right), top, bottom),
            shaded: Vec::new(),
        }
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
        let mut drawn_length = 0.0;
        for piece in line {
            let length = if piece.is_drawn { piece.to - piece.from } else { 0.0 };
            match joined[first..].last_mut() {
                Some(rule) if piece.from <= rule.to + LINE_BREAK => {
                    rule.to = rule.to.max(piece.to);
                    drawn_length += length;
                    rule.is_drawn = drawn_length > LEAST_DRAWN_SHARE * (rule.to - rule.from);
                }
                _ => {
                    drawn_length = length;
                    joined.push(*piece);
                }
            }
        }
        rest = later;
    }
    joined.retain(|rule| rule.to - rule.from >= SHORTEST_RULE);
    joined.sort_by(|a, b| a.at.total_cmp(&b.at));
    joined
}

/// The shaded boxes as they look: word processors paint one cell as a strip for each line and margin.
fn shading(shapes: &[Shape]) -> Vec<Rect> {
    /// A page with more fills is a picture.
    const MOST_FILLS: usize = 4000;
    let mut fills: Vec<([u8; 3], Rect)> = shapes
        .iter()
        .filter_map(|shape| {
            if let ShapeKind::Fill(color) = shape.kind { Some((color, shape.bounds)) } else { None }
        })
        .collect();
    if fills.len() > MOST_FILLS {
        return Vec::new();
    }
    let is_rectangle = |a: &Rect, b: &Rect| {
        let shared = a.intersection(b).map_or(0.0, |shared| shared.area());
        let whole = a.union(b);
        a.grown(0.3, 0.3).touches(b)
            && whole.area() - (a.area() + b.area() - shared)
                < 0.4 * (whole.width() + whole.height())
    };
    let mut merged: Vec<([u8; 3], Rect)> = Vec::new();
    for (color, mut bounds) in fills.drain(..) {
        while let Some(index) = merged
            .iter()
            .rposition(|(other_color, other)| *other_color == color && is_rectangle(&bounds, other))
        {
            let (_, other) = merged.swap_remove(index);
            bounds = bounds.union(&other);
        }
        merged.push((color, bounds));
    }
    merged.into_iter().map(|(_, bounds)| bounds).collect()
}
