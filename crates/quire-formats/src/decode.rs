//! Bytes to text, for every format.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use quire_document::{Document, Failure, Warning, WarningKind};

/// Decodes by the byte order mark, else the declared charset, else as UTF-8 if it is that, else by
/// guess. Also says whether any bytes had no meaning in the encoding.
pub(crate) fn decode<'a>(bytes: &'a [u8], declared: Option<&str>) -> (Cow<'a, str>, bool) {
    let declared = declared.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let encoding =
        declared.or_else(|| str::from_utf8(bytes).is_ok().then_some(UTF_8)).unwrap_or_else(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, false);
            detector.guess(None, Utf8Detection::Allow)
        });
    let (text, _, had_errors) = encoding.decode(bytes);
    (text, had_errors)
}

/// Runs a reader on the decoded text, and warns of bytes that could not be decoded.
pub(crate) fn read_text(
    bytes: &[u8],
    declared: Option<&str>,
    reader: impl FnOnce(&str) -> Result<Document, Failure>,
) -> Result<Document, Failure> {
    let (text, had_errors) = decode(bytes, declared);
    let mut document = reader(&text)?;
    if had_errors {
        let detail = "some bytes are not valid in the file's encoding, and stand as \u{fffd}";
        document.warnings.push(Warning::new(WarningKind::DoubtfulText, detail));
    }
    Ok(document)
}
