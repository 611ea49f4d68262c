//! The flag that names a store.

use anyhow::anyhow;
use quire_librarian::{OpenError, Store};

#[derive(clap::Args)]
pub struct StoreOption {
    /// A folder, or s3://bucket/prefix
    #[arg(long = "store", env = "QUIRE_STORE", value_name = "DIR|URL")]
    pub location: String,
}

impl StoreOption {
    /// Runs a command that only reads.
    pub fn read<T>(
        &self,
        command: impl AsyncFnOnce(Store) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let opened = async { command(open_existing(&self.location).await?).await };
        tokio::runtime::Runtime::new()?.block_on(opened)
    }
}

pub async fn open_existing(location: &str) -> anyhow::Result<Store> {
    Store::open_existing(location).await.map_err(|error| match error {
        OpenError::NotAStore(_) => anyhow!("{error}; `quire ingest` makes one"),
        _ => error.into(),
    })
}
