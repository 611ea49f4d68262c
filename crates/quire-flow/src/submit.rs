//! Sends documents to a processor's input.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use quire_engine::Source;

use crate::bus::{Bus, BusError, Properties, Publisher};
use crate::config::ConfigClient;
use crate::routes::{FlowName, standalone_subscription};
use crate::wire::{self, Document, FlowConfig, Metadata};

/// The longest wait for one config reply. Somebody is waiting at a terminal.
const CONFIG_TIMEOUT: Duration = Duration::from_secs(6);

pub enum Destination {
    /// The input of a processor that runs with no TrustGraph.
    Standalone { queue: String },
    /// A flow in TrustGraph's config.
    TrustGraph { workspace: String, flow: String },
}

#[derive(Debug, thiserror::Error)]
pub enum SubmitError {
    #[error(transparent)]
    Bus(#[from] BusError),
    #[error("TrustGraph's config service: {0}")]
    Config(String),
}

pub struct Submitter {
    input: Box<dyn Publisher>,
    collection: String,
    /// Sent with every document.
    pub properties: Properties,
}

impl Submitter {
    /// Creates the processor's subscription if need be, so that documents wait for it to start.
    pub async fn connect(
        bus: Arc<dyn Bus>,
        processor: &str,
        destination: Destination,
        collection: String,
    ) -> Result<Self, SubmitError> {
        let (queue, subscription) = match destination {
            Destination::Standalone { queue } => (queue, standalone_subscription(processor)),
            Destination::TrustGraph { workspace, flow } => {
                let name = FlowName { workspace, flow };
                let queue = input_queue(bus.clone(), processor, &name).await?;
                (queue, name.subscription(processor, "input"))
            }
        };
        bus.keep_for(&queue, &subscription).await?;
        Ok(Self { input: bus.lasting_publisher(&queue), collection, properties: Properties::new() })
    }

    /// Sends the document inside its message.
    pub async fn send_inline(&self, source: &Source) -> Result<(), BusError> {
        let document = Document {
            data: BASE64_STANDARD.encode(&source.bytes),
            name: Some(source.name.clone()),
            modified: source.modified.clone(),
            ..self.document(&source.id)
        };
        self.send(&document).await
    }

    /// Sends the id of a document that the processor's librarian holds.
    pub async fn send_reference(&self, id: &str) -> Result<(), BusError> {
        let document = Document { document_id: id.to_owned(), ..self.document(id) };
        self.send(&document).await
    }

    async fn send(&self, document: &Document) -> Result<(), BusError> {
        let key = Some(document.metadata.id.as_str());
        self.input.send(wire::encode(document), self.properties.clone(), key).await
    }

    fn document(&self, id: &str) -> Document {
        let collection = self.collection.clone();
        let metadata = Metadata { id: id.to_owned(), root: id.to_owned(), collection };
        Document { metadata, ..Document::default() }
    }
}

async fn input_queue(
    bus: Arc<dyn Bus>,
    processor: &str,
    name: &FlowName,
) -> Result<String, SubmitError> {
    let flows = ConfigClient::new(bus, CONFIG_TIMEOUT)
        .flows(&name.workspace, processor)
        .await
        .map_err(|error| SubmitError::Config(error.to_string()))?;
    flows
        .get(&name.flow)
        .and_then(|value| wire::decode::<FlowConfig>(value.as_bytes()).ok())
        .and_then(|mut config| config.topics.remove("input"))
        .ok_or_else(|| SubmitError::Config(format!("there is no {name} for {processor:?}")))
}
