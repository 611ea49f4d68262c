//! Metrics and an orchestrator's probes, for the server and for a processor on the bus.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::refusal::Refusal;

const PROMETHEUS_TEXT: &str = "text/plain; version=0.0.4; charset=utf-8";

pub trait Health: Send + Sync + 'static {
    fn is_ready(&self) -> bool;
    /// In Prometheus's text format.
    fn metrics(&self) -> Result<String, String>;
}

/// A processor's routes. Prometheus's Python client, which they replace, also answers at `/`.
pub fn probes(health: Arc<dyn Health>) -> Router {
    let scrape = get(async |State(health): State<Arc<dyn Health>>| metrics(&*health));
    Router::new()
        .route("/", scrape.clone())
        .route("/metrics", scrape.clone())
        .route("/metrics/", scrape)
        .route("/healthz", get("alive\n"))
        .route("/readyz", get(ready))
        .with_state(health)
}

pub(crate) async fn alive() -> Json<Value> {
    Json(json!({"status": "ok"}))
}

pub(crate) fn metrics(health: &dyn Health) -> Result<Response, Refusal> {
    let text = health.metrics().map_err(Refusal::internal)?;
    Ok(([(header::CONTENT_TYPE, PROMETHEUS_TEXT)], text).into_response())
}

async fn ready(State(health): State<Arc<dyn Health>>) -> (StatusCode, &'static str) {
    if health.is_ready() {
        (StatusCode::OK, "ready\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not ready\n")
    }
}
