//! The flags that say where the native files lie, and which tokenizer counts.

use std::path::PathBuf;

use anyhow::bail;
use quire_engine::assets::is_model_name;
use quire_engine::{Assets, Tokenizer};

#[derive(Clone, Debug, clap::Args)]
pub struct AssetOptions {
    /// The embedding model's tokenizer.json, or the model's name on Hugging Face, such as
    /// intfloat/e5-small-v2 [default: that of all-MiniLM-L6-v2]
    #[arg(long, env = "QUIRE_TOKENIZER", value_name = "FILE|NAME")]
    tokenizer: Option<PathBuf>,
    /// Where `quire setup` keeps libraries and models [default: ~/.local/share/quire]
    #[arg(long, env = "QUIRE_MODELS_DIR", value_name = "DIR")]
    models_dir: Option<PathBuf>,
}

impl AssetOptions {
    pub fn assets(&self) -> Assets {
        self.models_dir.clone().map(Assets::in_folder).unwrap_or_default()
    }

    /// The model that `--tokenizer` names. A file of that name wins.
    pub fn model(&self) -> Option<&str> {
        let given = self.tokenizer.as_ref().filter(|_| !self.names_file())?;
        given.to_str().filter(|name| is_model_name(name))
    }

    /// A mistyped `models/tokenizer.json` has the shape of a model's name, but is meant as a file.
    pub fn names_file(&self) -> bool {
        let has_json_ending = |path: &PathBuf| path.extension().is_some_and(|end| end == "json");
        self.tokenizer.as_ref().is_some_and(|path| path.is_file() || has_json_ending(path))
    }

    pub fn tokenizer(&self) -> anyhow::Result<Tokenizer> {
        if let Some(model) = self.model() {
            return Ok(Tokenizer::Named(model.to_owned()));
        }
        match &self.tokenizer {
            None => Ok(Tokenizer::Default),
            Some(file) if file.is_file() => Ok(Tokenizer::File(file.clone())),
            Some(other) => bail!(
                "--tokenizer {} is not a file; give the path of a tokenizer.json, or a model's name as owner/name",
                other.display()
            ),
        }
    }
}
