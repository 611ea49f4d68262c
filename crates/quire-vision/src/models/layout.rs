//! Docling's layout detector, Heron, or any graph with its contract: a 640 by 640 picture and the
//! page's width and height in; labels, boxes and scores out.

use ort::session::Session;
use ort::value::{Tensor, TensorElementType};
use quire_document::Rect;
use quire_layout::{Region, RegionKind};

use super::runtime::ModelResult;
use super::view::{View, planes};

const SIDE: u32 = 640;
/// What Docling asks of a region.
const LEAST_SCORE: f32 = 0.5;

fn kind(label: i64) -> RegionKind {
    match label {
        4 | 5 => RegionKind::Furniture,
        6 => RegionKind::Picture,
        7 | 10 => RegionKind::Heading,
        8 => RegionKind::Table(None),
        _ => RegionKind::Text,
    }
}

/// Surest first.
pub(super) fn regions(model: &mut Session, view: &View) -> ModelResult<Vec<Region>> {
    let page = view.bounds();
    let picture = view.framed(page, page, SIDE, SIDE);
    // Exports differ in whether they scale the pixels themselves.
    let pixels = match model.inputs().first().and_then(|input| input.dtype().tensor_type()) {
        Some(TensorElementType::Uint8) => {
            Tensor::from_array(planes(&picture, |_, level| level))?.into_dyn()
        }
        _ => Tensor::from_array(planes(&picture, |_, level| f32::from(level) / 255.0))?.into_dyn(),
    };
    let size = Tensor::from_array((
        [1, 2],
        vec![page.width().round() as i64, page.height().round() as i64],
    ))?;
    let outputs = model.run(ort::inputs!["images" => pixels, "orig_target_sizes" => size])?;
    if outputs.len() < 3 {
        return Err("it does not give labels, boxes and scores".into());
    }
    let (_, labels) = outputs[0].try_extract_tensor::<i64>()?;
    let (_, boxes) = outputs[1].try_extract_tensor::<f32>()?;
    let (_, scores) = outputs[2].try_extract_tensor::<f32>()?;
    let mut found: Vec<_> = scores
        .iter()
        .zip(labels)
        .zip(boxes.chunks_exact(4))
        .filter(|((score, _), _)| **score >= LEAST_SCORE)
        .collect();
    found.sort_by(|((a, _), _), ((b, _), _)| b.total_cmp(a));
    let region = |((_, label), edges): ((_, &i64), &[f32])| {
        Some(Region {
            bounds: Rect::new(edges[0], edges[1], edges[2], edges[3]).intersection(&page)?,
            kind: kind(*label),
        })
    };
    Ok(found.into_iter().filter_map(region).collect())
}
