//! `--watch`. It looks instead of listening, since network drives and buckets announce nothing.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;
use quire_ingest::inputs::Input;
use quire_ingest::{IngestError, Request};

/// The pause is at least this many times as long as a look, so a large archive keeps no core busy.
const PAUSE_PER_LOOK: u32 = 4;
/// Files that never stop changing are ingested after this many looks all the same.
const MOST_RESTLESS_LOOKS: u32 = 10;

/// Returns only if the first run cannot be made. A later one is tried again.
pub fn watch(
    mut request: Request,
    pause: Duration,
    ingest: impl Fn(&Request) -> anyhow::Result<ExitCode>,
) -> anyhow::Result<ExitCode> {
    let has_stream = request.paths.iter().any(|path| Input::file(path.clone()).is_stream());
    ensure!(!has_stream && !request.paths.is_empty(), "--watch needs files or folders");
    let ingest = |request: &Request| match ingest(request) {
        Err(error) if !matches!(error.downcast_ref(), Some(IngestError::NoFiles)) => Err(error),
        _ => Ok(()),
    };
    let mut ingested = request.finder.fingerprint(&request.paths);
    ingest(&request)?;
    request.verify = false;
    request.retry_failed = false;

    let mut seen = ingested;
    let mut restless_looks = 0;
    let mut look_time = Duration::ZERO;
    let mut last_error = String::new();
    loop {
        std::thread::sleep(pause.max(look_time * PAUSE_PER_LOOK));
        let started = Instant::now();
        let seen_before = seen;
        seen = request.finder.fingerprint(&request.paths);
        look_time = started.elapsed();
        if seen == ingested {
            continue;
        }
        // A file that is still being copied would be read as a damaged one.
        if seen != seen_before && restless_looks < MOST_RESTLESS_LOOKS {
            restless_looks += 1;
            continue;
        }
        restless_looks = 0;
        match ingest(&request).map_err(|error| format!("{error:#}")) {
            Ok(()) => {
                ingested = seen;
                last_error.clear();
            }
            Err(error) if error == last_error => {}
            Err(error) => {
                eprintln!("quire: {error}");
                last_error = error;
            }
        }
    }
}
