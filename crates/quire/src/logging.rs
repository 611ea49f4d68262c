//! Log lines: in the form of TrustGraph's processors, or as JSON; to standard error, and to Loki.

use std::fmt;
use std::io::Write as _;

use serde_json::{Map, Value, json};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;

use crate::loki::Loki;
use crate::terminal;

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "UPPER")]
enum Level {
    Debug,
    Info,
    Warning,
    Error,
    Critical,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Plain,
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Logs")]
pub struct LogOptions {
    #[arg(short, long, ignore_case = true, default_value = "INFO")]
    log_level: Level,
    #[arg(long, env = "QUIRE_LOG_FORMAT", ignore_case = true, default_value = "plain")]
    log_format: Format,
}

impl LogOptions {
    pub fn start(&self, processor: &str, loki: Option<Loki>) {
        let level = match self.log_level {
            Level::Debug => LevelFilter::DEBUG,
            Level::Info => LevelFilter::INFO,
            Level::Warning => LevelFilter::WARN,
            Level::Error => LevelFilter::ERROR,
            // Only what ends the process is critical, and that is printed in any case.
            Level::Critical => LevelFilter::OFF,
        };
        let lines = Lines { processor: processor.to_owned(), format: self.log_format, loki };
        // Only our own crates: libraries log whole requests, credentials included.
        let ours = Targets::new().with_target("quire", level);
        let subscriber = tracing_subscriber::registry().with(lines).with(ours);
        tracing::subscriber::set_global_default(subscriber).expect("logging starts once");
    }
}

struct Lines {
    processor: String,
    format: Format,
    loki: Option<Loki>,
}

/// What a span says of the lines within it: their workspace, flow or document.
#[derive(Default)]
struct Fields(Map<String, Value>);

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().to_owned(), value.into());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Lines {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<S>) {
        self.on_record(id, &Record::new(attributes.values()), context);
    }

    fn on_record(&self, id: &Id, values: &Record, context: Context<S>) {
        let Some(span) = context.span(id) else { return };
        let mut extensions = span.extensions_mut();
        let mut fields = extensions.remove::<Fields>().unwrap_or_default();
        values.record(&mut fields);
        extensions.insert(fields);
    }

    fn on_event(&self, event: &Event, context: Context<S>) {
        let time = chrono::Utc::now();
        let processor = &self.processor;
        let mut text = String::new();
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| text += &format!("{value:?}"));
        let level = match *event.metadata().level() {
            tracing::Level::WARN => "WARNING",
            other => other.as_str(),
        };
        let line = match self.format {
            Format::Plain => {
                let time = time.format("%Y-%m-%d %H:%M:%S,%3f");
                terminal::line(format_args!("{time} - {processor} - {level} - {text}"))
            }
            Format::Json => {
                let time = time.to_rfc3339();
                let mut line =
                    json!({"time": time, "processor": processor, "level": level, "message": text});
                for span in context.event_scope(event).into_iter().flatten() {
                    for (name, value) in
                        span.extensions().get::<Fields>().iter().flat_map(|fields| &fields.0)
                    {
                        line[name] = value.clone();
                    }
                }
                terminal::escaped(&line.to_string()).into_owned()
            }
        };
        let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
        if let Some(loki) = &self.loki {
            loki.push(time, level, line);
        }
    }
}
