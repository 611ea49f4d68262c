//! A buffer that reserves its memory as it is written.

use std::io::{self, Write};

use bytes::Bytes;

use crate::memory::{Held, Purpose};
use crate::refusal::Refusal;
use crate::service::Service;

pub(crate) struct Buffer<'a> {
    service: &'a Service,
    purpose: Purpose,
    content: HeldBytes,
}

struct HeldBytes {
    bytes: Vec<u8>,
    held: Held,
}

impl AsRef<[u8]> for HeldBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl<'a> Buffer<'a> {
    pub fn new(service: &'a Service, purpose: Purpose) -> Result<Self, Refusal> {
        let content = HeldBytes { bytes: Vec::new(), held: service.hold(0, purpose)? };
        Ok(Self { service, purpose, content })
    }

    pub fn len(&self) -> usize {
        self.content.bytes.len()
    }

    /// The memory is free again when the last of these bytes is sent or dropped.
    pub fn into_bytes(mut self) -> Bytes {
        self.content.bytes.shrink_to_fit();
        Bytes::from_owner(self.content)
    }
}

impl Write for Buffer<'_> {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let HeldBytes { bytes, held } = &mut self.content;
        let length = (bytes.len() + more.len()) as u64;
        self.service.grow(held, length, self.purpose).map_err(io::Error::other)?;
        bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
