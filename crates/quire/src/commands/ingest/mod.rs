//! `quire ingest`: the processor's job on a folder, with no broker, doing only what is not done yet.

mod args;
mod once;
pub mod report;
mod watch;

use std::process::ExitCode;

pub use args::Args;

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (with_settings, _) = args.with_settings(&args.stored_state()?);
    let engine = with_settings.engine.start()?;
    if args.watch {
        return watch::watch(args, &engine);
    }
    once::ingest(&args, &engine)
}
