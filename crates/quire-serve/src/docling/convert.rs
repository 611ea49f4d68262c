//! A conversion's reply: one document in the body, or any number in a zip.

use std::collections::HashSet;
use std::io::{self, Write};

use quire_engine::{Conversion, Failure};
use serde::Serialize;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::document::stem;
use super::exports::{self, Exports, pictures_of};
use super::options::Plan;
use super::pictures::Pictures;
use super::report::Report;
use crate::buffer::Buffer;
use crate::job::{Input, Run};
use crate::json;
use crate::refusal::Refusal;
use crate::reply::Reply;

#[derive(Serialize)]
struct InBody<'a> {
    document: Exports<'a>,
    #[serde(flatten)]
    report: Report,
    processing_time: f64,
}

pub(super) fn answer(run: &Run, mut inputs: Vec<Input>, plan: &Plan) -> Result<Reply, Refusal> {
    match inputs.pop_if(|_| !plan.is_zip) {
        Some(only) => in_body(run, only, plan),
        None => zipped(run, inputs, plan),
    }
}

/// The outer error ends the whole request.
pub(super) fn convert(
    run: &Run,
    input: Input,
    plan: &Plan,
) -> Result<Result<Conversion, Failure>, Refusal> {
    let name = input.name();
    match run.convert(input, &plan.options, plan.timeout) {
        Err(failure) if plan.aborts_on_error => Err(named(&name, &failure)),
        outcome => Ok(outcome),
    }
}

fn named(name: &str, failure: &Failure) -> Refusal {
    Failure::new(failure.cause, format!("{name}: {failure}")).into()
}

fn in_body(run: &Run, input: Input, plan: &Plan) -> Result<Reply, Refusal> {
    let mut body = run.buffer()?;
    let mut write = |document: Exports, report| {
        json::write(&mut body, &InBody { document, report, processing_time: run.seconds() })
    };
    let name = input.name();
    match convert(run, input, plan)? {
        Ok(conversion) => {
            let (document, _held) = run.document(&conversion)?;
            let report = exports::report(&conversion, &document, plan);
            write(Exports::of(&conversion, &document, plan), report)?;
        }
        Err(failure) => write(Exports::none(&name), Report::failed(&failure))?,
    }
    Ok(Reply::json(body.into_bytes()))
}

/// A zip with no document in it would pass for a success, so that is a refusal.
fn zipped(run: &Run, inputs: Vec<Input>, plan: &Plan) -> Result<Reply, Refusal> {
    let mut archive = Archive::new(run.buffer()?);
    let mut failures = Vec::new();
    let count = inputs.len();
    for input in inputs {
        let name = input.name();
        let stem = archive.free_stem(stem(&name));
        let report = match convert(run, input, plan)? {
            Ok(conversion) => archive.add_document(run, &stem, &conversion, plan)?,
            Err(failure) => {
                failures.push(named(&name, &failure));
                Report::failed(&failure)
            }
        };
        for (ending, entries) in [("errors", &report.errors), ("notes", &report.notes)] {
            if !entries.is_empty() {
                let file = archive.start(&format!("{stem}.{ending}.txt"))?;
                entries.iter().try_for_each(|entry| writeln!(file, "{}", entry.error_message))?;
            }
        }
    }
    if failures.len() == count {
        return Err(failures.swap_remove(0));
    }
    let body = archive.zip.finish().map_err(io_error)?.into_inner();
    Ok(Reply { is_zip: true, ..Reply::json(body.into_bytes()) })
}

struct Archive<'a> {
    zip: ZipWriter<StreamWriter<Buffer<'a>>>,
    /// In lower case, since some file systems tell no cases apart.
    stems: HashSet<String>,
    pictures: HashSet<String>,
}

impl<'a> Archive<'a> {
    fn new(body: Buffer<'a>) -> Self {
        Self { zip: ZipWriter::new_stream(body), stems: HashSet::new(), pictures: HashSet::new() }
    }

    fn free_stem(&mut self, wanted: &str) -> String {
        let mut stem = wanted.to_owned();
        let mut number = 1;
        while !self.stems.insert(stem.to_lowercase()) {
            number += 1;
            stem = format!("{wanted}-{number}");
        }
        stem
    }

    fn add_document(
        &mut self,
        run: &Run,
        stem: &str,
        conversion: &Conversion,
        plan: &Plan,
    ) -> Result<Report, Refusal> {
        let (document, _held) = run.document(conversion)?;
        let exports = Exports::of(conversion, &document, plan);
        let texts = [
            ("md", exports.md_content.as_deref()),
            ("txt", exports.text_content.as_deref()),
            ("html", exports.html_content.as_deref()),
        ];
        for (extension, text) in texts {
            let Some(text) = text else { continue };
            self.start(&format!("{stem}.{extension}"))?.write_all(text.as_bytes())?;
        }
        if let Some(tree) = &exports.json_content {
            let mut file = io::BufWriter::new(self.start(&format!("{stem}.json"))?);
            json::write(&mut file, tree)?;
            file.flush()?;
        }
        for picture in pictures_of(&document).filter(|_| plan.pictures == Pictures::Referenced) {
            if let Some(path) = plan.pictures.uri(picture)
                && self.pictures.insert(path.clone())
            {
                self.start(&path)?.write_all(&picture.data)?;
            }
        }
        Ok(exports::report(conversion, &document, plan))
    }

    /// Pictures are deflated too, since Java cannot read a stored entry that was streamed.
    fn start(&mut self, name: &str) -> io::Result<&mut (impl Write + use<'a>)> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        self.zip.start_file(name, options.compression_level(Some(1))).map_err(io_error)?;
        Ok(&mut self.zip)
    }
}

/// Unwrapped, so that a buffer's want of room is still known as that.
fn io_error(error: zip::result::ZipError) -> io::Error {
    match error {
        zip::result::ZipError::Io(error) => error,
        other => other.into(),
    }
}
