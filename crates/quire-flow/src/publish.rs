//! Turns a document's outputs into messages, none larger than the broker takes.

use std::sync::Arc;

use futures::future::try_join_all;
use quire_engine::{ChunkingMode, Entity, Outputs, SOURCE_GRAPH};

use crate::bus::{BusError, Publisher};
use crate::metrics::Metrics;
use crate::processor::Processor;
use crate::routes::Routes;
use crate::wire::{self, Chunk, Metadata, TextDocument, Triple, Triples};

/// Entities whose messages await confirmation together. It hides the round trip and bounds memory.
const SEND_WINDOW: usize = 16;

/// A queue that a flow writes to.
pub(crate) struct Outlet {
    queue: String,
    publisher: Box<dyn Publisher>,
    metrics: Arc<Metrics>,
}

impl Outlet {
    pub async fn send(&self, body: Vec<u8>) -> Result<(), BusError> {
        self.publisher.send(body, None).await?;
        self.metrics.sent(&self.queue);
        Ok(())
    }

    async fn send_all(&self, bodies: Vec<Vec<u8>>) -> Result<(), BusError> {
        try_join_all(bodies.into_iter().map(|body| self.send(body))).await.map(drop)
    }
}

pub(crate) struct Outlets {
    text: Outlet,
    triples: Outlet,
    pub failures: Outlet,
    mode: ChunkingMode,
    max_bytes: usize,
}

impl Outlets {
    pub fn new(processor: &Processor, routes: &Routes) -> Self {
        let outlet = |queue: &str| Outlet {
            queue: queue.to_owned(),
            publisher: processor.bus.publisher(queue),
            metrics: processor.metrics.clone(),
        };
        Self {
            text: outlet(&routes.text),
            triples: outlet(&routes.triples),
            failures: outlet(&routes.failures),
            mode: processor.engine.mode(),
            max_bytes: processor.bus.max_message_bytes(),
        }
    }

    /// Sends the document's own triples, to the default graph as TrustGraph's librarian does.
    pub async fn announce_source(
        &self,
        outputs: &Outputs,
        source: &Metadata,
    ) -> Result<(), BusError> {
        self.triples.send_all(self.triples_bodies(source, outputs.source_triples(), None)).await
    }

    /// Sends every entity's provenance and then its text, in the document's order.
    pub async fn publish(
        &self,
        outputs: &Outputs,
        source: &Metadata,
        started_at: &str,
    ) -> Result<(), BusError> {
        let notes = self.triples_bodies(source, outputs.note_triples(), Some(SOURCE_GRAPH));
        self.triples.send_all(notes).await?;
        let entities = outputs.entities();
        for window in entities.chunks(SEND_WINDOW) {
            let (mut provenance, mut texts) = (Vec::new(), Vec::new());
            for entity in window {
                let metadata = Metadata { id: entity.id().to_owned(), ..source.clone() };
                let triples = outputs.triples(entity, Some(started_at));
                provenance.extend(self.triples_bodies(&metadata, triples, Some(SOURCE_GRAPH)));
                texts.extend(self.text_body(entity, metadata));
            }
            self.triples.send_all(provenance).await?;
            self.text.send_all(texts).await?;
        }
        Ok(())
    }

    fn text_body(&self, entity: &Entity, metadata: Metadata) -> Option<Vec<u8>> {
        let document_id = entity.id();
        match (entity, self.mode) {
            (Entity::Page(page), ChunkingMode::Page) => {
                let message = TextDocument { metadata, text: &page.text, document_id };
                let body = wire::encode(&message);
                let fits = body.len() <= self.max_bytes;
                // Given no text, TrustGraph's chunker fetches the page from the librarian.
                Some(if fits { body } else { wire::encode(&TextDocument { text: "", ..message }) })
            }
            (Entity::Chunk(chunk), _) => {
                let (chunk, attributes) = (&chunk.embed_text, chunk.attributes());
                Some(wire::encode(&Chunk { metadata, chunk, document_id, attributes }))
            }
            (Entity::Page(_), ChunkingMode::Hybrid) | (Entity::Image(_) | Entity::Table(_), _) => {
                None
            }
        }
    }

    fn triples_bodies(
        &self,
        metadata: &Metadata,
        triples: Vec<oxrdf::Triple>,
        graph: Option<&'static str>,
    ) -> Vec<Vec<u8>> {
        let triples: Vec<_> = triples.into_iter().map(|it| Triple::new(it, graph)).collect();
        split_to_fit(metadata, &triples, self.max_bytes)
    }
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
