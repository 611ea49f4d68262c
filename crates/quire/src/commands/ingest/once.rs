//! One run, with the settings that the store has at its start.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::ensure;
use quire_engine::{Engine, Options, Recipe};
use quire_ingest::Request;
use quire_librarian::StoreState;

use super::args::Args;
use super::report;
use crate::commands::trace::write_trace;

pub fn ingest(given: &Args, engine: &Engine) -> anyhow::Result<ExitCode> {
    let state = given.stored_state()?;
    let (args, remembered) = given.with_settings(&state);
    let options = args.engine.options_for_store(engine, &state)?;
    if state.settings.is_none() && !remembered.document.0.contains_key("tokenizer") {
        refuse_another_tokenizer(&state, engine, &options)?;
    }
    let settings = remembered.settings(&options);
    let are_new = state.settings.as_ref() != Some(&settings);
    let request = Request { settings: are_new.then_some(settings), ..args.request()? };

    let started = Instant::now();
    let summary = report::with_progress("Ingesting", |watcher| {
        quire_ingest::ingest(engine, &options, &request, watcher)
    })?;
    let mut out = io::stdout().lock();
    report::write_summary(&mut out, &summary, &request.store, started.elapsed())?;
    if args.show_chunk
        && let Some(manifest) = summary.with_chunks.as_deref().cloned()
        && let Some(chunk) = args
            .store
            .read(async |store| Ok(quire_ingest::sample_chunk(&store, manifest).await?))?
    {
        writeln!(out)?;
        write_trace(&mut out, &chunk)?;
    }
    Ok(if summary.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A store without settings knows its tokenizer only by a hash, and must not change it unasked.
fn refuse_another_tokenizer(
    state: &StoreState,
    engine: &Engine,
    options: &Options,
) -> anyhow::Result<()> {
    let stored = state.recipe.as_ref().and_then(Recipe::tokenizer_hash);
    let Some(stored) = stored.filter(|_| options.wanted.chunks) else { return Ok(()) };
    ensure!(
        engine.tokenizer_hash(options).map_err(|error| engine.failure(&error))? == stored,
        "the store was cut with a tokenizer of which it knows only the hash, {stored}; give it once with --tokenizer, or start afresh with --reset-settings"
    );
    Ok(())
}
