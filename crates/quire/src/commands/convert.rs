//! `quire convert`: files in, one form of output out, and no state.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use quire_engine::{Engine, Form};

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
    #[arg(long, default_value = "markdown", value_parser = forms())]
    to: Form,
    /// Write one file for each document here, instead of printing
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

fn forms() -> impl TypedValueParser<Value = Form> {
    let value = |form: &Form| {
        PossibleValue::new(form.name()).help(format!("{} ({})", form.description(), form.ending()))
    };
    PossibleValuesParser::new(Form::ALL.iter().map(value))
        .try_map(|name| Form::named(&name).ok_or("no such form"))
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
        let conversion = engine.conversion(&input.read(&limits)?)?;
        let mut content = Vec::new();
        args.to.write(&conversion, &mut content)?;
        anyhow::Ok((content, conversion.warnings))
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
