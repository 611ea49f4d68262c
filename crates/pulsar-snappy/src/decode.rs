//! Snappy's two formats. Each function appends to `plain`, and gives `None` for damaged input.

/// The stream identifier, with which the framed format begins.
const FRAMED_START: &[u8] = b"\xff\x06\0\0sNaPpY";
const COMPRESSED_FRAME: usize = 0;
const STORED_FRAME: usize = 1;
/// A frame's checksum is passed over, since Pulsar has checked its own.
const CHECKSUM_BYTES: usize = 4;
/// A literal's length below this stands in its tag. From here on, the tag counts the bytes that hold it.
const LONG_LITERAL: usize = 60;

pub fn message(compressed: &[u8], plain: &mut Vec<u8>) -> Option<()> {
    let Some(mut frames) = compressed.strip_prefix(FRAMED_START) else {
        return block(compressed, plain);
    };
    while !frames.is_empty() {
        let kind = number(&mut frames, 1)?;
        let length = number(&mut frames, 3)?;
        let frame = frames.split_off(..length)?;
        match kind {
            COMPRESSED_FRAME => block(frame.get(CHECKSUM_BYTES..)?, plain)?,
            STORED_FRAME => plain.extend(frame.get(CHECKSUM_BYTES..)?),
            0x80.. => {}
            _ => return None,
        }
    }
    Some(())
}

fn block(mut input: &[u8], plain: &mut Vec<u8>) -> Option<()> {
    let start = plain.len();
    let stated_length = varint(&mut input)?;
    while let Some(tag) = number(&mut input, 1) {
        let upper = tag >> 2;
        match tag & 0b11 {
            0 => {
                let last = if upper < LONG_LITERAL {
                    upper
                } else {
                    number(&mut input, upper - LONG_LITERAL + 1)?
                };
                plain.extend(input.split_off(..=last)?);
            }
            1 => repeat(
                plain,
                start,
                (upper >> 3) << 8 | number(&mut input, 1)?,
                (upper & 0b111) + 4,
            )?,
            2 => repeat(plain, start, number(&mut input, 2)?, upper + 1)?,
            _ => repeat(plain, start, number(&mut input, 4)?, upper + 1)?,
        }
    }
    (plain.len() - start == stated_length).then_some(())
}

/// Copies from `distance` bytes back, but not from before `start`. The copy may run into itself.
fn repeat(plain: &mut Vec<u8>, start: usize, distance: usize, length: usize) -> Option<()> {
    let from = plain.len().checked_sub(distance).filter(|from| *from >= start && distance > 0)?;
    for at in from..from + length {
        plain.push(plain[at]);
    }
    Some(())
}

/// Little-endian.
fn number(input: &mut &[u8], bytes: usize) -> Option<usize> {
    Some(input.split_off(..bytes)?.iter().rev().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
}

fn varint(input: &mut &[u8]) -> Option<usize> {
    let mut sum = 0;
    for shift in (0..u32::BITS).step_by(7) {
        let byte = number(input, 1)?;
        sum |= (byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(sum);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// "ab", then a copy of each of the three kinds.
    const BLOCK: &[u8] = b"\x0b\x04ab\x05\x02\x06\x03\0\x07\x09\0\0\0";

    fn decoded(compressed: &[u8]) -> Option<String> {
        let mut plain = Vec::new();
        message(compressed, &mut plain)?;
        String::from_utf8(plain).ok()
    }

    #[test]
    fn bare_and_framed_blocks_are_read() {
        assert_eq!(decoded(BLOCK).unwrap(), "abababaabab");
        let framed =
            [FRAMED_START, b"\0\x12\0\0sums", BLOCK, b"\xfe\x01\0\0\0\x01\x05\0\0sums!"].concat();
        assert_eq!(decoded(&framed).unwrap(), "abababaabab!");
    }

    #[test]
    fn a_block_that_is_cut_short_is_refused_and_no_changed_byte_panics() {
        for at in 0..BLOCK.len() {
            assert_eq!(decoded(&BLOCK[..at]), None);
            for byte in 0..=u8::MAX {
                let changed = [&BLOCK[..at], &[byte], &BLOCK[at + 1..]].concat();
                assert!(decoded(&changed).is_none_or(|text| text.len() == usize::from(changed[0])));
            }
        }
    }
}
