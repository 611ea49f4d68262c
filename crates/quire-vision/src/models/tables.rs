//! Microsoft's Table Transformer. Our graphs hold no weights, but point into its `model.safetensors`.

use std::path::Path;

use ort::session::Session;
use ort::session::builder::SessionBuilder;
use ort::value::Tensor;
use quire_document::Rect;
use quire_layout::{Lattice, Points};

use super::runtime::ModelResult;
use super::view::{View, planes};
use crate::{Pixels, PixelsPerPoint};

pub(super) const DETECTION: &[u8] = include_bytes!("../../graphs/table-detection.onnx");
pub(super) const STRUCTURE: &[u8] = include_bytes!("../../graphs/table-structure-recognition.onnx");

/// The longer side of the pictures that each model was trained on.
const DETECTION_SIDE: Pixels = Pixels(800.0);
const STRUCTURE_SIDE: Pixels = Pixels(1000.0);
/// The white that the structure model expects around a table.
const MARGIN: Points = Points(20.0);
/// ImageNet's mean and deviation of red, green and blue.
const MEANS: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATIONS: [f32; 3] = [0.229, 0.224, 0.225];
/// The detector is apt to see tables in lists and figures, so it must be sure.
const SURE_TABLE: f32 = 0.9;
const SURE_PART: f32 = 0.5;

const TABLE: usize = 0;
const COLUMN: usize = 1;
const ROW: usize = 2;
const HEADER: usize = 3;

struct Object {
    class: usize,
    score: f32,
    bounds: Rect,
}

pub(super) fn load(builder: SessionBuilder, graph: &[u8], weights: &Path) -> ModelResult<Session> {
    let folder = weights.parent().unwrap_or(weights).to_string_lossy();
    let builder =
        builder.with_config_entry("session.model_external_initializers_file_folder_path", folder);
    Ok(builder.map_err(|error| error.to_string())?.commit_from_memory(graph)?)
}

pub(super) fn find(model: &mut Session, view: &View) -> ModelResult<Vec<Rect>> {
    let objects = look(model, view, view.bounds(), Points(0.0), DETECTION_SIDE)?;
    Ok(apart(&objects, TABLE, SURE_TABLE, |a, b| {
        a.intersection(b).map_or(0.0, |shared| shared.area()) / a.area().min(b.area())
    }))
}

pub(super) fn lattice(
    model: &mut Session,
    view: &View,
    bounds: Rect,
) -> ModelResult<Option<Lattice>> {
    let Some(bounds) = bounds.grown(1.0, 1.0).intersection(&view.bounds()) else { return Ok(None) };
    let objects = look(model, view, bounds, MARGIN, STRUCTURE_SIDE)?;
    let mut columns =
        apart(&objects, COLUMN, SURE_PART, |a, b| a.overlap_x(b) / a.width().min(b.width()));
    let mut rows =
        apart(&objects, ROW, SURE_PART, |a, b| a.overlap_y(b) / a.height().min(b.height()));
    columns.sort_by(|a, b| a.left.total_cmp(&b.left));
    rows.sort_by(|a, b| a.top.total_cmp(&b.top));
    let header = apart(&objects, HEADER, SURE_PART, |_, _| 1.0).pop();
    Ok((columns.len() > 1 && rows.len() > 1).then(|| Lattice {
        column_dividers: columns
            .windows(2)
            .map(|pair| pair[0].right.midpoint(pair[1].left))
            .collect(),
        row_dividers: rows.windows(2).map(|pair| pair[0].bottom.midpoint(pair[1].top)).collect(),
        header_bottom: header.map(|header| header.bottom),
    }))
}

/// The objects of a class, less those that share over half of themselves with a surer one.
fn apart(
    objects: &[Object],
    class: usize,
    least_score: f32,
    shared: impl Fn(&Rect, &Rect) -> f32,
) -> Vec<Rect> {
    let mut kept: Vec<Rect> = Vec::new();
    for object in
        objects.iter().filter(|object| object.class == class && object.score >= least_score)
    {
        if kept.iter().all(|surer| shared(surer, &object.bounds) <= 0.5) {
            kept.push(object.bounds);
        }
    }
    kept
}

/// What a model sees in a part of the page, surest first.
fn look(
    model: &mut Session,
    view: &View,
    part: Rect,
    margin: Points,
    longer_side: Pixels,
) -> ModelResult<Vec<Object>> {
    let frame = margin.around(part);
    let resolution = PixelsPerPoint::for_longer_side(longer_side, frame);
    let [width, height] = [frame.width(), frame.height()]
        .map(|side| (resolution.pixels(side).whole() as u32).max(32));
    let normal = |channel: usize, level: u8| {
        (f32::from(level) / 255.0 - MEANS[channel]) / DEVIATIONS[channel]
    };
    let pixels = Tensor::from_array(planes(&view.framed(part, frame, width, height), normal))?;
    let outputs = model.run(ort::inputs![pixels])?;
    let (shape, logits) = outputs[0].try_extract_tensor::<f32>()?;
    let (_, boxes) = outputs[1].try_extract_tensor::<f32>()?;
    let object = |(logits, place): (&[f32], &[f32])| {
        let (class, best) = logits.iter().enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let (x, y) = (frame.left + place[0] * frame.width(), frame.top + place[1] * frame.height());
        Some(Object {
            class,
            score: logits.iter().map(|logit| (logit - best).exp()).sum::<f32>().recip(),
            bounds: Rect::new(x, y, x, y)
                .grown(place[2] * frame.width() / 2.0, place[3] * frame.height() / 2.0),
        })
    };
    let mut objects: Vec<Object> =
        logits.chunks(shape[2] as usize).zip(boxes.chunks(4)).filter_map(object).collect();
    objects.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(objects)
}
