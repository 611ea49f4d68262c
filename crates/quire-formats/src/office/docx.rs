//! Where Word and `anydoc` part ways.

use std::io::{Cursor, Write};

use quire_document::{Text, TextBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::package::Package;
use crate::xml::Element;

const NUMBERING: &str = "word/numbering.xml";

/// A style may name its list level while that level does not name the style. Word then numbers
/// `1.1`; `anydoc`, keeping to the standard's letter, takes the top level and numbers `2`.
/// This gives a copy of the package in which those levels name their styles, if there are any.
pub(super) fn with_levels_bound(package: &Package) -> Option<Vec<u8>> {
    let value =
        |element: Element, path: &[&str]| Some(element.at(path)?.attribute("val")?.to_owned());
    let numbered = |style: Element| {
        Some([
            style.attribute("styleId")?.to_owned(),
            value(style, &["pPr", "numPr", "numId"])?,
            value(style, &["pPr", "numPr", "ilvl"])?,
        ])
    };
    let styles: Vec<[String; 3]> = package
        .xml("word/styles.xml", |root| root.children("style").filter_map(numbered).collect())
        .ok()?;
    if styles.is_empty() {
        return None;
    }
    let mut xml = String::from_utf8(package.bytes(NUMBERING)?).ok()?;
    let is_bound = |level: Element| {
        value(level, &["pStyle"])
            .is_some_and(|named| styles.iter().any(|[style, ..]| *style == named))
    };
    let binding = |root: Element, [style, list, level]: &[String; 3]| {
        let definition = value(
            root.children("num").find(|num| num.attribute("numId") == Some(list))?,
            &["abstractNumId"],
        )?;
        let definition = root
            .children("abstractNum")
            .find(|other| other.attribute("abstractNumId") == Some(&definition))?;
        let level = definition
            .children("lvl")
            .find(|other| other.attribute("ilvl") == Some(level) && !is_bound(*other))?;
        let prefix = level.0.lookup_prefix(level.0.tag_name().namespace()?)?;
        Some((
            level.elements().next()?.0.range().start,
            format!("<{prefix}:pStyle {prefix}:val=\"{}\"/>", quick_xml::escape::escape(style)),
        ))
    };
    let mut bindings: Vec<_> = crate::xml::parse(&xml, &package.limits, |root| {
        styles.iter().filter_map(|style| binding(root, style)).collect()
    })
    .ok()?;
    bindings.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    bindings.dedup_by_key(|(at, _)| *at);
    bindings.first()?;
    bindings.into_iter().for_each(|(at, element)| xml.insert_str(at, &element));

    let (mut archive, mut copy) =
        (package.archive.clone(), ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).ok()?;
        if part.name() != NUMBERING {
            copy.raw_copy_file(part).ok()?;
        }
    }
    copy.start_file(
        NUMBERING,
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
    )
    .ok()?;
    copy.write_all(xml.as_bytes()).ok()?;
    Some(copy.finish().ok()?.into_inner())
}

/// The bare words of a header or footer.
pub(super) fn words(part: Element) -> Text {
    let mut text = TextBuilder::default();
    for element in
        part.0.descendants().map(Element).filter(|element| {
            !element.0.ancestors().any(|outer| Element(outer).name() == "Fallback")
        })
    {
        match element.name() {
            "t" => text.push(&element.text()),
            "p" | "tab" | "br" => text.push(" "),
            _ => {}
        }
    }
    text.finish()
}
