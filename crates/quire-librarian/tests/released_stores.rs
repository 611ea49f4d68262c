//! Stores that earlier releases wrote open whole. The fixtures are never made again.

use std::path::{Path, PathBuf};

use quire_engine::{ChunkRecord, Document, Librarian, PageRecord, content_id, embed_hash};
use quire_librarian::{Check, Manifest, Part, Revision, Store, StoreState, Writers};
use serde::de::DeserializeOwned;

/// Each with the number of its documents, and of its editions.
const FIXTURES: [(&str, usize, usize); 2] =
    [("store-format-1", 4, 3), ("store-format-1-sealed", 9, 9)];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(name)
}

fn copy(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).min_depth(1).into_iter().map(Result::unwrap) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            std::fs::create_dir(target).unwrap();
        } else {
            std::fs::copy(entry.path(), target).unwrap();
        }
    }
}

fn records<T: DeserializeOwned>(lines: &[u8]) -> Vec<T> {
    serde_json::Deserializer::from_slice(lines).into_iter().map(Result::unwrap).collect()
}

/// Checks every file against its hash, and reads every source, parsed form and record.
async fn read_whole(store: &Store) -> Vec<Manifest> {
    let listing = store.list(Check::Contents).await.unwrap();
    assert_eq!(listing.damage, []);
    for manifest in &listing.manifests {
        assert_eq!(content_id(&store.fetch(&manifest.id).await.unwrap().bytes), manifest.id);
        for (edition, _) in manifest.editions() {
            let wanted = [Part::ParsedForm, Part::Pages, Part::Chunks];
            let parts = store.edition_parts(&manifest.id, edition, &wanted).await.unwrap();
            assert!(!Document::from_protobuf(&parts[0]).unwrap().blocks.is_empty());
            assert_eq!(records::<PageRecord>(&parts[1]).len(), edition.pages);
            let chunks: Vec<ChunkRecord> = records(&parts[2]);
            assert_eq!(chunks.len(), edition.chunks);
            assert!(chunks.iter().all(|chunk| chunk.embed_hash == embed_hash(&chunk.embed_text)));
        }
    }
    listing.manifests
}

#[tokio::test]
async fn every_document_is_read_whole_before_and_after_its_manifest_is_rewritten() {
    for (name, documents, editions) in FIXTURES {
        let original = Store::open_existing(fixture(name).to_str().unwrap()).await.unwrap();
        let mut manifests = read_whole(&original).await;
        assert_eq!(manifests.len(), documents, "{name}");
        assert_eq!(manifests.iter().flat_map(Manifest::editions).count(), editions, "{name}");

        let folder = tempfile::tempdir().unwrap();
        copy(&fixture(name), folder.path());
        let location = folder.path().to_str().unwrap();
        let store = Store::open(location, Writers::Many).await.unwrap();
        for manifest in &mut manifests {
            manifest.paths[0].stamp = "touched".to_owned();
            let touched = Revision { found_paths: &manifest.paths, ..Revision::default() };
            store.revise(&manifest.id, touched).await.unwrap();
        }
        let marker = std::fs::read(folder.path().join(quire_librarian::MARKER)).unwrap();
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&marker).unwrap()["format"], 2);
        let reopened = Store::open_existing(location).await.unwrap();
        assert!(reopened.state().id.is_some());
        assert_eq!(&StoreState { id: None, ..reopened.state().clone() }, original.state());
        assert_eq!(read_whole(&reopened).await, manifests);
    }
}
