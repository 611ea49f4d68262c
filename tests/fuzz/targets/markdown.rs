#![no_main]

use quire_fuzz::{Format, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| [Format::Markdown, Format::Text]
    .into_iter()
    .for_each(|format| read(bytes, format)));
