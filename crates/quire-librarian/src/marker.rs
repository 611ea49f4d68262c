//! The files at a store's top: its format, and what it remembers between runs.

use std::collections::BTreeMap;

use object_store::path::Path;
use quire_engine::{LibrarianError, Recipe};
use serde::{Deserialize, Serialize};

use crate::Store;
use crate::claim::Claim;
use crate::layout::{ID_INDEX, MARKER, finished_name};
use crate::manifest::is_default;
use crate::objects::Objects;

const FORMAT: u32 = 1;

/// A face's own names for its settings, each with its values.
pub type Settings = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// That of the latest writer, against which documents are called stale.
    pub recipe: Option<Recipe>,
    /// Those of the latest ingest. `None` until there has been one that keeps them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    /// Whether what is replaced is kept for its citations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_versions: bool,
    /// What tells each ingested folder from another at the same path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub folders: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Marker<'a> {
    format: u32,
    #[serde(flatten)]
    memory: &'a Memory,
}

/// `None` where there is no store.
pub(crate) async fn read(objects: &Objects) -> Result<Option<Memory>, LibrarianError> {
    #[derive(Deserialize)]
    struct AnyMarker {
        format: u32,
    }
    if let Some(AnyMarker { format }) = objects.read_json(&MARKER.into()).await?
        && format > FORMAT
    {
        return Err(LibrarianError::Refused(format!(
            "the store has format {format}, and this Quire knows up to {FORMAT}; upgrade Quire"
        )));
    }
    objects.read_json(&MARKER.into()).await
}

impl Store {
    /// As it was when the store was opened, or last changed from here.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// That of the latest writer.
    pub fn recipe(&self) -> Option<&Recipe> {
        self.memory.recipe.as_ref()
    }

    /// Says how the outputs to come are made.
    pub async fn set_recipe(&mut self, recipe: Recipe) -> Result<(), LibrarianError> {
        self.remember(|memory| memory.recipe = Some(recipe.clone())).await
    }

    /// Leaves what other writers have changed meanwhile.
    pub async fn remember(&mut self, change: impl Fn(&mut Memory)) -> Result<(), LibrarianError> {
        let mut changed = self.memory.clone();
        change(&mut changed);
        if changed != self.memory {
            self.write_marker(change).await?;
            self.memory = changed;
        }
        Ok(())
    }

    pub(crate) async fn write_marker(
        &self,
        change: impl Fn(&mut Memory),
    ) -> Result<(), LibrarianError> {
        let claim = self.claim_top().await?;
        let mut memory = read(&self.objects).await?.unwrap_or_default();
        change(&mut memory);
        let marker = Marker { format: FORMAT, memory: &memory };
        self.objects.write_json(&MARKER.into(), &marker).await?;
        claim.release().await
    }

    /// The right to write the files at the top. What was left half written there is removed.
    pub(crate) async fn claim_top(&self) -> Result<Claim, LibrarianError> {
        let claim = Claim::take(&self.objects, MARKER).await?;
        let top = Path::default();
        for name in self.objects.names_in(&top).await? {
            let finished = finished_name(&name);
            if finished != name && [MARKER, ID_INDEX].contains(&finished) {
                self.objects.remove(&top, &name).await?;
            }
        }
        Ok(claim)
    }
}
