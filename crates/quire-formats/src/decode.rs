//! Bytes to text, for every format.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use quire_document::{Document, Error, Warning, WarningKind};

use crate::damage;

pub(crate) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// Whether any bytes had no meaning in the encoding.
    pub had_errors: bool,
}

/// Decodes by the byte order mark, else as UTF-8 if it is that, else by the declared charset, else
/// by guess. UTF-8 goes first because editors re-save a file and leave its declaration.
pub(crate) fn decode<'a>(bytes: &'a [u8], declared: Option<&str>) -> Decoded<'a> {
    let declared = declared.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let encoding = match declared {
        Some(encoding) if !encoding.is_ascii_compatible() => encoding,
        _ if is_mostly_utf8(bytes) => UTF_8,
        Some(encoding) if encoding != UTF_8 => encoding,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Deny)
        }
    };
    let (text, _, had_errors) = encoding.decode(bytes);
    Decoded { text, had_errors }
}

/// The label of a Windows code page's encoding.
pub(crate) fn charset_of_code_page(code_page: u32) -> Option<&'static str> {
    Some(codepage::to_encoding(code_page.try_into().ok()?)?.name())
}

/// One stray byte must not turn every other accented letter into two wrong ones.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let valid = || {
        bytes
            .utf8_chunks()
            .flat_map(|chunk| chunk.valid().chars())
            .filter(|letter| !letter.is_ascii())
    };
    let invalid = || bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    str::from_utf8(bytes).is_ok() || valid().nth(2 * invalid()).is_some()
}

/// Runs a reader on the decoded text, with `\n` for every line end, and warns of
/// bytes that are zeroed or could not be decoded.
pub(crate) fn read_text(
    bytes: &[u8],
    declared: Option<&str>,
    reader: impl FnOnce(&str) -> Result<Document, Error>,
) -> Result<Document, Error> {
    let Decoded { mut text, had_errors } = decode(bytes, declared);
    if text.contains('\r') {
        text = with_newlines(&text).into();
    }
    if text.contains('\x1b') {
        text = without_colour_codes(&text).into();
    }
    let mut document = reader(&text)?;
    if damage::has_hole(text.as_bytes()) {
        document.warn_once(damage::hole());
    }
    if had_errors {
        let detail = "some bytes are not valid in the file's encoding, and stand as \u{fffd}";
        document.warnings.push(Warning::new(WarningKind::DoubtfulText, detail));
    }
    Ok(document)
}

fn with_newlines(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut parts = text.split('\r');
    out.extend(parts.next());
    for part in parts {
        if !part.starts_with('\n') {
            out.push('\n');
        }
        out.push_str(part);
    }
    out
}

/// Text copied from a terminal keeps sequences such as `ESC [32m`, which nobody saw there.
pub(crate) fn without_colour_codes(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut parts = text.split("\x1b[");
    out.extend(parts.next());
    for part in parts {
        let after_numbers =
            part.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        out.push_str(after_numbers.strip_prefix('m').unwrap_or(part));
    }
    out
}
