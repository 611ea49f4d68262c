//! What a long job says on standard error: a bar on a terminal, and warnings and failures anywhere.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use quire_engine::{Control, Warning};

use crate::terminal;

/// The clock moves on even while one long scan is read.
const TICK: Duration = Duration::from_millis(250);
/// The prefix is the page that a long document has reached.
const TEMPLATE: &str = "{msg} {wide_bar} {pos}/{len}, {rate} a second, {eta} left{prefix}";
/// Shorter documents would only make the line flicker.
const LEAST_PAGES_SHOWN: u32 = 10;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn without_bar() -> Self {
        Self(ProgressBar::hidden())
    }

    /// The bar shows from the first [`begin`](Self::begin) until this is dropped.
    pub fn with_bar() -> Self {
        let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            _ = write!(out, "{:.1}", state.per_sec());
        };
        let style = ProgressStyle::with_template(TEMPLATE).expect("a valid template");
        let bar = ProgressBar::new(0).with_style(style.with_key("rate", rate));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn begin(&self, doing: &'static str, files: usize) {
        self.0.set_message(doing);
        self.0.set_length(files as u64);
        self.0.reset();
        if !self.0.is_hidden() {
            self.0.enable_steady_tick(TICK);
        }
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    /// A control that shows how far the reading of a long file has come.
    pub fn control_for(&self, file: &Path) -> Control {
        if self.0.is_hidden() {
            return Control::default();
        }
        let bar = self.0.clone();
        let name = terminal::line(file.file_name().unwrap_or_default().display());
        Control::default().on_progress(move |progress| {
            let quire_engine::Progress { pages_read, pages, .. } = progress;
            if pages < LEAST_PAGES_SHOWN {
                return;
            }
            if pages_read < pages {
                bar.set_prefix(format!("; {name:.24}: {pages_read}/{pages} pages"));
            } else {
                bar.set_prefix("");
            }
        })
    }

    pub fn warn(&self, file: impl Display, warnings: &[Warning]) {
        for warning in warnings {
            self.say(&file, format_args!("warning: {warning}"));
        }
    }

    pub fn say(&self, file: impl Display, what: impl Display) {
        self.0.suspend(|| eprintln!("quire: {file}: {what:#}"));
    }
}
