//! The right to write one document. It is a file that exists until its holder has finished, so one
//! that nobody holds marks a document to tidy.
//!
//! In a folder the kernel's lock on that file is the right. In a bucket it is a lease, which is
//! renewed while the work goes on.

use std::fs::{File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::Duration;

use object_store::path::Path;
use quire_engine::LibrarianError;
use tokio::task::JoinSet;

use crate::layout::{CLAIMS, key};
use crate::lease::{self, Lease, RENEWAL};
use crate::objects::{Objects, unavailable};

const RETRY: Duration = Duration::from_millis(100);

pub(crate) struct Claim {
    objects: Objects,
    key: String,
    hold: Hold,
}

enum Hold {
    Lock { _file: File, was_abandoned: bool },
    Lease { lease: Arc<Lease>, _renewals: JoinSet<()> },
}

impl Claim {
    /// Waits for its turn.
    pub async fn take(objects: &Objects, key: &str) -> Result<Self, LibrarianError> {
        let hold = match &objects.folder {
            Some(root) => {
                let file = lock(&root.join(CLAIMS), key).await.map_err(unavailable)?;
                let was_abandoned = file.metadata().map_err(unavailable)?.len() > 0;
                // A length marks it as held once, and needs no room on a full disk.
                file.set_len(1).map_err(unavailable)?;
                Hold::Lock { _file: file, was_abandoned }
            }
            None => {
                let lease = Lease::take(objects.store.clone(), Path::from_iter([CLAIMS, key]));
                let lease = Arc::new(lease.await.map_err(unavailable)?);
                let renewed = lease.clone();
                let mut renewals = JoinSet::new();
                renewals.spawn(async move {
                    loop {
                        tokio::time::sleep(RENEWAL).await;
                        // A lease that is lost shows at the next `confirm`.
                        let _ = renewed.renew().await;
                    }
                });
                Hold::Lease { lease, _renewals: renewals }
            }
        };
        Ok(Self { objects: objects.clone(), key: key.to_owned(), hold })
    }

    /// Fails if the claim has passed to another writer, as after a long pause.
    pub async fn confirm(&self) -> Result<(), LibrarianError> {
        match &self.hold {
            Hold::Lock { .. } => Ok(()),
            Hold::Lease { lease, .. } => {
                lease.renew().await.map_err(unavailable)?.then_some(()).ok_or_else(taken_over)
            }
        }
    }

    /// Whether its last holder stopped renewing it, and so may yet wake.
    pub fn was_taken_over(&self) -> bool {
        matches!(&self.hold, Hold::Lease { lease, .. } if lease.was_taken_over)
    }

    /// Whether its last holder did not finish.
    pub fn was_abandoned(&self) -> bool {
        matches!(self.hold, Hold::Lock { was_abandoned: true, .. }) || self.was_taken_over()
    }

    /// A claim that is only dropped leaves its mark.
    pub async fn release(self) -> Result<(), LibrarianError> {
        if let Hold::Lease { lease, .. } = &self.hold
            && lease.may_have_lapsed()
        {
            self.confirm().await?;
        }
        match &self.hold {
            Hold::Lock { .. } => self.objects.remove(&CLAIMS.into(), &self.key).await,
            Hold::Lease { lease, .. } => lease.release().await.map_err(unavailable),
        }
    }
}

pub(crate) fn taken_over() -> LibrarianError {
    unavailable("this writer was paused for too long, and another has taken its document over")
}

/// Whether a write that should fail, because the file exists or has changed, really does.
pub(crate) async fn keeps_writers_apart(objects: &Objects) -> Result<bool, LibrarianError> {
    if objects.folder.is_some() {
        return Ok(true);
    }
    // It is named as a claim, so that one which is left behind is swept.
    let path = Path::from_iter([CLAIMS, &key(&uuid::Uuid::new_v4().to_string())]);
    lease::conditions_hold(objects.store.clone(), path).await.map_err(unavailable)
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
