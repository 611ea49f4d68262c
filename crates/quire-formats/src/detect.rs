//! Finds a document's format. Its content decides; a name or mime type only tells text formats apart.

use quire_document::{Cause, Error, Format, Limits};
use serde::{Deserialize, Serialize};

use crate::decode::decode;
use crate::package::{self, Package};
use crate::sheets::looks_separated;

/// Enough of a file to tell text from binary data, and one text format from another.
const SAMPLE_BYTES: usize = 16 * 1024;
/// Compressed data has about 10% control characters; real text has hardly any.
const MOST_CONTROLS_PERCENT: usize = 2;
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

/// What a document's sender says it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    pub name: String,
    /// May carry parameters, as in `text/plain; charset=utf-8`.
    pub mime: Option<String>,
}

impl Hints {
    pub(crate) fn charset(&self) -> Option<&str> {
        let mut parameters =
            self.mime.as_deref()?.split(';').filter_map(|parameter| parameter.split_once('='));
        let (_, charset) =
            parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
        Some(charset.trim().trim_matches('"'))
    }

    /// Uploaders call any text `text/plain`, and Windows calls CSV an Excel file, so a name beats those types.
    fn format(&self) -> Option<Format> {
        let by_mime =
            self.mime.as_deref().and_then(|mime| Format::named(mime.split(';').next()?.trim()));
        let by_name =
            self.name.rsplit_once('.').and_then(|(_, extension)| Format::named(extension));
        by_mime
            .filter(|format| is_textual(*format) && *format != Format::Text)
            .or(by_name)
            .or(by_mime)
    }
}

pub fn detect(bytes: &[u8], hints: &Hints, limits: &Limits) -> Result<Format, Error> {
    if bytes.is_empty() {
        return Err(Error::new(Cause::Empty, "the file is empty"));
    }
    // First, so that nothing is inflated past the limit.
    let package =
        bytes.starts_with(package::SIGNATURE).then(|| Package::open(bytes, limits)).transpose()?;
    if let Some(format) = by_signature(bytes, package.as_ref()) {
        return Ok(format);
    }
    let hinted = hints.format();
    let sample = decode(&bytes[..bytes.len().min(SAMPLE_BYTES)], hints.charset()).text;
    if package.is_some() || is_binary(&sample) {
        return Err(refusal_of_binary(bytes, hinted));
    }
    let start = sample
        .trim_start()
        .get(..15.min(sample.trim_start().len()))
        .unwrap_or_default()
        .to_ascii_lowercase();
    match hinted {
        _ if start.starts_with("%!ps") => Err(unknown("PostScript (.ps)")),
        Some(Format::Pdf) if b"%PDF-".starts_with(bytes) || holds(bytes, b"endobj") => {
            Err(Error::corrupt("it does not start as a PDF does"))
        }
        Some(format @ (Format::Markdown | Format::Rst | Format::Html)) => Ok(format),
        // Web applications export HTML under the names of spreadsheets and Word files.
        _ if start.starts_with("<!doctype html") || start.starts_with("<html") => Ok(Format::Html),
        Some(format) if is_textual(format) => Ok(format),
        _ => by_look(&sample),
    }
}

fn by_signature(bytes: &[u8], package: Option<&Package>) -> Option<Format> {
    use anydoc::Format as Found;
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => return Some(Format::Png),
        [0xff, 0xd8, 0xff, ..] => return Some(Format::Jpeg),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            return Some(Format::Webp);
        }
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => return Some(Format::Tiff),
        _ => {}
    }
    Some(match Found::from_bytes(bytes)? {
        // A note may well mention the PDF signature.
        Found::Pdf if bytes.starts_with(b"%PDF-") || holds(bytes, b"endobj") => Format::Pdf,
        Found::Pdf | Found::Csv => return None,
        Found::Doc => Format::Doc,
        Found::Docx => Format::Docx,
        Found::Odt => Format::Odt,
        Found::Ppt => Format::Ppt,
        Found::Pptx => Format::Pptx,
        Found::Rtf => Format::Rtf,
        Found::Epub => Format::Epub,
        Found::Ods => Format::Ods,
        Found::Odp => Format::Odp,
        Found::Excel => match package {
            Some(package) if package.main_part("").ends_with(".bin") => Format::Xlsb,
            Some(_) => Format::Xlsx,
            None => Format::Xls,
        },
    })
}

fn is_textual(format: Format) -> bool {
    matches!(
        format,
        Format::Markdown
            | Format::Text
            | Format::Html
            | Format::Rst
            | Format::Csv
            | Format::Tsv
            | Format::Eml
    )
}

