//! The Kafka topic of a queue id, named as TrustGraph does it, and how long it keeps its records.

use std::time::Duration;

use crate::bus::{BusError, QueueId};

const MOST_TOPIC_LETTERS: usize = 249;
/// How long TrustGraph has its flows' topics keep a record, and its services' topics.
const FLOW_RETENTION: Duration = Duration::from_secs(7 * 24 * 3600);
const SERVICE_RETENTION: Duration = Duration::from_secs(300);
/// Only a closed segment is compacted.
const COMPACTION_PERIOD: Duration = Duration::from_secs(24 * 3600);
const NO_LIMIT: &str = "-1";

pub(super) struct Topic {
    pub name: String,
    /// What is asked for if the topic has to be made.
    pub retention: Retention,
}

pub(super) enum Retention {
    For(Duration),
    ForEver,
    LastOfEachKey,
}

impl Retention {
    /// The topic's settings. A broker's defaults could delete by size or by key too.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let milliseconds = |time: &Duration| time.as_millis().to_string();
        match self {
            Self::For(time) => vec![("retention.ms", milliseconds(time))],
            Self::ForEver => vec![
                ("cleanup.policy", "delete".into()),
                ("retention.ms", NO_LIMIT.into()),
                ("retention.bytes", NO_LIMIT.into()),
            ],
            Self::LastOfEachKey => vec![
                ("cleanup.policy", "compact".into()),
                ("segment.ms", milliseconds(&COMPACTION_PERIOD)),
            ],
        }
    }
}

impl Topic {
    pub fn of(queue: &str) -> Result<Self, BusError> {
        let id = QueueId::parse_loosely(queue)?;
        // `%` comes from our own escapes of a workspace's name.
        let name = id.dotted().replace(':', ".").replace('%', "_");
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
        if name.len() > MOST_TOPIC_LETTERS || !name.chars().all(is_allowed) {
            return Err(BusError::Invalid(format!(
                "{name:?} cannot be a Kafka topic, which has at most {MOST_TOPIC_LETTERS} ASCII \
                 letters, digits, dots, underscores and hyphens"
            )));
        }
        let retention = if id.is_persistent() { FLOW_RETENTION } else { SERVICE_RETENTION };
        Ok(Self { name, retention: Retention::For(retention) })
    }

    pub fn lasting(queue: &str) -> Result<Self, BusError> {
        Ok(Self { retention: Retention::ForEver, ..Self::of(queue)? })
    }
}

#[cfg(test)]
mod tests {
    use super::Topic;
    use crate::failures_queue;

    #[test]
    fn queue_ids_map_to_topics_as_in_trustgraph() {
        for (queue, topic) in [
            ("flow:tg:document-load:default:f1", "tg.flow.document-load.default.f1"),
            ("request:tg:librarian:w", "tg.request.librarian.w"),
            ("documents", "tg.flow.documents"),
            ("persistent://public/default/in", "tg.flow.in"),
            (&failures_queue("a:b"), "tg.flow.document-failures.a_3Ab"),
        ] {
            assert_eq!(Topic::of(queue).unwrap().name, topic);
        }
        for queue in ["", "flow:tg:two words", "flow:tg:żółw", &"long".repeat(62)] {
            assert!(Topic::of(queue).is_err(), "{queue}");
        }
    }
}
