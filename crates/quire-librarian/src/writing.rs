//! Changing a store, one document at a time.

use futures::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use quire_engine::{
    Cause, Conversion, Failure, Format, LibrarianError, OUTPUT_VERSION, Recipe, Source,
};

use crate::layout::{
    CLAIMS, MARKER, SOURCE_PREFIX, ShortHash, WORDS_PREFIX, hash_in, is_key, key, source_hash,
};
use crate::objects::{REQUESTS_IN_FLIGHT, shared, unavailable};
use crate::turn::Turn;
use crate::{
    EarlierEdition, Edition, FailedReading, KnownPath, LimitValues, Manifest, SourceEntry, Store,
    edition,
};

/// All that changes about a document at once. What is not given stays as it is.
#[derive(Default)]
pub struct Revision<'a> {
    /// One without bytes only gives the stored source its name and date.
    pub source: Option<&'a Source>,
    /// The source's format, if it has been found.
    pub mime: Option<&'a str>,
    pub outcome: Option<Result<&'a Conversion, &'a Failure>>,
    /// The limits under which the outcome was read.
    pub limits: Option<&'a LimitValues>,
    /// These replace any of the same file.
    pub found_paths: &'a [KnownPath],
    /// A document that loses its last path is removed, or retired if the store keeps versions.
    pub lost_paths: &'a [KnownPath],
    /// It has just been found or sent, so it is neither retired nor outdated.
    pub is_current: bool,
    /// Its files are damaged, so they are written even if the manifest names them already.
    pub repairs: bool,
    /// A processor has been asked to read it.
    pub is_sent: bool,
}

impl Store {
    /// Removes what writers that were cut short have left.
    pub async fn sweep(&self) -> Result<(), LibrarianError> {
        let tidy = |name: String| async move {
            if name == MARKER {
                crate::marker::claim_top(&self.objects).await?.release().await?;
            } else if is_key(&name) {
                Turn::take(&self.objects, &name).await?.finish().await?;
            }
            Ok(())
        };
        let names = self.objects.names_in(&CLAIMS.into()).await?;
        stream::iter(names).map(tidy).buffer_unordered(REQUESTS_IN_FLIGHT).try_collect().await
    }

    /// Removes a document with all of its editions, damaged or not.
    pub async fn remove(&self, key: &str) -> Result<(), LibrarianError> {
        let mut turn = Turn::take(&self.objects, key).await?;
        turn.commit(None).await?;
        turn.finish().await.map(drop)
    }

    /// Gives the new manifest, or `None` if the document is gone.
    pub async fn revise(
        &self,
        id: &str,
        revision: Revision<'_>,
    ) -> Result<Option<Manifest>, LibrarianError> {
        let mut turn = Turn::take(&self.objects, &key(id)).await?;
        let Revision { source, outcome, lost_paths, .. } = revision;
        let has_news = outcome.is_some() || source.is_some();
        let mut manifest = match turn.manifest.clone() {
            Some(manifest) => manifest,
            None if has_news => Manifest::of(id),
            None => return turn.pass().await.map(|()| None),
        };
        let before = manifest.source.file.clone();
        if let Some(source) = source {
            let earlier = manifest.source;
            manifest.source = self.write_source(&turn.folder, source, &revision, earlier).await?;
        }
        self.record_outcome(&turn.folder, &mut manifest, before, &revision).await?;
        manifest.sent = (manifest.sent || revision.is_sent) && manifest.is_unread();
        change_paths(&mut manifest, &revision);

        let has_no_file = manifest.paths.is_empty() && !lost_paths.is_empty();
        if has_no_file && self.state().keeps_versions && manifest.has_text() {
            manifest.paths = lost_paths.to_vec();
            manifest.retired = true;
        }
        let stays = !has_no_file || manifest.retired;
        turn.commit(stays.then_some(manifest)).await?;
        turn.finish().await
    }

    async fn write_source(
        &self,
        folder: &Path,
        source: &Source,
        revision: &Revision<'_>,
        earlier: SourceEntry,
    ) -> Result<SourceEntry, LibrarianError> {
        let Source { name, title, modified, mime: claimed, tags, bytes, .. } = source.clone();
        let mime = revision.mime;
        let hash = ShortHash::of(&bytes);
        let file = match earlier.file {
            Some(file) if source_hash(&file) == Some(&hash) && !revision.repairs => Some(file),
            file if bytes.is_empty() && mime.is_none() => file,
            _ => {
                let by_name = || Format::named(name.rsplit_once('.')?.1);
                let ending =
                    mime.and_then(Format::named).or_else(by_name).map_or("bin", Format::name);
                let file = format!("{SOURCE_PREFIX}{}.{ending}", self.objects.name_for(&hash));
                let path = folder.clone().join(file.as_str());
                self.objects.write_blocks(path, shared(&bytes)).await?;
                Some(file)
            }
        };
        let mime = claimed.or(mime.map(str::to_owned)).or(earlier.mime);
        Ok(SourceEntry { name, title, modified, mime, tags, file })
    }

