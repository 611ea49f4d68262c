//! A claim in a bucket: a file that is taken by a conditional write, and renewed by more of them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use object_store::path::Path;
use object_store::{Error, Extensions, ObjectStore, ObjectStoreExt, Result, UpdateVersion};
use tokio::sync::Mutex;
use uuid::Uuid;

use crate::conditional::{self, Outcome};
use crate::transport::{Timeout, sent_once};

/// A lease that nobody renews for this long is taken over. It is watched, so clocks need not agree.
const LEASE: Duration = Duration::from_secs(20);
pub(crate) const RENEWAL: Duration = Duration::from_secs(4);
/// A lease outlasts two renewals in a row that are never answered.
const REPLY_WAIT: Timeout = Timeout(Duration::from_secs(6));
/// Between a waiting writer's tries.
const POLL: Duration = Duration::from_millis(500);
/// As often as `object_store` sends any other request again.
const MOST_REMOVAL_RETRIES: u32 = 10;
const REMOVAL_PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Lease {
    file: LeaseFile,
    /// `None` once it is lost or given up.
    version: Mutex<Option<UpdateVersion>>,
    taken: Instant,
    pub was_taken_over: bool,
}

impl Lease {
    /// Waits for its turn.
    pub async fn take(store: Arc<dyn ObjectStore>, path: Path) -> Result<Self> {
        let file = LeaseFile { store, path, holder: Uuid::new_v4() };
        let mut watched = None;
        let mut watched_since = Instant::now();
        loop {
            let abandoned = watched.as_ref().filter(|_| watched_since.elapsed() > LEASE);
            let was_taken_over = abandoned.is_some();
            let taken = Instant::now();
            let held = match file.write(abandoned).await {
                Ok(Outcome::Written(version)) => {
                    let version = Some(version).into();
                    return Ok(Self { file, version, taken, was_taken_over });
                }
                Ok(Outcome::Refused(held)) => held.map(|(_, version)| version),
                // Other writers have come and gone between each write and the look that followed.
                Err(Error::AlreadyExists { .. }) => None,
                Err(error) => return Err(error),
            };
            if held != watched {
                watched = held;
                watched_since = Instant::now();
            }
            tokio::time::sleep(POLL).await;
        }
    }

    pub fn may_have_lapsed(&self) -> bool {
        self.taken.elapsed() > RENEWAL
    }

    /// False if it has passed to another writer.
    pub async fn renew(&self) -> Result<bool> {
        let mut version = self.version.lock().await;
        *version = self.file.renew(version.clone()).await?;
        Ok(version.is_some())
    }

    pub async fn release(&self) -> Result<()> {
        // The lock waits for a renewal in flight, and no other follows.
        let version = self.version.lock().await.take();
        self.file.remove(version).await
    }
}

/// Whether a write that should fail, because the file exists or has changed, really does.
pub(crate) async fn conditions_hold(store: Arc<dyn ObjectStore>, path: Path) -> Result<bool> {
    let lease = Lease::take(store, path).await?;
    let outdated = lease.version.lock().await.clone();
    lease.renew().await?;
    let mut hold = true;
    for expected in [None, outdated] {
        hold &= matches!(lease.file.write(expected.as_ref()).await?, Outcome::Refused(_));
    }
    lease.release().await?;
    Ok(hold)
}

struct LeaseFile {
    store: Arc<dyn ObjectStore>,
    path: Path,
    holder: Uuid,
}

impl LeaseFile {
    /// The content is new each time, and so is the tag that the bucket derives from it.
    async fn write(&self, expected: Option<&UpdateVersion>) -> Result<Outcome> {
        let content = format!("{} {}", self.holder, Uuid::new_v4());
        let mut extensions = Extensions::new();
        extensions.insert(REPLY_WAIT);
        conditional::write(&*self.store, &self.path, content.into(), expected, extensions).await
    }

    /// Gives the new version, or `None` if the file is gone or another's.
    async fn renew(&self, mut version: Option<UpdateVersion>) -> Result<Option<UpdateVersion>> {
        let holder = self.holder.to_string();
        while version.is_some() {
            match self.write(version.as_ref()).await? {
                Outcome::Written(renewed) => return Ok(Some(renewed)),
                // An earlier renewal that seemed to fail may have landed.
                Outcome::Refused(found) => {
                    let own = found.filter(|(content, _)| content.starts_with(holder.as_bytes()));
                    version = own.map(|(_, version)| version);
                }
            }
        }
        Ok(None)
    }

    /// A removal that is blindly repeated could remove the next holder's file.
    async fn remove(&self, mut version: Option<UpdateVersion>) -> Result<()> {
        let mut retries = 0;
        while version.is_some() {
            match sent_once(self.store.delete(&self.path)).await {
                Ok(()) => break,
                Err(error) if retries == MOST_REMOVAL_RETRIES => return Err(error),
                Err(_) => retries += 1,
            }
            tokio::time::sleep(REMOVAL_PAUSE * retries).await;
            version = self.renew(version).await?;
        }
        Ok(())
    }
}
