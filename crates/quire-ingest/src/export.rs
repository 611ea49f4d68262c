//! A store's records or provenance, one document at a time.

use std::io::Write;
use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use oxrdf::{NamedNodeRef, Triple};
use oxttl::{NQuadsSerializer, TurtleParser};
use quire_engine::{LibrarianError, SOURCE_GRAPH};
use quire_librarian::{Check, Damage, Manifest, Part, Store};
use serde::{Deserialize, Serialize};

use crate::catalogue::Catalogue;
use crate::graph::Notes;
use crate::selection::Selected;
use crate::{QueryError, Selection};

/// Documents that are fetched ahead. It hides S3's latency and bounds memory.
const READS_IN_FLIGHT: usize = 8;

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

/// What was read of a document, with the manifest of that very edition.
pub(crate) type Fetched = Result<(Manifest, Vec<u8>), Damage>;

pub async fn export(
    store: &Store,
    selection: &Selection,
    form: Form,
    out: &mut impl Write,
) -> Result<Exported, QueryError> {
    let catalogue = Catalogue::of(store, Check::Manifest).await?;
    let Selected { manifests, damage } = selection.current(store, &catalogue, false).await?;
    let notes = matches!(form, Form::Nquads | Form::Turtle).then(|| Notes::of(&catalogue));
    let mut exported = Exported { damage, empty: 0 };
    let mut documents = std::pin::pin!(fetch(store, manifests, form));
    while let Some(fetched) = documents.try_next().await? {
        let prepared = fetched.and_then(|(manifest, content)| match &notes {
            Some(notes) => graph(&manifest, content, notes, form),
            None => Ok(content),
        });
        match prepared {
            Ok(content) => {
                exported.empty += usize::from(content.is_empty());
                out.write_all(&content)?;
            }
            Err(damage) => exported.damage.push(damage),
        }
    }
    Ok(exported)
}

/// Those that have an edition, in order.
pub(crate) fn fetch<'a>(
    store: &'a Store,
    manifests: Vec<&'a Arc<Manifest>>,
    form: Form,
) -> impl Stream<Item = Result<Fetched, LibrarianError>> {
    let part = match form {
        Form::Chunks => Part::Chunks,
        Form::Pages => Part::Pages,
        Form::Nquads | Form::Turtle => Part::Triples,
    };
    let read = move |manifest: &'a Arc<Manifest>| async move {
        let mut manifest = Manifest::clone(manifest);
        let content = match store.parts(&mut manifest, &[part]).await {
            Ok(None) => return Ok(None),
            Ok(Some(parts)) if matches!(part, Part::Triples) => Ok(parts[0].to_vec()),
            Ok(Some(parts)) => {
                records(&parts[0]).map_err(|error| format!("a record cannot be read: {error}"))
            }
            Err(outage @ LibrarianError::Unavailable(_)) => return Err(outage),
            Err(fault) => Err(fault.to_string()),
        };
        Ok(Some(match content {
            Ok(content) => Ok((manifest, content)),
            Err(fault) => Err(Damage::of(&manifest, fault)),
        }))
    };
    let reads = stream::iter(manifests).map(read).buffered(READS_IN_FLIGHT);
    reads.try_filter_map(|fetched| async { Ok(fetched) })
}

/// Fails unless each line is a record.
fn records(lines: &[u8]) -> serde_json::Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Required {
        #[serde(rename = "text")]
        _text: String,
    }
    for line in lines.split_inclusive(|byte| *byte == b'\n') {
        serde_json::from_slice::<Required>(line)?;
    }
    Ok(lines.to_vec())
}

fn graph(
    manifest: &Manifest,
    turtle: Vec<u8>,
    notes: &Notes,
    form: Form,
) -> Result<Vec<u8>, Damage> {
    let damage = |error: &dyn std::error::Error| {
        Damage::of(manifest, format_args!("its triples cannot be read: {error}"))
    };
    // A sender's id need not be a valid IRI.
    let parser = TurtleParser::new().lenient().for_slice(&turtle);
    let stored: Vec<Triple> = parser.collect::<Result<_, _>>().map_err(|error| damage(&error))?;
    let added = notes.triples_of(manifest, &stored);
    if form == Form::Turtle {
        // Turtle files may follow one another, since ours have no blank nodes.
        let statements = added.iter().flat_map(|triple| format!("{triple} .\n").into_bytes());
        return Ok(turtle.iter().copied().chain(statements).collect());
    }
    let mut quads = NQuadsSerializer::new().for_writer(Vec::new());
    for triple in stored.iter().chain(&added) {
        let quad = triple.as_ref().in_graph(NamedNodeRef::new_unchecked(SOURCE_GRAPH));
        quads.serialize_quad(quad).map_err(|error| damage(&error))?;
    }
    Ok(quads.finish())
}
