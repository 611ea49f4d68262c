//! From what the user typed to an object store.

use std::sync::Arc;

use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{Error, ObjectStoreExt};
use quire_engine::LibrarianError;
use tokio::runtime::Runtime;

use crate::exact_keys::{Connector, Identity};
use crate::keys;
use crate::layout::MARKER;
use crate::objects::{Objects, unavailable};
use crate::signing::Sha256Signing;

pub const BUCKET_SCHEME: &str = "s3://";
/// That of `object_store`.
const DEFAULT_REGION: &str = "us-east-1";

/// A folder, or `s3://bucket/prefix`, set up by the usual `AWS_*` variables.
pub(crate) fn connect(location: &str, may_create: bool) -> Result<Objects, LibrarianError> {
    let refused = |why: &dyn std::fmt::Display| {
        LibrarianError::Refused(format!("cannot open the store {location}: {why}"))
    };
    let folder = match location.split_once("://") {
        Some(("s3", _)) => {
            let (bucket, prefix) = bucket(location).map_err(|error| refused(&error))?;
            let prefix = store_prefix(location, prefix).map_err(unavailable)?;
            return Ok(Objects { store: Arc::new(PrefixStore::new(bucket, prefix)), folder: None });
        }
        Some(("file", folder)) => folder,
        Some((scheme, _)) => {
            return Err(refused(&format_args!(
                "{scheme}:// is not supported; give a folder or s3://bucket/prefix"
            )));
        }
        None => location,
    };
    let is_there = if may_create {
        std::fs::create_dir_all(folder)
    } else {
        std::fs::metadata(folder).map(drop)
    };
    is_there.map_err(|error| refused(&error))?;
    let files = LocalFileSystem::new_with_prefix(folder).map_err(|error| refused(&error))?;
    Ok(Objects { store: Arc::new(files.with_fsync(true)), folder: Some(folder.into()) })
}

/// The bucket that `s3://bucket/prefix` names, and the prefix.
pub(crate) fn bucket(location: &str) -> object_store::Result<(AmazonS3, &str)> {
    let address = location.trim_start_matches(BUCKET_SCHEME);
    let (bucket, prefix) = address.split_once('/').unwrap_or((address, ""));
    let connector = Connector::default();
    let builder = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_crypto_provider(Arc::new(Sha256Signing))
        .with_http_connector(connector.clone())
        // Files are removed one by one, and a bulk removal's XML cannot hold every key.
        .with_disable_bulk_delete(true);
    let region = builder.get_config_value(&AmazonS3ConfigKey::Region);
    let region = region.unwrap_or_else(|| DEFAULT_REGION.to_owned());
    let client = builder.build()?;
    connector.identify(Identity { credentials: client.credentials().clone(), region });
    Ok((client, prefix))
}

/// The prefix as it was typed, unless a store lies only under its percent-encoded form, where
/// an earlier Quire put it.
fn store_prefix(location: &str, typed: &str) -> std::io::Result<Path> {
    let segments = typed.split('/').filter(|segment| !segment.is_empty());
    // No URL can name these two.
    let segments = segments.map(|segment| match segment {
        "." => "%2E",
        ".." => "%2E%2E",
        _ => segment,
    });
    let own = keys::to_path(&Vec::from_iter(segments).join("/"));
    let encoded = Path::from(typed);
    if own == encoded {
        return Ok(own);
    }
    let is_encoded = async {
        // A client's connections end with their runtime, so the store's own client is not used.
        let (bucket, _) = bucket(location)?;
        Ok(!has_store(&bucket, &own).await? && has_store(&bucket, &encoded).await?)
    };
    // The caller's thread may be a runtime's, which cannot wait for another.
    let look = || Runtime::new()?.block_on(is_encoded);
    let is_encoded: std::io::Result<bool> =
        std::thread::scope(|scope| scope.spawn(look).join()).expect("looking does not panic");
    Ok(if is_encoded? { encoded } else { own })
}

async fn has_store(bucket: &AmazonS3, prefix: &Path) -> object_store::Result<bool> {
    match bucket.head(&prefix.clone().join(MARKER)).await {
        // A policy may grant only one of the two prefixes.
        Err(Error::NotFound { .. } | Error::PermissionDenied { .. }) => Ok(false),
        found => found.map(|_| true),
    }
}

pub(crate) fn is_absent(location: &str) -> bool {
    let folder = location.trim_start_matches("file://");
    !folder.contains("://") && !std::path::Path::new(folder).exists()
}
