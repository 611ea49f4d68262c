"""Exits with 0 if every partition has a leader and the group coordinator answers. The port opens before both."""

import os
import sys

from confluent_kafka import Consumer, KafkaException, TopicPartition

PATIENCE_SECONDS = 20


def is_ready(consumer: Consumer) -> bool:
    try:
        # The first such question makes the broker create the topic of commits.
        consumer.committed([TopicPartition("probe", 0)], timeout=PATIENCE_SECONDS)
        topics = consumer.list_topics(timeout=PATIENCE_SECONDS).topics.values()
    except KafkaException:
        return False
    return all(partition.leader >= 0 for topic in topics for partition in topic.partitions.values())


if __name__ == "__main__":
    servers = os.environ["KAFKA_BOOTSTRAP_SERVERS"]
    sys.exit(0 if is_ready(Consumer({"bootstrap.servers": servers, "group.id": "probe", "log_level": 2})) else 1)
