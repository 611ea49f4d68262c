//! A mail's detached S/MIME signature. It holds no words, so leaving it out is no loss.

use quire_document::Warning;

use crate::left_out;

const TYPES: [&str; 2] = ["application/pkcs7-signature", "application/x-pkcs7-signature"];

pub(super) fn is_signature(mime: &str) -> bool {
    TYPES.iter().any(|known| known.eq_ignore_ascii_case(mime))
}

pub(super) fn note() -> Warning {
    left_out::content("its digital signature was left out")
}
