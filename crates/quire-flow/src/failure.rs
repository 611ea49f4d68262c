//! Tells a bad document from a bad minute.

use quire_engine::{Cause, Failure, LibrarianError};

use crate::bus::BusError;

/// Bytes of an explanation that are kept. A parser's error may quote any amount of its input.
const MAX_EXPLANATION_BYTES: usize = 2000;

/// Why a document was not finished.
#[derive(Debug)]
pub(crate) enum Setback {
    /// Trying again would end the same way.
    Rejected(Rejection),
    /// A service is down. Nothing is acknowledged meanwhile.
    Outage(String),
}

impl Setback {
    /// The reason to wait and try again, unless the document is rejected.
    pub fn into_outage(self) -> Result<String, Rejection> {
        match self {
            Self::Outage(reason) => Ok(reason),
            Self::Rejected(rejection) => Err(rejection),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Rejection {
    pub cause: &'static str,
    pub message: String,
    /// Whether the librarian knows of it.
    pub is_recorded: bool,
}

impl Rejection {
    pub fn new(cause: &'static str, message: impl ToString) -> Self {
        let mut message = message.to_string();
        message.truncate(message.floor_char_boundary(MAX_EXPLANATION_BYTES));
        Self { cause, message, is_recorded: false }
    }

    pub fn malformed(message: impl ToString) -> Self {
        Self::new("malformed", message)
    }

    /// The engine has no causes for a message's own faults, so the nearest stands in.
    pub fn as_failure(&self) -> Failure {
        let cause = if self.cause == Cause::Limit.as_str() { Cause::Limit } else { Cause::Corrupt };
        Failure::new(cause, format!("its message was rejected as {}: {}", self.cause, self.message))
    }
}

impl From<Failure> for Rejection {
    fn from(failure: Failure) -> Self {
        Self::new(failure.cause.as_str(), failure.message)
    }
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        match failure.cause {
            Cause::Unavailable => Self::Outage(failure.message),
            _ => Self::Rejected(failure.into()),
        }
    }
}

impl From<LibrarianError> for Setback {
    fn from(error: LibrarianError) -> Self {
        let rejected =
            |cause, why| Self::Rejected(Rejection::new(cause, format!("the librarian: {why}")));
        match error {
            LibrarianError::NotFound(why) => rejected("not-found", why),
            LibrarianError::Refused(why) => rejected("refused", why),
            LibrarianError::Unavailable(why) => {
                Self::Outage(format!("the librarian is unavailable: {why}"))
            }
        }
    }
}

impl From<BusError> for Setback {
    fn from(error: BusError) -> Self {
        match error {
            BusError::TooLarge { .. } => {
                Self::Rejected(Rejection::new(Cause::Limit.as_str(), error))
            }
            _ => Self::Outage(error.to_string()),
        }
    }
}
