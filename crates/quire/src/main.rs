//! The `quire` command: settings and wiring, with one module for each subcommand.

mod assets;
mod batch;
mod commands;
mod inputs;
mod options;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The subcommand with which the pool starts this same program as a worker.
const WORKER_COMMAND: &str = "worker";

#[derive(Parser)]
#[command(name = "quire", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Convert files to Markdown, pages, chunks or triples, keeping no state
    Convert(commands::convert::Args),
    /// Convert files into a store, with no broker
    Ingest(commands::ingest::Args),
    /// Fetch the pinned PDFium library and tokenizer
    Setup(commands::setup::Args),
    /// Say what is missing and how to mend it
    Doctor(commands::doctor::Args),
    #[command(name = WORKER_COMMAND, hide = true)]
    Worker,
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Convert(args) => commands::convert::run(args),
        Command::Ingest(args) => commands::ingest::run(args),
        Command::Setup(args) => commands::setup::run(args),
        Command::Doctor(args) => commands::doctor::run(args),
        Command::Worker => {
            quire_engine::serve_as_worker().map(|()| ExitCode::SUCCESS).map_err(Into::into)
        }
    };
    outcome.unwrap_or_else(|error| {
        // Whoever reads our output has seen enough, as `head` does.
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        eprintln!("quire: {error:#}");
        ExitCode::FAILURE
    })
}
