//! Why a connection was refused. The library returns one error for a bad token, a bad certificate
//! and all else, and tells the cause only to the `log` facade.

use std::sync::{Mutex, PoisonError};

use crate::bus::BusError;

/// The library's error, and the start of the line that it logs just before.
const VAGUE_ERROR: &str = "fatal error when connecting";
const TELLING_LINE: &str = "connection error, not retryable";

static LAST_REFUSAL: Mutex<Option<String>> = Mutex::new(None);

/// A logger for the `log` facade. In a program that sets it, a refused connection's error says why,
/// and ends with the program's own advice.
pub struct RefusalLogger {
    pub token_advice: &'static str,
    pub certificate_advice: &'static str,
}

impl RefusalLogger {
    fn explain(&self, cause: &str) -> String {
        if cause.contains("AuthenticationError") {
            format!("it refused the token, or wants one; {}", self.token_advice)
        } else if cause.contains("certificate verify failed") {
            format!("its certificate is not trusted; {}: {cause}", self.certificate_advice)
        } else {
            cause.to_owned()
        }
    }
}

impl log::Log for RefusalLogger {
    fn enabled(&self, about: &log::Metadata) -> bool {
        about.level() == log::Level::Error && about.target() == "pulsar::connection"
    }

    fn log(&self, record: &log::Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        if let Some(cause) = record.args().to_string().strip_prefix(TELLING_LINE) {
            let refusal = self.explain(cause.trim_matches([':', ' ']));
            *LAST_REFUSAL.lock().unwrap_or_else(PoisonError::into_inner) = Some(refusal);
        }
    }

    fn flush(&self) {}
}

impl From<pulsar::Error> for BusError {
    fn from(error: pulsar::Error) -> Self {
        let error = error.to_string();
        let refusal = LAST_REFUSAL.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Self::Unavailable(refusal.filter(|_| error.contains(VAGUE_ERROR)).unwrap_or(error))
    }
}
