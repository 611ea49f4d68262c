//! Where in a store a quotation stands.

use std::ops::Range;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use quire_engine::{Document, LibrarianError, Place, Quotation};
use quire_librarian::{Check, Damage, Manifest, Part, Store};
use serde::Serialize;

use crate::catalogue::Catalogue;
use crate::selection::Selected;
use crate::trace::{Version, part_for};
use crate::{QueryError, Selection, trace};

/// Documents that are searched at once.
const SEARCHES_IN_FLIGHT: usize = 8;

#[derive(Serialize)]
pub struct Located {
    /// As in records.
    pub source: String,
    #[serde(flatten)]
    pub place: Place,
    pub document_id: String,
    /// Every file with the document's content, or that had it if `replaced`.
    pub paths: Vec<String>,
    /// Whether the file has changed since, or has been cut again.
    pub replaced: bool,
    /// In points, for each of the place's pages.
    #[serde(skip)]
    pub page_widths: Vec<f32>,
    /// The name of the store's copy.
    #[serde(skip)]
    pub source_file: Option<String>,
}

#[derive(Default)]
pub struct Search {
    /// By source, and then in the order of the text.
    pub found: Vec<Located>,
    /// These documents could not be searched.
    pub damage: Vec<Damage>,
}

impl Located {
    /// Every place in a document that is in no store.
    pub fn all_in(
        quotation: &Quotation,
        text: &str,
        document: &Document,
        (document_id, source): (&str, &str),
    ) -> Vec<Self> {
        let located = |place: Place| Self {
            source: source.to_owned(),
            document_id: document_id.to_owned(),
            paths: Vec::new(),
            replaced: false,
            page_widths: place
                .pages
                .iter()
                .filter_map(|page| Some(document.page(*page)?.width))
                .collect(),
            source_file: None,
            place,
        };
        quotation.places(text, document).into_iter().map(located).collect()
    }
}

/// A selection of one chunk or page is searched only there, even if it has been replaced.
pub async fn locate(
    store: &Store,
    quotation: &Quotation,
    selection: &Selection,
) -> Result<Search, QueryError> {
    if let [name] = &selection.names[..]
        && let Some(id) = name.to_str().filter(|id| part_for(id).is_some())
    {
        let trace = trace(store, id).await?;
        let start = trace.record.char_offset;
        let mut found = places(store, quotation, &trace.version).await?;
        found.retain(|one| lies_within(&one.place, start..start + trace.record.char_length));
        return Ok(Search { found, damage: Vec::new() });
    }
    let catalogue = Catalogue::of(store, Check::Manifest).await?;
    let Selected { manifests, damage } = selection.current(store, &catalogue, false).await?;
    let searches = stream::iter(manifests).map(|manifest| search(store, quotation, manifest));
    let mut searches = searches.buffered(SEARCHES_IN_FLIGHT);
    let mut search = Search { found: Vec::new(), damage };
    while let Some(outcome) = searches.try_next().await? {
        match outcome {
            Ok(found) => search.found.extend(found),
            Err(damage) => search.damage.push(damage),
        }
    }
    search.found.sort_by(|a, b| a.source.cmp(&b.source));
    Ok(search)
}

fn lies_within(place: &Place, chars: Range<usize>) -> bool {
    chars.start <= place.char_offset && place.char_offset + place.char_length <= chars.end
}

async fn search(
    store: &Store,
    quotation: &Quotation,
    manifest: &Arc<Manifest>,
) -> Result<Result<Vec<Located>, Damage>, LibrarianError> {
    let mut manifest = Manifest::clone(manifest);
    let found = async {
        let text = store.parts(&mut manifest, &[Part::Text]).await?;
        let has_words =
            text.is_some_and(|text| quotation.is_in(&String::from_utf8_lossy(&text[0])));
        match Version::all_of(&manifest).next().filter(|_| has_words) {
            Some(version) => places(store, quotation, &version).await,
            None => Ok(Vec::new()),
        }
    };
    match found.await {
        Err(outage @ LibrarianError::Unavailable(_)) => Err(outage),
        found => Ok(found.map_err(|fault| Damage::of(&manifest, fault))),
    }
}

async fn places(
    store: &Store,
    quotation: &Quotation,
    version: &Version,
) -> Result<Vec<Located>, LibrarianError> {
    let Version { manifest, edition, source_file } = version;
    let parts = store.edition_parts(&manifest.id, edition, &[Part::Text, Part::ParsedForm]).await?;
    let mut document = Document::from_protobuf(&parts[1])
        .map_err(|error| LibrarianError::Refused(error.to_string()))?;
    quire_outline::add_missing_tree(&mut document);
    let text = String::from_utf8_lossy(&parts[0]);
    let mut found =
        Located::all_in(quotation, &text, &document, (&manifest.id, &manifest.source.name));
    for one in &mut found {
        one.paths = version.paths();
        one.replaced = version.is_replaced();
        one.source_file.clone_from(source_file);
    }
    Ok(found)
}
