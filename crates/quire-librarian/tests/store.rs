//! A store in a folder, used as a processor's librarian.

use quire_engine::{Cause, Failure, Librarian, LibrarianError, Source};
use quire_librarian::{Check, Revision, Store, Writers, key};

fn source(id: &str, content: &'static str) -> Source {
    let name = "lease.txt".to_owned();
    Source { id: id.to_owned(), name, bytes: content.into(), ..Source::default() }
}

async fn open(folder: &tempfile::TempDir) -> Store {
    Store::open(folder.path().to_str().unwrap(), Writers::Many).await.unwrap()
}

#[tokio::test]
async fn a_source_comes_back_whatever_its_id_is() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder).await;
    for id in ["urn:lease:1", "../../outside", "zażółć / gęślą"] {
        store.add_source(&source(id, "The rent is due."), "text/plain").await.unwrap();
        let fetched = open(&folder).await.fetch(id).await.unwrap();
        assert_eq!((&*fetched.id, &fetched.bytes[..]), (id, &b"The rent is due."[..]));
    }
    let listing = store.list(Check::Contents).await.unwrap();
    assert_eq!((listing.manifests.len(), listing.damage.len()), (3, 0));
    assert!(matches!(store.fetch("absent").await, Err(LibrarianError::NotFound(_))));
}

#[tokio::test]
async fn a_changed_source_is_refused_and_listed_as_damage() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder).await;
    store.add_source(&source("lease", "1000 PLN"), "text/plain").await.unwrap();
    let file = store.manifest("lease").await.unwrap().unwrap().source.file.unwrap();
    std::fs::write(folder.path().join(Store::source_path("lease", &file)), "9000 PLN").unwrap();
    assert!(matches!(store.fetch("lease").await, Err(LibrarianError::Refused(_))));
    assert_eq!(store.list(Check::Sizes).await.unwrap().damage.len(), 0);
    assert_eq!(store.list(Check::Contents).await.unwrap().damage.len(), 1);
}

#[tokio::test]
async fn a_failure_is_kept_with_its_source() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder).await;
    let failure = Failure::new(Cause::Timeout, "no progress");
    store.record_failure("slow", Some(&source("slow", "words")), &failure).await.unwrap();
    let manifest = store.manifest("slow").await.unwrap().unwrap();
    assert!(manifest.has_lost_to(Cause::is_a_limit) && !manifest.is_unread());
    assert_eq!(manifest.failure.unwrap().failure, failure);
    assert_eq!(store.fetch("slow").await.unwrap().bytes, "words");
}

#[tokio::test]
async fn an_update_finishes_a_removal_that_was_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder).await;
    store.add_source(&source("lease", "words"), "text/plain").await.unwrap();
    let document = folder.path().join("documents").join(key("lease"));
    std::fs::remove_file(document.join("manifest.json")).unwrap();
    std::fs::write(folder.path().join("writing").join(key("lease")), [0]).unwrap();
    let update = Revision { is_update: true, ..Revision::default() };
    assert_eq!(store.revise("lease", update).await.unwrap(), None);
    assert!(!document.exists());
}
