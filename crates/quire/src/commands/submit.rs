//! `quire submit`: sends files to a processor, and prints each one's id.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use quire_engine::{Librarian, Source};
use quire_flow::bus::BusError;
use quire_flow::{Destination, LANGUAGE_PROPERTY, Submitter};
use quire_ingest::inputs::Input;
use quire_ingest::{Request, Summary};
use quire_librarian::{BUCKET_SCHEME, Store};
use tokio::runtime::Runtime;

use super::ingest::report::with_progress;
use crate::broker::{BrokerOptions, DEFAULT_INPUT_TOPIC};
use crate::input_options::InputOptions;
use crate::store_options::{MachineOption, WritersOption};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  quire submit report.pdf notes.md
  quire submit scan.pdf --flow default --languages pol
  quire submit archive/ --store s3://bucket/quire")]
pub struct Args {
    /// Files, folders or s3://bucket/prefix; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    inputs: InputOptions,
    /// The input of a processor that runs without TrustGraph
    #[arg(long, value_name = "TOPIC", default_value = DEFAULT_INPUT_TOPIC)]
    input_topic: String,
    /// That processor's store. Files are put there and sent by reference, so any size will do.
    /// Of a folder, only what the store lacks is sent
    #[arg(long, value_name = "DIR|URL")]
    store: Option<String>,
    #[command(flatten)]
    machine: MachineOption,
    #[command(flatten)]
    writers: WritersOption,
    /// Drop the documents whose files have gone from these folders
    #[arg(long, requires = "store")]
    prune: bool,
    /// Prune even a folder from which most files have gone at once
    #[arg(long, requires = "prune")]
    force: bool,
    /// Send again what has failed, has lost pages or still waits
    #[arg(long, requires = "store")]
    retry_failed: bool,
    /// Send to this TrustGraph flow
    #[arg(long, value_name = "NAME", conflicts_with_all = ["input_topic", "store"])]
    flow: Option<String>,
    /// The flow's workspace
    #[arg(long, value_name = "NAME", requires = "flow", default_value = "default")]
    workspace: String,
    /// Repeated in the metadata of every output
    #[arg(long, value_name = "NAME", default_value = "default")]
    collection: String,
    /// The files' languages, such as pol,eng [default: the processor's]
    #[arg(long, value_name = "LIST")]
    languages: Option<String>,
    #[command(flatten)]
    broker: BrokerOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let runtime = Runtime::new()?;
    let finder = args.inputs.finder()?;
    let submitter = runtime.block_on(connect(&args))?;
    let is_folder =
        |path: &PathBuf| path.is_dir() || path.to_string_lossy().starts_with(BUCKET_SCHEME);
    let code = match &args.store {
        Some(store) if args.paths.iter().any(is_folder) => {
            let mut request = Request::new(args.paths.clone(), finder, store.clone());
            request.writers = args.writers.writers();
            request.machine = args.machine.for_store(store);
            request.prune = args.prune;
            request.force = args.force;
            request.retry_failed = args.retry_failed;
            submit_missing(&request, &submitter, &runtime)
        }
        _ => submit_each(&args, &finder.find(&args.paths), &submitter, &runtime),
    };
    // A broker's client closes itself in a task.
    let _context = runtime.enter();
    drop(submitter);
    code
}

async fn connect(args: &Args) -> anyhow::Result<Submitter> {
    let destination = match args.flow.clone() {
        Some(flow) => Destination::TrustGraph { workspace: args.workspace.clone(), flow },
        None => Destination::Standalone { queue: args.input_topic.clone() },
    };
    let collection = args.collection.clone();
    let mut submitter =
        Submitter::connect(args.broker.bus()?, &args.broker.id, destination, collection).await?;
    if let Some(list) = &args.languages {
        submitter.properties.insert(LANGUAGE_PROPERTY.to_owned(), list.clone());
    }
    Ok(submitter)
}

/// Nobody reading the ids is no reason to hold back the remaining files.
fn print_id(id: &str, name: &str) {
    let _ = writeln!(io::stdout(), "{id}  {}", crate::terminal::line(name));
}

fn submit_missing(
    request: &Request,
    submitter: &Submitter,
    runtime: &Runtime,
) -> anyhow::Result<ExitCode> {
    let send = |id: &str, name: &str| {
        runtime.block_on(submitter.send_reference(id)).map_err(io::Error::other)?;
        print_id(id, name);
        Ok(())
    };
    let summary =
        with_progress("Sending", |watcher| quire_ingest::submit(request, &send, watcher))?;
    let Summary { read, unchanged, removed, failed, totals, .. } = &summary;
    eprintln!(
        "sent: {read}, not sent again: {unchanged}, removed: {removed}, failed before: {failed}, waiting: {}",
        totals.waiting
    );
    Ok(if summary.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn submit_each(
    args: &Args,
    inputs: &[Input],
    submitter: &Submitter,
    runtime: &Runtime,
) -> anyhow::Result<ExitCode> {
    ensure!(!inputs.is_empty(), "found no files to send");
    let open = |location: &String| runtime.block_on(args.writers.open(location));
    let store = args.store.as_ref().map(open).transpose().context("cannot open the store")?;
    let mut status = ExitCode::SUCCESS;
    for input in inputs {
        let sent = input.read().map_err(anyhow::Error::from).and_then(|source| {
            let source = Source { name: input.relative.to_string_lossy().into_owned(), ..source };
            runtime.block_on(submit(&source, submitter, store.as_ref())).map(|()| source.id)
        });
        match sent {
            Ok(id) => print_id(&id, &input.path.to_string_lossy()),
            Err(error) => {
                eprintln!("{}: {error:#}", input.path.display());
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

async fn submit(
    source: &Source,
    submitter: &Submitter,
    store: Option<&Store>,
) -> anyhow::Result<()> {
    if let Some(store) = store {
        store.add_source(source, Store::UNDETECTED_MIME).await?;
        return Ok(submitter.send_reference(&source.id).await?);
    }
    match submitter.send_inline(source).await {
        Err(error @ BusError::TooLarge { .. }) => {
            bail!("{error}; use --store, or upload the file to TrustGraph's librarian")
        }
        sent => Ok(sent?),
    }
}
