//! Zeroed runs in the records of XLS ([MS-XLS]) and PPT ([MS-PPT]), which have no checksums.

use std::io::{Cursor, Read};

use quire_document::Format;

use crate::damage;

/// No record has this type, so it is a zeroed header or the padding after the last record.
const NO_RECORD: u16 = 0;
const XLS_END: u16 = 0x000a;
const XLS_SHARED_STRINGS: u16 = 0x00fc;
const XLS_CONTINUATION: u16 = 0x003c;
const PPT_TEXT_ATOMS: [u16; 2] = [0x0fa0, 0x0fa8];
/// The version of a PPT record that holds only other records.
const PPT_CONTAINER: u8 = 0x0f;

pub(super) fn has_hole(bytes: &[u8], format: Format) -> bool {
    match format {
        Format::Xls => stream(bytes, "Workbook").is_some_and(|book| workbook_has_hole(&book)),
        Format::Ppt => {
            stream(bytes, "PowerPoint Document").is_some_and(|show| slides_have_hole(&show))
        }
        _ => false,
    }
}

fn stream(bytes: &[u8], name: &str) -> Option<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    let mut content = Vec::new();
    file.open_stream(name).ok()?.read_to_end(&mut content).ok()?;
    Some(content)
}

fn workbook_has_hole(mut rest: &[u8]) -> bool {
    // The last record that is not a continuation.
    let mut open = XLS_END;
    while let Some((&[kind_low, kind_high, low, high], after)) = rest.split_first_chunk() {
        let kind = u16::from_le_bytes([kind_low, kind_high]);
        if kind == NO_RECORD {
            return open != XLS_END || damage::has_hole(rest) && !is_padding(rest);
        }
        let length = u16::from_le_bytes([low, high]).into();
        let Some((content, next)) = after.split_at_checked(length) else { break };
        if kind != XLS_CONTINUATION {
            open = kind;
        }
        if open == XLS_SHARED_STRINGS && damage::has_hole(content) {
            return true;
        }
        rest = next;
    }
    open != XLS_END
}

fn slides_have_hole(mut rest: &[u8]) -> bool {
    while let Some((&[version, _, kind_low, kind_high, a, b, c, d], after)) =
        rest.split_first_chunk()
    {
        let kind = u16::from_le_bytes([kind_low, kind_high]);
        if kind == NO_RECORD {
            return !is_padding(rest);
        }
        // What a container holds is walked as the records after it are.
        let is_container = version & PPT_CONTAINER == PPT_CONTAINER;
        let length = if is_container { 0 } else { u32::from_le_bytes([a, b, c, d]) as usize };
        let Some((content, next)) = after.split_at_checked(length) else { break };
        if PPT_TEXT_ATOMS.contains(&kind) && damage::has_hole(content) {
            return true;
        }
        rest = next;
    }
    false
}

fn is_padding(rest: &[u8]) -> bool {
    rest.iter().all(|byte| *byte == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORDS: &[u8] = b"The tenant pays the rent by the tenth day of each month.";

    /// Every zeroed run must be found, and the padding must not be taken for one.
    fn check(records: &[u8], has_hole: fn(&[u8]) -> bool) {
        let padded = [records, &[0; 100]].concat();
        assert!(!has_hole(records) && !has_hole(&padded));
        for start in 0..records.len() - 48 {
            let mut damaged = padded.clone();
            damaged[start..start + 48].fill(0);
            assert!(has_hole(&damaged), "{start}");
        }
    }

    #[test]
    fn zeros_over_a_workbooks_strings_or_headers_are_a_hole() {
        let record = |kind: u16, content: &[u8]| {
            [&kind.to_le_bytes(), &(content.len() as u16).to_le_bytes(), content].concat()
        };
        let strings = [record(XLS_SHARED_STRINGS, WORDS), record(XLS_CONTINUATION, WORDS)];
        check(&[strings.concat(), record(XLS_END, b"")].concat(), workbook_has_hole);
    }

    #[test]
    fn zeros_over_a_slides_text_or_headers_are_a_hole() {
        let record = |version: u8, kind: u16, content: &[u8]| {
            let length = (content.len() as u32).to_le_bytes();
            [&[version, 0][..], &kind.to_le_bytes(), &length, content].concat()
        };
        let texts = PPT_TEXT_ATOMS.map(|kind| record(0, kind, WORDS)).concat();
        check(&record(PPT_CONTAINER, 0x03ee, &texts), slides_have_hole);
    }
}
