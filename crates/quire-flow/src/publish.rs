//! Turns a conversion into messages, none larger than the broker takes.

use std::sync::Arc;

use futures::future::try_join_all;
use quire_engine::{ChunkingMode, Conversion, Entity, SOURCE_GRAPH};
use serde::Serialize;

use crate::backoff::Backoff;
use crate::bus::{Bus, BusError, Properties, Publisher};
use crate::metrics::Metrics;
use crate::routes::Routes;
use crate::wire::{self, Chunk, Metadata, TextDocument, Triple, Triples};

/// Entities whose messages await confirmation together. It hides the round trip and bounds memory.
const WINDOW_ENTITIES: usize = 16;
/// Bytes of messages at which a window takes no more entities, since a section can be megabytes long.
const WINDOW_BYTES: usize = 2_000_000;
/// Bytes of a literal. TrustGraph's triple store writes each value five times in one batch, and tries
/// for ever if that is over Cassandra's 50 KiB.
const MOST_LITERAL_BYTES: usize = 4000;
const ELLIPSIS: &str = "…";

/// The messages of some entities in a row.
#[derive(Default)]
pub(crate) struct Window {
    pub entities: usize,
    provenance: Vec<Vec<u8>>,
    texts: Vec<Vec<u8>>,
}

impl Window {
    fn is_full(&self) -> bool {
        let bytes: usize = self.provenance.iter().chain(&self.texts).map(Vec::len).sum();
        self.entities >= WINDOW_ENTITIES || bytes >= WINDOW_BYTES
    }
}

/// A queue that a flow writes to.
pub(crate) struct Outlet {
    queue: String,
    publisher: Box<dyn Publisher>,
    metrics: Arc<Metrics>,
}

impl Outlet {
    pub fn new(bus: &dyn Bus, queue: &str, metrics: &Arc<Metrics>) -> Self {
        Self { queue: queue.to_owned(), publisher: bus.publisher(queue), metrics: metrics.clone() }
    }

    /// For what must not expire.
    pub fn lasting(bus: &dyn Bus, queue: &str, metrics: &Arc<Metrics>) -> Self {
        let publisher = bus.lasting_publisher(queue);
        Self { queue: queue.to_owned(), publisher, metrics: metrics.clone() }
    }

    pub async fn send_until_confirmed(
        &self,
        message: &(impl Serialize + Sync),
        key: &str,
        subject: &str,
    ) {
        let mut backoff = Backoff::new();
        while let Err(error) = self.send(wire::encode(message), key).await {
            backoff.wait(subject, error).await;
        }
    }

    /// `key` is the id of the document that the message is about.
    async fn send(&self, body: Vec<u8>, key: &str) -> Result<(), BusError> {
        self.publisher.send(body, Properties::new(), Some(key)).await?;
        self.metrics.sent(&self.queue);
        Ok(())
    }

    async fn send_all(&self, bodies: Vec<Vec<u8>>, key: &str) -> Result<(), BusError> {
        try_join_all(bodies.into_iter().map(|body| self.send(body, key))).await.map(drop)
    }
}

pub(crate) struct Outlets {
    text: Outlet,
    triples: Outlet,
    mode: ChunkingMode,
    max_bytes: usize,
}

impl Outlets {
    pub fn new(bus: &dyn Bus, routes: &Routes, mode: ChunkingMode, metrics: &Arc<Metrics>) -> Self {
        Self {
            text: Outlet::new(bus, &routes.text, metrics),
            triples: Outlet::new(bus, &routes.triples, metrics),
            mode,
            max_bytes: bus.max_message_bytes(),
        }
    }

    /// Sends a note's tags and links. If the document `is_ours` to announce, its own triples go first,
    /// to the default graph as from TrustGraph's librarian.
    pub async fn announce_source(
        &self,
        conversion: &Conversion,
        source: &Metadata,
        is_ours: bool,
    ) -> Result<(), BusError> {
        let own = if is_ours { conversion.source_triples() } else { Vec::new() };
        let mut bodies = self.triples_bodies(source, own, None);
        bodies.extend(self.triples_bodies(source, conversion.note_triples(), Some(SOURCE_GRAPH)));
        self.triples.send_all(bodies, &source.id).await
    }

    /// Makes the messages of as many entities as may await confirmation together, from `first` on.
    pub fn window(
        &self,
        conversion: &Conversion,
        first: usize,
        source: &Metadata,
        started_at: &str,
    ) -> Window {
        let mut window = Window::default();
        for index in first..conversion.entity_count() {
            let entity = conversion.entity(index);
            let metadata = Metadata { id: entity.id().to_owned(), ..source.clone() };
            let triples = conversion.triples(&entity, Some(started_at));
            window.provenance.extend(self.triples_bodies(&metadata, triples, Some(SOURCE_GRAPH)));
            window.texts.extend(self.text_body(&entity, metadata));
            window.entities += 1;
            if window.is_full() {
                break;
            }
        }
        window
    }

