//! The page to try a file on. It loads nothing from elsewhere, and calls only our own routes.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::routing::{MethodRouter, get};
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::service::{Service, Shared};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src blob: data:; frame-ancestors 'none'";

pub(crate) fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/", file("text/html; charset=utf-8", include_str!("index.html")))
        .route("/page.css", file("text/css; charset=utf-8", include_str!("page.css")))
        .route("/page.js", file("text/javascript; charset=utf-8", include_str!("page.js")))
        .route("/view.js", file("text/javascript; charset=utf-8", include_str!("view.js")))
        .route("/page.json", get(defaults))
}

fn file(mime: &'static str, content: &'static str) -> MethodRouter<Arc<Service>> {
    let headers = [
        (header::CONTENT_TYPE, mime),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    get((headers, content))
}

/// What the form starts with.
async fn defaults(State(service): Shared) -> Json<Value> {
    let options = &service.defaults;
    Json(json!({
        "needs_key": service.settings.api_key.is_some(),
        "languages": options.languages.join(","),
        "ocr": options.ocr,
        "furniture": options.furniture,
        "chunk_max_tokens": service.engine.budget_for(options).ok().map(|budget| budget.max_tokens),
    }))
}
