//! The one adapter around `anydoc`, and what we read for ourselves because it does not.

mod blocks;
mod doc;
mod metadata;
mod rtf;
mod skipped;

use anydoc::ConvertError;
use quire_document::{
    Cause, Content, Document, Error, Format, Limit, Limits, Text, Warning, WarningKind,
};

use crate::package::{self, Package};
use crate::xml::Element;
pub(crate) use metadata::of_package as metadata;
pub use skipped::WarningListener;

pub(crate) fn read(bytes: &[u8], format: Format, limits: &Limits) -> Result<Document, Error> {
    let package =
        bytes.starts_with(package::SIGNATURE).then(|| Package::open(bytes, limits)).transpose()?;
    let mut extras = (format == Format::Doc).then(|| doc::extras(bytes)).flatten();
    let mended = match format {
        Format::Rtf => Some(rtf::mended(bytes)),
        _ => extras.as_mut().and_then(|extras| extras.mended.take()),
    };
    let parser = anydoc::Format::from_extension(format.name());
    let (source, warnings) =
        skipped::capture(|| anydoc::to_document(mended.as_deref().unwrap_or(bytes), parser));
    let mut document = Document { warnings, ..Document::new(format, "anydoc") };
    blocks::convert(&source.map_err(failure)?, &mut document);
    let cells = document.blocks.iter().map(|block| {
        if let Content::Table(table) = &block.content {
            table.rows().len() * table.columns()
        } else {
            0
        }
    });
    limits.enforce(Limit::Cells, cells.max().unwrap_or(0) as u64)?;
    document.metadata = match &package {
        Some(package) => metadata::of_package(package),
        None if format == Format::Rtf => metadata::of_rtf(bytes),
        None => metadata::of_compound_file(bytes).unwrap_or_default(),
    };
    if format == Format::Ppt {
        // The placeholder of a slide's number.
        document
            .blocks
            .retain(|block| block.content.text().is_none_or(|text| text.as_str() != "*"));
    }
    if let Some(extras) = extras {
        for content in extras.contents {
            document.push(content);
        }
        if extras.has_comments {
            document.warnings.push(comments_left_out());
        }
    }
    if let Some(package) = package.filter(|_| format == Format::Odt) {
        add_odt_margins(&package, &mut document);
    }
    Ok(document)
}

/// Page headers and footers become furniture, and reviewers' comments a warning.
fn add_odt_margins(package: &Package, document: &mut Document) {
    let mut margins: Vec<(bool, Text)> = Vec::new();
    let _ = package.xml("styles.xml", |root| {
        for margin in root.descendants("master-page").flat_map(Element::elements) {
            let lines: Vec<String> = margin.descendants("p").map(Element::text).collect();
            margins.push((margin.name().starts_with("header"), lines.join(" ").as_str().into()));
        }
    });
    margins.retain(|(_, text)| !text.is_empty());
    margins.sort_by_key(|(is_header, text)| (*is_header, text.as_str().to_owned()));
    margins.dedup();
    for (is_header, text) in margins {
        document.blocks.insert(
            if is_header { 0 } else { document.blocks.len() },
            Content::Furniture(text).into(),
        );
    }
    let has_comments = package
        .bytes("content.xml")
        .is_some_and(|xml| String::from_utf8_lossy(&xml).contains("<office:annotation"));
    if has_comments {
        document.warnings.push(comments_left_out());
    }
}

pub(crate) fn comments_left_out() -> Warning {
    Warning::new(WarningKind::SkippedContent, "reviewers' comments were left out")
}

fn failure(error: ConvertError) -> Error {
    match error {
        ConvertError::Encrypted => Error::encrypted(),
        ConvertError::Unsupported(_) => Error::new(Cause::UnknownFormat, error.to_string()),
        ConvertError::ResourceLimit { .. } => {
            Error::new(Cause::Limit, format!("{error}; this limit is fixed, so split the document"))
        }
        _ => Error::corrupt(error),
    }
}
