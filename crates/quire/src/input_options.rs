//! The flags that say which files are taken, and what standard input is called.

use anyhow::{Context, ensure};
use quire_ingest::Finder;

#[derive(Clone, clap::Args)]
pub struct InputOptions {
    /// Pass over files and folders such as '*.tmp' or 'drafts/old'; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// The file name of what comes from standard input
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
}

impl InputOptions {
    pub fn finder(&self) -> anyhow::Result<Finder> {
        let mut finder = Finder::excluding(&self.exclude).context("--exclude")?;
        let has_file_name = |name: &String| std::path::Path::new(name).file_name().is_some();
        ensure!(self.name.iter().all(has_file_name), "--name must be a file's name");
        finder.stream_name.clone_from(&self.name);
        Ok(finder)
    }
}
