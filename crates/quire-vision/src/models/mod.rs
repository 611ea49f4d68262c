//! The ONNX models, and what they share: the runtime, and the picture that they look at.

mod layout;
mod tables;

use image::imageops::FilterType;
use image::{DynamicImage, RgbImage};
use ort::environment::Environment;
use ort::session::Session;
use ort::session::builder::SessionBuilder;
use quire_document::{Cause, Error, Rect};
use quire_layout::{Lattice, Region};

use crate::Tools;
use crate::units::{PixelBox, PointsPerPixel};

/// An upright page.
pub struct View {
    pub image: DynamicImage,
    pub scale: PointsPerPixel,
}

impl View {
    fn bounds(&self) -> Rect {
        self.scale.rect(PixelBox::of_image(&self.image))
    }

    /// A part, in points, on white that reaches to `frame`, stretched to a size.
    fn framed(&self, part: Rect, frame: Rect, width: u32, height: u32) -> RgbImage {
        let [left, top, part_width, part_height] =
            [part.left, part.top, part.width(), part.height()]
                .map(|points| self.scale.pixels(points).whole() as u32);
        let (x, y) = (width as f32 / frame.width(), height as f32 / frame.height());
        let cut = self.image.crop_imm(left, top, part_width.max(1), part_height.max(1));
        let cut = cut.resize_exact(
            ((part.width() * x) as u32).max(1),
            ((part.height() * y) as u32).max(1),
            FilterType::Triangle,
        );
        let mut framed = RgbImage::from_pixel(width, height, [u8::MAX; 3].into());
        let (from_left, from_top) = ((part.left - frame.left) * x, (part.top - frame.top) * y);
        image::imageops::replace(&mut framed, &cut.into_rgb8(), from_left as i64, from_top as i64);
        framed
    }
}

/// A picture's red, then green, then blue, as the models take it.
fn planes<T>(image: &RgbImage, value: impl Fn(usize, u8) -> T) -> ([usize; 4], Vec<T>) {
    let plane = |channel| image.pixels().map(move |pixel| (channel, pixel[channel]));
    let values = (0..3).flat_map(plane).map(|(channel, level)| value(channel, level)).collect();
    ([1, 3, image.height() as usize, image.width() as usize], values)
}

type ModelResult<T> = Result<T, Box<dyn std::error::Error>>;

pub struct Models {
    tools: Tools,
    runtime: Option<Environment>,
    detection: Option<Session>,
    structure: Option<Session>,
    layout: Option<Session>,
    table_model_name: Option<String>,
    layout_model_name: Option<String>,
}

impl Models {
    pub fn new(tools: Tools) -> Self {
        Self {
            tools,
            runtime: None,
            detection: None,
            structure: None,
            layout: None,
            table_model_name: None,
            layout_model_name: None,
        }
    }

    pub fn has_layout_model(&self) -> bool {
        self.tools.layout_model.is_some()
    }

    pub fn table_model_name(&mut self) -> Result<String, Error> {
        cached(&mut self.table_model_name, || Ok(self.tools.table_model_name()?)).cloned()
    }

    pub fn layout_model_name(&mut self) -> Result<String, Error> {
        cached(&mut self.layout_model_name, || Ok(self.tools.layout_model_name()?)).cloned()
    }

    /// The boxes of a page's tables.
    pub fn find_tables(&mut self, view: &View) -> Result<Vec<Rect>, Error> {
        let load = || {
            tables::load(
                builder(&mut self.runtime, &self.tools)?,
                tables::DETECTION,
                &self.tools.table_detection,
            )
        };
        cached(&mut self.detection, load)
            .and_then(|model| tables::find(model, view))
            .map_err(model_error)
    }

    /// The grid of the table in a box; `None` if the model sees no rows and columns there.
    pub fn table_lattice(&mut self, view: &View, bounds: Rect) -> Result<Option<Lattice>, Error> {
        let load = || {
            tables::load(
                builder(&mut self.runtime, &self.tools)?,
                tables::STRUCTURE,
                &self.tools.table_structure,
            )
        };
        cached(&mut self.structure, load)
            .and_then(|model| tables::lattice(model, view, bounds))
            .map_err(model_error)
    }

    pub fn find_regions(&mut self, view: &View) -> Result<Vec<Region>, Error> {
        let Some(file) = &self.tools.layout_model else { return Ok(Vec::new()) };
        let load = || Ok(builder(&mut self.runtime, &self.tools)?.commit_from_file(file)?);
        cached(&mut self.layout, load)
            .and_then(|model| layout::regions(model, view))
            .map_err(model_error)
    }
}

fn cached<T, E>(place: &mut Option<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&mut T, E> {
    let value = place.take().map_or_else(make, Ok)?;
    Ok(place.insert(value))
}

fn builder(runtime: &mut Option<Environment>, tools: &Tools) -> ModelResult<SessionBuilder> {
    let start =
        || -> ModelResult<_> { Ok(ort::init_from(&tools.runtime)?.with_telemetry(false).build()?) };
    // Workers are the unit of parallelism. Each picture has a size of its own, so no memory plan is reused.
    let builder = Session::builder(cached(runtime, start)?)?
        .with_intra_threads(1)
        .map_err(|e| e.to_string())?;
    Ok(builder.with_memory_pattern(false).map_err(|e| e.to_string())?)
}

fn model_error(error: Box<dyn std::error::Error>) -> Error {
    Error::new(Cause::Crash, format!("a model failed: {error}"))
}