/// The format of text that came with no telling name or type.
fn by_look(sample: &str) -> Result<Format, Error> {
    let lower = sample.trim_start().to_ascii_lowercase();
    let has_html = ["<html", "<body", "<table", "<p>", "<div", "<h1", "<head"]
        .iter()
        .any(|tag| lower.contains(tag));
    if lower.starts_with('<') && has_html {
        return Ok(Format::Html);
    }
    if lower.starts_with("<?xml") || lower.starts_with("<svg") {
        return Err(unknown(if lower.contains("<svg") { "an SVG drawing" } else { "XML" }));
    }
    let headers: Vec<&str> = lower
        .lines()
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with([' ', '\t']))
        .collect();
    let has_header = |name: &str| headers.iter().any(|line| line.starts_with(name));
    let is_mail = has_header("from:")
        && ["date:", "message-id:", "mime-version:", "subject:"]
            .iter()
            .any(|name| has_header(name))
        && headers.iter().all(|line| line.contains(':'));
    let is_rst = sample
        .lines()
        .any(|line| line.starts_with(".. ") && (line.contains("::") || line.starts_with(".. _")));
    let looks = [
        (is_mail, Format::Eml),
        (is_rst, Format::Rst),
        (looks_like_markdown(sample), Format::Markdown),
    ];
    Ok(looks
        .into_iter()
        .find(|(holds, _)| *holds)
        .map(|(_, format)| format)
        .or_else(|| looks_separated(sample))
        .unwrap_or(Format::Text))
}

fn holds(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}

fn is_binary(sample: &str) -> bool {
    // Old editors end a file with Ctrl-Z, and logs hold colour escapes.
    let is_stray = |letter: &char| {
        letter.is_ascii_control() && !matches!(letter, '\t'..='\r' | '\x1a' | '\x1b')
    };
    sample.chars().filter(is_stray).count() * 100 > sample.chars().count() * MOST_CONTROLS_PERCENT
}

fn refusal_of_binary(bytes: &[u8], hinted: Option<Format>) -> Error {
    let encrypted_package: Vec<u8> =
        "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    if bytes.starts_with(COMPOUND_FILE_SIGNATURE) && holds(bytes, &encrypted_package) {
        return Error::encrypted();
    }
    match (file_format::FileFormat::from_bytes(bytes), hinted) {
        (file_format::FileFormat::ArbitraryBinaryData, Some(format)) if is_textual(format) => {
            Error::new(
                Cause::UnknownFormat,
                "the file is binary data and not text; if it is UTF-16 without a byte order mark, save it as UTF-8",
            )
        }
        (file_format::FileFormat::ArbitraryBinaryData, Some(format)) => Error::corrupt(
            format_args!("it does not start as a {} does", format.name().to_uppercase()),
        ),
        (found, _) => unknown(&format!("{} (.{})", found.name(), found.extension())),
    }
}

fn unknown(name: &str) -> Error {
    Error::new(
        Cause::UnknownFormat,
        format!("the file is {name}, a format that Quire does not read"),
    )
}

fn looks_like_markdown(sample: &str) -> bool {
    let is_markup = |line: &str| {
        let heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        heading
            || line.starts_with("```")
            || line.replace([' ', ':'], "").starts_with("|--")
            || line.contains("](http")
    };
    sample.lines().next() == Some("---") || sample.lines().any(is_markup)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(bytes: &[u8], name: &str, mime: Option<&str>) -> Result<Format, Cause> {
        detect(bytes, &Hints { name: name.into(), mime: mime.map(Into::into) }, &Limits::DEFAULT)
            .map_err(|failure| failure.cause)
    }

    #[test]
    fn content_beats_hints_and_hints_part_text_formats() {
        assert_eq!(found(b"%PDF-1.7\n", "a.txt", Some("text/plain")), Ok(Format::Pdf));
        assert_eq!(found(b"A PDF starts with %PDF-1.7", "a.txt", None), Ok(Format::Text));
        assert_eq!(
            found(b"words", "A.MD", Some("Text/Plain; charset=utf-8")),
            Ok(Format::Markdown)
        );
        assert_eq!(found(b"# a comment", "a.txt", None), Ok(Format::Text));
        assert_eq!(found(b"a;b\n1;2", "a.csv", Some("application/vnd.ms-excel")), Ok(Format::Csv));
        assert_eq!(found(b"<table><tr><td>1", "export.xls", None), Ok(Format::Html));
    }

    #[test]
    fn text_without_hints_is_told_by_its_look() {
        assert_eq!(found(b"# A heading", "", None), Ok(Format::Markdown));
        assert_eq!(
            found(b"From: a@example.org\nSubject: Rent\n\nHello", "", None),
            Ok(Format::Eml)
        );
        assert_eq!(found(b"room;rent\nstore;900\noffice;750\n", "", None), Ok(Format::Csv));
        assert_eq!(
            found(b"Yes, we can.\nNo, we cannot.\nWell, perhaps.\n", "", None),
            Ok(Format::Text)
        );
        assert_eq!(found(b"<?xml version='1.0'?><invoice/>", "", None), Err(Cause::UnknownFormat));
    }

    #[test]
    fn bad_input_is_refused_by_cause() {
        assert_eq!(found(b"", "a.pdf", None), Err(Cause::Empty));
        assert_eq!(found(b"PK\x03\x04cut short", "a.docx", None), Err(Cause::Corrupt));
        assert_eq!(found(&[1, 2, 3, 0, 200, 7], "a.pdf", None), Err(Cause::Corrupt));
        assert_eq!(found(&[1, 2, 3, 0, 200, 7], "a.txt", None), Err(Cause::UnknownFormat));
    }
}
