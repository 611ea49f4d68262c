//! Why a connection was refused. The library returns one error for a bad token, a bad certificate
//! and all else, and tells the cause only to the `log` facade.

use std::sync::{Mutex, PoisonError};

use crate::bus::BusError;

/// The library's error, and the start of the line that it logs just before.
const VAGUE_ERROR: &str = "fatal error when connecting";
const TELLING_LINE: &str = "connection error, not retryable";

struct LastCause(Mutex<Option<String>>);

static LAST_CAUSE: LastCause = LastCause(Mutex::new(None));

impl log::Log for LastCause {
    fn enabled(&self, about: &log::Metadata) -> bool {
        about.level() == log::Level::Error && about.target() == "pulsar::connection"
    }

    fn log(&self, record: &log::Record) {
        let line = self.enabled(record.metadata()).then(|| record.args().to_string());
        if let Some(cause) = line.as_deref().and_then(|line| line.strip_prefix(TELLING_LINE)) {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) =
                Some(cause.trim_matches([':', ' ']).to_owned());
        }
    }

    fn flush(&self) {}
}

/// A program that has a logger of its own gets the line there.
pub(super) fn start_listening() {
    if log::set_logger(&LAST_CAUSE).is_ok() {
        log::set_max_level(log::LevelFilter::Error);
    }
}

impl From<pulsar::Error> for BusError {
    fn from(error: pulsar::Error) -> Self {
        let error = error.to_string();
        let cause = LAST_CAUSE.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Self::Unavailable(match cause.filter(|_| error.contains(VAGUE_ERROR)) {
            Some(cause) if cause.contains("AuthenticationError") => {
                "it refused the token, or wants one; see --pulsar-api-key".to_owned()
            }
            Some(cause) if cause.contains("InvalidCertificate") => {
                format!("its certificate is not trusted; see --pulsar-ca-file: {cause}")
            }
            Some(cause) => cause,
            None => error,
        })
    }
}
