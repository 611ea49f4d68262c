//! What a job answers with.

use std::sync::Arc;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use quire_engine::{Options, Source};

use crate::memory::Held;

#[derive(Clone)]
pub(crate) struct Reply {
    pub body: Bytes,
    pub is_zip: bool,
    pub drawable: Option<Arc<Drawable>>,
}

/// A source that stays with its result, so that its pages can be drawn when they are wanted.
pub(crate) struct Drawable {
    pub source: Source,
    pub options: Options,
    pub held: Held,
}

impl Reply {
    pub fn json(body: Bytes) -> Self {
        Self { body, is_zip: false, drawable: None }
    }

    pub fn held_bytes(&self) -> u64 {
        self.body.len() as u64 + self.drawable.as_ref().map_or(0, |kept| kept.held.bytes())
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let mime = if self.is_zip { "application/zip" } else { "application/json" };
        let name = [(header::CONTENT_DISPOSITION, "attachment; filename=\"converted_docs.zip\"")];
        ([(header::CONTENT_TYPE, mime)], self.is_zip.then_some(name), self.body).into_response()
    }
}
