#![no_main]

use quire_fuzz::{Format, read};

/// A `debug_assert!` of mail-parser's about malformed mail, which a release build reads on past.
const KNOWN_ASSERTION: &str = "Invalid part ID, could not find multipart.";

libfuzzer_sys::fuzz_target!(
    init: {
        let abort = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if panic.payload_as_str() != Some(KNOWN_ASSERTION) {
                abort(panic);
            }
        }));
    },
    |bytes: &[u8]| drop(std::panic::catch_unwind(|| read(bytes, Format::Eml)))
);
