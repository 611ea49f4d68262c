//! Changing a store, one document at a time.

use futures::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use quire_engine::{Conversion, Failure, Format, LibrarianError, OUTPUT_VERSION, Recipe, Source};

use crate::claim::Claim;
use crate::edition::File;
use crate::layout::{
    CLAIMS, DOCUMENTS, Edition, FORMAT, FailedReading, KnownPath, MANIFEST, MARKER, Manifest,
    Marker, ShortHash, SourceEntry, document_folder, key,
};
use crate::objects::unavailable;
use crate::store::REQUESTS_IN_FLIGHT;
use crate::{Store, edition};

/// All that changes about a document at once. What is not given stays as it is.
#[derive(Default)]
pub struct Revision<'a> {
    /// One without bytes only gives the stored source its name and date.
    pub source: Option<&'a Source>,
    /// The source's format, if it has been found.
    pub mime: Option<&'a str>,
    pub outcome: Option<Result<&'a Conversion, &'a Failure>>,
    /// These replace any with the same absolute path.
    pub found_paths: &'a [KnownPath],
    /// Absolute. A document that loses its last path is removed.
    pub lost_paths: &'a [String],
}

impl Store {
    /// Says how the outputs to come are made.
    pub async fn set_recipe(&mut self, recipe: Recipe) -> Result<(), LibrarianError> {
        if self.recipe.as_ref() == Some(&recipe) {
            return Ok(());
        }
        self.recipe = Some(recipe);
        self.write_marker().await
    }

    pub(crate) async fn write_marker(&self) -> Result<(), LibrarianError> {
        let claim = Claim::take(&self.objects, MARKER).await?;
        let top = Path::default();
        for name in self.objects.names_in(&top).await? {
            // What `object_store` had half written.
            if name.starts_with(&format!("{MARKER}#")) {
                self.objects.remove(&top, &name).await?;
            }
        }
        self.objects
            .write_json(&MARKER.into(), &Marker { format: FORMAT, recipe: self.recipe.clone() })
            .await?;
        claim.release().await
    }

    /// Removes what writers that were cut short have left.
    pub async fn sweep(&self) -> Result<(), LibrarianError> {
        let tidy = |key: String| async move {
            if key == MARKER {
                return self.write_marker().await;
            }
            let claim = Claim::take(&self.objects, &key).await?;
            self.tidy(&key, self.manifest_at(&key).await?.as_ref()).await?;
            claim.release().await
        };
        let keys = self.objects.names_in(&CLAIMS.into()).await?;
        stream::iter(keys).map(tidy).buffer_unordered(REQUESTS_IN_FLIGHT).try_collect().await
    }

    /// Gives the new manifest, or `None` if the document is gone.
    pub async fn revise(
        &self,
        id: &str,
        revision: Revision<'_>,
    ) -> Result<Option<Manifest>, LibrarianError> {
        let key = key(id);
        let claim = Claim::take(&self.objects, &key).await?;
        let folder = document_folder(&key);
        let earlier = self.manifest_at(&key).await?;
        self.tidy(&key, earlier.as_ref()).await?;
        let mut manifest = earlier
            .clone()
            .unwrap_or_else(|| Manifest { id: id.to_owned(), ..Manifest::default() });

        let Revision { source, mime, outcome, found_paths, lost_paths } = revision;
        let is_replaced =
            |path: &KnownPath| found_paths.iter().any(|found| found.absolute == path.absolute);
        manifest.paths.retain(|path| !lost_paths.contains(&path.absolute) && !is_replaced(path));
        manifest.paths.extend_from_slice(found_paths);
        manifest.paths.sort();
        if let Some(source) = source {
            manifest.source = self.write_source(&folder, source, mime, manifest.source).await?;
        }
        let recipe = self.recipe.clone().unwrap_or_default();
        match outcome {
            Some(Ok(conversion)) => {
                let edition = self
                    .write_edition(&folder, conversion, recipe, manifest.edition.take())
                    .await?;
                manifest.edition = Some(edition);
                manifest.failure = None;
            }
            Some(Err(failure)) => {
                manifest.failure =
                    Some(FailedReading { failure: failure.clone(), reading: recipe.reading })
            }
            None => {}
        }

        let is_gone = manifest.paths.is_empty() && !lost_paths.is_empty()
            || manifest.source == SourceEntry::default();
        let manifest = (!is_gone).then_some(manifest);
        if manifest != earlier {
            claim.confirm().await?;
            match &manifest {
                Some(manifest) => self.objects.write_json(&folder.join(MANIFEST), manifest).await?,
                None => self.objects.remove(&folder, MANIFEST).await?,
            }
        }
        self.tidy(&key, manifest.as_ref()).await?;
        claim.release().await?;
        Ok(manifest)
    }

