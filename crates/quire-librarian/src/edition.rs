//! The files that hold one set of a document's outputs.

use std::io;

use bytes::Bytes;
use quire_engine::{Image, Outputs};

use crate::layout::short_hash;

/// The files that every edition has.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    ParsedForm,
    Text,
    Pages,
    Chunks,
    Triples,
}

impl Part {
    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::ParsedForm => "document.pb",
            Self::Text => "text.md",
            Self::Pages => "pages.jsonl",
            Self::Chunks => "chunks.jsonl",
            Self::Triples => "triples.ttl",
        }
    }
}

/// The same for the same outputs, whenever they were made.
pub(crate) fn name(outputs: &Outputs) -> io::Result<String> {
    Ok(short_hash(files(outputs, None)?.iter().map(|(_, content)| &content[..])))
}

pub(crate) fn files(outputs: &Outputs, ingested: Option<&str>) -> io::Result<Vec<(String, Bytes)>> {
    let (mut pages, mut chunks, mut triples) = (Vec::new(), Vec::new(), Vec::new());
    outputs.write_pages(&mut pages, ingested)?;
    outputs.write_chunks(&mut chunks, ingested)?;
    outputs.write_turtle(&mut triples, ingested)?;
    let whole = [
        (Part::ParsedForm, outputs.parsed_form.clone()),
        (Part::Text, outputs.text.clone().into()),
        (Part::Pages, pages.into()),
        (Part::Chunks, chunks.into()),
        (Part::Triples, triples.into()),
    ];
    let images = outputs.images.iter().map(|image| (image_file(image), image.data.clone()));
    let tables = outputs.data_tables.iter().map(|table| {
        (
            format!("tables/{}.json", table.id.trim_start_matches("urn:table:")),
            table.json.clone().into(),
        )
    });
    Ok(whole
        .into_iter()
        .map(|(part, content)| (part.file().to_owned(), content))
        .chain(images)
        .chain(tables)
        .collect())
}

fn image_file(image: &Image) -> String {
    let subtype = image.mime.trim_start_matches("image/").trim_start_matches("x-");
    let extension: String =
        subtype.chars().take_while(char::is_ascii_alphanumeric).take(8).collect();
    format!("images/{}.{extension}", image.id.trim_start_matches("urn:image:"))
}
