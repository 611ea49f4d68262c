//! A topic's id, which alone tells it from an earlier topic of its name. `rdkafka` has no safe call for it.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::fmt;
use std::time::Duration;

use rdkafka::bindings::{
    rd_kafka_DescribeTopics, rd_kafka_DescribeTopics_result_topics,
    rd_kafka_TopicCollection_destroy, rd_kafka_TopicCollection_of_topic_names,
    rd_kafka_TopicDescription_error, rd_kafka_TopicDescription_topic_id,
    rd_kafka_Uuid_least_significant_bits, rd_kafka_Uuid_most_significant_bits,
    rd_kafka_event_DescribeTopics_result, rd_kafka_event_destroy, rd_kafka_event_error,
    rd_kafka_event_t, rd_kafka_queue_destroy, rd_kafka_queue_new, rd_kafka_queue_poll,
};
use rdkafka::client::{Client, ClientContext};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TopicId(i64, i64);

impl TopicId {
    /// Brokers before 2.8 give zero for every topic.
    pub fn is_known(self) -> bool {
        self != Self(0, 0)
    }
}

impl fmt::Display for TopicId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:016x}{:016x}", self.0, self.1)
    }
}

/// Blocks until a broker answers. `None` if it knows no such topic.
pub(super) fn fetch(
    client: &Client<impl ClientContext>,
    topic: &CStr,
    timeout: Duration,
) -> KafkaResult<Option<TopicId>> {
    let mut names = [topic.as_ptr()];
    let timeout_ms = timeout.as_millis().try_into().unwrap_or(i32::MAX);
    // SAFETY: the client outlives this call, the request copies the names, and an answer that comes
    // after its queue is destroyed is dropped by the library.
    let answer = unsafe {
        let queue = rd_kafka_queue_new(client.native_ptr());
        let topics = rd_kafka_TopicCollection_of_topic_names(names.as_mut_ptr(), names.len());
        rd_kafka_DescribeTopics(client.native_ptr(), topics, std::ptr::null(), queue);
        rd_kafka_TopicCollection_destroy(topics);
        let answer = rd_kafka_queue_poll(queue, timeout_ms);
        rd_kafka_queue_destroy(queue);
        answer
    };
    if answer.is_null() {
        return Err(KafkaError::MetadataFetch(RDKafkaErrorCode::OperationTimedOut));
    }
    // SAFETY: that queue gets no other event, and nothing of this one is used once it is destroyed.
    unsafe {
        let id = id_in(answer);
        rd_kafka_event_destroy(answer);
        id
    }
}

/// # Safety
/// `answer` is a live answer to `DescribeTopics`. It owns all that is read here.
unsafe fn id_in(answer: *mut rd_kafka_event_t) -> KafkaResult<Option<TopicId>> {
    unsafe {
        let code = RDKafkaErrorCode::from(rd_kafka_event_error(answer));
        if code != RDKafkaErrorCode::NoError {
            return Err(KafkaError::MetadataFetch(code));
        }
        let result = rd_kafka_event_DescribeTopics_result(answer);
        let mut count = 0;
        let descriptions = rd_kafka_DescribeTopics_result_topics(result, &mut count);
        if count == 0 || !rd_kafka_TopicDescription_error(*descriptions).is_null() {
            return Ok(None);
        }
        let id = rd_kafka_TopicDescription_topic_id(*descriptions);
        let high = rd_kafka_Uuid_most_significant_bits(id);
        let low = rd_kafka_Uuid_least_significant_bits(id);
        Ok(Some(TopicId(high, low)))
    }
}
