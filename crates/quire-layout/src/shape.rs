//! Drawn things, reduced to the kinds that tell of structure.

use quire_document::Rect;
use serde::{Deserialize, Serialize};

use crate::Points;

/// A filled box no thicker than this is how many programs draw a line.
const THICKEST_RULE: Points = Points(3.2);
/// A line that leans less than this over its length is straight.
const STRAIGHT: Points = Points(0.8);
/// Cells are shaded no darker, so that black text shows on them.
const SHADING_LEVEL: u8 = 190;
/// A box this light cannot be told from paper.
const PAPER_LEVEL: u8 = 251;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub bounds: Rect,
    pub kind: ShapeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ShapeKind {
    /// A horizontal or vertical line.
    Rule,
    /// A line in the colour of paper, which shows only on a fill.
    WhiteRule,
    /// A thin box in a pale colour: a line, or the padding of a cell that is shaded in that colour.
    Strip([u8; 3]),
    /// A filled upright box, with its colour.
    Fill([u8; 3]),
    /// Anything bent or slanted.
    Curve,
    Image,
}

#[derive(Clone, Copy, Debug)]
pub struct PathPoint {
    pub x: f32,
    pub y: f32,
    /// How the pen gets here.
    pub step: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Move,
    Line,
    Curve,
}

/// Makes each strip a fill, if it lies along one of its colour, or else a rule.
pub(crate) fn settle_strips(shapes: &mut [Shape]) {
    /// A page with more fills is a picture.
    const MOST_FILLS: usize = 2000;
    let is_fill = |shape: &&Shape| matches!(shape.kind, ShapeKind::Fill(_));
    let fills: Vec<Shape> = shapes.iter().filter(is_fill).take(MOST_FILLS).copied().collect();
    for shape in shapes {
        let ShapeKind::Strip(color) = shape.kind else { continue };
        let pads = |fill: &Shape| {
            fill.kind == ShapeKind::Fill(color)
                && THICKEST_RULE.twice().around(fill.bounds).contains(&shape.bounds)
        };
        shape.kind = if fills.iter().any(pads) { ShapeKind::Fill(color) } else { ShapeKind::Rule };
    }
}

impl Shape {
    /// Adds the shapes of a path that is filled, stroked or both, in these colours.
    pub fn from_path(
        points: &[PathPoint],
        fill: Option<[u8; 3]>,
        stroke: Option<[u8; 3]>,
        out: &mut Vec<Self>,
    ) {
        let is_paper = |color: [u8; 3]| color.iter().all(|level| *level >= PAPER_LEVEL);
        let is_pale = |color: [u8; 3]| color.iter().all(|level| *level >= SHADING_LEVEL);
        let rule = |color| if is_paper(color) { ShapeKind::WhiteRule } else { ShapeKind::Rule };
        for outline in
            points.chunk_by(|_, next| next.step != Step::Move).filter(|outline| outline.len() > 1)
        {
            let edges = outline
                .windows(2)
                .map(|ends| (Rect::new(ends[0].x, ends[0].y, ends[1].x, ends[1].y), ends[1].step));
            let is_straight = |(edge, step): &(Rect, Step)| {
                *step == Step::Line && edge.width().min(edge.height()) <= STRAIGHT
            };
            let bounds = Rect::around(edges.clone().map(|(edge, _)| edge));
            let is_thin = bounds.width().min(bounds.height()) <= THICKEST_RULE;
            let is_long = bounds.width().max(bounds.height()) > THICKEST_RULE.twice();
            let is_boxy = edges.clone().all(|edge| is_straight(&edge));
            match (fill, stroke) {
                (Some(color), None) if is_thin && is_boxy && is_pale(color) && !is_paper(color) => {
                    out.push(Self { bounds, kind: ShapeKind::Strip(color) });
                }
                (Some(color), _) | (_, Some(color)) if is_thin && (is_boxy || is_long) => {
                    out.push(Self { bounds, kind: rule(stroke.unwrap_or(color)) });
                }
                _ if is_boxy => {
                    out.extend(
                        fill.filter(|color| !is_paper(*color))
                            .map(|color| Self { bounds, kind: ShapeKind::Fill(color) }),
                    );
                    out.extend(stroke.iter().flat_map(|color| {
                        edges.clone().map(|(bounds, _)| Self { bounds, kind: rule(*color) })
                    }));
                }
                _ if fill.into_iter().chain(stroke).all(is_paper) => {}
                _ => out.push(Self { bounds, kind: ShapeKind::Curve }),
            }
        }
    }
}
