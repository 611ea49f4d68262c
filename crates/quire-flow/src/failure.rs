//! Tells a bad document from a bad minute, and writes the record of a bad document.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use quire_engine::{Cause, Failure, LibrarianError, content_id, now};

use crate::bus::{BusError, Message};
use crate::wire::{self, FailureRecord, Original};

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

#[derive(Debug)]
pub(crate) struct Rejection {
    pub cause: &'static str,
    pub message: String,
}

impl Rejection {
    pub fn new(cause: &'static str, message: impl ToString) -> Self {
        let mut message = message.to_string();
        message.truncate(message.floor_char_boundary(MAX_EXPLANATION_BYTES));
        Self { cause, message }
    }

    pub fn malformed(message: impl ToString) -> Self {
        Self::new("malformed", message)
    }
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        match failure.cause {
            Cause::Unavailable => Self::Outage(failure.message),
            cause => Self::Rejected(Rejection::new(cause.as_str(), failure.message)),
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

/// Where a rejected input was met.
pub(crate) struct Scene<'a> {
    pub processor: &'a str,
    pub queue: &'a str,
    pub document_id: &'a str,
}

/// The encoded record, with the input inside if the whole fits `max_bytes`.
pub(crate) fn record(
    rejection: Rejection,
    scene: Scene,
    input: &Message,
    max_bytes: usize,
) -> Vec<u8> {
    let text = str::from_utf8(&input.body).ok();
    let mut record = FailureRecord {
        cause: rejection.cause,
        message: rejection.message,
        document_id: scene.document_id.to_owned(),
        processor: scene.processor.to_owned(),
        queue: scene.queue.to_owned(),
        time: now(),
        original: Original {
            text: text.map(str::to_owned),
            base64: text.is_none().then(|| BASE64_STANDARD.encode(&input.body)),
            omitted: false,
            bytes: input.body.len(),
            hash: content_id(&input.body),
            message_id: input.message_id.clone(),
        },
    };
    let whole = wire::encode(&record);
    if whole.len() <= max_bytes {
        return whole;
    }
    record.original = Original { text: None, base64: None, omitted: true, ..record.original };
    wire::encode(&record)
}
