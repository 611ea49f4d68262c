//! Who may call: the key, and other sites' pages.

use std::collections::HashMap;

use axum::extract::{Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::refusal::Refusal;
use crate::service::Shared;
use crate::upload::discard;

pub(crate) async fn require_key(
    State(service): Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if service.settings.api_key.as_ref().is_none_or(|key| carries(&request, key)) {
        return Ok(next.run(request).await);
    }
    discard(request.into_body().into_data_stream());
    Err(Refusal::new(StatusCode::UNAUTHORIZED, "Unauthorized"))
}

fn carries(request: &Request, key: &str) -> bool {
    let headers = request.headers();
    let own = headers.get("x-api-key").map(HeaderValue::as_bytes);
    let authorization = headers.get(header::AUTHORIZATION).map(HeaderValue::as_bytes);
    let bearer = authorization.and_then(bearer_token);
    // A browser's WebSocket can send no header.
    let query = Query::<HashMap<String, String>>::try_from_uri(request.uri()).unwrap_or_default();
    let in_query = query.get("api_key").filter(|_| headers.contains_key(header::UPGRADE));
    let offered = [own, bearer, in_query.map(String::as_bytes)];
    offered.into_iter().flatten().any(|offer| offer.ct_eq(key.as_bytes()).into())
}

/// HTTP lets a scheme's name have any case, and any number of spaces after it.
fn bearer_token(authorization: &[u8]) -> Option<&[u8]> {
    const SCHEME: &[u8] = b"Bearer ";
    let (scheme, token) = authorization.split_at_checked(SCHEME.len())?;
    scheme.eq_ignore_ascii_case(SCHEME).then(|| token.trim_ascii_start())
}

pub(crate) fn cors(origins: &[String]) -> CorsLayer {
    let origins = origins.to_vec();
    let is_listed = move |origin: &HeaderValue, _: &_| {
        origins.iter().any(|listed| listed == "*" || origin == listed)
    };
    CorsLayer::permissive().allow_origin(AllowOrigin::predicate(is_listed))
}
