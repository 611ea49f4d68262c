//! Sends a large reply piece by piece, so that a client that stops reading cannot keep its memory.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::header;
use axum::response::Response;
use bytes::Bytes;
use tokio::sync::mpsc;

use crate::pace::Pace;
use crate::service::{Service, Shared};

/// A reply of this size fits in a connection's own buffers.
const PIECE_BYTES: usize = 128 * 1024;

pub(crate) async fn in_pieces(State(service): Shared, response: Response) -> Response {
    let length = response.body().size_hint().lower();
    if length <= PIECE_BYTES as u64 {
        return response;
    }
    let (mut head, body) = response.into_parts();
    // By the length a client knows a reply that was cut short.
    head.headers.insert(header::CONTENT_LENGTH, length.into());
    let (sender, mut receiver) = mpsc::channel(1);
    tokio::spawn(send(service, body, sender));
    let pieces = futures::stream::poll_fn(move |context| receiver.poll_recv(context));
    Response::from_parts(head, Body::from_stream(pieces))
}

async fn send(service: Arc<Service>, body: Body, sender: mpsc::Sender<Result<Bytes, Infallible>>) {
    let Ok(whole) = axum::body::to_bytes(body, usize::MAX).await else { return };
    let mut pace = Pace::new(&service.memory, "reply");
    for piece in whole.chunks(PIECE_BYTES) {
        // A slice would keep the whole reply in memory for as long as the connection holds it.
        let copy = Bytes::copy_from_slice(piece);
        let Some(Ok(())) = pace.wait(whole.len() as u64, sender.send(Ok(copy))).await else {
            return;
        };
        pace.count(piece.len());
    }
}
