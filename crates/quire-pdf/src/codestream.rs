//! Damage in JPEG and JPEG 2000, which have no checksums. Their decoders fill in what is missing.

use memchr::memmem;

const END_OF_IMAGE: &[u8] = b"\xff\xd9";
const START_OF_SCAN: u8 = 0xda;
const HUFFMAN_TABLES: u8 = 0xc4;
const PROGRESSIVE_FRAME: u8 = 0xc2;
/// The class and number of the table for the brightness's detail.
const FIRST_AC_TABLE: u8 = 0x10;
/// The symbol that ends a block, and so is all the detail of a blank one.
const END_OF_BLOCK: u8 = 0;
/// The markers that open a JPEG 2000 codestream.
const START_OF_CODESTREAM: &[u8] = b"\xff\x4f\xff\x51";
/// Zeros for five whole blocks of pixels in a row. In bytes.
const HOLE: [u8; 128] = [0; 128];

/// A JPEG file from its first scan on. Thumbnails, which have ends of their own, come before that.
pub(crate) struct JpegScans<'a> {
    data: &'a [u8],
    /// Whether blank paper may be coded as zeros, as it is with tables made for the picture.
    may_hold_zeros: bool,
}

impl<'a> JpegScans<'a> {
    pub fn of(jpeg: &'a [u8]) -> Option<Self> {
        let mut rest = jpeg.strip_prefix(b"\xff\xd8")?;
        let mut may_hold_zeros = false;
        loop {
            let [0xff, marker, high, low, ..] = *rest else { return None };
            let length = usize::from(u16::from_be_bytes([high, low]));
            let (segment, after) = rest[2..].split_at_checked(length)?;
            match marker {
                START_OF_SCAN => return Some(Self { data: after, may_hold_zeros }),
                PROGRESSIVE_FRAME => may_hold_zeros = true,
                HUFFMAN_TABLES => may_hold_zeros |= zeros_end_a_block(segment.get(2..)?)?,
                _ => {}
            }
            rest = after;
        }
    }

    pub fn is_cut_short(&self) -> bool {
        memmem::find(self.data, END_OF_IMAGE).is_none()
    }

    pub fn has_hole(&self) -> bool {
        let ends = [END_OF_IMAGE, &[0xff, START_OF_SCAN]];
        let end = ends.iter().filter_map(|marker| memmem::find(self.data, marker)).min();
        let first_scan = &self.data[..end.unwrap_or(self.data.len())];
        !self.may_hold_zeros && memmem::find(first_scan, &HOLE).is_some()
    }
}

/// A table is its id, how many codes it has of each length, and their symbols. Its first code is all zeros.
fn zeros_end_a_block(mut tables: &[u8]) -> Option<bool> {
    while let Some(&id) = tables.split_off_first() {
        let counts = tables.split_off(..16)?;
        let symbols = tables.split_off(..counts.iter().copied().map(usize::from).sum::<usize>())?;
        if id == FIRST_AC_TABLE && symbols.first() == Some(&END_OF_BLOCK) {
            return Some(true);
        }
    }
    Some(false)
}

pub(crate) fn is_jpeg_2000_cut_short(bytes: &[u8]) -> bool {
    let start = memmem::find(bytes, START_OF_CODESTREAM);
    start.is_some_and(|start| memmem::rfind(&bytes[start..], END_OF_IMAGE).is_none())
}
