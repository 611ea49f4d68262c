//! Prints what the engine logs, such as that it cannot confine its workers, for the commands that keep no log.

use std::fmt;

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, SubscriberExt};

pub fn print() {
    let of_engine = Targets::new().with_target("quire_engine", Level::WARN);
    let subscriber = tracing_subscriber::registry().with(Printer).with(of_engine);
    tracing::subscriber::set_global_default(subscriber).expect("logging starts once");
}

struct Printer;

impl<S: Subscriber> Layer<S> for Printer {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        event.record(&mut |_: &Field, message: &dyn fmt::Debug| {
            eprintln!("quire: warning: {message:?}");
        });
    }
}
