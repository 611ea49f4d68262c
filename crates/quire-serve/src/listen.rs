//! Accepts connections. Axum's own loop would keep a silent one for ever.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::{Listener, ListenerExt};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::watch;

/// A connection that sends no request for this long is closed. Proxies close theirs within a minute.
const IDLE_TIME: Duration = Duration::from_secs(75);

/// A reply's last packet otherwise waits 40 ms for the acknowledgement of its first.
pub fn without_delay(listener: TcpListener) -> impl Listener {
    listener.tap_io(|connection| drop(connection.set_nodelay(true)))
}

/// Serves until `stop`, and then until the requests in hand are answered.
pub async fn accept(mut listener: impl Listener, routes: Router, stop: impl Future<Output = ()>) {
    let closing = watch::Sender::new(());
    let mut stop = pin!(stop);
    loop {
        let (connection, _) = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let service = TowerToHyperService::new(routes.clone());
        let mut closing = closing.subscribe();
        tokio::spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIME);
            let served = http.serve_connection(TokioIo::new(connection), service).with_upgrades();
            let mut served = pin!(served);
            tokio::select! {
                _ = served.as_mut() => return,
                _ = closing.changed() => served.as_mut().graceful_shutdown(),
            }
            // A client that has gone is no fault of ours.
            drop(served.await);
        });
    }
    drop(listener);
    closing.send_replace(());
    closing.closed().await;
}
