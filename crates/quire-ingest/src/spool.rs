//! Bytes that wait for their turn outside the memory budget.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};

/// A batch parks some dozens of these at most, so together they stay under 20 MB.
const MOST_BYTES_IN_MEMORY: usize = 256 * 1024;

/// Holds a little in memory, and more in a temporary file that has no name. Where no such file
/// can be made, as under a read-only root, it all stays in memory.
#[derive(Default)]
pub struct Spool {
    head: Vec<u8>,
    /// What follows the head.
    tail: Option<BufWriter<File>>,
    size: u64,
}

impl Spool {
    /// In bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// All that was written before the last flush. Only one reader may be at work at a time.
    pub fn reader(&self) -> io::Result<Box<dyn Read + '_>> {
        let head = self.head.as_slice();
        let Some(tail) = &self.tail else { return Ok(Box::new(head)) };
        let mut file = tail.get_ref();
        file.rewind()?;
        Ok(Box::new(head.chain(file)))
    }

    /// Writes out all that [`reader`](Self::reader) gives.
    pub fn copy_to(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.head)?;
        if let Some(tail) = &self.tail {
            let mut file = tail.get_ref();
            file.rewind()?;
            io::copy(&mut file, out)?;
        }
        Ok(())
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let limit = MOST_BYTES_IN_MEMORY as u64;
        let overflows_now = self.size <= limit && self.size + bytes.len() as u64 > limit;
        if overflows_now {
            self.tail = tempfile::tempfile().ok().map(BufWriter::new);
        }
        match &mut self.tail {
            Some(tail) => tail.write_all(bytes).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot write a temporary file: {error}"))
            })?,
            None => self.head.extend_from_slice(bytes),
        }
        self.size += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.tail.as_mut().map_or(Ok(()), Write::flush)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_comes_back_and_little_is_in_memory() {
        let content: Vec<u8> = (0..3 * MOST_BYTES_IN_MEMORY).map(|at| (at % 251) as u8).collect();
        for piece_bytes in [1000, MOST_BYTES_IN_MEMORY, content.len()] {
            let mut spool = Spool::default();
            for piece in content.chunks(piece_bytes) {
                spool.write_all(piece).unwrap();
            }
            spool.flush().unwrap();
            assert!(spool.head.len() <= MOST_BYTES_IN_MEMORY);
            for _ in 0..2 {
                let mut read = Vec::new();
                spool.reader().unwrap().read_to_end(&mut read).unwrap();
                assert!(read == content);
                let mut copied = Vec::new();
                spool.copy_to(&mut copied).unwrap();
                assert!(copied == content);
            }
        }
    }
}
