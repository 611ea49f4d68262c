//! Reads a manifest of any format.

use crate::layout::key;
use crate::{Manifest, format1};

pub(crate) fn parse_manifest(own_key: &str, json: &[u8]) -> Result<Manifest, String> {
    let manifest: Manifest = format1::parse(json, format1::upgrade_manifest)
        .map_err(|error| format!("its manifest cannot be read: {error}"))?;
    if key(&manifest.id) != own_key {
        return Err("its manifest is another document's".to_owned());
    }
    Ok(manifest)
}
