//! Telling damage from another writer's work, and saving what a damaged manifest leaves.

use std::collections::BTreeMap;

use bytes::Bytes;
use quire_engine::LibrarianError;
use serde::Deserialize;

use crate::edition::{FileDigest, seal};
use crate::layout::{
    CLAIMS, CONTENT_ID_PREFIX, MANIFEST, document_folder, finished_name, hash_in, is_document_part,
    key, source_hash, words_hash,
};
use crate::parse::parse_manifest;
use crate::store::edition_folder;
use crate::turn::Turn;
use crate::{Edition, Manifest, Part, Store, format1};

/// How closely each document is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Manifest,
    /// Its source is there, and each part has its size.
    Sizes,
    /// Every file is read, and has its hash.
    Contents,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    pub key: String,
    /// The document's name, or its folder's if the manifest is what is damaged.
    pub name: String,
    pub fault: String,
}

impl Damage {
    pub fn of(manifest: &Manifest, fault: impl ToString) -> Self {
        let name = manifest.source.name.clone();
        Self { key: key(&manifest.id), name, fault: fault.to_string() }
    }

    fn of_manifest(key: &str, fault: impl ToString) -> Self {
        Self { key: key.to_owned(), name: document_folder(key).into(), fault: fault.to_string() }
    }
}

type Examined = (Option<Manifest>, Option<Damage>);

impl Store {
    /// A fault counts only if the manifest is the same before and after it is seen.
    pub(crate) async fn examine(
        &self,
        key: &str,
        check: Check,
    ) -> Result<Examined, LibrarianError> {
        let path = document_folder(key).join(MANIFEST);
        loop {
            let json = match self.objects.read(&path).await {
                // In a folder, that is this file's fault and no outage.
                Err(error) if self.objects.folder.is_some() => {
                    return Ok((None, Some(Damage::of_manifest(key, error))));
                }
                json => json?,
            };
            let (manifest, damage) = match json.as_ref().map(|json| parse_manifest(key, json)) {
                None => (None, self.abandoned_files(key).await?),
                Some(Err(fault)) => (None, Some(Damage::of_manifest(key, fault))),
                Some(Ok(manifest)) => {
                    let fault = self.fault_in(&manifest, check).await?;
                    let damage = fault.map(|fault| Damage::of(&manifest, fault));
                    (Some(manifest), damage)
                }
            };
            if damage.is_none() || self.objects.read(&path).await? == json {
                return Ok((manifest, damage));
            }
        }
    }

    /// Without a manifest, files are damage unless they are being written or removed.
    async fn abandoned_files(&self, key: &str) -> Result<Option<Damage>, LibrarianError> {
        let claim = [CLAIMS, key].into_iter().collect();
        let was_claimed = self.objects.size(&claim).await?.is_some();
        // Files, since some S3 services list a folder for a while after its last file is removed.
        let files = self.sizes_in(&document_folder(key)).await?;
        let mut names = files.keys().filter_map(|path| path.split('/').next());
        let is_claimed = was_claimed || self.objects.size(&claim).await?.is_some();
        let is_abandoned = !is_claimed && names.any(is_document_part);
        Ok(is_abandoned.then(|| Damage::of_manifest(key, "its manifest is missing")))
    }

    async fn fault_in(
        &self,
        manifest: &Manifest,
        check: Check,
    ) -> Result<Option<String>, LibrarianError> {
        if check == Check::Manifest {
            return Ok(None);
        }
        let sizes = self.sizes_in(&document_folder(&key(&manifest.id))).await?;
        let fault = manifest.size_fault(|file| sizes.get(file).copied());
        if fault.is_some() || check == Check::Sizes {
            return Ok(fault);
        }
        let earlier = manifest.earlier.iter().filter_map(|kept| kept.source_file.as_ref());
        for file in manifest.source.file.iter().chain(earlier) {
            let size = sizes.get(file).copied().unwrap_or_default();
            match self.read_source(&manifest.id, file, size).await {
                Err(LibrarianError::Refused(fault)) => return Ok(Some(fault)),
                read => read?,
            };
        }
        for (edition, _) in manifest.editions() {
            if let Some(fault) = self.content_fault(&manifest.id, edition).await? {
                return Ok(Some(fault));
            }
        }
        Ok(None)
    }

    /// By their paths from `folder`.
    async fn sizes_in(
        &self,
        folder: &object_store::path::Path,
    ) -> Result<BTreeMap<String, u64>, LibrarianError> {
        let files = self.objects.files_under(folder).await?.into_iter();
        let start = folder.as_ref().len() + 1;
        Ok(files.map(|(path, size)| (path.as_ref()[start..].to_owned(), size)).collect())
    }

