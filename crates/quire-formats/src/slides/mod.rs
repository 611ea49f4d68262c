//! Presentations: a page for each slide, read title first, then as its shapes lie, then its notes.

mod odp;
mod pptx;

use quire_document::{Block, Content, Document, Page, Rect, Warning, flatten};

pub(crate) use odp::read as read_odp;
pub(crate) use pptx::read as read_pptx;

/// Text boxes are drawn larger than their text, and overlap by this share of their size without meaning to.
const SLACK_SHARE: f32 = 0.12;
/// No real slide nests deeper; the limit keeps a contrived one quick.
const DEEPEST_CUT: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    Title,
    Body,
    Notes,
    Furniture,
}

struct Shape {
    bounds: Option<Rect>,
    purpose: Purpose,
    contents: Vec<Content>,
}

fn add_slide(
    document: &mut Document,
    size: (f32, f32),
    mut shapes: Vec<Shape>,
    warnings: Vec<Warning>,
) {
    let number = document.pages.len() as u32 + 1;
    document.pages.push(Page::new(number, size.0, size.1));
    warnings.into_iter().for_each(|warning| document.warn_once(warning.on_page(number)));
    shapes.retain(|shape| !shape.contents.is_empty());
    // Pictures often lie behind text, and would hide the gaps between it.
    let rank = |shape: &Shape| {
        (shape.purpose, shape.bounds.is_none(), matches!(shape.contents[..], [Content::Picture(_)]))
    };
    shapes.sort_by_key(rank);
    shapes.chunk_by_mut(|a, b| rank(a) == rank(b)).for_each(|alike| arrange(alike, 0));
    for Shape { bounds, purpose, contents } in shapes {
        let mut pictures = Vec::new();
        let contents = match purpose {
            Purpose::Title => {
                vec![Content::Heading { level: 1, text: flatten(contents, &mut pictures) }]
            }
            Purpose::Furniture => vec![Content::Furniture(flatten(contents, &mut pictures))],
            Purpose::Notes => contents
                .into_iter()
                .map(|content| Content::Quote(flatten(vec![content], &mut pictures)))
                .collect(),
            Purpose::Body => contents,
        };
        document.blocks.extend(contents.into_iter().chain(pictures).map(|content| Block {
            page: Some(number),
            bounds,
            ..content.into()
        }));
    }
}

/// Reading order: columns left to right where a gap runs through, else rows from the top.
fn arrange(shapes: &mut [Shape], depth: usize) {
    if shapes.len() < 2 || depth == DEEPEST_CUT {
        return shapes.sort_by(|a, b| core(a).top.total_cmp(&core(b).top));
    }
    let cut = gutter(shapes).or_else(|| {
        let gaps = gaps(shapes, |bounds| (bounds.top, bounds.bottom));
        // Rows that share a gutter stay together, and are then read as columns.
        let last = gaps
            .iter()
            .copied()
            .take(DEEPEST_CUT)
            .take_while(|gap| gutter(&mut shapes[..*gap]).is_some())
            .last();
        shapes.sort_by(|a, b| core(a).top.total_cmp(&core(b).top));
        last.or(gaps.first().copied())
    });
    if let Some(cut) = cut {
        let (before, after) = shapes.split_at_mut(cut);
        arrange(before, depth + 1);
        arrange(after, depth + 1);
    }
}

fn core(shape: &Shape) -> Rect {
    shape
        .bounds
        .map(|bounds| {
            bounds.grown(-bounds.width() * SLACK_SHARE / 2.0, -bounds.height() * SLACK_SHARE)
        })
        .unwrap_or_default()
}

/// Sorts the shapes along one axis, and gives the indices at which a gap runs through them.
fn gaps(shapes: &mut [Shape], extent: fn(Rect) -> (f32, f32)) -> Vec<usize> {
    shapes.sort_by(|a, b| extent(core(a)).0.total_cmp(&extent(core(b)).0));
    let mut reach = f32::MIN;
    let is_gap = |next: &usize| {
        reach = reach.max(extent(core(&shapes[next - 1])).1);
        reach < extent(core(&shapes[*next])).0
    };
    (1..shapes.len()).filter(is_gap).collect()
}

/// The first gap between shapes that stand side by side, and not one above and off to the side.
fn gutter(shapes: &mut [Shape]) -> Option<usize> {
    let gaps = gaps(shapes, |bounds| (bounds.left, bounds.right));
    let side = |shapes: &[Shape]| Rect::around(shapes.iter().map(core));
    gaps.into_iter().take(DEEPEST_CUT).find(|gap| {
        side(&shapes[..*gap]).overlap_y(&side(&shapes[*gap..])) > side(shapes).height() / 10.0
    })
}
