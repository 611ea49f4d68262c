//! Quire on a message bus, speaking TrustGraph's protocol.
//!
//! A [`Processor`] runs flows: those that TrustGraph's config service lists, or a single one that is
//! given outright. An input is acknowledged only once its outputs, or its failure record, are
//! confirmed. This crate never parses a document.
//!
//! Modules depend one way. `processor` starts a `flow` for each input queue, a flow hands each message
//! to its `pipeline`, and the pipeline calls `converter`, the librarian, `publish` and `report`.

mod attempts;
mod backoff;
pub mod bus;
mod config;
mod converter;
mod failure;
mod flow;
mod in_hand;
mod job;
mod librarian;
mod metrics;
mod original;
mod patience;
mod pipeline;
mod processor;
mod publish;
mod readiness;
mod replay;
mod report;
mod requester;
mod routes;
mod shared;
mod submit;
pub mod wire;

pub use job::LANGUAGE_PROPERTY;
pub use librarian::max_content_bytes;
pub use metrics::Metrics;
pub use original::Unsendable;
pub use processor::Processor;
pub use replay::{Replay, Replayed};
pub use routes::{Routes, failures_queue};
pub use shared::Settings;
pub use submit::{Destination, SubmitError, Submitter};
