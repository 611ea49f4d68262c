//! From what the user typed to an object store.

use std::sync::Arc;

use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use quire_engine::LibrarianError;

use crate::objects::Objects;
use crate::signing::Sha256Signing;

pub const BUCKET_SCHEME: &str = "s3://";

/// A folder, or `s3://bucket/prefix`, set up by the usual `AWS_*` variables.
pub(crate) fn connect(location: &str, may_create: bool) -> Result<Objects, LibrarianError> {
    let refused = |why: &dyn std::fmt::Display| {
        LibrarianError::Refused(format!("cannot open the store {location}: {why}"))
    };
    let folder = match location.split_once("://") {
        Some(("s3", _)) => {
            let (bucket, prefix) = bucket(location).map_err(|error| refused(&error))?;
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
    let builder = AmazonS3Builder::from_env().with_crypto_provider(Arc::new(Sha256Signing));
    Ok((builder.with_bucket_name(bucket).build()?, prefix))
}

pub(crate) fn is_absent(location: &str) -> bool {
    let folder = location.trim_start_matches("file://");
    !folder.contains("://") && !std::path::Path::new(folder).exists()
}
