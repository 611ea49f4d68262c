//! A document's own title and date.

use std::io::{Cursor, Read};

use anydoc::model::{Block, inlines_to_plain_text};
use quire_document::{Lexicon, Metadata, Text};

use crate::package::Package;
use crate::xml::Element;

fn titled(title: Option<String>) -> Metadata {
    let title = title.map(|title| Text::from(title.as_str()).to_label());
    Metadata {
        title: title.filter(|title| !title.is_empty() && !Lexicon::is_placeholder_title(title)),
        ..Metadata::default()
    }
}

/// Office, OpenDocument and EPUB all use Dublin Core, each in a part of its own.
pub(crate) fn of_package(package: &Package) -> Metadata {
    let book = package.xml("META-INF/container.xml", |root| {
        Some(root.descendants("rootfile").next()?.attribute("full-path")?.to_owned())
    });
    let read = |root: Element| {
        let field = |name| root.descendants(name).next().map(Element::text);
        let of_book = root
            .descendants("meta")
            .find(|meta| meta.attribute("property") == Some("dcterms:modified"))
            .map(Element::text);
        let modified =
            field("modified").or(of_book).or(field("date")).map(|date| date.trim().to_owned());
        Metadata {
            modified: modified
                .filter(|date| date.starts_with(|letter: char| letter.is_ascii_digit())),
            ..titled(field("title"))
        }
    };
    let parts = [
        book.ok().flatten().unwrap_or_default(),
        "docProps/core.xml".to_owned(),
        "meta.xml".to_owned(),
    ];
    parts.iter().find_map(|part| package.xml(part, read).ok()).unwrap_or_default()
}

/// The title group is read as the body of a document of its own, which decodes its escapes.
pub(super) fn of_rtf(bytes: &[u8]) -> Metadata {
    let after = |marker: &[u8]| {
        Some(
            &bytes
                [bytes.windows(marker.len()).position(|window| window == marker)? + marker.len()..],
        )
    };
    let title = after(b"{\\title").and_then(|rest| {
        let code_page: Vec<u8> = after(b"\\ansicpg").map_or(b"1252".to_vec(), |rest| {
            rest.iter().copied().take_while(u8::is_ascii_digit).collect()
        });
        let alone = [
            b"{\\rtf1\\ansi\\ansicpg",
            &code_page[..],
            b" ",
            rest.split(|byte| *byte == b'}').next()?,
            b"}",
        ]
        .concat();
        let Block::Paragraph(words) =
            anydoc::to_document(&alone, anydoc::Format::Rtf).ok()?.blocks.into_iter().next()?
        else {
            return None;
        };
        Some(inlines_to_plain_text(&words))
    });
    titled(title)
}

/// The title in the summary property set of a DOC, XLS or PPT file ([MS-OLEPS]).
pub(super) fn of_compound_file(bytes: &[u8]) -> Option<Metadata> {
    const SECTION_OFFSET_AT: usize = 44;
    const CODE_PAGE: usize = 1;
    const TITLE: usize = 2;
    let mut summary = Vec::new();
    cfb::CompoundFile::open(Cursor::new(bytes))
        .ok()?
        .open_stream("\u{5}SummaryInformation")
        .ok()?
        .read_to_end(&mut summary)
        .ok()?;
    let number = |bytes: &[u8], at: usize| {
        Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
    };
    let section = summary.get(number(&summary, SECTION_OFFSET_AT)?..)?;
    // After its size and count, a section lists pairs of id and offset. A value starts with its type.
    let property = |id: usize| {
        let entries = (0..number(section, 4)?)
            .map_while(|index| number(section, 8 + 8 * index).zip(number(section, 12 + 8 * index)));
        section.get(entries.into_iter().find(|(other, _)| *other == id)?.1 + 4..)
    };
    let code_page = number(property(CODE_PAGE)?, 0)? & 0xffff;
    let title = property(TITLE)?;
    let charset =
        if code_page == 1200 { "utf-16le".to_owned() } else { format!("windows-{code_page}") };
    Some(titled(Some(
        crate::decode::decode(title.get(4..4 + number(title, 0)?)?, Some(&charset))
            .text
            .into_owned(),
    )))
}
