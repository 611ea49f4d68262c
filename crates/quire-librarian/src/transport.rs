//! Which of a bucket's requests are sent again: all that got no whole reply.
//!
//! `object_store` repeats what is answered 5xx, but not a write that is reset, nor a listing that
//! is cut short. Here those become errors that it does repeat. So any request may take effect
//! twice, and its sender must allow for that, or use [`sent_once`].

use std::error::Error;
use std::io::{self, ErrorKind};
use std::time::Duration;

use async_trait::async_trait;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use reqwest::StatusCode;
use reqwest::header::{CONTENT_LENGTH, ETAG};

/// The least that S3 takes as a part of an upload. No request carries more, since each has 30 s.
pub(crate) const REQUEST_BYTES: usize = 5 << 20;

/// The kind of error after which `object_store` sends any request again.
const REPEATED: HttpErrorKind = HttpErrorKind::Request;
/// The kind after which it sends none again.
pub(crate) const FINAL: HttpErrorKind = HttpErrorKind::Unknown;

/// As a request's extension, it shortens the wait for each reply.
#[derive(Clone, Copy)]
pub(crate) struct Timeout(pub Duration);

tokio::task_local! {
    /// A deletion takes no extensions, so this is how it is told.
    static SENT_ONCE: ();
}

/// Fails rather than repeat a request that may have taken effect.
pub(crate) async fn sent_once<T>(request: impl Future<Output = T>) -> T {
    SENT_ONCE.scope((), request).await
}

#[derive(Debug)]
pub(crate) struct Transport(HttpClient);

impl Transport {
    pub fn new(options: &ClientOptions) -> object_store::Result<Self> {
        ReqwestConnector::default().connect(options).map(Self)
    }

    async fn whole_reply(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let reply = self.0.execute(request).await?;
        if is_long_file(&reply) {
            return Ok(reply);
        }
        let (head, body) = reply.into_parts();
        let body = body.bytes().await?;
        if head.status == StatusCode::BAD_REQUEST && tells_of_cut_request(&body) {
            return Err(HttpError::new_boxed(REPEATED, "the request did not arrive whole".into()));
        }
        Ok(HttpResponse::from_parts(head, body.into()))
    }
}

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let timeout = request.extensions().get().map_or(Duration::MAX, |Timeout(wait)| *wait);
        let reply = tokio::time::timeout(timeout, self.whole_reply(request)).await;
        let reply = reply.unwrap_or_else(|_| {
            Err(HttpError::new(HttpErrorKind::Timeout, io::Error::from(ErrorKind::TimedOut)))
        });
        let is_sent_once = SENT_ONCE.try_with(|()| ()).is_ok();
        match reply {
            Ok(reply) if is_sent_once && reply.status().is_server_error() => {
                Err(HttpError::new_boxed(FINAL, reply.status().to_string().into()))
            }
            Ok(reply) => Ok(reply),
            Err(error) => {
                let kind = if is_sent_once || is_misconfigured(&error) { FINAL } else { REPEATED };
                Err(HttpError::new_boxed(kind, root_cause(&error).into()))
            }
        }
    }
}

/// `object_store` goes on with such a reply from where it was cut, which a slow link needs.
fn is_long_file(reply: &HttpResponse) -> bool {
    let length = reply.headers().get(CONTENT_LENGTH);
    let bytes = length.and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    reply.headers().contains_key(ETAG) && bytes.is_some_and(|bytes| bytes > REQUEST_BYTES)
}

/// S3 blames the sender when a request's body stalls or ends early.
fn tells_of_cut_request(error: &[u8]) -> bool {
    let error = String::from_utf8_lossy(error);
    ["<Code>RequestTimeout<", "<Code>IncompleteBody<"].iter().any(|code| error.contains(code))
}

/// As when the endpoint has no TLS, and that is not allowed.
fn is_misconfigured(error: &HttpError) -> bool {
    error.source().and_then(|cause| cause.downcast_ref()).is_some_and(reqwest::Error::is_builder)
}

/// The outer errors say only that a request failed.
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
