//! Charts, whose axes, grid lines and bars draw much what a table draws.

use quire_document::Rect;

use super::super::lines::Line;
use super::super::rules::between;
use super::{Area, is_numeric};
use crate::{Ems, Points, Shape, ShapeKind};

/// A shape this large is no tick or icon.
const SMALLEST_PLOT: Ems = Ems(2.5);
/// Bars stand on their axis to within this, and differ in length by more than twice this.
const LEVEL: Points = Points(1.0);
const FEWEST_BARS: usize = 3;

/// Charts have curves, bars of many lengths with no text on them, or a scale beside their grid lines.
pub(super) fn is_chart(area: &Area, shapes: &[Shape], shaded: &[Rect]) -> bool {
    let is_inside = |bounds: &Rect| {
        area.bounds.holds_center_of(bounds) && bounds.area() < 0.8 * area.bounds.area()
    };
    let is_bare =
        |bounds: &Rect| !area.phrases().any(|phrase| bounds.holds_center_of(&phrase.bounds));
    let is_large = |bounds: &Rect| bounds.width().max(bounds.height()) > SMALLEST_PLOT.at(area.em);
    let curves = shapes
        .iter()
        .filter(|shape| shape.kind == ShapeKind::Curve)
        .map(|shape| shape.bounds)
        .filter(is_inside)
        .filter(is_large);
    let plotted: f32 = curves
        .filter(|bounds| is_bare(bounds) || bounds.height() > (SMALLEST_PLOT * 3.0).at(area.em))
        .map(|bounds| bounds.area())
        .sum();

    let fills: Vec<Rect> = shaded.iter().copied().filter(is_inside).collect();
    // A shaded cell ends where its neighbours do, on all four sides.
    let is_cell = |bounds: &Rect| {
        let edges: [fn(&Rect) -> f32; 4] = [|b| b.left, |b| b.right, |b| b.top, |b| b.bottom];
        edges.iter().all(|edge| {
            fills.iter().filter(|other| (edge(other) - edge(bounds)).abs() < 1.0).count() > 1
        })
    };
    let is_bar = |bounds: &&Rect| {
        is_large(bounds)
            && bounds.width() < 0.9 * area.bounds.width()
            && is_bare(bounds)
            && !is_cell(bounds)
    };
    let bars = fills.iter().filter(is_bar).count();

    let on_rule = |line: &&Vec<Line>| {
        !between(
            &area.rules.horizontal,
            line[0].bounds.center_y() - area.em / 4.0,
            line[0].bounds.center_y() + area.em / 4.0,
        )
        .is_empty()
    };
    let scale = area
        .lines
        .iter()
        .filter(on_rule)
        .filter(|line| line.len() <= 3 && is_numeric(&line[0].text()))
        .count();
    plotted > 0.05 * area.bounds.area()
        || (bars >= FEWEST_BARS && bars * 4 > fills.len())
        || are_bars(&fills)
        || (scale >= 4 && scale * 3 > area.lines.len())
}

/// Whether most fills are of one thickness and many lengths, start from one line and stand apart.
/// Such bars may well have their figures on them.
fn are_bars(fills: &[Rect]) -> bool {
    let upright =
        |bar: &Rect| Rect { left: -bar.bottom, right: -bar.top, top: bar.left, bottom: bar.right };
    let lie_as_bars = |fills: &[Rect]| {
        fills.iter().take(FEWEST_BARS).any(|first| {
            let is_like = |bar: &&Rect| {
                (bar.left - first.left).abs() < LEVEL
                    && (bar.height() - first.height()).abs() < LEVEL
            };
            let mut ends: Vec<f32> = fills.iter().filter(is_like).map(|bar| bar.right).collect();
            let count = ends.len();
            ends.sort_by(f32::total_cmp);
            ends.dedup_by(|a, b| (*a - *b).abs() < LEVEL.twice());
            ends.len() > FEWEST_BARS && ends.len() * 3 > count * 2 && count * 4 > fills.len()
        })
    };
    lie_as_bars(fills) || lie_as_bars(&fills.iter().map(upright).collect::<Vec<_>>())
}
