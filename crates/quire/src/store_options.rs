//! The flag that names a store.

use quire_librarian::Store;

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
        let opened = async { command(Store::open_existing(&self.location).await?).await };
        tokio::runtime::Runtime::new()?.block_on(opened)
    }
}
