//! `anydoc` tells only the `log` facade what it skipped. This turns those lines into warnings,
//! if the owner of the process passes them on.

use std::cell::RefCell;

use log::{Level, LevelFilter, Log, Record};
use quire_document::{Warning, WarningKind};

use crate::left_out;

thread_local! {
    static CAPTURED: RefCell<Vec<Warning>> = const { RefCell::new(Vec::new()) };
}

/// One broken part can repeat its complaint for every row.
const MOST_WARNINGS: usize = 50;

/// A logger that turns what `anydoc` logs into warnings of the document that the same thread is
/// reading. Without it, what is skipped in DOC, PPT, XLS and XLSB goes unreported.
///
/// This crate never installs it. A process with no logger of its own sets it as the global one,
/// and any other may call it from its own.
#[derive(Debug)]
pub struct WarningListener;

impl WarningListener {
    /// The most detailed level that it needs to hear.
    pub const LEVEL: LevelFilter = LevelFilter::Debug;

    pub fn get() -> &'static Self {
        &Self
    }
}

impl Log for WarningListener {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("anydoc")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let detail = record.args().to_string();
        let warning = match record.level() {
            Level::Warn | Level::Error if detail.starts_with("skipping") => Warning::lost(detail),
            Level::Warn | Level::Error => Warning::new(WarningKind::Damaged, detail),
            _ if detail.starts_with("skipping") => left_out::content(detail),
            _ => return,
        };
        CAPTURED.with_borrow_mut(|warnings| {
            if warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
                warnings.push(warning);
            }
        });
    }

    fn flush(&self) {}
}

/// The outcome of `work`, and the warnings that were heard meanwhile.
pub(super) fn capture<T>(work: impl FnOnce() -> T) -> (T, Vec<Warning>) {
    CAPTURED.with_borrow_mut(Vec::clear);
    let outcome = work();
    (outcome, CAPTURED.take())
}
