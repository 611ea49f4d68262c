//! Sends log lines to Loki, with TrustGraph's labels. A Loki that is absent or slow costs only those lines.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

const MOST_WAITING_LINES: usize = 1000;
const TIMEOUT: Duration = Duration::from_secs(5);
/// How long lines are dropped after a failure, at first and at most.
const FIRST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// How long the last lines may hold up an exit.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct LokiOptions {
    /// Send logs to Loki too, if it is there (the default)
    #[arg(long, overrides_with = "no_loki_enabled")]
    loki_enabled: bool,
    #[arg(long, overrides_with = "loki_enabled")]
    no_loki_enabled: bool,
    #[arg(long, env = "LOKI_URL", hide_env_values = true, value_name = "URL")]
    #[arg(default_value = "http://loki:3100/loki/api/v1/push")]
    loki_url: String,
    #[arg(long, env = "LOKI_USERNAME", value_name = "NAME")]
    loki_username: Option<String>,
    #[arg(
        long,
        env = "LOKI_PASSWORD",
        hide_env_values = true,
        value_name = "SECRET",
        allow_hyphen_values = true
    )]
    loki_password: Option<String>,
}

enum Entry {
    Stream(Value),
    /// Dropped, which its other end sees, once all before it is sent.
    Flush {
        _done: SyncSender<()>,
    },
}

#[derive(Clone)]
pub struct Loki {
    entries: SyncSender<Entry>,
    processor: String,
    instance: String,
}

impl LokiOptions {
    pub fn start(&self, processor: &str) -> Option<Loki> {
        if self.no_loki_enabled {
            return None;
        }
        let credentials = self.loki_username.as_ref().zip(self.loki_password.as_ref());
        let authorization = credentials.map(|(name, password)| {
            format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{password}")))
        });
        let url = self.loki_url.clone();
        let (entries, waiting) = sync_channel(MOST_WAITING_LINES);
        std::thread::spawn(move || send_all(&url, authorization.as_deref(), &waiting));
        let instance = format!("{:08x}", uuid::Uuid::new_v4().as_fields().0);
        Some(Loki { entries, processor: processor.to_owned(), instance })
    }
}

impl Loki {
    pub fn push(&self, time: DateTime<Utc>, level: &str, line: String) {
        let labels = json!({"instance": self.instance, "severity": level.to_lowercase(), "processor": self.processor});
        let nanoseconds = time.timestamp_nanos_opt().unwrap_or_default().to_string();
        let _ = self
            .entries
            .try_send(Entry::Stream(json!({"stream": labels, "values": [[nanoseconds, line]]})));
    }

    pub fn flush(&self) {
        let (_done, sent) = sync_channel(0);
        let _ = self.entries.try_send(Entry::Flush { _done });
        let _ = sent.recv_timeout(FLUSH_TIMEOUT);
    }
}

fn send_all(url: &str, authorization: Option<&str>, waiting: &Receiver<Entry>) {
    let Ok(client) = crate::http::client(url, TIMEOUT) else { return };
    let mut pause = FIRST_PAUSE;
    let mut resume = Instant::now();
    while let Ok(first) = waiting.recv() {
        let batch: Vec<Entry> =
            [first].into_iter().chain(waiting.try_iter().take(MOST_WAITING_LINES)).collect();
        let streams: Vec<_> = batch
            .iter()
            .filter_map(|entry| if let Entry::Stream(stream) = entry { Some(stream) } else { None })
            .collect();
        if streams.is_empty() || Instant::now() < resume {
            continue;
        }
        let mut request = client.post(url).header("Content-Type", "application/json");
        if let Some(authorization) = authorization {
            request = request.header("Authorization", authorization);
        }
        let response = request.body(json!({"streams": streams}).to_string()).send();
        match response.and_then(reqwest::blocking::Response::error_for_status) {
            Ok(_) => pause = FIRST_PAUSE,
            Err(_) => {
                resume = Instant::now() + pause;
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        }
    }
}