    async fn write_source(
        &self,
        folder: &Path,
        source: &Source,
        mime: Option<&str>,
        earlier: SourceEntry,
    ) -> Result<SourceEntry, LibrarianError> {
        let Source { name, title, modified, mime: claimed, tags, bytes, .. } = source.clone();
        let stem = format!("source-{}.", ShortHash::of(&bytes));
        let file = match earlier.file {
            Some(file) if file.starts_with(&stem) => Some(file),
            file if bytes.is_empty() && mime.is_none() => file,
            _ => {
                let by_name = || Format::named(name.rsplit_once('.')?.1);
                let file = stem
                    + mime.and_then(Format::named).or_else(by_name).map_or("bin", Format::name);
                self.objects.write(&folder.clone().join(file.as_str()), bytes).await?;
                Some(file)
            }
        };
        let mime = claimed.or(mime.map(str::to_owned)).or(earlier.mime);
        Ok(SourceEntry { name, title, modified, mime, tags, file })
    }

    async fn write_edition(
        &self,
        folder: &Path,
        conversion: &Conversion,
        recipe: Recipe,
        earlier: Option<Edition>,
    ) -> Result<Edition, LibrarianError> {
        let name = edition::name(conversion).await.map_err(unavailable)?;
        let same = earlier.filter(|earlier| earlier.folder == name).map(|earlier| earlier.ingested);
        let ingested = same.clone().unwrap_or_else(quire_engine::now);
        if same.is_none() {
            let mut writes = Vec::new();
            for file in File::all_of(conversion) {
                let path = Path::from(format!("{folder}/{name}/{}", file.path()));
                writes.push(self.objects.write_blocks(path, file.blocks(Some(&ingested))));
            }
            let writes = stream::iter(writes);
            writes.buffer_unordered(REQUESTS_IN_FLIGHT).try_collect::<()>().await?;
        }
        Ok(Edition {
            folder: name,
            title: conversion.title.clone(),
            content_hash: conversion.content_hash.clone(),
            output_version: OUTPUT_VERSION,
            recipe,
            ingested,
            pages: conversion.pages().len(),
            doubtful_pages: conversion.pages().filter(|page| !page.doubts.is_empty()).count(),
            chunks: conversion.chunks().len(),
            images: conversion.images.len(),
            warnings: conversion.warnings.clone(),
        })
    }

    /// Leaves only what the manifest names.
    async fn tidy(&self, key: &str, manifest: Option<&Manifest>) -> Result<(), LibrarianError> {
        let Some(manifest) = manifest else {
            return self.objects.remove(&DOCUMENTS.into(), key).await;
        };
        let edition = manifest.edition.as_ref().map(|edition| edition.folder.as_str());
        let folder = document_folder(key);
        let named = [Some(MANIFEST), manifest.source.file.as_deref(), edition];
        for name in self.objects.names_in(&folder).await? {
            if !named.contains(&Some(&name)) {
                self.objects.remove(&folder, &name).await?;
            }
        }
        Ok(())
    }
}
