//! Decompresses an entry, and takes a batch apart. Nothing grows past the size that the entry states.

use std::io::{self, Read};

use prost::Message as _;
use pulsar::proto::{CompressionType, KeyValue, MessageMetadata, SingleMessageMetadata};

use crate::bus::{Message, Properties};

/// How Snappy's framed format begins, which Pulsar's Rust client writes. The others write a bare block.
const SNAPPY_STREAM_START: &[u8] = b"\xff\x06\0\0sNaPpY";
/// About what a batch's member takes in memory besides its body.
const MEMBER_BYTES: usize = 256;

pub(super) fn is_compressed(about: &MessageMetadata) -> bool {
    about.compression.is_some_and(|kind| kind != i32::from(CompressionType::None))
}

/// The memory that the entry's messages will take, if it is compressed.
pub(super) fn unpacked_bytes(about: &MessageMetadata) -> usize {
    let members = about.num_messages_in_batch.unwrap_or(0).unsigned_abs() as usize;
    about.uncompressed_size() as usize + members * MEMBER_BYTES
}

pub(super) fn properties_of(pairs: Vec<KeyValue>) -> Properties {
    pairs.into_iter().map(|pair| (pair.key, pair.value)).collect()
}

/// The entry's messages, whose ids are the entry's and their place in its batch. The entry's body
/// is taken only on success.
pub(super) fn unpack(entry: &mut Message, about: &MessageMetadata) -> io::Result<Vec<Message>> {
    let plain = is_compressed(about).then(|| decompress(&entry.body, about)).transpose()?;
    let Some(count) = about.num_messages_in_batch else {
        let mut message = std::mem::take(entry);
        if let Some(plain) = plain {
            message.body = plain;
        }
        return Ok(vec![message]);
    };
    let mut rest = &plain.as_ref().unwrap_or(&entry.body)[..];
    let (entry_id, _no_batch_index) = entry.message_id.rsplit_once(':').unwrap_or_default();
    let member = |index| {
        let member = next_member(&mut rest).ok_or_else(|| damaged("its batch is cut short"))?;
        Ok(Message { message_id: format!("{entry_id}:{index}"), ..member })
    };
    (0..count).map(member).collect()
}

fn next_member(batch: &mut &[u8]) -> Option<Message> {
    let header_bytes = u32::from_be_bytes(batch.split_off(..size_of::<u32>())?.try_into().ok()?);
    let about = SingleMessageMetadata::decode(batch.split_off(..header_bytes as usize)?).ok()?;
    let body = batch.split_off(..usize::try_from(about.payload_size).ok()?)?.to_vec();
    Some(Message { body, properties: properties_of(about.properties), ..Message::default() })
}

fn decompress(packed: &[u8], about: &MessageMetadata) -> io::Result<Vec<u8>> {
    let size = about.uncompressed_size() as usize;
    let plain = match about.compression() {
        CompressionType::Lz4 => {
            lz4::block::decompress(packed, Some(size.try_into().map_err(io::Error::other)?))?
        }
        CompressionType::Zlib => read_within(flate2::read::ZlibDecoder::new(packed), size)?,
        CompressionType::Zstd => zstd::bulk::decompress(packed, size)?,
        CompressionType::Snappy if packed.starts_with(SNAPPY_STREAM_START) => {
            read_within(snap::read::FrameDecoder::new(packed), size)?
        }
        CompressionType::Snappy => {
            let mut plain = vec![0; size];
            let length = snap::raw::Decoder::new().decompress(packed, &mut plain)?;
            plain.truncate(length);
            plain
        }
        // The accessor gives this for a number that it does not know.
        CompressionType::None => return Err(damaged("its kind of compression is unknown")),
    };
    if plain.len() == size {
        Ok(plain)
    } else {
        Err(damaged("it is not of the size that it states"))
    }
}

/// Reads one byte more, to notice an entry that is longer than it states.
fn read_within(decoder: impl Read, size: usize) -> io::Result<Vec<u8>> {
    let mut plain = Vec::with_capacity(size + 1);
    decoder.take(size as u64 + 1).read_to_end(&mut plain)?;
    Ok(plain)
}

fn damaged(why: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn unpacked(kind: i32, body: &[u8], size: usize, batch: Option<i32>) -> Option<Vec<Message>> {
        let about = MessageMetadata {
            compression: Some(kind),
            uncompressed_size: Some(size as u32),
            num_messages_in_batch: batch,
            ..MessageMetadata::default()
        };
        let message_id = "4:7:-1:-1".into();
        let mut entry = Message { body: body.to_vec(), message_id, ..Message::default() };
        let messages = unpack(&mut entry, &about).ok();
        assert!(messages.is_some() || entry.body == body, "a failure record needs the body");
        messages
    }

    #[test]
    fn an_entry_is_read_only_if_it_is_whole_and_of_its_stated_size() {
        let plain = b"Some words. ".repeat(1000);
        let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        zlib.write_all(&plain).unwrap();
        let mut framed = snap::write::FrameEncoder::new(Vec::new());
        framed.write_all(&plain).unwrap();
        for (kind, packed) in [
            (CompressionType::Lz4, lz4::block::compress(&plain, None, false).unwrap()),
            (CompressionType::Zlib, zlib.finish().unwrap()),
            (CompressionType::Zstd, zstd::encode_all(&plain[..], 1).unwrap()),
            (CompressionType::Snappy, snap::raw::Encoder::new().compress_vec(&plain).unwrap()),
            (CompressionType::Snappy, framed.into_inner().unwrap()),
        ] {
            let read = |packed, size| unpacked(kind.into(), packed, size, None);
            assert_eq!(read(&packed, plain.len()).unwrap()[0].body, plain);
            for size in [0, 10, plain.len() - 1, plain.len() + 1] {
                assert!(read(&packed, size).is_none(), "{kind:?} at {size}");
            }
            assert!(read(&packed[..packed.len() / 2], plain.len()).is_none(), "{kind:?}");
        }
        assert!(unpacked(99, &plain, plain.len(), None).is_none());
    }

    #[test]
    fn a_batch_is_taken_apart_unless_it_is_cut_short() {
        let properties = vec![KeyValue { key: "lang".into(), value: "pol".into() }];
        let about = SingleMessageMetadata { properties, payload_size: 3, ..Default::default() };
        let header = about.encode_to_vec();
        let batch = [&(header.len() as u32).to_be_bytes()[..], &header, b"one"].concat().repeat(2);

        let members = unpacked(0, &batch, 0, Some(2)).unwrap();
        assert_eq!((&members[1].body[..], &*members[1].message_id), (&b"one"[..], "4:7:-1:1"));
        assert_eq!(members[1].properties["lang"], "pol");
        assert!((0..batch.len()).all(|end| unpacked(0, &batch[..end], 0, Some(2)).is_none()));
        assert!(unpacked(0, &batch, 0, Some(i32::MAX)).is_none());
    }
}
