//! `quire trace`: from a chunk or a page back to where it stands in its file.

use std::fmt;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use futures::{StreamExt, TryStreamExt};
use quire_engine::{ChunkRecord, PageBox, Record};
use quire_librarian::{Manifest, Part, Store};
use serde::Serialize;

use crate::store_options::StoreOption;

/// Documents that are searched at once.
const SEARCHES_IN_FLIGHT: usize = 8;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  quire trace --store store/ urn:chunk:5e0c7a1d9b3f4c28a6e1d07b92c4f583"
)]
pub struct Args {
    /// A chunk's, a page's or a section's id
    id: String,
    #[command(flatten)]
    store: StoreOption,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub struct Trace {
    #[serde(flatten)]
    record: Record,
    heading_path: Vec<String>,
    clause: Vec<String>,
    pages: Vec<u32>,
    boxes: Vec<PageBox>,
    document_id: String,
    /// Every file with the document's content.
    paths: Vec<String>,
    /// The store's own copy, from its top.
    stored_source: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let part = match args.id.split(':').collect::<Vec<_>>()[..] {
        ["urn", "chunk", _] => Part::Chunks,
        ["urn", "page" | "section", _] => Part::Pages,
        _ => anyhow::bail!("an id starts with urn:chunk:, urn:page: or urn:section:"),
    };
    let trace = args.store.read(async |store| {
        let searches = store
            .manifests()
            .await?
            .map(|manifest| async { find(&store, manifest?, part, &args.id).await });
        let mut found = std::pin::pin!(
            searches.buffered(SEARCHES_IN_FLIGHT).try_filter_map(|trace| async { Ok(trace) })
        );
        found
            .try_next()
            .await?
            .context("the store has no such id; a document that is cut again gets new ones")
    })?;
    let shown = if args.json { serde_json::to_string(&trace)? + "\n" } else { trace.to_string() };
    std::io::stdout().write_all(shown.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

async fn find(
    store: &Store,
    mut manifest: Manifest,
    part: Part,
    id: &str,
) -> anyhow::Result<Option<Trace>> {
    let start = format!("{{\"id\":{}", serde_json::to_string(id)?);
    let line_in = |lines: &[u8]| {
        lines
            .split(|byte| *byte == b'\n')
            .find(|line| line.starts_with(start.as_bytes()))
            .map(<[u8]>::to_vec)
    };
    if store.parts(&mut manifest, &[part]).await?.and_then(|parts| line_in(&parts[0])).is_none() {
        return Ok(None);
    }
    let parts = store.parts(&mut manifest, &[part, Part::Text]).await?.unwrap_or_default();
    let Some(line) = parts.first().and_then(|lines| line_in(lines)) else { return Ok(None) };
    let trace = match part {
        Part::Chunks => Trace::of_chunk(serde_json::from_slice(&line)?, &manifest),
        _ => Trace::of(serde_json::from_slice(&line)?, &manifest),
    };
    let Record { char_offset, char_length, text, .. } = &trace.record;
    let cited = str::from_utf8(&parts[1])?.chars().skip(*char_offset).take(*char_length);
    ensure!(
        cited.eq(text.chars()),
        "the store is damaged: the stored text of {} does not hold these words",
        manifest.source.name
    );
    Ok(Some(trace))
}

impl Trace {
    fn of(record: Record, manifest: &Manifest) -> Self {
        Self {
            pages: Vec::from_iter(record.page),
            record,
            heading_path: Vec::new(),
            clause: Vec::new(),
            boxes: Vec::new(),
            document_id: manifest.id.clone(),
            paths: manifest.paths.iter().map(|path| path.absolute.clone()).collect(),
            stored_source: Store::source_path(manifest),
        }
    }

    pub fn of_chunk(
        ChunkRecord { record, heading_path, clause, pages, boxes, .. }: ChunkRecord,
        manifest: &Manifest,
    ) -> Self {
        Self { heading_path, clause, pages, boxes, ..Self::of(record, manifest) }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Record { id, text, source, char_offset, char_length, page, .. } = &self.record;
        let page = page.map(|page| format!(", page {page}")).unwrap_or_default();
        writeln!(
            out,
            "{}\n\n  from   {source}{page}, characters {char_offset} to {}",
            text.trim_end(),
            char_offset + char_length
        )?;
        if !self.heading_path.is_empty() {
            writeln!(out, "  under  {}", self.heading_path.join(" > "))?;
        }
        if !self.clause.is_empty() {
            writeln!(out, "  clause {}", self.clause.join(" > "))?;
        }
        for PageBox { page, left, top, right, bottom } in &self.boxes {
            writeln!(out, "  box    page {page}: {left}, {top} to {right}, {bottom}")?;
        }
        self.paths.iter().try_for_each(|path| writeln!(out, "  file   {path}"))?;
        self.stored_source.iter().try_for_each(|path| writeln!(out, "  copy   {path}"))?;
        writeln!(out, "  id     {id}")
    }
}
