//! The optional ONNX models for tables and layout. Each is loaded when a page first needs it.

mod layout;
mod runtime;
mod tables;
mod view;

use ort::session::Session;
use quire_document::{Cause, Error, Rect};
use quire_layout::{Lattice, Region};
use runtime::Runtime;
pub use view::View;

use crate::Tools;

pub struct Models {
    tools: Tools,
    runtime: Runtime,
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
            runtime: Runtime::default(),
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
        cached(&mut self.table_model_name, || self.tools.table_model_name()).cloned()
    }

    pub fn layout_model_name(&mut self) -> Result<String, Error> {
        cached(&mut self.layout_model_name, || self.tools.layout_model_name()).cloned()
    }

    /// The boxes of a page's tables.
    pub fn find_tables(&mut self, view: &View) -> Result<Vec<Rect>, Error> {
        let load = || {
            tables::load(
                self.runtime.builder(&self.tools.runtime)?,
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
                self.runtime.builder(&self.tools.runtime)?,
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
        let load = || Ok(self.runtime.builder(&self.tools.runtime)?.commit_from_file(file)?);
        cached(&mut self.layout, load)
            .and_then(|model| layout::regions(model, view))
            .map_err(model_error)
    }
}

fn cached<T, E>(place: &mut Option<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&mut T, E> {
    let value = place.take().map_or_else(make, Ok)?;
    Ok(place.insert(value))
}

fn model_error(error: Box<dyn std::error::Error>) -> Error {
    Error::new(Cause::Crash, format!("a model failed: {error}"))
}
