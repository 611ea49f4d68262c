//! `quire ingest`: the processor's job on a folder, with no broker.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::ensure;
use quire_engine::{ChunkRecord, Librarian, Outputs};
use quire_librarian::Store;

use crate::batch;
use crate::inputs::{self, Input};
use crate::options::EngineOptions;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  quire ingest archive/ --store store/ --chunking-mode hybrid --languages pol,eng"
)]
pub struct Args {
    /// Files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A folder, or s3://bucket/prefix
    #[arg(long, env = "QUIRE_STORE", value_name = "DIR|URL")]
    store: String,
    /// After the summary, show one chunk with its citation
    #[arg(long)]
    show_chunk: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

#[derive(Default)]
struct Summary {
    documents: usize,
    duplicates: usize,
    failed: usize,
    without_text: usize,
    doubtful: usize,
    pages: usize,
    chunks: usize,
    images: usize,
    example: Option<ChunkRecord>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let engine = quire_engine::Engine::new(args.engine.complete_settings()?);
    let runtime = tokio::runtime::Runtime::new()?;
    let store = runtime.block_on(Store::open(&args.store))?;
    let inputs = inputs::find(&args.paths, Some(Path::new(&args.store)));
    ensure!(!inputs.is_empty(), "found no files to ingest");

    let convert =
        |input: &Input| anyhow::Ok(engine.convert(&input.read(&engine.settings().limits)?)?);
    let (mut summary, mut seen) = (Summary::default(), HashSet::new());
    batch::for_each(&inputs, engine.settings().workers.count.get(), convert, |input, result| {
        match result {
            Err(error) => {
                (summary.failed, ()) = (summary.failed + 1, batch::print_failure(input, &error))
            }
            // Copies of a file are one document, under the first of their names.
            Ok(outputs) if !seen.insert(outputs.source.id.clone()) => summary.duplicates += 1,
            Ok(outputs) => {
                runtime.block_on(store.add_source(&outputs.source, outputs.mime))?;
                runtime.block_on(store.commit(&outputs))?;
                batch::print_warnings(input, &outputs.warnings);
                summary.count(outputs);
            }
        }
        Ok(())
    })?;

    let Summary {
        documents,
        duplicates,
        failed,
        without_text,
        doubtful,
        pages,
        chunks,
        images,
        example,
    } = summary;
    let mut out = std::io::stdout().lock();
    writeln!(
        out,
        "Stored {documents} documents in {} ({:.1} s)",
        args.store,
        started.elapsed().as_secs_f32()
    )?;
    writeln!(out, "  pages: {pages}, chunks: {chunks}, images: {images}")?;
    writeln!(
        out,
        "  failed: {failed}, without text: {without_text}, doubtful: {doubtful}, duplicates: {duplicates}"
    )?;
    if let Some(chunk) = example.filter(|_| args.show_chunk) {
        writeln!(out, "\n{}\n\n{}", chunk.text, citation(&chunk))?;
    }
    Ok(if failed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Summary {
    fn count(&mut self, outputs: Outputs) {
        self.documents += 1;
        self.without_text += usize::from(outputs.text.is_empty());
        self.doubtful += usize::from(outputs.pages.iter().any(|page| !page.doubts.is_empty()));
        self.pages += outputs.pages.len();
        self.chunks += outputs.chunks.len();
        self.images += outputs.images.len();
        if self.example.is_none() {
            self.example =
                outputs.chunks.into_iter().rev().max_by_key(|chunk| chunk.heading_path.len());
        }
    }
}

fn citation(chunk: &ChunkRecord) -> String {
    let page = chunk.page.map(|page| format!(", page {page}")).unwrap_or_default();
    let (start, end) = (chunk.char_offset, chunk.char_offset + chunk.char_length);
    format!(
        "  from   {}{page}, characters {start} to {end}\n  under  {}\n  id     {}",
        chunk.source,
        chunk.heading_path.join(" > "),
        chunk.id
    )
}
