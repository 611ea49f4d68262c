"""Kafka, through confluent-kafka, with the names that TrustGraph gives things there."""

import functools
import itertools
import os
import time
import uuid
from types import SimpleNamespace

import confluent_kafka as kafka
from confluent_kafka import ConsumerGroupState, ConsumerGroupTopicPartitions, KafkaError, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource, NewPartitions, NewTopic, OffsetSpec

from on_rabbitmq import exchange
from waiting import DEADLINE_SECONDS, LONGEST_PAUSE_SECONDS, eventually

ACCESS = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"], "log_level": 2, "reconnect.backoff.max.ms": 500}
BRIEFLY = {"request_timeout": 10}
# What a broker answers while it starts, or while a topic is on its way in or out.
TRANSIENT_ERRORS = {
    KafkaError.NOT_LEADER_FOR_PARTITION,
    KafkaError.LEADER_NOT_AVAILABLE,
    KafkaError.UNKNOWN_LEADER_EPOCH,
    KafkaError.FENCED_LEADER_EPOCH,
    KafkaError.REPLICA_NOT_AVAILABLE,
    KafkaError.OFFSET_NOT_AVAILABLE,
    KafkaError.UNKNOWN_TOPIC_OR_PART,
    KafkaError.UNKNOWN_TOPIC_ID,
    KafkaError.INCONSISTENT_TOPIC_ID,
    KafkaError.UNSTABLE_OFFSET_COMMIT,
    KafkaError.NOT_CONTROLLER,
    KafkaError.NETWORK_EXCEPTION,
    KafkaError.NOT_COORDINATOR,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
    KafkaError.REQUEST_TIMED_OUT,
    KafkaError._NOENT,
    KafkaError._TIMED_OUT,
    KafkaError._TIMED_OUT_QUEUE,
    KafkaError._TRANSPORT,
    KafkaError._UNKNOWN_PARTITION,
    KafkaError._UNKNOWN_TOPIC,
}
# TrustGraph's services read these from the start whenever they start or fetch their config.
CONFIG_TOPICS = ("tg.response.config", "tg.notify.config")


@functools.cache
def admin():
    return AdminClient(ACCESS | {"allow.auto.create.topics": False})


def retried(ask):
    """Makes a function ask the broker again after a transient error."""

    @functools.wraps(ask)
    def ask_until_answered(*arguments):
        deadline = time.monotonic() + DEADLINE_SECONDS
        while True:
            try:
                return ask(*arguments)
            except kafka.KafkaException as error:
                if error.args[0].code() not in TRANSIENT_ERRORS or time.monotonic() > deadline:
                    raise
            # A client may keep what it learnt from a broker in that state.
            admin.cache_clear()
            time.sleep(LONGEST_PAUSE_SECONDS)

    return ask_until_answered


def topic(queue):
    return exchange(queue).replace(":", ".")


def result(futures):
    (future,) = futures.values()
    return future.result(DEADLINE_SECONDS)


@retried
def partitions(name):
    return sorted(admin().list_topics(name, timeout=DEADLINE_SECONDS).topics[name].partitions)


def declare(queue, **config):
    """Makes the topic if need be, and gives its name once its partitions have a leader."""
    name = topic(queue)
    if not partitions(name):
        try:
            result(admin().create_topics([NewTopic(name, 1, config=config)]))
        except kafka.KafkaException as error:
            assert error.args[0].code() == KafkaError.TOPIC_ALREADY_EXISTS
    eventually(lambda: offsets(name, OffsetSpec.latest()), name)
    return name


def delete(queue):
    name = topic(queue)
    result(admin().delete_topics([name]))
    eventually(lambda: not partitions(name), "the topic to go")


def make_again(queue):
    delete(queue)
    declare(queue)


def widen(queue, count):
    name = declare(queue)
    result(admin().create_partitions([NewPartitions(name, count)]))
    eventually(lambda: len(offsets(name, OffsetSpec.latest())) == count, "the new partitions")


@retried
def setting(queue, name):
    return result(admin().describe_configs([ConfigResource("topic", topic(queue))]))[name].value


@retried
def offsets(name, which):
    asked = {TopicPartition(name, partition): which for partition in partitions(name)}
    answers = admin().list_offsets(asked, **BRIEFLY) if asked else {}
    return {place.partition: answer.result(DEADLINE_SECONDS).offset for place, answer in answers.items()}


