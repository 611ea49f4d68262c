//! The processor's one HTTP port: metrics, and the probes of an orchestrator.

use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::metrics::Metrics;

/// A scrape that takes longer is dropped, so that idle connections do not pile up.
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(10);
/// Bytes of a request that are read. A scraper's headers are far shorter.
const MAX_REQUEST_BYTES: u64 = 16 * 1024;
/// The pause after a failed accept, which would fail again at once if descriptors ran out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

impl Metrics {
    /// Answers `GET` of `/metrics`, `/healthz` and `/readyz`, for ever.
    pub async fn serve(self: Arc<Self>, listener: TcpListener) {
        loop {
            match listener.accept().await {
                Ok((connection, _)) => {
                    let answer = self.clone().answer(connection);
                    tokio::spawn(tokio::time::timeout(SCRAPE_TIMEOUT, answer));
                }
                Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
            }
        }
    }

    async fn answer(self: Arc<Self>, mut connection: TcpStream) -> std::io::Result<()> {
        let mut lines = BufReader::new((&mut connection).take(MAX_REQUEST_BYTES)).lines();
        let request = lines.next_line().await?.unwrap_or_default();
        // Closing with headers unread would reset the connection.
        while lines.next_line().await?.is_some_and(|header| !header.is_empty()) {}
        let (status, body) = match request.split([' ', '?']).collect::<Vec<_>>()[..] {
            ["GET", "/metrics" | "/metrics/" | "/", ..] => {
                ("200 OK", self.text().map_err(std::io::Error::other)?)
            }
            ["GET", "/healthz", ..] => ("200 OK", "alive\n".to_owned()),
            ["GET", "/readyz", ..] if self.is_ready() => ("200 OK", "ready\n".to_owned()),
            ["GET", "/readyz", ..] => ("503 Service Unavailable", "not ready\n".to_owned()),
            _ => ("404 Not Found", String::new()),
        };
        let response = format!(
            "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\
             Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        connection.write_all(response.as_bytes()).await
    }
}
