//! `quire convert`: files in, one form of output out, and no state.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;
use quire_engine::{Engine, Outputs, Wanted};

use crate::batch;
use crate::inputs::{self, Input};
use crate::options::EngineOptions;
use crate::progress::Progress;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quire convert lease.pdf\n  quire convert archive/ --to chunks --out chunks/"
)]
pub struct Args {
    /// Files or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "markdown")]
    to: Form,
    /// Write one file for each document here, instead of printing
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    /// The canonical text (.md)
    Markdown,
    /// One JSON record for each page (.pages.jsonl)
    Pages,
    /// One JSON record for each chunk (.chunks.jsonl)
    Chunks,
    /// The blocks, with their boxes and warnings (.json)
    Json,
    /// Provenance as Turtle; with chunks in hybrid mode (.ttl)
    Triples,
}

impl Form {
    fn ending(self) -> &'static str {
        match self {
            Self::Markdown => ".md",
            Self::Pages => ".pages.jsonl",
            Self::Chunks => ".chunks.jsonl",
            Self::Json => ".json",
            Self::Triples => ".ttl",
        }
    }

    fn wanted(self, by_mode: Wanted) -> Wanted {
        let none = Wanted::default();
        match self {
            Self::Markdown => none,
            Self::Pages => Wanted { pages: true, ..none },
            Self::Chunks => Wanted { pages: true, chunks: true, ..none },
            Self::Json => Wanted { parsed_form: true, ..none },
            Self::Triples => Wanted { parsed_form: false, ..by_mode },
        }
    }

    fn write(self, outputs: Outputs) -> anyhow::Result<Vec<u8>> {
        let mut out = Vec::new();
        match self {
            Self::Markdown => out = outputs.text.into_bytes(),
            Self::Pages => outputs.write_pages(&mut out, None)?,
            Self::Chunks => outputs.write_chunks(&mut out, None)?,
            Self::Triples => outputs.write_turtle(&mut out, None)?,
            Self::Json => {
                let mut document = outputs.document()?;
                document.warnings = outputs.warnings;
                serde_json::to_writer(&mut out, &document)?;
                out.push(b'\n');
            }
        }
        Ok(out)
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut settings = args.engine.settings()?;
    settings.wanted = args.to.wanted(settings.wanted);
    // The spare thread has the next file ready, so that no worker waits for a disk.
    let (threads, limits) = (settings.workers.count.get() + 1, settings.limits);
    let engine = Engine::new(settings);
    let inputs = inputs::find(&args.paths, args.out.as_deref());
    ensure!(!inputs.is_empty(), "found no files to convert");

    let convert = |input: &Input| {
        let mut outputs = engine.convert(&input.read(&limits)?)?;
        let warnings = if args.to == Form::Json {
            outputs.warnings.clone()
        } else {
            std::mem::take(&mut outputs.warnings)
        };
        anyhow::Ok((args.to.write(outputs)?, warnings))
    };
    let progress = Progress::new(args.out.as_ref().map(|_| "Converting"), inputs.len());
    let mut written = HashMap::new();
    let (mut failed, mut printed) = (false, false);
    batch::for_each(&inputs, threads, convert, |input, result| {
        let saved = match (result, &args.out) {
            (Err(error), _) => Err(error),
            (Ok((content, warnings)), Some(folder)) => {
                save(folder, input, args.to, &content, &mut written).map(|()| warnings)
            }
            (Ok((content, warnings)), None) => {
                let separator =
                    if std::mem::replace(&mut printed, true) && args.to == Form::Markdown {
                        "\n"
                    } else {
                        ""
                    };
                let mut out = std::io::stdout().lock();
                out.write_all(separator.as_bytes()).and_then(|()| out.write_all(&content))?;
                Ok(warnings)
            }
        };
        match saved {
            Ok(warnings) => progress.warn(input.path.display(), &warnings),
            Err(error) => (failed, ()) = (true, progress.say(input.path.display(), error)),
        }
        progress.advance();
        Ok(())
    })?;
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// `written` maps each output so far to its input, so that no document overwrites another's.
fn save(
    folder: &Path,
    input: &Input,
    form: Form,
    content: &[u8],
    written: &mut HashMap<PathBuf, PathBuf>,
) -> anyhow::Result<()> {
    let mut path = folder.join(&input.relative).into_os_string();
    path.push(form.ending());
    let path = PathBuf::from(path);
    let owner = written.entry(path.clone()).or_insert_with(|| input.path.clone());
    if *owner != input.path {
        bail!(
            "{} already holds the output of {}; name their common folder instead",
            path.display(),
            owner.display()
        );
    }
    let made = std::fs::create_dir_all(path.parent().unwrap_or(folder));
    made.and_then(|()| std::fs::write(&path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}
