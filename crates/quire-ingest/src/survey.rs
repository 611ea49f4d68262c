//! Which document each file is.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use quire_engine::{Engine, content_id_of, timestamp};
use quire_librarian::{KnownPath, Manifest};

use crate::inputs::{Input, SpooledStream};
use crate::stamp;

pub enum Found {
    File {
        id: String,
        path: KnownPath,
        on_disk: PathBuf,
    },
    /// Kept, since it cannot be read again.
    Stream {
        id: String,
        stream: Box<SpooledStream>,
    },
}

/// A path as a document's manifest has it.
struct Sighting<'a> {
    id: &'a str,
    path: &'a KnownPath,
}

pub struct Survey<'a> {
    /// By absolute path. A run that was cut short may have left one path with two documents.
    known: HashMap<&'a str, Vec<Sighting<'a>>>,
}

impl<'a> Survey<'a> {
    pub fn new(manifests: impl Iterator<Item = &'a Manifest>) -> Self {
        let mut known: HashMap<_, Vec<_>> = HashMap::new();
        for manifest in manifests {
            for path in &manifest.paths {
                let sighting = Sighting { id: &manifest.id, path };
                known.entry(path.absolute.as_str()).or_default().push(sighting);
            }
        }
        Self { known }
    }

    pub fn identify(&self, input: &Input, engine: &Engine) -> io::Result<Found> {
        input.check_reachable()?;
        if input.is_stream() {
            let stream = Box::new(input.spool(engine)?);
            let id = content_id_of(stream.spool.reader()?)?;
            return Ok(Found::Stream { id, stream });
        }
        let facts = input.path.metadata()?;
        let absolute = absolute(&input.path)?;
        let stamp = stamp::of(&facts);
        let sightings = self.known.get(absolute.as_str()).map_or(&[][..], Vec::as_slice);
        let id = match sightings.iter().find(|sighting| sighting.path.stamp == stamp) {
            Some(sighting) => sighting.id.to_owned(),
            None => content_id_of(File::open(&input.path)?)?,
        };
        let name = match sightings.first() {
            // Another spelling of the same path is no rename.
            Some(sighting) => sighting.path.name.clone(),
            None => text(input.path.strip_prefix(".").unwrap_or(&input.path)),
        };
        let modified = facts.modified().ok().map(timestamp);
        let path = KnownPath { name, absolute, modified, stamp };
        Ok(Found::File { id, path, on_disk: input.path.clone() })
    }
}

/// Links are not followed, so that a link and its target are two paths of one document.
pub fn absolute(path: &Path) -> io::Result<String> {
    let mut whole = PathBuf::new();
    for step in std::path::absolute(path)?.components() {
        if step == Component::ParentDir {
            whole = whole.canonicalize()?;
            whole.pop();
        } else {
            whole.push(step);
        }
    }
    Ok(text(&whole))
}

/// Bytes that are not UTF-8, as in names from old archives, are spelt out, so that two names never become one.
fn text(path: &Path) -> String {
    let pieces = path.as_os_str().as_encoded_bytes().utf8_chunks();
    pieces.map(|piece| format!("{}{}", piece.valid(), piece.invalid().escape_ascii())).collect()
}
