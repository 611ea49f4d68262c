//! Which document each file is.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Component, Path, PathBuf};

use anyhow::bail;
use quire_engine::{Limits, Source, content_id_of, timestamp};
use quire_librarian::{KnownPath, Manifest};

use crate::inputs::Input;
use crate::stamp;

pub enum Found {
    File {
        id: String,
        path: KnownPath,
        on_disk: PathBuf,
    },
    /// Held, since it cannot be read again.
    Stream(Source),
}

pub struct Survey<'a> {
    /// By absolute path. A run that was cut short may have left one path with two documents.
    known: HashMap<&'a str, Vec<(&'a str, &'a KnownPath)>>,
}

impl<'a> Survey<'a> {
    pub fn new(manifests: impl Iterator<Item = &'a Manifest>) -> Self {
        let mut known: HashMap<_, Vec<_>> = HashMap::new();
        for manifest in manifests {
            manifest.paths.iter().for_each(|path| {
                known.entry(path.absolute.as_str()).or_default().push((manifest.id.as_str(), path))
            });
        }
        Self { known }
    }

    pub fn identify(&self, input: &Input, limits: &Limits) -> anyhow::Result<Found> {
        if let Some(trouble) = &input.trouble {
            bail!("{trouble}");
        }
        if input.is_stream() {
            return Ok(Found::Stream(input.read(limits)?));
        }
        let (facts, absolute) = (input.path.metadata()?, absolute(&input.path)?);
        let (stamp, known) =
            (stamp::of(&facts), self.known.get(absolute.as_str()).map_or(&[][..], Vec::as_slice));
        let id = match known.iter().find(|(_, path)| path.stamp == stamp) {
            Some((id, _)) => (*id).to_owned(),
            None => content_id_of(File::open(&input.path)?)?,
        };
        // Another spelling of the same path is no rename.
        let name = known.first().map_or_else(
            || text(input.path.strip_prefix(".").unwrap_or(&input.path)),
            |(_, path)| path.name.clone(),
        );
        let path =
            KnownPath { name, absolute, modified: facts.modified().ok().map(timestamp), stamp };
        Ok(Found::File { id, path, on_disk: input.path.clone() })
    }
}

/// Links are not followed, so that a link and its target are two paths of one document.
pub fn absolute(path: &Path) -> std::io::Result<String> {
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
