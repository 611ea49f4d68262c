//! `quire inspect`: one HTML file that shows how a document was read and cut.

mod report;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use image::codecs::jpeg::JpegEncoder;
use quire_engine::{Control, Wanted};
use quire_ingest::inputs::Input;

use crate::options::EngineOptions;

/// Out of 100. Small print is still clear, at a fraction of a PNG's size.
const PAGE_QUALITY: u8 = 50;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  quire inspect lease.pdf --out lease.html")]
pub struct Args {
    /// The document; - is standard input
    file: PathBuf,
    /// The file to write [default: standard output, or <file name>.html on a terminal]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(!args.file.is_dir(), "{} is a folder; name one file", args.file.display());
    let engine = args.engine.start()?;
    let mut options = args.engine.options(&engine)?;
    options.wanted = Wanted { pages: true, chunks: true, pictures: false, parsed_form: true };

    let input = Input::file(args.file);
    let conversion = input
        .convert(&engine, &options, &Control::default())
        .with_context(|| input.path.display().to_string())?;
    let drawn = engine.draw(&conversion.source, &options);
    let pictures: Vec<_> = drawn.into_iter().map(|png| as_jpeg(&png?).ok()).collect();
    let html = report::write(&conversion, &conversion.document()?, &pictures, options.furniture)?;

    let beside = || PathBuf::from(format!("{}.html", input.relative.display()));
    match args.out.or_else(|| std::io::stdout().is_terminal().then(beside)) {
        Some(path) => {
            std::fs::write(&path, html)
                .with_context(|| format!("cannot write {}", path.display()))?;
            eprintln!("Wrote {}", path.display());
        }
        None => std::io::stdout().write_all(html.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn as_jpeg(png: &[u8]) -> image::ImageResult<Vec<u8>> {
    let page = image::load_from_memory(png)?.into_rgb8();
    let mut jpeg = Vec::new();
    page.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, PAGE_QUALITY))?;
    Ok(jpeg)
}
