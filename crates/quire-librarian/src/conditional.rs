//! A write to a bucket that holds only if the file is still as it was read.
//!
//! A write whose reply is lost is sent again, and is then refused because of itself. So a refusal
//! is believed only once the file has been read.

use std::time::Duration;

use bytes::Bytes;
use object_store::path::Path;
use object_store::{
    Error, Extensions, GetOptions, ObjectStore, PutMode, PutOptions, Result, UpdateVersion,
};

/// S3 also refuses a write while another to that key is under way, even one that will fail.
const MOST_CONFLICTS: u32 = 5;
const CONFLICT_PAUSE: Duration = Duration::from_millis(200);

pub(crate) enum Outcome {
    Written(UpdateVersion),
    /// With what the file holds instead, if it exists.
    Refused(Option<(Bytes, UpdateVersion)>),
}

/// `expected` is `None` for a file that must not exist yet.
pub(crate) async fn write(
    store: &dyn ObjectStore,
    path: &Path,
    content: Bytes,
    expected: Option<&UpdateVersion>,
    extensions: Extensions,
) -> Result<Outcome> {
    let mode = expected.cloned().map_or(PutMode::Create, PutMode::Update);
    let options = PutOptions { mode, extensions, ..PutOptions::default() };
    let mut conflicts = 0;
    loop {
        let refusal = match store.put_opts(path, content.clone().into(), options.clone()).await {
            Ok(written) => return Ok(Outcome::Written(version(written.e_tag))),
            Err(refusal @ (Error::AlreadyExists { .. } | Error::Precondition { .. })) => refusal,
            Err(error) => return Err(error),
        };
        match read(store, path, options.extensions.clone()).await? {
            Some((found, version)) if found == content => return Ok(Outcome::Written(version)),
            found if found.as_ref().map(|(_, version)| version) != expected => {
                return Ok(Outcome::Refused(found));
            }
            _ if conflicts == MOST_CONFLICTS => return Err(refusal),
            _ => conflicts += 1,
        }
        tokio::time::sleep(CONFLICT_PAUSE * conflicts).await;
    }
}

/// `None` if there is no such file.
pub(crate) async fn read(
    store: &dyn ObjectStore,
    path: &Path,
    extensions: Extensions,
) -> Result<Option<(Bytes, UpdateVersion)>> {
    let found = match store.get_opts(path, GetOptions { extensions, ..GetOptions::default() }).await
    {
        Err(Error::NotFound { .. }) => return Ok(None),
        found => found?,
    };
    let version = version(found.meta.e_tag.clone());
    Ok(Some((found.bytes().await?, version)))
}

/// S3's conditions know only the tag.
fn version(e_tag: Option<String>) -> UpdateVersion {
    UpdateVersion { e_tag, version: None }
}
