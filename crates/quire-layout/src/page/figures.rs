//! Pictures, embedded or drawn, and the lettering that belongs to them.

use quire_document::Rect;

use super::lines::Line;
use super::order::Placed;
use crate::draft::{Body, Frame, Item, Setting};
use crate::label::starts_caption;
use crate::{Shape, ShapeKind};

/// Shapes this close belong to one drawing. In points.
const DRAWING_GAP: f32 = 12.0;
/// Images this close are tiles of one. In points.
const TILE_GAP: f32 = 0.5;
/// A smaller image is a bullet or an ornament; a smaller drawing, a symbol. In points.
const SMALLEST_IMAGE: f32 = 14.0;
const SMALLEST_DRAWING: f32 = 40.0;
/// A shape with more of its area under text is a background to that text.
const MOST_TEXT_SHARE: f32 = 0.12;
/// Fewer shapes are decoration.
const FEWEST_SHAPES: usize = 4;
/// A paragraph this long is prose, wherever it stands. In characters.
const LONGEST_LETTERING: usize = 120;

pub(super) fn find(shapes: &[Shape], phrases: &[Line], frame: &Frame) -> Vec<Rect> {
    let is_background = |bounds: &Rect| {
        let is_small = bounds.width().min(bounds.height()) < SMALLEST_IMAGE / 2.0;
        let covered = || {
            phrases
                .iter()
                .filter_map(|phrase| phrase.bounds.intersection(bounds))
                .map(|part| part.area())
                .sum::<f32>()
        };
        let fills_page = bounds.area() > 0.8 * frame.width * frame.height && !phrases.is_empty();
        !is_small && (fills_page || covered() > MOST_TEXT_SHARE * bounds.area())
    };
    let of_kind = |wanted: fn(&ShapeKind) -> bool| {
        shapes.iter().filter(move |shape| wanted(&shape.kind)).map(|shape| shape.bounds)
    };
    let images = cluster(of_kind(|kind| *kind == ShapeKind::Image), TILE_GAP)
        .into_iter()
        .map(|(bounds, _)| bounds);
    let images = images.filter(|bounds| {
        bounds.width().min(bounds.height()) >= SMALLEST_IMAGE && !is_background(bounds)
    });

    let marks = of_kind(|kind| matches!(kind, ShapeKind::Curve | ShapeKind::Fill(_)))
        .filter(|bounds| !is_background(bounds));
    let is_drawing = |(bounds, count): &(Rect, usize)| {
        *count >= FEWEST_SHAPES
            && bounds.width().min(bounds.height()) >= SMALLEST_DRAWING
            && !is_background(bounds)
    };
    let drawings =
        cluster(marks, DRAWING_GAP).into_iter().filter(is_drawing).map(|(bounds, _)| bounds);
    cluster(images.chain(drawings), -TILE_GAP).into_iter().map(|(bounds, _)| bounds).collect()
}

/// The boxes around groups of boxes that come within `gap` of each other, with their counts.
pub(super) fn cluster(boxes: impl Iterator<Item = Rect>, gap: f32) -> Vec<(Rect, usize)> {
    let mut groups: Vec<(Rect, usize)> = Vec::new();
    for bounds in boxes {
        let mut group = (bounds, 1);
        while let Some(index) =
            groups.iter().rposition(|(other, _)| other.grown(gap, gap).touches(&group.0))
        {
            let (other, count) = groups.swap_remove(index);
            group = (group.0.union(&other), group.1 + count);
        }
        groups.push(group);
    }
    groups
}

/// Adds the pictures, and marks the short texts on them as their lettering.
pub(super) fn place(figures: &[Rect], placed: &mut Vec<Placed>) {
    for Placed { item, .. } in placed.iter_mut() {
        if let Body::Prose(prose) = &mut item.body
            && prose.length() < LONGEST_LETTERING
            && !starts_caption(prose.first_line())
            && figures.iter().any(|figure| figure.holds_center_of(&item.bounds))
        {
            prose.setting = Setting::Figure;
        }
    }
    let picture = |bounds: &Rect| Item {
        bounds: *bounds,
        body: Body::Picture { mime: String::new(), data: Vec::new() },
    };
    placed.extend(figures.iter().map(|bounds| Placed { item: picture(bounds), drawn: None }));
}
