//! A store's records or provenance, one document at a time.

use std::io::Write;

use oxrdf::{NamedNodeRef, Triple};
use oxttl::{NQuadsSerializer, TurtleParser};
use quire_engine::{LibrarianError, SOURCE_GRAPH};
use quire_librarian::{Damage, Manifest, Part, Store};
use serde::{Deserialize, Serialize};

use crate::catalogue::{Catalogue, Current};
use crate::graph::Notes;
use crate::reading::read_each;
use crate::{QueryError, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Chunks,
    Pages,
    Nquads,
    Turtle,
}

#[derive(Debug, Default)]
pub struct Exported {
    /// Documents that have none of the records asked for.
    pub empty: usize,
    /// These documents were left out.
    pub damage: Vec<Damage>,
}

/// One document's pages or chunks.
pub(crate) struct Records {
    /// The folder of the edition that they come from.
    pub edition: String,
    pub lines: Vec<u8>,
    pub ids: Vec<String>,
}

pub async fn export(
    store: &Store,
    selection: &Selection,
    form: Form,
    out: &mut impl Write,
) -> Result<Exported, QueryError> {
    let catalogue = Catalogue::consistent(store).await?;
    let documents = selection.resolve(store, &catalogue).await?.exported(&catalogue);
    let notes = matches!(form, Form::Nquads | Form::Turtle).then(|| Notes::of(&catalogue));
    let read = async |document: &Current| match &notes {
        Some(notes) => graph(store, document, notes, form).await,
        None => Ok(records(store, document, form).await?.map(|records| records.lines)),
    };
    let mut empty = 0;
    let write = |_: &Current, content: Vec<u8>| {
        empty += usize::from(content.is_empty());
        Ok(out.write_all(&content)?)
    };
    let mut damage: Vec<Damage> = catalogue.unknown().cloned().collect();
    damage.extend(read_each(store, documents, read, write).await?);
    Ok(Exported { empty, damage })
}

/// `None` if the document has no edition. Fails unless each line is a record.
pub(crate) async fn records(
    store: &Store,
    document: &Current,
    form: Form,
) -> Result<Option<Records>, LibrarianError> {
    #[derive(Deserialize)]
    struct Cited {
        id: String,
        source: String,
    }
    let part = if form == Form::Pages { Part::Pages } else { Part::Chunks };
    let mut manifest = Manifest::clone(&document.manifest);
    let parts = store.parts(&mut manifest, &[part]).await?;
    let Some((parts, edition)) = parts.zip(manifest.edition) else { return Ok(None) };
    let unreadable = |error: &dyn std::error::Error| {
        LibrarianError::Refused(format!("a record cannot be read: {error}"))
    };
    let source_field = |name: &str| format!("\"source\":{}", serde_json::Value::from(name));
    let mut records = Records { edition: edition.folder, lines: Vec::new(), ids: Vec::new() };
    for line in str::from_utf8(&parts[0]).map_err(|error| unreadable(&error))?.split_inclusive('\n')
    {
        let Cited { id, source } =
            serde_json::from_str(line).map_err(|error| unreadable(&error))?;
        records.ids.push(id);
        if document.paths.is_empty() || source == document.name() {
            records.lines.extend(line.as_bytes());
        } else {
            // A quotation mark within a string is escaped, so only the field itself can match.
            let renamed = line.replacen(&source_field(&source), &source_field(document.name()), 1);
            records.lines.extend(renamed.as_bytes());
        }
    }
    Ok(Some(records))
}

async fn graph(
    store: &Store,
    document: &Current,
    notes: &Notes,
    form: Form,
) -> Result<Option<Vec<u8>>, LibrarianError> {
    let mut manifest = Manifest::clone(&document.manifest);
    let Some(parts) = store.parts(&mut manifest, &[Part::Triples]).await? else { return Ok(None) };
    let turtle = &parts[0];
    let unreadable = |error: &dyn std::error::Error| {
        LibrarianError::Refused(format!("its triples cannot be read: {error}"))
    };
    // A sender's id need not be a valid IRI.
    let parser = TurtleParser::new().lenient().for_slice(turtle);
    let stored: Vec<Triple> =
        parser.collect::<Result<_, _>>().map_err(|error| unreadable(&error))?;
    let added = notes.triples_of(document, &stored);
    if form == Form::Turtle {
        // Turtle files may follow one another, since ours have no blank nodes.
        let statements = added.iter().flat_map(|triple| format!("{triple} .\n").into_bytes());
        return Ok(Some(turtle.iter().copied().chain(statements).collect()));
    }
    let mut quads = NQuadsSerializer::new().for_writer(Vec::new());
    for triple in stored.iter().chain(&added) {
        let quad = triple.as_ref().in_graph(NamedNodeRef::new_unchecked(SOURCE_GRAPH));
        quads.serialize_quad(quad).map_err(|error| unreadable(&error))?;
    }
    Ok(Some(quads.finish()))
}
