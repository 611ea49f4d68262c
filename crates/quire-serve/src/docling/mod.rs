//! docling-serve's v1: converting and chunking, from uploads and from JSON sources.

mod chunks;
mod convert;
mod document;
mod exports;
mod items;
mod languages;
mod options;
mod pictures;
mod report;
mod request;
mod table;
mod words;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::response::Response;
use axum::routing::post;

use crate::job::{Input, Job, Run};
use crate::refusal::Refusal;
use crate::service::{Service, Shared};
use crate::task_routes::Manner;
pub(crate) use document::DoclingDocument;
use options::Chunker;
pub(crate) use pictures::Pictures;
use request::{Carrier, Order};

pub(crate) const OPERATIONS: [(&str, Option<Chunker>); 3] = [
    ("convert", None),
    ("chunk/hybrid", Some(Chunker::Hybrid)),
    ("chunk/hierarchical", Some(Chunker::Hierarchical)),
];

pub(crate) fn routes() -> Router<Arc<Service>> {
    let mut routes = Router::new();
    for (operation, chunker) in OPERATIONS {
        for (from, carrier) in [("file", Carrier::Form), ("source", Carrier::Json)] {
            for (ending, manner) in Manner::ENDINGS {
                let handler = move |State(service): Shared, request| {
                    handle(service, request, carrier, chunker, manner)
                };
                routes = routes.route(&format!("/v1/{operation}/{from}{ending}"), post(handler));
            }
        }
    }
    routes
}

async fn handle(
    service: Arc<Service>,
    request: Request,
    carrier: Carrier,
    chunker: Option<Chunker>,
    manner: Manner,
) -> Result<Response, Refusal> {
    let Order { inputs, plan, held } = Order::read(&service, request, carrier, chunker).await?;
    let job = Job {
        kind: if chunker.is_some() { "chunk" } else { "convert" },
        documents: inputs.len(),
        has_urls: inputs.iter().any(|input| matches!(input, Input::Remote(_))),
        held,
        work: Box::new(move |run: &Run, _held| match chunker {
            Some(_) => chunks::answer(run, inputs, &plan),
            None => convert::answer(run, inputs, &plan),
        }),
    };
    manner.answer(&service, job).await
}
