//! How a long-running command is asked to end.

use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};

/// How long an exit waits for cancelled conversions to end their workers.
pub const CANCELLING_TIME: Duration = Duration::from_secs(1);

pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        tracing::info!("stopping, once the documents in hand are done");
    })
}
