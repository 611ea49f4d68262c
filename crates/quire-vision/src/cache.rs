//! Keeps recognised text, so that a picture is laid out again without being recognised again.
//!
//! The stored form is gzipped JSON: one object, with each picture's [`RecognisedText`] under its key.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use image::GrayImage;
use sha2::{Digest, Sha256};

use crate::recognised::{RECOGNITION_VERSION, RecognisedText};

type TextByKey = BTreeMap<String, RecognisedText>;

/// What recognition did during one job.
#[derive(Debug, Default)]
pub struct Recognition {
    /// All the text that the job used, new or reused, in its stored form. Empty if it used none.
    pub words: Vec<u8>,
    /// Whether the result depends on the recogniser, its languages or its dictionaries.
    pub was_consulted: bool,
    /// How many pictures Tesseract read.
    pub recognised: u32,
    /// How many pictures had been read before, by an earlier job or earlier in this one.
    pub reused: u32,
}

/// The recognised text of one job.
#[derive(Default)]
pub struct RecognitionCache {
    /// From an earlier job. What this job does not ask for is dropped.
    stored: TextByKey,
    used: TextByKey,
    was_consulted: bool,
    recognised: u32,
    reused: u32,
}

impl RecognitionCache {
    /// From the [`Recognition::words`] of an earlier job. What cannot be decoded counts as absent.
    pub fn new(words: &[u8]) -> Self {
        Self { stored: decode(words).unwrap_or_default(), ..Self::default() }
    }

    pub fn finish(self) -> Recognition {
        let Self { used, was_consulted, recognised, reused, .. } = self;
        let words = if used.is_empty() { Vec::new() } else { encode(&used) };
        Recognition { words, was_consulted, recognised, reused }
    }

    pub(crate) fn mark_consulted(&mut self) {
        self.was_consulted = true;
    }

    pub(crate) fn reuse(&mut self, key: &str) -> Option<&RecognisedText> {
        self.used.extend(self.stored.remove_entry(key));
        let text = self.used.get(key)?;
        self.reused += 1;
        Some(text)
    }

    pub(crate) fn insert(&mut self, key: String, text: RecognisedText) {
        self.recognised += 1;
        self.used.insert(key, text);
    }
}

/// A hash of all that decides a picture's text. A recogniser's name covers its version, its
/// languages and its dictionaries.
pub(crate) fn key(picture: &GrayImage, recogniser: &str) -> String {
    let (width, height) = picture.dimensions();
    let mut hash = Sha256::new();
    hash.update(format!("{RECOGNITION_VERSION} {recogniser} {width}x{height}\n"));
    hash.update(picture.as_raw());
    hex::encode(hash.finalize())
}

fn encode(texts: &TextByKey) -> Vec<u8> {
    let json = serde_json::to_vec(texts).expect("the keys are strings");
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(&json).and_then(|()| gzip.finish()).expect("writing to memory cannot fail")
}

fn decode(words: &[u8]) -> Option<TextByKey> {
    let mut json = Vec::new();
    GzDecoder::new(words).read_to_end(&mut json).ok()?;
    serde_json::from_slice(&json).ok()
}
