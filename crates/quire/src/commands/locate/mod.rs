//! `quire locate`: where a quotation stands, or that it stands nowhere.

mod picture;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use quire_engine::{Control, Engine, Options, Quotation, Source, Wanted};
use quire_ingest::inputs::Input;
use quire_ingest::{Located, QueryError, Selection};

use crate::citation::Citation;
use crate::options::EngineOptions;
use crate::store_options::{self, MachineOption, report_damage};
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "The exit status is 1 if the words are not there.

Examples:
  quire locate \"within 14 days\" --store store/
  quire locate \"within 14 days\" urn:chunk:5e0c7a1d9b3f4c28a6e1d07b92c4f583 --store store/
  quire locate \"within 14 days\" lease.pdf --picture marked.png")]
pub struct Args {
    /// White space, case, quotation marks and Markdown may differ
    #[arg(allow_hyphen_values = true)]
    words: String,
    /// Look only in this file, folder, document, page or chunk. A file need not be in a store
    #[arg(value_name = "PATH|ID", required_unless_present = "store")]
    within: Option<PathBuf>,
    /// A folder, or s3://bucket/prefix
    #[arg(long, env = "QUIRE_STORE", value_name = "DIR|URL")]
    store: Option<String>,
    #[command(flatten)]
    machine: MachineOption,
    /// Print a JSON object for each place
    #[arg(long)]
    json: bool,
    /// Draw the first place's page as a PNG, with the words marked
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

struct Outcome {
    found: Vec<Located>,
    /// That of the first place, if a picture is wanted.
    source: Option<Source>,
    is_complete: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let quotation = Quotation::new(&args.words).context("there are no words to look for")?;
    let engine = args.engine.start()?;
    let in_store = args.store.as_ref().map(|store| search_store(&args, store, &quotation));
    let Outcome { found, source, is_complete } =
        match (in_store.transpose()?.flatten(), &args.within) {
            (Some(outcome), _) => outcome,
            (None, Some(file)) if !file.is_dir() => {
                let options = args.engine.options(&engine)?;
                search_file(file, &quotation, &engine, options)
                    .with_context(|| file.display().to_string())?
            }
            (None, _) => bail!("a folder is searched in a store; give --store"),
        };
    let Some(first) = found.first() else {
        eprintln!("quire: these words were not found");
        return Ok(ExitCode::FAILURE);
    };
    write_places(&found, args.json)?;
    if let Some(file) = &args.picture {
        let source = source.context("the store has no copy of this document to draw")?;
        let picture = picture::draw(first, &source, &engine, args.engine.unchecked_options()?)?;
        let saved = picture.save_with_format(file, image::ImageFormat::Png);
        saved.with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(if is_complete { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// `None` for a file that the store does not have.
fn search_store(
    args: &Args,
    location: &str,
    quotation: &Quotation,
) -> anyhow::Result<Option<Outcome>> {
    let names = Vec::from_iter(args.within.clone());
    let selection = Selection { names, machine: args.machine.for_store(location) };
    let is_file = args.within.as_ref().is_some_and(|path| path.is_file() || path == Path::new("-"));
    store_options::read(location, async |store| {
        let search = match quire_ingest::locate(&store, quotation, &selection).await {
            Err(QueryError::NoSuchDocument(_)) if is_file => return Ok(None),
            search => search?,
        };
        let mut source = None;
        if let Some(first) = search.found.first().filter(|_| args.picture.is_some())
            && let Some(file) = &first.source_file
        {
            let bytes = store.source_bytes(&first.document_id, file).await?;
            source = Some(Source { name: file.clone(), bytes, ..Source::default() });
        }
        let is_complete = report_damage(&search.damage) == ExitCode::SUCCESS;
        Ok(Some(Outcome { found: search.found, source, is_complete }))
    })
}

fn search_file(
    file: &Path,
    quotation: &Quotation,
    engine: &Engine,
    mut options: Options,
) -> anyhow::Result<Outcome> {
    options.wanted = Wanted { parsed_form: true, ..Wanted::default() };
    let conversion = Input::file(file.to_owned()).convert(engine, &options, &Control::default())?;
    let source = conversion.source.clone();
    let names = (source.id.as_str(), source.name.as_str());
    let found = Located::all_in(quotation, conversion.text(), &conversion.document()?, names);
    if found.is_empty() {
        // The words may be in what was not read.
        crate::progress::Progress::without_bar().warn(file.display(), &conversion.warnings);
    }
    Ok(Outcome { found, source: Some(source), is_complete: true })
}

fn write_places(found: &[Located], json: bool) -> io::Result<()> {
    let mut out = terminal::stdout();
    for (index, located) in found.iter().enumerate() {
        if json {
            writeln!(out, "{}", serde_json::to_string(located)?)?;
            continue;
        }
        if index > 0 {
            writeln!(out)?;
        }
        let Located { source, place, paths, replaced, .. } = located;
        let citation = Citation {
            text: &place.text,
            source,
            attachment: place.attachment.as_deref(),
            page: place.page,
            chars: place.char_offset..place.char_offset + place.char_length,
            heading_path: &place.heading_path,
            clause: &place.clause,
            boxes: &place.boxes,
            paths,
            replaced: *replaced,
        };
        citation.write(&mut out)?;
    }
    Ok(())
}
