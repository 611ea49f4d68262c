//! The Python decoder's Prometheus metrics, under the same names.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{
    HistogramOpts, HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, TextEncoder,
};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

/// Seconds. The Python decoder's buckets, so that its dashboards keep their meaning.
const DURATION_BUCKETS: [f64; 9] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0];
/// A scrape that takes longer is dropped, so that idle connections do not pile up.
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(10);
/// Bytes of a request that are read. A scraper's headers are far shorter.
const MAX_REQUEST_BYTES: u64 = 16 * 1024;
/// The pause after a failed accept, which would fail again at once if descriptors ran out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub struct Metrics {
    registry: Registry,
    processed: IntCounterVec,
    durations: HistogramVec,
    rate_limits: IntCounterVec,
    consumer_states: IntGaugeVec,
    sent: IntCounterVec,
    config_version: IntGauge,
}

impl Metrics {
    /// `settings` become the labels of `tg_processor_info`, so they must hold no secret.
    pub fn new(processor: &str, settings: &[(&str, String)]) -> prometheus::Result<Self> {
        let labels = HashMap::from([("processor".to_owned(), processor.to_owned())]);
        let registry = Registry::new_custom(None, Some(labels))?;
        let counter = |name: &str, help: &str, labels: &[&str]| {
            register(&registry, IntCounterVec::new(Opts::new(name, help), labels)?)
        };
        let info = settings
            .iter()
            .fold(Opts::new("tg_processor_info", "Settings"), |info, (name, value)| {
                info.const_label(*name, value)
            });
        register(&registry, IntGauge::with_opts(info)?)?.set(1);
        let durations =
            HistogramOpts::new("tg_consumer_request_duration_seconds", "Time spent on an input")
                .buckets(DURATION_BUCKETS.into());
        let states = Opts::new("tg_consumer_state", "Whether a flow is subscribed to its input");
        let states = IntGaugeVec::new(states, &["consumer", "tg_consumer_state"])?;
        let version = IntGauge::new("tg_config_version", "The config version last applied")?;
        Ok(Self {
            processed: counter("tg_consumer_processing_total", "Inputs", &["consumer", "status"])?,
            rate_limits: counter("tg_consumer_rate_limit_total", "Always 0", &["consumer"])?,
            sent: counter("tg_producer_messages_total", "Confirmed messages", &["producer"])?,
            durations: register(&registry, HistogramVec::new(durations, &["consumer"])?)?,
            consumer_states: register(&registry, states)?,
            config_version: register(&registry, version)?,
            registry,
        })
    }

    pub(crate) fn processed(&self, queue: &str, is_ok: bool, duration: Duration) {
        self.processed.with_label_values(&[queue, if is_ok { "ok" } else { "error" }]).inc();
        self.durations.with_label_values(&[queue]).observe(duration.as_secs_f64());
    }

    pub(crate) fn sent(&self, queue: &str) {
        self.sent.with_label_values(&[queue]).inc();
    }

    pub(crate) fn consumer_state(&self, queue: &str, is_running: bool) {
        self.consumer_states.with_label_values(&[queue, "running"]).set(is_running.into());
        self.consumer_states.with_label_values(&[queue, "stopped"]).set((!is_running).into());
        // The stock dashboards expect the series to exist.
        self.rate_limits.with_label_values(&[queue]);
    }

    pub(crate) fn config_applied(&self, version: i64) {
        self.config_version.set(version);
    }

    /// Answers `GET /metrics`, for ever.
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
                let text = TextEncoder::new().encode_to_string(&self.registry.gather());
                ("200 OK", text.map_err(std::io::Error::other)?)
            }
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

fn register<M: Collector + Clone + 'static>(
    registry: &Registry,
    metric: M,
) -> prometheus::Result<M> {
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}
