//! Where in a store a quotation stands.

use std::ops::Range;

use quire_engine::{Document, LibrarianError, Place, Quotation};
use quire_librarian::{Damage, Manifest, Part, Store};
use serde::Serialize;

use crate::catalogue::{Catalogue, Current};
use crate::reading::read_each;
use crate::trace::{Version, part_for};
use crate::{QueryError, Selection, trace};

/// What a quotation's places are found from.
const SEARCHED: [Part; 2] = [Part::Text, Part::ParsedForm];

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
        let Version { manifest, edition, .. } = &trace.version;
        let parts = store.edition_parts(&manifest.id, edition, &SEARCHED).await?;
        let mut found = places(quotation, &trace.version, &parts[0], &parts[1])?;
        found.retain(|one| lies_within(&one.place, start..start + trace.record.char_length));
        return Ok(Search { found, damage: Vec::new() });
    }
    let catalogue = Catalogue::consistent(store).await?;
    let documents = selection.resolve(store, &catalogue).await?.exported(&catalogue);
    let mut found: Vec<Located> = Vec::new();
    let search = async |document: &Current| search(store, quotation, document).await;
    let keep = |_: &Current, places: Vec<Located>| {
        found.extend(places);
        Ok(())
    };
    let mut damage: Vec<Damage> = catalogue.unknown().cloned().collect();
    damage.extend(read_each(store, documents, search, keep).await?);
    found.sort_by(|a, b| a.source.cmp(&b.source));
    Ok(Search { found, damage })
}

fn lies_within(place: &Place, chars: Range<usize>) -> bool {
    chars.start <= place.char_offset && place.char_offset + place.char_length <= chars.end
}

/// `None` if the document has no edition.
async fn search(
    store: &Store,
    quotation: &Quotation,
    document: &Current,
) -> Result<Option<Vec<Located>>, LibrarianError> {
    let mut manifest = Manifest::clone(&document.manifest);
    let Some(text) = store.parts(&mut manifest, &[Part::Text]).await? else { return Ok(None) };
    if !quotation.is_in(&String::from_utf8_lossy(&text[0])) {
        return Ok(Some(Vec::new()));
    }
    let parts = store.parts(&mut manifest, &SEARCHED).await?;
    manifest.source.name = document.name().to_owned();
    manifest.paths.clone_from(&document.paths);
    let Some((parts, version)) = parts.zip(Version::all_of(&manifest).next()) else {
        return Ok(None);
    };
    places(quotation, &version, &parts[0], &parts[1]).map(Some)
}

fn places(
    quotation: &Quotation,
    version: &Version,
    text: &[u8],
    parsed_form: &[u8],
) -> Result<Vec<Located>, LibrarianError> {
    let Version { manifest, source_file, .. } = version;
    let mut document = Document::from_protobuf(parsed_form)
        .map_err(|error| LibrarianError::Refused(error.to_string()))?;
    quire_outline::add_missing_tree(&mut document);
    let text = String::from_utf8_lossy(text);
    let mut found =
        Located::all_in(quotation, &text, &document, (&manifest.id, &manifest.source.name));
    for one in &mut found {
        one.paths = version.paths();
        one.replaced = version.is_replaced();
        one.source_file.clone_from(source_file);
    }
    Ok(found)
}
