//! `quire submit`: sends files to a processor, and prints each one's id.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use quire_engine::{Librarian, Source};
use quire_flow::bus::BusError;
use quire_flow::{Destination, LANGUAGE_PROPERTY, Submitter};
use quire_ingest::inputs::Input;
use quire_librarian::Store;

use crate::broker::{BrokerOptions, DEFAULT_INPUT_TOPIC};

/// The format is found when the document is read, which happens in the processor.
const UNDETECTED_MIME: &str = "application/octet-stream";

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quire submit report.pdf notes.md\n  quire submit scan.pdf --flow default --languages pol"
)]
pub struct Args {
    /// Files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The input of a processor that runs without TrustGraph
    #[arg(long, value_name = "TOPIC", default_value = DEFAULT_INPUT_TOPIC)]
    input_topic: String,
    /// That processor's store. Files are put there and sent by reference, so any size will do
    #[arg(long, value_name = "DIR|URL")]
    store: Option<String>,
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
    tokio::runtime::Runtime::new()?.block_on(submit_all(args))
}

async fn submit_all(args: Args) -> anyhow::Result<ExitCode> {
    let destination = match args.flow {
        Some(flow) => Destination::TrustGraph { workspace: args.workspace, flow },
        None => Destination::Standalone { queue: args.input_topic },
    };
    let mut submitter =
        Submitter::connect(args.broker.bus()?, &args.broker.id, destination, args.collection)
            .await?;
    if let Some(list) = args.languages {
        submitter.properties.insert(LANGUAGE_PROPERTY.to_owned(), list);
    }
    let store = match &args.store {
        Some(location) => Some(Store::open(location).await.context("cannot open the store")?),
        None => None,
    };
    let mut status = ExitCode::SUCCESS;
    for path in &args.files {
        match submit(path, &submitter, store.as_ref()).await {
            // Nobody reading the ids is no reason to hold back the remaining files.
            Ok(id) => {
                let _ = writeln!(std::io::stdout(), "{id}  {}", path.display());
            }
            Err(error) => {
                eprintln!("{}: {error:#}", path.display());
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

async fn submit(
    path: &Path,
    submitter: &Submitter,
    store: Option<&Store>,
) -> anyhow::Result<String> {
    let input = Input::file(path.to_owned());
    let source = Source { name: input.relative.to_string_lossy().into_owned(), ..input.read()? };
    if let Some(store) = store {
        store.add_source(&source, UNDETECTED_MIME).await?;
        submitter.send_reference(&source.id).await?;
        return Ok(source.id);
    }
    match submitter.send_inline(&source).await {
        Err(error @ BusError::TooLarge { .. }) => {
            bail!("{error}; use --store, or upload the file to TrustGraph's librarian")
        }
        Err(error) => Err(error.into()),
        Ok(()) => Ok(source.id),
    }
}
