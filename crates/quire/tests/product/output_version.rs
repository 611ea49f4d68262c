//! What a document converts to changes only with the output version, so that a store can tell
//! what is stale. `UPDATE_SNAPSHOTS=1` records new hashes, but no changed one under the same version.

use std::collections::BTreeMap;

use quire_engine::OUTPUT_VERSION;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::support::{convert, files_in, root, updating_snapshots};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Snapshot {
    output_version: u32,
    hashes: BTreeMap<String, String>,
}

#[test]
fn outputs_change_only_with_the_output_version() {
    let mut now = Snapshot { output_version: OUTPUT_VERSION, ..Snapshot::default() };
    for sample in files_in("tests/samples") {
        for form in ["markdown", "chunks", "triples"] {
            // From standard input, so that neither the checkout's path nor its dates enter.
            let output = convert(
                &std::fs::read(&sample).unwrap(),
                &["--to", form, "--chunking-mode", "hybrid", "--chunk-max-tokens", "96"],
            );
            now.hashes.insert(
                format!("{} {form}", sample.file_name().unwrap().display()),
                hex::encode(Sha256::digest(output)),
            );
        }
    }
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
