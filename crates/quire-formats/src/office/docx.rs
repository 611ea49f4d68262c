//! Where Word and `anydoc` part ways.

use std::io::{Cursor, Write};

use quire_document::{Text, TextBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::package::Package;
use crate::xml::Element;

const NUMBERING: &str = "word/numbering.xml";
const STYLES: &str = "word/styles.xml";
/// Copying a package takes about as long as parsing this share of its length in XML.
const COPY_COST_RATIO: usize = 50;

/// A copy of the package that `anydoc` reads better or faster, if there is one.
pub(super) fn mended(package: &Package, length: usize) -> Option<Vec<u8>> {
    let all_styles = package.bytes(STYLES)?;
    let all_styles = crate::decode::decode(&all_styles, None).0;
    let styles = without(&all_styles, "<w:latentStyles ", "</w:latentStyles>");
    let styles = without(&styles, r#"<w:style w:type="table""#, "</w:style>");
    let is_worth_it = (all_styles.len() - styles.len()) * COPY_COST_RATIO > length;
    let numbering = with_levels_bound(package, &styles);
    let parts = [(NUMBERING, numbering), (STYLES, is_worth_it.then_some(styles))];
    let parts: Vec<_> = parts.into_iter().filter_map(|(name, xml)| Some((name, xml?))).collect();
    parts.first()?;

    let (mut archive, mut copy) =
        (package.archive.clone(), ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).ok()?;
        if parts.iter().all(|(name, _)| *name != part.name()) {
            copy.raw_copy_file(part).ok()?;
        }
    }
    for (name, xml) in parts {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        copy.start_file(name, stored).ok()?;
        copy.write_all(xml.as_bytes()).ok()?;
    }
    Some(copy.finish().ok()?.into_inner())
}

/// Cuts out the styles that give text no meaning, which are most of the XML in a short document.
fn without(xml: &str, start: &str, end: &str) -> String {
    let mut pieces = xml.split(start);
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_empty = piece.split_once('>').is_some_and(|(tag, _)| tag.ends_with('/'));
        match piece.split_once(end).filter(|_| !is_empty) {
            Some((_, rest)) => kept.push_str(rest),
            None => kept.extend([start, piece]),
        }
    }
    kept
}

/// A style may name its list level while that level does not name the style. Word then numbers
/// `1.1`; `anydoc`, keeping to the standard's letter, takes the top level and numbers `2`.
/// This gives the numbering part with those levels naming their styles, if there are any.
fn with_levels_bound(package: &Package, styles: &str) -> Option<String> {
    styles.find("ilvl")?;
    let value =
        |element: Element, path: &[&str]| Some(element.at(path)?.attribute("val")?.to_owned());
    let numbered = |style: Element| {
        Some([
            style.attribute("styleId")?.to_owned(),
            value(style, &["pPr", "numPr", "numId"])?,
            value(style, &["pPr", "numPr", "ilvl"])?,
        ])
    };
    let of_root = |root: Element| root.children("style").filter_map(numbered).collect();
    let styles: Vec<[String; 3]> = crate::xml::parse(styles, &package.limits, of_root).ok()?;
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
    Some(xml)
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