@retried
def groups():
    return {group.group_id for group in admin().list_consumer_groups(**BRIEFLY).result(DEADLINE_SECONDS).valid}


@retried
def sharers(subscription):
    """The members of a group that have partitions, once it has settled."""
    group = result(admin().describe_consumer_groups([subscription]))
    is_stable = group.state == ConsumerGroupState.STABLE
    return sum(bool(member.assignment.topic_partitions) for member in group.members) if is_stable else 0


@retried
def commits(subscription, name, partitions):
    """The group's offset in each partition. It is negative where the group has committed nothing."""
    asked = ConsumerGroupTopicPartitions(subscription, [TopicPartition(name, partition) for partition in partitions])
    answer = result(admin().list_consumer_group_offsets([asked], **BRIEFLY))
    return {commit.partition: commit.offset for commit in answer.topic_partitions}


def backlog(queue, subscription):
    """Records from each partition's commit on, of which some may be finished."""
    name = topic(queue)
    ends = offsets(name, OffsetSpec.latest())
    if subscription not in groups() or not ends:
        return None
    return sum(ends[partition] - max(offset, 0) for partition, offset in commits(subscription, name, ends).items())


def config_ends():
    return [TopicPartition(name, 0, offsets(name, OffsetSpec.latest())[0]) for name in CONFIG_TOPICS]


@retried
def delete_records(before):
    for answer in admin().delete_records(before).values():
        answer.result(DEADLINE_SECONDS)


def expire(queue, partition, before):
    """Moves the partition's start on, as retention does."""
    delete_records([TopicPartition(topic(queue), partition, before)])


def forget_commits(subscription):
    """As the broker does to a group that has been empty for a week."""
    result(admin().delete_consumer_groups([subscription]))


def next_record(consumer, seconds):
    """Skips the errors that a consumer reports and recovers from by itself."""
    deadline = time.monotonic() + seconds
    while (record := consumer.poll(max(deadline - time.monotonic(), 0))) is not None and record.error():
        print(f"Kafka: {record.error()}")
    return record


class Client:
    """The methods of on_pulsar.Client."""

    def __init__(self):
        self.sender = kafka.Producer(ACCESS | {"message.max.bytes": 10_485_760, "linger.ms": 0})
        self.consumers = []

    def close(self):
        while self.consumers:
            self.consumers.pop().close()

    def producer(self, queue, partition=None):
        """It writes to each partition in turn, unless one is named."""

        def send(body, properties=None):
            errors = []
            report = {"on_delivery": lambda error, _: errors.append(error)}
            self.sender.produce(name, body, partition=next(turns), headers=properties or {}, **report)
            self.sender.flush(DEADLINE_SECONDS)
            assert errors == [None]

        name = declare(queue)
        turns = itertools.cycle(partitions(name) if partition is None else [partition])
        return SimpleNamespace(send=send, close=lambda: None)

    def reader(self, name, starts):
        options = {"group.id": str(uuid.uuid4()), "enable.auto.commit": False, "fetch.wait.max.ms": 100}
        self.consumers.append(consumer := kafka.Consumer(ACCESS | options))
        consumer.assign([TopicPartition(name, *start) for start in starts.items()])
        return consumer

    def listen(self, queue):
        name = declare(queue)
        return self.reader(name, offsets(name, OffsetSpec.latest()))

    def receive(self, listener, seconds):
        record = next_record(listener, seconds)
        if record is None:
            return None
        return record.value(), {name: value.decode() for name, value in record.headers() or []}

    def keep(self, *queues):
        for queue in queues:
            declare(queue)

    def records(self, name):
        ends = offsets(name, OffsetSpec.latest())
        if not sum(ends.values()):
            return []
        reader, records = self.reader(name, dict.fromkeys(ends, 0)), []
        while len(records) < sum(ends.values()):
            record = next_record(reader, DEADLINE_SECONDS)
            if record.offset() < ends[record.partition()]:
                records.append(record)
        self.consumers.pop().close()
        return records

    def bodies(self, queue):
        return [record.value() for record in self.records(topic(queue))]

    def peek(self, queue, subscription):
        """The records that no replay has noted as sent."""
        sent = {note.value().decode() for note in self.records(f"{subscription}.flow.{topic(queue)}")}
        records = self.records(topic(queue))
        return [it.value() for it in records if f"{it.partition()}:{it.offset()}:{it.timestamp()[1]}" not in sent]
