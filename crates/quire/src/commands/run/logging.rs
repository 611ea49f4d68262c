//! Log lines in the form of TrustGraph's processors: `2026-01-31 17:26:34,110 - id - INFO - text`.

use std::fmt;

use tracing::{Event, Subscriber};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "UPPER")]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
    Critical,
}

pub fn start(processor: &str, level: Level) {
    let level = match level {
        Level::Debug => LevelFilter::DEBUG,
        Level::Info => LevelFilter::INFO,
        Level::Warning => LevelFilter::WARN,
        Level::Error => LevelFilter::ERROR,
        // Only what ends the process is critical, and that is printed in any case.
        Level::Critical => LevelFilter::OFF,
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .event_format(Line { processor: processor.to_owned() });
    // Only our own crates: libraries log whole requests, credentials included.
    let ours = Targets::new().with_target("quire", level);
    let subscriber = tracing_subscriber::registry().with(lines).with(ours);
    tracing::subscriber::set_global_default(subscriber).expect("logging starts once");
}

struct Line {
    processor: String,
}

impl<S, N> FormatEvent<S, N> for Line
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<S, N>,
        mut writer: Writer,
        event: &Event,
    ) -> fmt::Result {
        let time = chrono::Utc::now().format("%Y-%m-%d %H:%M:%S,%3f");
        let level = match *event.metadata().level() {
            tracing::Level::WARN => "WARNING",
            other => other.as_str(),
        };
        let mut text = String::new();
        context.format_fields(Writer::new(&mut text), event)?;
        // A document's words must not pass for a log line of their own.
        let text = text.replace(['\n', '\r'], " ");
        writeln!(writer, "{time} - {} - {level} - {text}", self.processor)
    }
}
