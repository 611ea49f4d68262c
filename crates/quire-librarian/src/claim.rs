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

use crate::layout::{CLAIMS, key};
use crate::objects::{Objects, is_unmet_condition, unavailable};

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
            Hold::Lease { lease, .. } => lease.renew().await.map_err(|error| {
                if is_unmet_condition(&error) { taken_over() } else { unavailable(error) }
            }),
        }
    }

    /// Whether its last holder stopped renewing it, and so may yet wake.
    pub fn was_taken_over(&self) -> bool {
        matches!(&self.hold, Hold::Lease { lease, .. } if lease.was_taken_over)
    }

    /// A claim that is only dropped leaves its mark.
    pub async fn release(mut self) -> Result<(), LibrarianError> {
        if let Hold::Lease { lease, .. } = &self.hold
            && lease.may_have_lapsed()
        {
            self.confirm().await?;
        }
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
    let probe = async {
        let first = put(objects, &path, PutMode::Create).await?;
        put(objects, &path, PutMode::Update(first.clone())).await?;
        for mode in [PutMode::Create, PutMode::Update(first)] {
            match put(objects, &path, mode).await {
                Ok(_) => return Ok(false),
                Err(error) if is_unmet_condition(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    };
    let refuses = probe.await.map_err(unavailable)?;
    objects.store.delete(&path).await.map_err(unavailable)?;
    Ok(refuses)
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
    taken: Instant,
    was_taken_over: bool,
}

impl Lease {
    async fn take(objects: &Objects, key: &str) -> Result<Self, Error> {
        let path = Path::from_iter([CLAIMS, key]);
        let mut mode = PutMode::Create;
        let mut watched_tag = None;
        let mut watched_since = Instant::now();
        loop {
            let was_taken_over = matches!(mode, PutMode::Update(_));
            let taken = Instant::now();
            match put(objects, &path, mode).await {
                Ok(version) => {
                    let version = version.into();
                    return Ok(Self {
                        objects: objects.clone(),
                        path,
                        version,
                        taken,
                        was_taken_over,
                    });
                }
                Err(error) if is_unmet_condition(&error) => {}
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

    fn may_have_lapsed(&self) -> bool {
        self.taken.elapsed() > RENEWAL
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
