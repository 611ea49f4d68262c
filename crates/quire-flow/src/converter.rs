//! The engine, for async callers. A call that is dropped is cancelled, which frees its worker and its room.

use std::sync::Arc;

use quire_engine::{
    Cause, Control, Conversion, Engine, Error, Failure, Limit, Options, Reservation, Source,
};

#[derive(Clone)]
pub(crate) struct Converter {
    pub engine: Arc<Engine>,
    pub options: Arc<Options>,
}

impl Converter {
    /// Refuses a source for its size alone, so that it need not be fetched.
    pub fn check_size(&self, bytes: u64) -> Result<(), Failure> {
        let checked = self.engine.configuration().limits.enforce(Limit::FileBytes, bytes);
        checked.map_err(|error| self.engine.failure(&error))
    }

    /// Waits for room in the engine's budget. Fails if there can never be enough.
    pub async fn reserve(&self, bytes: u64) -> Result<Reservation, Failure> {
        self.call(move |engine, control| engine.reserve(bytes, control)).await
    }

    pub async fn convert(&self, room: Reservation, source: Source) -> Result<Conversion, Failure> {
        let options = self.options.clone();
        self.call(move |engine, control| engine.run_reserved(&room, &source, &options, control))
            .await
    }

    async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine, &Control) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Failure> {
        let engine = self.engine.clone();
        let control = Control::default();
        let _guard = CancelOnDrop(control.clone());
        match tokio::task::spawn_blocking(move || work(&engine, &control)).await {
            Ok(outcome) => outcome.map_err(|error| self.engine.failure(&error)),
            Err(panic) => Err(Failure::new(Cause::Crash, panic.to_string())),
        }
    }
}

struct CancelOnDrop(Control);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
