//! `quire convert`: files in, one form of output out, and no state.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use quire_engine::{Control, Engine, Form, Options, Warning};
use quire_ingest::inputs::{self, Input};
use quire_ingest::{Spool, batch};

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
    let configuration = args.engine.configuration()?;
    let mut options = args.engine.options(&configuration)?;
    options.wanted = args.to.wanted(options.wanted);
    // The spare thread has the next file ready, so that no worker waits for a disk.
    let threads = configuration.workers.count.get() + 1;
    let engine = Engine::start(configuration);
    let inputs = inputs::find(&args.paths, args.out.as_deref());
    ensure!(!inputs.is_empty(), "found no files to convert");

    let progress = if args.out.is_some() { Progress::with_bar() } else { Progress::without_bar() };
    progress.begin("Converting", inputs.len());
    let work = |input: &Input| {
        convert(&engine, &options, &progress.control_for(&input.path), input, args.to)
    };
    let mut destination = Destination::new(args.to);
    let mut code = ExitCode::SUCCESS;
    batch::for_each(&inputs, threads, work, |input, mut outcome| {
        if let Ok(output) = &outcome {
            match &args.out {
                None => destination.print(&output.content)?,
                Some(folder) => {
                    outcome = destination.save(folder, input, &output.content).and(outcome)
                }
            }
        }
        match outcome {
            Ok(output) => progress.warn(input.path.display(), &output.warnings),
            Err(error) => {
                progress.say(input.path.display(), error);
                code = ExitCode::FAILURE;
            }
        }
        progress.advance();
        io::Result::Ok(())
    })?;
    Ok(code)
}

/// It may wait long for its turn, so it holds no room in the memory budget.
struct Output {
    content: Spool,
    warnings: Vec<Warning>,
}

fn convert(
    engine: &Engine,
    options: &Options,
    control: &Control,
    input: &Input,
    form: Form,
) -> anyhow::Result<Output> {
    let mut conversion = input.convert(engine, options, control)?;
    let mut content = Spool::default();
    form.write(&conversion, &mut content)?;
    content.flush()?;
    Ok(Output { content, warnings: std::mem::take(&mut conversion.warnings) })
}

/// Standard output, or a folder.
struct Destination {
    form: Form,
    has_printed: bool,
    /// The input of each file so far, so that no document overwrites another's.
    inputs_by_output: HashMap<PathBuf, PathBuf>,
}

impl Destination {
    fn new(form: Form) -> Self {
        Self { form, has_printed: false, inputs_by_output: HashMap::new() }
    }

    fn print(&mut self, content: &Spool) -> io::Result<()> {
        let mut out = io::stdout().lock();
        if self.has_printed && self.form == Form::Markdown {
            writeln!(out)?;
        }
        self.has_printed = true;
        content.copy_to(&mut out)
    }

    fn save(&mut self, folder: &Path, input: &Input, content: &Spool) -> anyhow::Result<()> {
        let mut path = folder.join(&input.relative);
        path.as_mut_os_string().push(self.form.ending());
        let owner = self.inputs_by_output.entry(path.clone()).or_insert_with(|| input.path.clone());
        ensure!(
            *owner == input.path,
            "{} already holds the output of {}; name their common folder instead",
            path.display(),
            owner.display()
        );
        let write = || {
            std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
            content.copy_to(&mut File::create(&path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
