//! All of a store's manifests, quickly. Whatever looks wrong is then examined with care.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use quire_engine::LibrarianError;

use crate::layout::{DOCUMENTS, MANIFEST, document_folder, is_key};
use crate::objects::{REQUESTS_IN_FLIGHT, unavailable};
use crate::parse::parse_manifest;
use crate::{Check, Damage, Manifest, Store};

/// Documents that one thread reads in a row. Handing over each file would cost more than reading it.
const BATCH_DOCUMENTS: usize = 512;

/// Both in the order of their keys. A document whose manifest is sound may be in both.
#[derive(Debug, Default)]
pub struct Listing {
    pub manifests: Vec<Manifest>,
    pub damage: Vec<Damage>,
}

/// A key, and its manifest if nothing looks wrong.
type QuickCheck = (String, Option<Manifest>);

impl Store {
    pub async fn list(&self, check: Check) -> Result<Listing, LibrarianError> {
        let mut keys = self.objects.names_in(&DOCUMENTS.into()).await?;
        keys.retain(|name| is_key(name));
        let checks = match &self.objects.folder {
            _ if check == Check::Contents => keys.into_iter().map(|key| (key, None)).collect(),
            Some(root) => check_folder(root.join(DOCUMENTS).into(), &keys, check).await?,
            None => self.check_bucket(keys, check).await?,
        };
        let examine = |(key, sound): QuickCheck| async move {
            match sound {
                Some(manifest) => Ok((Some(manifest), None)),
                None => self.examine(&key, check).await,
            }
        };
        let mut examined = stream::iter(checks).map(examine).buffered(REQUESTS_IN_FLIGHT);
        let mut listing = Listing::default();
        while let Some((manifest, damage)) = examined.try_next().await? {
            listing.manifests.extend(manifest);
            listing.damage.extend(damage);
        }
        Ok(listing)
    }

    async fn check_bucket(
        &self,
        keys: Vec<String>,
        check: Check,
    ) -> Result<Vec<QuickCheck>, LibrarianError> {
        let mut sizes: HashMap<String, u64> = HashMap::new();
        if check == Check::Sizes {
            let files = self.objects.files_under(&DOCUMENTS.into()).await?;
            sizes.extend(files.into_iter().map(|(path, size)| (path.into(), size)));
        }
        let sizes = &sizes;
        let quick_check = |key: String| async move {
            let folder = document_folder(&key);
            let json = self.objects.read(&folder.clone().join(MANIFEST)).await?;
            let size_of = |file: &str| sizes.get(&format!("{folder}/{file}")).copied();
            let sound = json.and_then(|json| sound_manifest(&key, &json, check, size_of));
            Ok((key, sound))
        };
        stream::iter(keys).map(quick_check).buffered(REQUESTS_IN_FLIGHT).try_collect().await
    }
}

async fn check_folder(
    documents: Arc<std::path::Path>,
    keys: &[String],
    check: Check,
) -> Result<Vec<QuickCheck>, LibrarianError> {
    let mut batches = Vec::new();
    for batch in keys.chunks(BATCH_DOCUMENTS).map(<[String]>::to_vec) {
        let documents = documents.clone();
        let quick_check = move |key: String| {
            let folder = documents.join(&key);
            let json = std::fs::read(folder.join(MANIFEST)).ok();
            let size_of = |file: &str| folder.join(file).metadata().ok().map(|facts| facts.len());
            let sound = json.and_then(|json| sound_manifest(&key, &json, check, size_of));
            (key, sound)
        };
        batches.push(move || Vec::from_iter(batch.into_iter().map(quick_check)));
    }
    let checks = stream::iter(batches).map(tokio::task::spawn_blocking);
    checks.buffered(REQUESTS_IN_FLIGHT).try_concat().await.map_err(unavailable)
}

fn sound_manifest(
    key: &str,
    json: &[u8],
    check: Check,
    size_of: impl Fn(&str) -> Option<u64>,
) -> Option<Manifest> {
    let manifest = parse_manifest(key, json).ok()?;
    (check == Check::Manifest || manifest.size_fault(size_of).is_none()).then_some(manifest)
}
