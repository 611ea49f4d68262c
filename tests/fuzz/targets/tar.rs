#![no_main]

use quire_fuzz::{Kind, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| read(bytes, Kind::Tar));
