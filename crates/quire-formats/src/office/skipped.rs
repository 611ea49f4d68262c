//! `anydoc` tells only the `log` facade what it skipped. This turns those lines into warnings.

use std::cell::RefCell;

use log::{Level, Log, Record};
use quire_document::{Warning, WarningKind};

thread_local! {
    static CAPTURED: RefCell<Vec<Warning>> = const { RefCell::new(Vec::new()) };
}

/// One broken part can repeat its complaint for every row.
const MOST_WARNINGS: usize = 50;

struct Capture;

impl Log for Capture {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("anydoc")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let detail = record.args().to_string();
        let kind = match record.level() {
            _ if detail.starts_with("skipping") => WarningKind::SkippedContent,
            Level::Warn | Level::Error => WarningKind::Damaged,
            _ => return,
        };
        let warning = Warning::new(kind, detail);
        CAPTURED.with_borrow_mut(|warnings| {
            if warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
                warnings.push(warning);
            }
        });
    }

    fn flush(&self) {}
}

/// A process has one logger, so this captures nothing where another was set first. Workers set none.
pub(super) fn capture<T>(work: impl FnOnce() -> T) -> (T, Vec<Warning>) {
    if log::set_logger(&Capture).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
    CAPTURED.take();
    (work(), CAPTURED.take())
}
