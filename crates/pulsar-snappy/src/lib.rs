//! The part of `snap` that the `pulsar` crate calls. That crate expects Snappy's framed format, but Pulsar's own
//! clients write bare blocks. This reads both.

mod decode;

pub mod read {
    use std::io::{self, Read};

    pub struct FrameDecoder<'a>(&'a [u8]);

    impl<'a> FrameDecoder<'a> {
        pub fn new(compressed: &'a [u8]) -> Self {
            Self(compressed)
        }
    }

    /// The `pulsar` crate only ever reads to the end.
    impl Read for FrameDecoder<'_> {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::Unsupported.into())
        }

        fn read_to_end(&mut self, plain: &mut Vec<u8>) -> io::Result<usize> {
            let start = plain.len();
            crate::decode::message(self.0, plain)
                .ok_or_else(|| io::Error::other("damaged Snappy"))?;
            Ok(plain.len() - start)
        }
    }
}

pub mod write {
    use std::io::{self, Write};

    /// Quire sends nothing compressed, but the `pulsar` crate does not build without this type.
    pub struct FrameEncoder;

    impl FrameEncoder {
        pub fn new(_: impl Write) -> Self {
            Self
        }
    }

    impl Write for FrameEncoder {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::Unsupported.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
}
