//! What a document converts to changes only with the output version, so that a store can tell
//! what is stale. `UPDATE_SNAPSHOTS=1` records new hashes, but no changed one under the same version.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use quire_engine::OUTPUT_VERSION;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::support::{QUIRE, files_in, root, tree, updating_snapshots};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Snapshot {
    output_version: u32,
    hashes: BTreeMap<String, String>,
}

/// The hash of each form of each sample and case. OCR is off, since its words differ between
/// Tesseract's releases; `scans.rs` tests it.
fn hashes() -> BTreeMap<String, String> {
    // Copied and dated, so that neither the checkout's path nor its dates enter.
    let folder = tempfile::tempdir().unwrap();
    let documents = folder.path().join("in");
    std::fs::create_dir(&documents).unwrap();
    for file in [files_in("tests/samples"), files_in("tests/cases")].concat() {
        let name = file.file_name().unwrap().to_str().unwrap();
        if !name.ends_with(".expect.json") && name != "README.md" {
            let mut copy = File::create(documents.join(name)).unwrap();
            copy.write_all(&std::fs::read(&file).unwrap()).unwrap();
            copy.set_modified(UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
        }
    }
    for form in ["markdown", "pages", "chunks", "json", "triples"] {
        // Some cases are refused, and so have no hash.
        Command::new(QUIRE)
            .args(["convert", "in", "--out", "out", "--to", form, "--ocr", "off"])
            .args(["--chunking-mode", "hybrid", "--chunk-max-tokens", "96"])
            .current_dir(folder.path())
            .output()
            .unwrap();
    }
    let hash = |(name, output): (PathBuf, Vec<u8>)| {
        (name.display().to_string(), hex::encode(&Sha256::digest(output)[..8]))
    };
    tree(&folder.path().join("out")).into_iter().map(hash).collect()
}

#[test]
fn outputs_change_only_with_the_output_version() {
    let now = Snapshot { output_version: OUTPUT_VERSION, hashes: hashes() };
    let file = root().join("tests/output-hashes.json");
    let recorded: Snapshot = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let changed: Vec<_> = recorded
        .hashes
        .iter()
        .filter(|(name, hash)| now.hashes.get(*name).is_some_and(|now| now != *hash))
        .collect();
    assert!(
        changed.is_empty() || OUTPUT_VERSION > recorded.output_version,
        "raise OUTPUT_VERSION, for these changed: {changed:#?}"
    );
    if updating_snapshots() {
        return std::fs::write(file, serde_json::to_string_pretty(&now).unwrap() + "\n").unwrap();
    }
    assert_eq!(now, recorded, "review the outputs, then run the tests with UPDATE_SNAPSHOTS=1");
}
