//! One worker process and its pipes.

use std::io::{self, BufReader, BufWriter};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, Once};

use quire_document::{Cause, Error};
use quire_worker::pipe::{self, Sizes};
use quire_worker::protocol::{self, Job, Reply};

use super::grants::Grants;
use super::stderr_tail::StderrTail;
use super::watchdog::{Watchdog, Watched};
use crate::waiting::lock;
use crate::{Control, WorkerSettings};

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
/// A reply's compact form and the structs made from it, together, take about this many times its size.
const DECODING_FACTOR: u64 = 3;
/// No more than this is read before a message is known to be more than a greeting or a sign of life.
const SMALL_MESSAGE_BYTES: u64 = 256;

pub(super) struct Worker {
    watched: Arc<Mutex<Watched>>,
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
    stderr_tail: StderrTail,
    has_models: bool,
    /// `None` until its first job, when it is confined.
    grants: Option<Grants>,
    /// For starting its successor.
    settings: WorkerSettings,
    watchdog: Watchdog,
}

impl Worker {
    pub fn start(
        settings: &WorkerSettings,
        watchdog: &Watchdog,
        control: &Control,
    ) -> Result<Self, Error> {
        let unavailable = |why: String| {
            let program = settings.program.display();
            Error::new(Cause::Unavailable, format!("cannot start the worker {program}: {why}"))
        };
        let mut worker =
            Self::spawn(settings, watchdog).map_err(|error| unavailable(error.to_string()))?;
        let theirs = worker.under_watch(control, Self::greet);
        control.check()?;
        let theirs = theirs.map_err(|error| {
            let mut refusal = unavailable(error.message);
            refusal.hint = error.hint;
            refusal
        })?;
        let ours = protocol::version();
        match theirs {
            Some(theirs) if theirs == ours => Ok(worker),
            Some(theirs) => Err(unavailable(format!("it is {theirs}, but this is {ours}"))),
            None => Err(unavailable(format!("it does not answer as {ours} does"))),
        }
    }

    fn spawn(settings: &WorkerSettings, watchdog: &Watchdog) -> io::Result<Self> {
        let inherited =
            INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut child = Command::new(&settings.program)
            .args(&settings.arguments)
            .env_clear()
            .envs(inherited)
            .envs(WORKER_VARIABLES)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // Ctrl-C is for the parent, which may want its workers to finish.
            .process_group(0)
            .spawn()?;
        let no_pipe = || io::Error::other("it has no pipes");
        Ok(Self {
            input: BufWriter::new(child.stdin.take().ok_or_else(no_pipe)?),
            output: BufReader::new(child.stdout.take().ok_or_else(no_pipe)?),
            stderr_tail: StderrTail::listen(child.stderr.take().ok_or_else(no_pipe)?),
            watched: watchdog.watch(child),
            has_models: false,
            grants: None,
            settings: settings.clone(),
            watchdog: watchdog.clone(),
        })
    }

    /// The worker's version, if what it says is one.
    fn greet(&mut self) -> io::Result<Option<String>> {
        pipe::send(&mut self.input, protocol::version())?;
        let sizes = Sizes::receive(&mut self.output)?;
        if sizes.encoded_bytes > SMALL_MESSAGE_BYTES {
            return Ok(None);
        }
        Ok(sizes.read(&mut self.output).ok())
    }

    /// Confinement cannot be loosened, so a job that needs another file gets a new process. That one
    /// keeps the old files too, or documents that take turns with two tokenizers would each start one.
    fn grant_files(&mut self, job: &Job, control: &Control) -> Result<(), Error> {
        let mut needed = Grants::of(job.files());
        if let Some(grants) = &self.grants {
            if grants.cover(&needed) {
                return Ok(());
            }
            needed = Grants::of([grants.paths(), needed.paths()].concat());
            *self = Self::start(&self.settings, &self.watchdog, control)?;
        }
        let fault = self.under_watch(control, |worker| {
            pipe::send(&mut worker.input, needed.paths())?;
            Sizes::receive(&mut worker.output)?.read::<Option<String>>(&mut worker.output)
        })?;
        self.grants = Some(needed);
        if let Some(fault) = fault {
            // Every worker on this machine fails in the same way.
            static LOGGED: Once = Once::new();
            LOGGED.call_once(|| tracing::warn!("{fault}"));
        }
        Ok(())
    }

    /// `Err` means that the process is gone, and says why. `charge_for` is told what the reply will
    /// take. If it fails, the reply is passed over, and the worker is fit for another job.
    pub fn ask<Charge, Refusal>(
        &mut self,
        job: &Job,
        control: &Control,
        charge_for: impl FnOnce(u64) -> Result<Charge, Refusal>,
    ) -> Result<Result<(Reply, Charge), Refusal>, Error> {
        self.grant_files(job, control)?;
        if let Job::Open { task, .. } = job {
            self.has_models |= task.reading.uses_models();
        }
        self.stderr_tail.forget();
        self.under_watch(control, |worker| {
            pipe::send(&mut worker.input, job.clone())?;
            worker.receive(charge_for)
        })
    }

    fn receive<Charge, Refusal>(
        &mut self,
        charge_for: impl FnOnce(u64) -> Result<Charge, Refusal>,
    ) -> io::Result<Result<(Reply, Charge), Refusal>> {
        loop {
            let sizes = Sizes::receive(&mut self.output)?;
            if sizes.encoded_bytes <= SMALL_MESSAGE_BYTES && sizes.bulk_bytes == 0 {
                match sizes.read(&mut self.output)? {
                    Reply::Progress => lock(&self.watched).note_progress(),
                    reply => return Ok(charge_for(0).map(|charge| (reply, charge))),
                }
                continue;
            }
            let decoded_bytes = sizes.encoded_bytes.saturating_mul(DECODING_FACTOR);
            return match charge_for(decoded_bytes.saturating_add(sizes.bulk_bytes)) {
                Ok(charge) => Ok(Ok((sizes.read(&mut self.output)?, charge))),
                Err(refusal) => sizes.skip(&mut self.output).map(|()| Err(refusal)),
            };
        }
    }

    /// `Err` means that the process is gone, and says why.
    fn under_watch<T>(
        &mut self,
        control: &Control,
        exchange: impl FnOnce(&mut Self) -> io::Result<T>,
    ) -> Result<T, Error> {
        lock(&self.watched).start_job(control);
        let outcome = exchange(self);
        lock(&self.watched).finish_job()?;
        outcome.map_err(|_| {
            let status = lock(&self.watched).end();
            let words = self.stderr_tail.take();
            let saying = if words.is_empty() { words } else { format!(", saying {words:?}") };
            Error::new(Cause::Crash, format!("the worker died ({status}){saying}"))
        })
    }

    pub fn is_alive(&self) -> bool {
        lock(&self.watched).is_alive()
    }

    pub fn is_bloated(&self, settings: &WorkerSettings) -> bool {
        let lean = if self.has_models { LEAN_MEGABYTES_WITH_MODELS } else { LEAN_MEGABYTES };
        let most = lean.max(settings.memory_megabytes.saturating_mul(BLOATED_PERCENT) / 100);
        lock(&self.watched).resident_megabytes() > most
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        lock(&self.watched).end();
    }
}