    /// `source_file` is the one that the manifest's edition cites.
    async fn record_outcome(
        &self,
        folder: &Path,
        manifest: &mut Manifest,
        source_file: Option<String>,
        revision: &Revision<'_>,
    ) -> Result<(), LibrarianError> {
        match revision.outcome {
            None => return Ok(()),
            Some(Err(failure)) => {
                let reading = self.recipe().cloned().unwrap_or_default().reading;
                manifest.failure = Some(FailedReading { failure: failure.clone(), reading });
            }
            Some(Ok(conversion)) => {
                let edition = self.write_edition(folder, conversion, manifest, revision).await?;
                manifest.words = self.write_words(folder, conversion, manifest).await?;
                if let Some(replaced) = manifest.edition.take()
                    && self.state().keeps_versions
                    && may_have_other_ids(&replaced, &edition)
                {
                    manifest.earlier.push(EarlierEdition { source_file, edition: replaced });
                }
                manifest.earlier.retain(|kept| kept.edition.folder != edition.folder);
                manifest.edition = Some(edition);
                manifest.failure = None;
                if revision.repairs {
                    self.drop_damaged_earlier_editions(manifest).await?;
                }
            }
        }
        let limits = revision.limits.cloned().or(manifest.limits.take());
        manifest.limits = limits.filter(|_| manifest.has_lost_to(Cause::is_a_limit));
        Ok(())
    }

    /// Gives the name of the file that holds the conversion's recognised words, or the earlier ones.
    async fn write_words(
        &self,
        folder: &Path,
        conversion: &Conversion,
        manifest: &Manifest,
    ) -> Result<Option<String>, LibrarianError> {
        let words = &conversion.recognised_words;
        if words.is_empty() || self.recognised_words(manifest).await? == words {
            return Ok(manifest.words.clone());
        }
        let file = format!("{WORDS_PREFIX}{}.pb", self.objects.name_for(&ShortHash::of(words)));
        self.objects.write_blocks(folder.clone().join(file.as_str()), shared(words)).await?;
        Ok(Some(file))
    }

    /// The part of the store's recipe that the document used.
    fn recipe_of(&self, conversion: &Conversion, manifest: &Manifest) -> Recipe {
        let mut recipe =
            self.recipe().map(|all| all.for_steps(&conversion.reading_steps)).unwrap_or_default();
        let was_only_cut = conversion.reading_steps.is_empty();
        if was_only_cut && let Some(edition) = &manifest.edition {
            recipe.reading = edition.recipe.reading.clone();
        }
        recipe
    }

    async fn write_edition(
        &self,
        folder: &Path,
        conversion: &Conversion,
        manifest: &Manifest,
        revision: &Revision<'_>,
    ) -> Result<Edition, LibrarianError> {
        let hash = edition::name(conversion).await.map_err(unavailable)?;
        let mut editions = manifest.editions().map(|(edition, _)| edition);
        let same = editions.find(|edition| hash_in(&edition.folder) == Some(&hash));
        let name = same.map_or_else(|| self.objects.name_for(&hash), |same| same.folder.clone());
        let ingested = same.map_or_else(quire_engine::now, |same| same.ingested.clone());
        if same.is_none() && self.objects.folder.is_some() {
            // What a writer that was cut short has left under this name.
            self.objects.remove(folder, &name).await?;
        }
        let seal = match same {
            Some(same) if !revision.repairs => same.seal.clone(),
            _ => {
                let path = folder.clone().join(name.as_str());
                Some(edition::write(&self.objects, &path, conversion, &ingested).await?)
            }
        };
        Ok(Edition {
            folder: name,
            title: conversion.title.clone(),
            content_hash: conversion.content_hash.clone(),
            output_version: OUTPUT_VERSION,
            recipe: self.recipe_of(conversion, manifest),
            ingested,
            pages: conversion.pages().len(),
            doubtful_pages: conversion.pages().filter(|page| !page.doubts.is_empty()).count(),
            chunks: conversion.chunks().len(),
            images: conversion.images.len(),
            warnings: conversion.warnings.clone(),
            seal,
        })
    }
}

fn change_paths(manifest: &mut Manifest, revision: &Revision) {
    if revision.is_current {
        if manifest.retired {
            manifest.paths.clear();
        }
        manifest.retired = false;
        manifest.paths.retain(|path| path.replaced_by.is_none());
    }
    let changed = revision.found_paths.iter().chain(revision.lost_paths);
    manifest.paths.retain(|path| !changed.clone().any(|other| other.is_same_file(path)));
    manifest.paths.extend_from_slice(revision.found_paths);
    manifest.paths.sort();
}

/// A file that is only moved or touched keeps its ids.
fn may_have_other_ids(replaced: &Edition, new: &Edition) -> bool {
    replaced.title != new.title
        || replaced.content_hash != new.content_hash
        || replaced.warnings != new.warnings
        || replaced.recipe != new.recipe
}
