//! A layout model's regions, as the evidence that the page's own analysis already weighs.

use quire_document::Rect;

use crate::{Glyph, Region, RegionKind, Shape, ShapeKind, Tag};

/// What a file says of its own text is left as it is.
pub(super) fn tag(glyphs: &mut [Glyph], regions: &[Region]) {
    for glyph in glyphs.iter_mut().filter(|glyph| glyph.tag == Tag::None) {
        let cell = glyph.body();
        glyph.tag = match regions.iter().find(|region| region.bounds.holds_center_of(&cell)) {
            Some(Region { kind: RegionKind::Heading, .. }) => Tag::SeenHeading,
            Some(Region { kind: RegionKind::Furniture, .. }) => Tag::SeenFurniture,
            _ => Tag::None,
        };
    }
}

pub(super) fn add_pictures(shapes: &mut Vec<Shape>, regions: &[Region]) {
    for &Region { bounds, .. } in regions.iter().filter(|region| region.kind == RegionKind::Picture)
    {
        let is_known =
            |shape: &Shape| shape.kind == ShapeKind::Image && bounds.holds_center_of(&shape.bounds);
        if !shapes.iter().any(is_known) {
            shapes.push(Shape { bounds, kind: ShapeKind::Image });
        }
    }
}

/// The boxes in which aligned text is no table.
pub(super) fn prose(regions: &[Region]) -> impl Iterator<Item = Rect> {
    let is_prose = |region: &&Region| matches!(region.kind, RegionKind::Text | RegionKind::Heading);
    regions.iter().filter(is_prose).map(|region| region.bounds)
}
