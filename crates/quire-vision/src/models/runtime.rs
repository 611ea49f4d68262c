//! Starts ONNX Runtime.

use std::path::Path;

use ort::environment::Environment;
use ort::session::Session;
use ort::session::builder::SessionBuilder;

pub(super) type ModelResult<T> = Result<T, Box<dyn std::error::Error>>;

/// The library is loaded when the first model is.
#[derive(Default)]
pub(super) struct Runtime(Option<Environment>);

impl Runtime {
    pub fn builder(&mut self, library: &Path) -> ModelResult<SessionBuilder> {
        let environment = match &mut self.0 {
            Some(started) => started,
            absent => absent.insert(ort::init_from(library)?.with_telemetry(false).build()?),
        };
        // Workers are the unit of parallelism, so a model has one thread.
        let builder =
            Session::builder(environment)?.with_intra_threads(1).map_err(|e| e.to_string())?;
        // Each picture has a size of its own, so a memory plan could not be reused.
        Ok(builder.with_memory_pattern(false).map_err(|e| e.to_string())?)
    }
}
