//! What a long job says on standard error: a bar on a terminal, and warnings and failures anywhere.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use quire_engine::Warning;

/// The clock moves on even while one long scan is read.
const TICK: Duration = Duration::from_millis(250);

pub struct Progress(ProgressBar);

impl Progress {
    /// With no `doing`, there is no bar.
    pub fn new(doing: Option<&'static str>, files: usize) -> Self {
        let Some(doing) = doing else { return Self(ProgressBar::hidden()) };
        let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            _ = write!(out, "{:.1}", state.per_sec())
        };
        let style = ProgressStyle::with_template(
            "{msg} {wide_bar} {pos}/{len}, {rate} a second, {eta} left",
        );
        let bar = ProgressBar::new(files as u64)
            .with_style(style.expect("a valid template").with_key("rate", rate))
            .with_message(doing)
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(TICK);
        }
        Self(bar)
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    pub fn warn(&self, file: impl Display, warnings: &[Warning]) {
        warnings.iter().for_each(|warning| self.say(&file, format_args!("warning: {warning}")));
    }

    pub fn say(&self, file: impl Display, what: impl Display) {
        // Nobody reading is no reason to stop.
        let _ = self.0.suspend(|| writeln!(std::io::stderr(), "quire: {file}: {what:#}"));
    }
}
