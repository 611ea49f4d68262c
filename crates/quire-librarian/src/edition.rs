//! The files that hold one set of a document's outputs.

use std::io;

use bytes::Bytes;
use quire_engine::{Image, Outputs};

use crate::layout::short_hash;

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
        ("document.pb", outputs.parsed_form.clone()),
        ("text.md", outputs.text.clone().into()),
        ("pages.jsonl", pages.into()),
        ("chunks.jsonl", chunks.into()),
        ("triples.ttl", triples.into()),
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
        .map(|(name, content)| (name.to_owned(), content))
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
