//! Why nothing useful came out of a document.

use serde::{Deserialize, Serialize};

/// The kinds of failure. Their names appear in failure records and metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Corrupt,
    Encrypted,
    Empty,
    UnknownFormat,
    Limit,
    Crash,
    Timeout,
    OutOfMemory,
    /// Our fault and not the document's, so worth another try.
    Unavailable,
}

impl Cause {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Corrupt => "corrupt",
            Self::Encrypted => "encrypted",
            Self::Empty => "empty",
            Self::UnknownFormat => "unknown-format",
            Self::Limit => "limit",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::OutOfMemory => "out-of-memory",
            Self::Unavailable => "unavailable",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }

    pub fn corrupt(detail: impl std::fmt::Display) -> Self {
        Self::new(Cause::Corrupt, format!("the file is damaged: {detail}"))
    }

    pub fn encrypted() -> Self {
        Self::new(
            Cause::Encrypted,
            "the file is encrypted and needs a password; save a copy without one",
        )
    }
}
