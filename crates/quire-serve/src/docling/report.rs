//! How a document fared, in the words that Docling's client accepts.

use quire_engine::{Cause, Failure, Warning, WarningKind};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Report {
    status: &'static str,
    pub errors: Vec<Entry>,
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
    /// Every warning is listed, since there is no other place for one.
    pub fn of(warnings: &[Warning], notes: &[String]) -> Self {
        let is_loss =
            |warning: &Warning| matches!(warning.kind, WarningKind::Damaged | WarningKind::NoText);
        let status = if warnings.iter().any(is_loss) { "partial_success" } else { "success" };
        let noted = notes.iter().map(|note| Entry::new("user_input", "option", note, "policy"));
        let warned = warnings.iter().map(|warning| Entry {
            page_no: warning.page,
            ..Entry::new("document_backend", warning.kind.as_str(), &warning.located(), "unknown")
        });
        Self::new(status, noted.chain(warned).collect())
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
        Self { status, errors, timings: Timings {}, confidence: () }
    }
}

impl Entry {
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