    /// Sends the provenance and then the text.
    pub async fn publish(&self, window: Window, source: &Metadata) -> Result<(), BusError> {
        self.triples.send_all(window.provenance, &source.id).await?;
        self.text.send_all(window.texts, &source.id).await
    }

    fn text_body(&self, entity: &Entity, metadata: Metadata) -> Option<Vec<u8>> {
        let document_id = entity.id();
        match entity {
            Entity::Page(page) if matches!(self.mode, ChunkingMode::Page) => {
                let message = TextDocument { metadata, text: &page.text, document_id };
                let body = wire::encode(&message);
                let fits = body.len() <= self.max_bytes;
                // Given no text, TrustGraph's chunker fetches the page from the librarian.
                Some(if fits { body } else { wire::encode(&TextDocument { text: "", ..message }) })
            }
            Entity::Chunk(chunk) => {
                let attributes = chunk.attributes();
                let message = Chunk { metadata, chunk: &chunk.embed_text, document_id, attributes };
                Some(chunk_to_fit(message, self.max_bytes))
            }
            _ => None,
        }
    }

    fn triples_bodies(
        &self,
        metadata: &Metadata,
        triples: Vec<oxrdf::Triple>,
        graph: Option<&'static str>,
    ) -> Vec<Vec<u8>> {
        let fit = |triple| Triple::new(literal_to_fit(triple), graph);
        let triples: Vec<_> = triples.into_iter().map(fit).collect();
        split_to_fit(metadata, &triples, self.max_bytes)
    }
}

/// Leaves out the longest attributes, such as a note's links, until the message fits.
fn chunk_to_fit(mut message: Chunk, max_bytes: usize) -> Vec<u8> {
    loop {
        let body = wire::encode(&message);
        if body.len() <= max_bytes {
            return body;
        }
        let longest = message.attributes.iter().max_by_key(|(_, value)| wire::encode(value).len());
        let Some(name) = longest.map(|(name, _)| name.clone()) else { return body };
        tracing::warn!("{}: the attribute {name} does not fit a message", message.document_id);
        message.attributes.remove(&name);
    }
}

fn literal_to_fit(mut triple: oxrdf::Triple) -> oxrdf::Triple {
    if let oxrdf::Term::Literal(literal) = &triple.object
        && literal.value().len() > MOST_LITERAL_BYTES
    {
        tracing::warn!("the value of {} is cut to {MOST_LITERAL_BYTES} bytes", triple.predicate);
        let value = literal.value();
        let kept = &value[..value.floor_char_boundary(MOST_LITERAL_BYTES - ELLIPSIS.len())];
        triple.object = oxrdf::Literal::new_simple_literal(format!("{kept}{ELLIPSIS}")).into();
    }
    triple
}

/// One message, or several if the triples need them. No triples give no message.
fn split_to_fit(metadata: &Metadata, triples: &[Triple], max_bytes: usize) -> Vec<Vec<u8>> {
    if triples.is_empty() {
        return Vec::new();
    }
    let body = wire::encode(&Triples { metadata, triples });
    if body.len() <= max_bytes || triples.len() == 1 {
        return vec![body];
    }
    let halves = triples.chunks(triples.len().div_ceil(2));
    halves.flat_map(|half| split_to_fit(metadata, half, max_bytes)).collect()
}

#[cfg(test)]
mod tests {
    use oxrdf::{Literal, NamedNode};

    use super::*;

    #[test]
    fn triples_too_many_for_one_message_are_split_in_order() {
        let node = NamedNode::new("urn:example:note").unwrap();
        let tag =
            |n: usize| oxrdf::Triple::new(node.clone(), node.clone(), Literal::from(n as u64));
        let triples: Vec<_> = (0..25).map(|n| Triple::new(tag(n), None)).collect();

        let bodies = split_to_fit(&Metadata::default(), &triples, 1000);

        assert!(bodies.iter().all(|body| body.len() <= 1000));
        let sent = bodies.iter().flat_map(|body| {
            let message: serde_json::Value = serde_json::from_slice(body).unwrap();
            message["triples"].as_array().unwrap().clone()
        });
        assert!(sent.eq(triples.iter().map(|triple| serde_json::to_value(triple).unwrap())));
    }
}
