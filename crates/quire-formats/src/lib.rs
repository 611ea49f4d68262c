//! Detection, and a reader for each format that states its own structure.
//!
//! A reader returns what it could read, with warnings; `Err` means that nothing useful came out.
//! None loads native code, or opens a URL or path that a document names.

mod archive;
mod chart;
mod data;
mod decode;
mod detect;
mod docling;
mod drawing;
mod epub;
mod flow;
mod grid;
mod html;
mod left_out;
mod mail;
mod markdown;
mod math;
mod office;
mod open_document;
mod package;
mod plain_text;
mod refusal;
mod rst;
mod rtf;
mod setting;
mod sheets;
mod slides;
mod tally;
mod word;
mod xml;
mod xml_stream;

use quire_document::{Cause, Document, Error, Format, Kind, Limits};
use serde::{Deserialize, Serialize};

pub use detect::{Hints, detect};
pub use office::WarningListener;
pub use sheets::Spreadsheets;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ReadOptions {
    pub limits: Limits,
    pub spreadsheets: Spreadsheets,
}

/// A document, and the files attached to it, unread.
#[derive(Debug)]
pub struct ParsedFile {
    pub document: Document,
    pub attachments: Vec<AttachedFile>,
}

#[derive(Debug)]
pub struct AttachedFile {
    pub hints: Hints,
    pub bytes: Vec<u8>,
}

pub fn read(
    bytes: &[u8],
    kind: impl Into<Kind>,
    hints: &Hints,
    options: &ReadOptions,
) -> Result<ParsedFile, Error> {
    let kind = kind.into();
    let limits = &options.limits;
    let text = |reader: &dyn Fn(&str) -> Result<Document, Error>| {
        let document =
            decode::read_text(bytes, html::declared_charset(bytes).or(hints.charset()), reader)?;
        Ok(ParsedFile { document, attachments: Vec::new() })
    };
    let mut parsed = match kind {
        Kind::Msg => mail::read_msg(bytes, limits),
        Kind::Tnef => mail::read_tnef(bytes, limits),
        Kind::Mbox => mail::read_mbox(bytes, limits),
        Kind::Zip => archive::read_zip(bytes, limits),
        Kind::Tar => archive::read_tar(bytes, limits),
        Kind::Gzip => archive::read_gzip(bytes, hints, limits),
        Kind::Xml => text(&|text| data::or_as_text(data::read_xml(text, limits), text)),
        Kind::Json => text(&|text| data::or_as_text(data::read_json(text, limits), text)),
        Kind::XmlSheet => text(&|text| sheets::read_xml_sheet(text, options)),
        _ => read_format(bytes, kind.format(), hints, options),
    }?;
    parsed.document.metadata.kind = kind.beside_format();
    Ok(parsed)
}

fn read_format(
    bytes: &[u8],
    format: Format,
    hints: &Hints,
    options: &ReadOptions,
) -> Result<ParsedFile, Error> {
    let limits = &options.limits;
    let text = |reader: &dyn Fn(&str) -> Result<Document, Error>| {
        decode::read_text(bytes, hints.charset(), reader)
    };
    let document = match format {
        Format::Docx => word::read(bytes, limits),
        Format::Doc | Format::Ppt => office::read(bytes, format, limits),
        Format::Odt => open_document::read_text(bytes, limits),
        Format::Rtf => rtf::read(bytes, limits),
        Format::Epub => epub::read(bytes, limits),
        Format::Pptx => slides::read_pptx(bytes, limits),
        Format::Odp => slides::read_odp(bytes, limits),
        Format::Xlsx => sheets::read_xlsx(bytes, options),
        Format::Xls | Format::Xlsb => sheets::read_binary(bytes, format, options),
        Format::Ods => sheets::read_ods(bytes, options),
        Format::Csv | Format::Tsv => text(&|text| sheets::read_separated(text, format, options)),
        Format::Html => {
            decode::read_text(bytes, hints.charset().or(html::declared_charset(bytes)), |text| {
                html::read(text, limits)
            })
        }
        Format::Markdown => text(&|text| markdown::read(text, limits)),
        Format::Rst => text(&|text| rst::read(text, limits)),
        Format::Text => text(&|text| Ok(plain_text::read(text))),
        Format::Eml => return mail::read_eml(bytes, limits),
        Format::Pdf | Format::Png | Format::Jpeg | Format::Webp | Format::Tiff => Err(Error::new(
            Cause::UnknownFormat,
            "a PDF or a scan is read page by page, and not here",
        )),
    };
    Ok(ParsedFile { document: document?, attachments: Vec::new() })
}
