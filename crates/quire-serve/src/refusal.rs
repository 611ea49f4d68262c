//! An answer that carries no result, in the shape that FastAPI's clients expect.

use std::{fmt, io};

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use quire_engine::{Cause, Failure};
use serde_json::json;

/// Most documents take less, so room is likely by then.
const RETRY_SECONDS: &str = "2";

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    status: StatusCode,
    message: String,
    /// The option at fault.
    field: Option<String>,
    cause: Option<Cause>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), field: None, cause: None }
    }

    pub fn malformed(why: impl fmt::Display) -> Self {
        Self::unprocessable(format!("the request cannot be read: {why}"))
    }

    pub fn unprocessable(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub fn option(name: &str, why: impl fmt::Display) -> Self {
        Self { field: Some(name.to_owned()), ..Self::unprocessable(format!("{name}: {why}")) }
    }

    pub fn not_found(message: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn busy(message: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }

    pub fn too_large(message: String) -> Self {
        Self { cause: Some(Cause::Limit), ..Self::new(StatusCode::PAYLOAD_TOO_LARGE, message) }
    }

    pub fn internal(why: impl fmt::Display) -> Self {
        tracing::error!("{why}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, why.to_string())
    }

    fn is_busy(&self) -> bool {
        self.status == StatusCode::SERVICE_UNAVAILABLE
    }
}

impl From<Failure> for Refusal {
    fn from(Failure { cause, message }: Failure) -> Self {
        let status = match cause {
            Cause::Timeout => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self { cause: Some(cause), ..Self::new(status, message) }
    }
}

/// A buffer that finds no room says so through `Write`.
impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::internal)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let retry = self.is_busy().then_some([(header::RETRY_AFTER, RETRY_SECONDS)]);
        // FastAPI gives a list for a wrong option, but Docling's client shows only a string.
        let mut body = json!({"detail": self.message});
        if let Some(name) = self.field {
            body["field"] = name.into();
        }
        if let Some(cause) = self.cause {
            body["cause"] = cause.as_str().into();
        }
        (self.status, retry, Json(body)).into_response()
    }
}