    async fn content_fault(
        &self,
        id: &str,
        edition: &Edition,
    ) -> Result<Option<String>, LibrarianError> {
        let folder = edition_folder(id, edition);
        let mut sizes = self.sizes_in(&folder).await?;
        sizes.retain(|name, _| is_edition_file(name));
        let Some(sealed) = &edition.seal else {
            let images = sizes.keys().filter(|name| name.starts_with("images/")).count();
            return match self.edition_parts(id, edition, &Part::ALL).await {
                Err(LibrarianError::Refused(fault)) => Ok(Some(fault)),
                parts => Ok((images != edition.images || !format1::parts_agree(&parts?, edition))
                    .then(|| "its outputs do not agree with each other".to_owned())),
            };
        };
        let mut files = BTreeMap::new();
        for (name, size) in sizes {
            let mut digest = FileDigest::default();
            digest.add(&self.objects.read_long(&format!("{folder}/{name}").into(), size).await?);
            files.insert(name, digest);
        }
        let fault = format!("a file in {folder} is missing or has been changed");
        Ok((seal(files).checksum != sealed.checksum).then_some(fault))
    }

    /// As [`parts`](Self::parts), for new outputs to be made from. They get a new seal, so an edition
    /// whose parts have no hashes of their own is checked whole.
    pub async fn parsed_form(
        &self,
        manifest: &mut Manifest,
    ) -> Result<Option<Bytes>, LibrarianError> {
        let parts = self.parts(manifest, &[Part::ParsedForm]).await?;
        if let Some(edition) = manifest.edition.as_ref().filter(|one| one.part_hashes().is_none())
            && let Some(fault) = self.content_fault(&manifest.id, edition).await?
        {
            return Err(LibrarianError::Refused(fault));
        }
        Ok(parts.and_then(|mut parts| parts.pop()))
    }

    /// An earlier edition cannot be made again, so a damaged one is dropped.
    pub(crate) async fn drop_damaged_earlier_editions(
        &self,
        manifest: &mut Manifest,
    ) -> Result<(), LibrarianError> {
        for kept in std::mem::take(&mut manifest.earlier) {
            if self.content_fault(&manifest.id, &kept.edition).await?.is_none() {
                manifest.earlier.push(kept);
            }
        }
        Ok(())
    }

    /// Gives a document whose manifest is damaged or missing a new one, with its source alone.
    /// `None` if its source or its id is lost too.
    pub async fn salvage(&self, key: &str) -> Result<Option<Manifest>, LibrarianError> {
        let mut turn = Turn::take(&self.objects, key).await?;
        if turn.manifest.is_none()
            && let Some(manifest) = self.manifest_from_files(key).await?
        {
            turn.commit(Some(manifest)).await?;
        }
        let manifest = turn.manifest.clone();
        turn.pass().await?;
        Ok(manifest)
    }

    async fn manifest_from_files(&self, own_key: &str) -> Result<Option<Manifest>, LibrarianError> {
        #[derive(Deserialize)]
        struct Cited {
            source: String,
            modified: Option<String>,
        }
        let folder = document_folder(own_key);
        let names = self.objects.names_in(&folder).await?;
        let is_source =
            |name: &&String| source_hash(name).is_some() && finished_name(name) == *name;
        let Some(file) = names.iter().find(is_source) else { return Ok(None) };
        let mut ids = vec![format!("{CONTENT_ID_PREFIX}{own_key}")];
        let mut cited = None;
        for edition in names.iter().filter(|name| hash_in(name).is_some()) {
            let path = |part: Part| folder.clone().join(edition.as_str()).join(part.file());
            let triples = self.objects.read(&path(Part::Triples)).await?.unwrap_or_default();
            ids.extend(first_subject(&triples));
            let pages = self.objects.read(&path(Part::Pages)).await?.unwrap_or_default();
            let mut pages = serde_json::Deserializer::from_slice(&pages).into_iter::<Cited>();
            cited = pages.next().and_then(Result::ok).or(cited);
        }
        let Some(id) = ids.iter().find(|id| key(id) == own_key) else { return Ok(None) };
        let mut manifest = Manifest::of(id);
        manifest.source.file = Some(file.clone());
        manifest.words = names.iter().find(|name| words_hash(name).is_some()).cloned();
        if let Some(Cited { source, modified }) = cited {
            manifest.source.name = source;
            manifest.source.modified = modified;
        }
        Ok(Some(manifest))
    }
}

fn is_edition_file(path: &str) -> bool {
    match path.split_once('/') {
        Some((folder, name)) => ["images", "tables"].contains(&folder) && !name.starts_with('.'),
        None => Part::ALL.iter().any(|part| part.file() == path),
    }
}

/// An edition's triples begin with its source.
fn first_subject(turtle: &[u8]) -> Option<String> {
    let mut lines = str::from_utf8(turtle).ok()?.lines();
    let subject = lines.find_map(|line| line.strip_prefix('<'))?;
    Some(subject.split_once("> ")?.0.to_owned())
}
