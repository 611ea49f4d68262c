//! `quire export`: all of a store's records or provenance, one document at a time.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use futures::{StreamExt, TryStreamExt};
use oxrdf::NamedNodeRef;
use oxttl::{NQuadsSerializer, TurtleParser};
use quire_engine::SOURCE_GRAPH;
use quire_librarian::Part;

use crate::store_options::StoreOption;

/// Documents that are fetched ahead. It hides S3's latency and bounds memory.
const READS_IN_FLIGHT: usize = 8;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quire export --store store/ > chunks.jsonl\n  quire export --store store/ --to nquads > provenance.nq"
)]
pub struct Args {
    #[command(flatten)]
    store: StoreOption,
    #[arg(long, default_value = "chunks")]
    to: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Form {
    /// JSON Lines
    Chunks,
    /// JSON Lines
    Pages,
    /// Provenance, in the graph urn:graph:source
    Nquads,
    /// Provenance
    Turtle,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let part = match args.to {
        Form::Chunks => Part::Chunks,
        Form::Pages => Part::Pages,
        Form::Nquads | Form::Turtle => Part::Triples,
    };
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut unchunked = 0;
    args.store.read(async |store| {
        let reads = store
            .manifests()
            .await?
            .map(|manifest| async { store.parts(&mut manifest?, &[part]).await });
        let mut files =
            reads.buffered(READS_IN_FLIGHT).try_filter_map(|parts| async { Ok(parts) }).boxed();
        while let Some(parts) = files.try_next().await? {
            unchunked += usize::from(args.to == Form::Chunks && parts[0].is_empty());
            match args.to {
                Form::Nquads => write_quads(&parts[0], &mut out)?,
                // Turtle files may follow one another, since ours have no blank nodes.
                _ => out.write_all(&parts[0])?,
            }
        }
        Ok(out.flush()?)
    })?;
    if unchunked > 0 {
        eprintln!(
            "quire: {unchunked} documents have no chunks: they have no text, or need `ingest --chunking-mode hybrid`"
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn write_quads(turtle: &[u8], out: &mut impl Write) -> anyhow::Result<()> {
    let mut quads = NQuadsSerializer::new().for_writer(out);
    for triple in TurtleParser::new().for_slice(turtle) {
        quads
            .serialize_quad(triple?.as_ref().in_graph(NamedNodeRef::new_unchecked(SOURCE_GRAPH)))?;
    }
    Ok(())
}
