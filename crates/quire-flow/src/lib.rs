//! Quire on a message bus, speaking TrustGraph's protocol.
//!
//! A [`Processor`] runs flows: those that TrustGraph's config service lists, or a single one that is
//! given outright. An input is acknowledged only once its outputs, or its failure record, are
//! confirmed. This crate never parses a document.

mod backoff;
pub mod bus;
mod config;
mod failure;
mod flow;
mod librarian;
mod metrics;
mod pipeline;
mod processor;
mod publish;
mod requester;
mod routes;
mod submit;
pub mod wire;

pub use metrics::Metrics;
pub use processor::{Processor, Settings};
pub use routes::Routes;
pub use submit::{Destination, SubmitError, Submitter};
