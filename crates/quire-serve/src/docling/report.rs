//! How a document fared, in the words that Docling's client accepts.

use quire_engine::{Cause, Conversion, Failure, Warning, WarningKind};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Report {
    status: &'static str,
    pub errors: Vec<Entry>,
    /// Docling has no such field, and its clients ignore it.
    #[serde(rename = "quire_notes")]
    pub notes: Vec<Entry>,
    timings: Timings,
    confidence: (),
}

#[derive(Serialize)]
struct Timings {}

#[derive(Serialize)]
pub(super) struct Entry {
    component_type: &'static str,
    /// `quire.` and the warning's kind, the failure's cause, or `option`.
    module_name: String,
    pub error_message: String,
    category: &'static str,
    page_no: Option<u32>,
}

impl Report {
    /// Some clients raise on any error, so only what makes a result partial is one.
    /// `unobeyed` says which options were asked for in vain.
    pub fn of(conversion: &Conversion, unobeyed: &[String]) -> Self {
        let is_empty = conversion.text().is_empty();
        let is_error = |warning: &&Warning| {
            warning.is_loss() || (is_empty && warning.kind == WarningKind::NoText)
        };
        let (errors, notes): (Vec<_>, Vec<_>) = conversion.warnings.iter().partition(is_error);
        let status = if conversion.is_partial() { "partial_success" } else { "success" };
        let option = |note: &String| Entry::new("user_input", "option", note, "policy");
        let notes = unobeyed.iter().map(option).chain(notes.into_iter().map(Entry::of)).collect();
        Self { notes, ..Self::new(status, errors.into_iter().map(Entry::of).collect()) }
    }

    pub fn failed(Failure { cause, message }: &Failure) -> Self {
        let (component, category) = match cause {
            Cause::UnknownFormat | Cause::Limit => ("user_input", "policy"),
            Cause::Corrupt | Cause::Encrypted | Cause::Empty => ("user_input", "backend_failure"),
            Cause::Timeout => ("pipeline", "timeout"),
            Cause::OutOfMemory => ("pipeline", "capacity"),
            Cause::Crash | Cause::Unavailable => ("pipeline", "internal"),
        };
        let status = if *cause == Cause::UnknownFormat { "skipped" } else { "failure" };
        Self::new(status, vec![Entry::new(component, cause.as_str(), message, category)])
    }

    fn new(status: &'static str, errors: Vec<Entry>) -> Self {
        Self { status, errors, notes: Vec::new(), timings: Timings {}, confidence: () }
    }
}

impl Entry {
    fn of(warning: &Warning) -> Self {
        let entry =
            Self::new("document_backend", warning.kind.as_str(), &warning.located(), "unknown");
        Self { page_no: warning.page, ..entry }
    }

    fn new(
        component_type: &'static str,
        kind: &str,
        message: &str,
        category: &'static str,
    ) -> Self {
        let module_name = format!("quire.{kind}");
        Self { component_type, module_name, error_message: message.into(), category, page_no: None }
    }
}
