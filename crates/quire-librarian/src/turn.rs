//! One writer's turn on a document: claim it, commit its manifest, and remove what that no longer names.

use object_store::UpdateVersion;
use object_store::path::Path;
use quire_engine::LibrarianError;

use crate::Manifest;
use crate::claim::{Claim, taken_over};
use crate::layout::{MANIFEST, document_folder, is_document_part};
use crate::objects::Objects;
use crate::parse::parse_manifest;

pub(crate) struct Turn<'a> {
    objects: &'a Objects,
    claim: Claim,
    pub folder: Path,
    /// `None` if it is missing or damaged.
    pub manifest: Option<Manifest>,
    /// `None` if it is missing.
    version: Option<UpdateVersion>,
}

impl<'a> Turn<'a> {
    pub async fn take(objects: &'a Objects, key: &str) -> Result<Self, LibrarianError> {
        let claim = Claim::take(objects, key).await?;
        let folder = document_folder(key);
        let mut turn = Self { objects, claim, folder, manifest: None, version: None };
        loop {
            let (json, version) = objects.read_versioned(&turn.manifest_path()).await?.unzip();
            turn.manifest = json.and_then(|json| parse_manifest(key, &json).ok());
            turn.version = version;
            if !turn.claim.was_taken_over() || turn.fence().await? {
                return Ok(turn);
            }
        }
    }

    /// Changes the manifest, so that the last holder's write of it will fail. False if that came first.
    async fn fence(&mut self) -> Result<bool, LibrarianError> {
        let Some(mut manifest) = self.manifest.clone() else { return Ok(true) };
        manifest.takeovers += 1;
        self.write(manifest).await
    }

    async fn write(&mut self, manifest: Manifest) -> Result<bool, LibrarianError> {
        let path = self.manifest_path();
        self.version = self.objects.replace_json(&path, &manifest, self.version.take()).await?;
        self.manifest = Some(manifest);
        Ok(self.version.is_some())
    }

    fn manifest_path(&self) -> Path {
        self.folder.clone().join(MANIFEST)
    }

    pub fn is_damaged(&self) -> bool {
        self.manifest.is_none() && self.version.is_some()
    }

    /// `None` removes the document.
    pub async fn commit(&mut self, manifest: Option<Manifest>) -> Result<(), LibrarianError> {
        if manifest == self.manifest && !self.is_damaged() {
            return Ok(());
        }
        self.claim.confirm().await?;
        match manifest {
            Some(manifest) => self.write(manifest).await?.then_some(()).ok_or_else(taken_over),
            None => {
                self.manifest = None;
                self.version = None;
                self.objects.remove(&self.folder, MANIFEST).await
            }
        }
    }

    /// Leaves only what the manifest names, and all of a document whose manifest is damaged.
    pub async fn finish(self) -> Result<Option<Manifest>, LibrarianError> {
        if !self.is_damaged() {
            self.tidy().await?;
        }
        self.claim.release().await?;
        Ok(self.manifest)
    }

    /// Leaves everything, unless the claim was the only sign that another writer left files behind.
    pub async fn pass(self) -> Result<(), LibrarianError> {
        if self.claim.was_abandoned() {
            return self.finish().await.map(drop);
        }
        self.claim.release().await
    }

    async fn tidy(&self) -> Result<(), LibrarianError> {
        let mut named = vec![Some(MANIFEST)];
        if let Some(manifest) = &self.manifest {
            named.push(manifest.source.file.as_deref());
            named.push(manifest.words.as_deref());
            named
                .extend(manifest.editions().flat_map(|(one, source)| [Some(&*one.folder), source]));
        }
        let mut names = self.objects.names_in(&self.folder).await?;
        names.retain(|name| is_document_part(name) && !named.contains(&Some(name)));
        if !names.is_empty() {
            // They were listed while the claim was ours, so none is a successor's.
            self.claim.confirm().await?;
        }
        for name in names {
            self.objects.remove(&self.folder, &name).await?;
        }
        if self.manifest.is_none() {
            self.objects.remove_empty_folder(&self.folder);
        }
        Ok(())
    }
}
