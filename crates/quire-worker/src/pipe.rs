//! How a message crosses a pipe: its sizes, its `postcard` form, and then its bulk, piece by piece.
//! Bulk, such as a source or a text, is read straight into its own buffer and never held twice.

use std::io::{self, Read, Write};

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

const LENGTH_BYTES: u64 = size_of::<u64>() as u64;

pub trait Message: Serialize + DeserializeOwned {
    /// The fields that may be large, always in the same order.
    fn bulk(&mut self) -> Vec<&mut Bytes> {
        Vec::new()
    }
}

/// A greeting.
impl Message for String {}

/// A worker's answer to its list of files: how it failed to confine itself.
impl Message for Option<String> {}

/// What comes ahead of a message, so that the receiver can reserve memory for it or pass it over.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub encoded_bytes: u64,
    pub bulk_bytes: u64,
}

pub fn send(pipe: &mut impl Write, mut message: impl Message) -> io::Result<()> {
    let pieces: Vec<Bytes> = message.bulk().into_iter().map(std::mem::take).collect();
    let encoded_bytes =
        postcard::experimental::serialized_size(&message).map_err(io::Error::other)?;
    write_length(pipe, encoded_bytes as u64)?;
    write_length(pipe, pieces.iter().map(|piece| LENGTH_BYTES + piece.len() as u64).sum())?;
    postcard::to_io(&message, &mut *pipe).map_err(io::Error::other)?;
    for piece in pieces {
        write_length(pipe, piece.len() as u64)?;
        pipe.write_all(&piece)?;
    }
    pipe.flush()
}

/// `None` when the other end has closed the pipe.
pub fn receive<M: Message>(pipe: &mut impl Read) -> io::Result<Option<M>> {
    match Sizes::receive(pipe) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        sizes => sizes?.read(pipe).map(Some),
    }
}

impl Sizes {
    pub fn receive(pipe: &mut impl Read) -> io::Result<Self> {
        let encoded_bytes = read_length(pipe)?;
        let bulk_bytes = read_length(pipe)?;
        Ok(Self { encoded_bytes, bulk_bytes })
    }

    pub fn read<M: Message>(self, pipe: &mut impl Read) -> io::Result<M> {
        let encoded = read_piece(pipe, self.encoded_bytes)?;
        let mut message: M = postcard::from_bytes(&encoded).map_err(io::Error::other)?;
        drop(encoded);
        let mut bulk = pipe.take(self.bulk_bytes);
        for field in message.bulk() {
            let length = read_length(&mut bulk)?;
            if length > bulk.limit() {
                return Err(io::ErrorKind::InvalidData.into());
            }
            *field = read_piece(&mut bulk, length)?.into();
        }
        Ok(message)
    }

    pub fn skip(self, pipe: &mut impl Read) -> io::Result<()> {
        let length = self.encoded_bytes.saturating_add(self.bulk_bytes);
        if io::copy(&mut pipe.take(length), &mut io::sink())? < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(())
    }
}

fn write_length(pipe: &mut impl Write, length: u64) -> io::Result<()> {
    pipe.write_all(&length.to_le_bytes())
}

fn read_length(pipe: &mut impl Read) -> io::Result<u64> {
    let mut length = [0; LENGTH_BYTES as usize];
    pipe.read_exact(&mut length)?;
    Ok(u64::from_le_bytes(length))
}

/// Resident memory grows only with the bytes that really come, whatever length a broken worker claims.
fn read_piece(pipe: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut piece = Vec::new();
    piece.try_reserve_exact(length.try_into().map_err(io::Error::other)?)?;
    if (pipe.take(length).read_to_end(&mut piece)? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(piece)
}
