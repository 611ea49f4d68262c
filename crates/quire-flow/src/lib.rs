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
mod http;
mod job;
mod librarian;
mod metrics;
mod original;
mod pipeline;
mod processor;
mod publish;
mod replay;
mod requester;
mod routes;
mod shared;
mod submit;
pub mod wire;

pub use job::LANGUAGE_PROPERTY;
pub use librarian::max_content_bytes;
pub use metrics::Metrics;
pub use processor::Processor;
pub use replay::{Replay, Replayed};
pub use routes::{Routes, failures_queue};
pub use shared::Settings;
pub use submit::{Destination, SubmitError, Submitter};
