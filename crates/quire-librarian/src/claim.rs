//! The right to write one document. It is a file that exists until its holder has finished, so one
//! that nobody holds marks a document to tidy.
//!
//! In a folder the kernel's lock on that file is the right. In a bucket it is a lease, taken by a
//! conditional write and renewed while the work goes on.

use std::fs::{File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use object_store::path::Path;
use object_store::{Error, ObjectStoreExt, PutMode, UpdateVersion};
use quire_engine::LibrarianError;
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use crate::layout::CLAIMS;
use crate::objects::{Objects, unavailable};

/// A lease that nobody renews for this long is taken over. It is watched, so clocks need not agree.
const LEASE: Duration = Duration::from_secs(20);
const RENEWAL: Duration = Duration::from_secs(4);
const RETRY: Duration = Duration::from_millis(100);

pub(crate) struct Claim {
    objects: Objects,
    key: String,
    hold: Hold,
}

enum Hold {
    Lock { _file: File },
    Lease { lease: Arc<Lease>, renewals: JoinSet<()> },
}

impl Claim {
    /// Waits for its turn.
    pub async fn take(objects: &Objects, key: &str) -> Result<Self, LibrarianError> {
        let hold = match &objects.folder {
            Some(root) => {
                Hold::Lock { _file: lock(&root.join(CLAIMS), key).await.map_err(unavailable)? }
            }
            None => {
                let lease = Arc::new(Lease::take(objects, key).await.map_err(unavailable)?);
                let renewed = lease.clone();
                let mut renewals = JoinSet::new();
                renewals.spawn(async move {
                    loop {
                        tokio::time::sleep(RENEWAL).await;
                        // A lease that is lost shows at the next `confirm`.
                        let _ = renewed.renew().await;
                    }
                });
                Hold::Lease { lease, renewals }
            }
        };
        Ok(Self { objects: objects.clone(), key: key.to_owned(), hold })
    }

    /// Fails if the claim has passed to another writer, as after a long pause.
    pub async fn confirm(&self) -> Result<(), LibrarianError> {
        match &self.hold {
            Hold::Lock { .. } => Ok(()),
            Hold::Lease { lease, .. } => lease.renew().await.map_err(unavailable),
        }
    }

    /// A claim that is only dropped leaves its mark.
    pub async fn release(mut self) -> Result<(), LibrarianError> {
        match &mut self.hold {
            Hold::Lock { .. } => self.objects.remove(&CLAIMS.into(), &self.key).await,
            Hold::Lease { lease, renewals } => {
                let _no_renewal_in_flight = lease.version.lock().await;
                renewals.abort_all();
                self.objects.store.delete(&lease.path).await.map_err(unavailable)
            }
        }
    }
}

async fn lock(folder: &std::path::Path, key: &str) -> std::io::Result<File> {
    std::fs::create_dir_all(folder)?;
    let path = folder.join(key);
    loop {
        let file = File::options().append(true).create(true).open(&path)?;
        let inode = file.metadata()?.ino();
        match file.try_lock() {
            // Its last holder may have removed it since it was opened.
            Ok(()) if path.metadata().is_ok_and(|now| now.ino() == inode) => return Ok(file),
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => tokio::time::sleep(RETRY).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

struct Lease {
    objects: Objects,
    path: Path,
    version: Mutex<UpdateVersion>,
}

impl Lease {
    async fn take(objects: &Objects, key: &str) -> Result<Self, Error> {
        let path = Path::from_iter([CLAIMS, key]);
        let mut mode = PutMode::Create;
        let mut watched_tag = None;
        let mut watched_since = Instant::now();
        loop {
            match put(objects, &path, mode).await {
                Ok(version) => {
                    return Ok(Self { objects: objects.clone(), path, version: version.into() });
                }
                Err(
                    Error::AlreadyExists { .. }
                    | Error::Precondition { .. }
                    | Error::NotFound { .. },
                ) => {}
                Err(error) => return Err(error),
            }
            tokio::time::sleep(RETRY * 5).await;
            let e_tag = objects.store.head(&path).await.ok().and_then(|held| held.e_tag);
            if e_tag != watched_tag {
                watched_tag = e_tag.clone();
                watched_since = Instant::now();
            }
            let is_abandoned = e_tag.is_some() && watched_since.elapsed() > LEASE;
            mode = if is_abandoned {
                PutMode::Update(UpdateVersion { e_tag, version: None })
            } else {
                PutMode::Create
            };
        }
    }

    async fn renew(&self) -> Result<(), Error> {
        let mut version = self.version.lock().await;
        *version = put(&self.objects, &self.path, PutMode::Update(version.clone())).await?;
        Ok(())
    }
}

/// The content is new each time, and so is the tag that the bucket derives from it.
async fn put(objects: &Objects, path: &Path, mode: PutMode) -> Result<UpdateVersion, Error> {
    Ok(objects
        .store
        .put_opts(path, uuid::Uuid::new_v4().to_string().into(), mode.into())
        .await?
        .into())
}
