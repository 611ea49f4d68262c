//! One worker process and its two pipes.

use std::io::{self, BufReader, BufWriter};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use quire_document::{Cause, Failure};
use quire_worker::protocol::{self, Reply, Setup};
use serde::Serialize;

use super::lock;
use super::watchdog::{Watchdog, Watched};
use crate::WorkerSettings;

/// All that a worker inherits, so that no credential reaches it.
const INHERITED_VARIABLES: [&str; 1] = ["LD_LIBRARY_PATH"];
/// Workers are the unit of parallelism, and native libraries read these as they load.
const WORKER_VARIABLES: [(&str, &str); 2] =
    [("OMP_THREAD_LIMIT", "1"), ("ORT_DISABLE_TELEMETRY", "1")];
/// An idle worker holding more than this share of its limit is replaced, so that the next document has it all.
const BLOATED_PERCENT: u64 = 15;
/// Below these a worker holds little but its libraries and languages, and its models.
const LEAN_MEGABYTES: u64 = 250;
const LEAN_MEGABYTES_WITH_MODELS: u64 = 900;

pub(super) struct Worker {
    watched: Arc<Mutex<Watched>>,
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Worker {
    pub fn start(
        settings: &WorkerSettings,
        setup: &Setup,
        watchdog: &Watchdog,
    ) -> Result<Self, Failure> {
        let unavailable = |why: String| {
            Failure::new(
                Cause::Unavailable,
                format!("cannot start the worker {}: {why}", settings.program.display()),
            )
        };
        let mut child = Command::new(&settings.program)
            .args(&settings.arguments)
            .env_clear()
            .envs(
                INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            .envs(WORKER_VARIABLES)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            // Ctrl-C is for the parent, which may want its workers to finish.
            .process_group(0)
            .spawn()
            .map_err(|error| unavailable(error.to_string()))?;
        let (input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or_else(|| unavailable("no pipes".into()))?;
        let mut worker = Self {
            watched: watchdog.watch(child),
            input: BufWriter::new(input),
            output: BufReader::new(output),
        };
        worker.ask(setup).map_err(|failure| unavailable(failure.message))?;
        Ok(worker)
    }

    /// `Err` means that the process is gone, and says why.
    pub fn ask(&mut self, message: &impl Serialize) -> Result<Reply, Failure> {
        let reply = self.exchange(message);
        let mut watched = lock(&self.watched);
        watched.last_progress = None;
        match (reply, watched.verdict.take()) {
            (_, Some(verdict)) => Err(verdict),
            (Ok(reply), None) => Ok(reply),
            (Err(_), None) => {
                Err(Failure::new(Cause::Crash, format!("the worker died ({})", watched.end())))
            }
        }
    }

    fn exchange(&mut self, message: &impl Serialize) -> io::Result<Reply> {
        lock(&self.watched).last_progress = Some(Instant::now());
        protocol::send(&mut self.input, message)?;
        loop {
            match protocol::receive(&mut self.output)?.ok_or(io::ErrorKind::UnexpectedEof)? {
                Reply::Progress => lock(&self.watched).last_progress = Some(Instant::now()),
                reply => return Ok(reply),
            }
        }
    }

    pub fn is_alive(&self) -> bool {
        matches!(lock(&self.watched).child.try_wait(), Ok(None))
    }

    pub fn is_bloated(&self, settings: &WorkerSettings, uses_models: bool) -> bool {
        let lean = if uses_models { LEAN_MEGABYTES_WITH_MODELS } else { LEAN_MEGABYTES };
        lock(&self.watched).resident_megabytes()
            > lean.max(settings.memory_megabytes * BLOATED_PERCENT / 100)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        lock(&self.watched).end();
    }
}
