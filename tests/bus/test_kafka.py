"""What only Kafka has: offsets, partitions, keys, and its own kinds of security."""

import asyncio
import json
import re
import signal
import time
import uuid
from collections import Counter

import confluent_kafka
import pytest
from trustgraph import schema
from trustgraph.base.async_kafka_backend import AsyncKafkaBackend

import on_kafka as kafka
from binary import SAMPLES, SERVING, quire
from broker import STACK_HOME, await_settled, backlog, encode
from pdfs import long_pdf
from waiting import eventually
from workspace import inline

pytestmark = pytest.mark.kafka
SCANNING = ("--workers", 1, "--ocr", "force")
REFUSING_SCANS = ("--max-pages", 10)
MOST_AHEAD = 256


class Topics:
    """Those of a processor without TrustGraph, whose group is its own."""

    def __init__(self, broker, tmp_path):
        self.broker, self.id = broker, f"q{uuid.uuid4().hex[:8]}"
        self.group = f"{self.id}--input"
        roles = {role: f"flow:tg:{self.id}-{role}" for role in ("input", "output", "triples", "failures", "status")}
        self.input, self.pages, self.triples, self.failures, self.status = roles.values()
        self.flags = ["--id", self.id, "--store", tmp_path / "store", *(f"--{r}-topic={it}" for r, it in roles.items())]

    def send(self, partition, *names):
        producer = self.broker.producer(self.input, partition)
        for name in names:
            producer.send(encode(inline(long_pdf() if name.startswith("scan") else name.encode(), name)))

    def endings(self):
        return Counter(status["metadata"]["id"] for status in self.broker.read(self.status))

    def expired(self):
        """The first and last offset, and the partition, of each report."""
        records = [it["message"] for it in self.broker.failure_records(self.failures) if it["cause"] == "expired"]
        return sorted(tuple(map(int, re.findall(r"\d+", message))) for message in records)

    def backlog(self):
        return backlog(self.input, self.group)

    def await_settled(self):
        await_settled(self.input, self.group)


@pytest.fixture
def topics(broker, tmp_path):
    return Topics(broker, tmp_path)


def test_a_commit_waits_for_the_oldest_record_and_a_kill_loses_nothing(topics, launch):
    notes = [f"note-{n}" for n in range(MOST_AHEAD + 10)]
    topics.send(0, "first", "scan", *notes)
    # A scan lets others ahead only every two seconds, so many must be waiting.
    processor = launch(*topics.flags, *SCANNING, "--concurrency", 100)

    processor.await_log(" done: ", times=MOST_AHEAD)
    eventually(lambda: topics.backlog() == 1 + len(notes), "the first record's commit")
    time.sleep(3)
    assert topics.endings() == Counter(["first", *notes[: MOST_AHEAD - 1]])
    assert topics.backlog() == 1 + len(notes)

    processor.stop(signal.SIGKILL)
    launch(*topics.flags, *REFUSING_SCANS)
    topics.await_settled()

    assert topics.endings() == Counter(["first", "scan", *notes, *notes[: MOST_AHEAD - 1]])


def test_a_full_replica_takes_part_in_a_rebalance_and_lets_go_of_what_it_loses(topics, launch):
    kafka.widen(topics.input, 2)
    for partition in range(2):
        topics.send(partition, f"scan-{partition}", f"note-{partition}")
    first = launch(*topics.flags, *SCANNING, "--concurrency", 3)
    first.await_log(" done: ", times=2)
    for partition in range(2):
        topics.send(partition, f"scan-later-{partition}")
    first.await_log(" begun", times=5)

    launch(*topics.flags, *REFUSING_SCANS)

    first.await_log("has gone to another replica")
    eventually(lambda: topics.backlog() == 3, "the new replica to finish its partition")
    (moved,) = (partition for partition in range(2) if f"scan-{partition}" in topics.endings())
    kept = 1 - moved
    assert topics.endings() == {f"note-{kept}": 1, f"note-{moved}": 2, f"scan-{moved}": 1, f"scan-later-{moved}": 1}
    first.await_log(f'"scan-later-{kept}" begun')
    assert first.log().count(f'"scan-{kept}" begun') == 1

    first.stop(signal.SIGKILL)
    topics.await_settled()
    assert len(topics.endings()) == 6


# With as many records as before, the consumer waits at the end. With more, it reads on from the middle.
@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_topic_made_again_unseen_is_read_from_its_start(topics, launch, count):
    before, after = ["old-0", "old-1"], [f"new-{n}" for n in range(count)]
    topics.send(0, *before)
    processor = launch(*topics.flags)
    topics.await_settled()

    processor.process.send_signal(signal.SIGSTOP)
    try:
        kafka.make_again(topics.input)
        topics.send(0, *after)
    finally:
        processor.process.send_signal(signal.SIGCONT)
    topics.await_settled()

    assert topics.endings() == Counter(before + after)


def test_a_broadcast_topic_made_again_unseen_is_still_heard(broker, workspace, launch):
    pushes = f"notify:tg:config-{workspace.name}"
    broker.send(pushes, *[b"{}"] * 3)
    processor = launch("--id", workspace.processor, "--config-push-queue", pushes, "--config-check-seconds", 3600)
    processor.await_log("following the config")
    flow = workspace.start_flow()

    processor.process.send_signal(signal.SIGSTOP)
    try:
        kafka.make_again(pushes)
        broker.send(pushes, *[b"{}"] * 3)
    finally:
        processor.process.send_signal(signal.SIGCONT)

    processor.await_started(flow)


def test_an_input_topic_never_expires_a_record_whoever_makes_it(broker, topics, launch, tmp_path):
    submitted = Topics(broker, tmp_path)
    assert quire("submit", SAMPLES / "minutes.txt", "--input-topic", submitted.input).returncode == 0
    processor = launch(*topics.flags)
    processor.await_log("standalone flow started")
    retentions = [kafka.setting(it.input, "retention.ms") for it in (submitted, topics)]

    broker.send(topics.input, b"not a message")
    topics.await_settled()
    processor.stop(signal.SIGTERM)
    kafka.delete(topics.input)
    assert quire("replay", "--failures-topic", topics.failures).returncode == 0

    assert [*retentions, kafka.setting(topics.input, "retention.ms")] == ["-1"] * 3


def test_records_that_expired_unread_are_reported_once(topics, launch):
    kafka.widen(topics.input, 3)
    for partition in range(2):
        topics.send(partition, f"read-{partition}")
    processor = launch(*topics.flags)
    topics.await_settled()
    processor.stop(signal.SIGTERM)
    # Some of a backlog, all of one, and the start of a partition that has no commit.
    for partition, before in enumerate([3, 4, 1]):
        topics.send(partition, *(f"{partition}-{n}" for n in range(3)))
        kafka.expire(topics.input, partition, before)

    processor = launch(*topics.flags, *SERVING)
    processor.await_log(" done: ", times=3)
    topics.await_settled()

    assert topics.expired() == [(0, 0, 2), (1, 2, 0), (1, 3, 1)]
    assert topics.endings() == Counter(["read-0", "read-1", "0-2", "2-1", "2-2", "", "", ""])
    assert re.search(r"quire_expired_records_total\{.*\} 6\n", processor.get("/metrics").text)
    replayed = quire("replay", "--failures-topic", topics.failures)
    assert replayed.stdout.count("the broker has deleted") == 3 and topics.backlog() == 0


def test_records_that_expire_while_a_replica_stands_still_are_reported(topics, launch):
    topics.send(0, "read")
    processor = launch(*topics.flags)
    topics.await_settled()
    expiring = [f"expiring-{n}" for n in range(9)]

    processor.process.send_signal(signal.SIGSTOP)
    try:
        topics.send(0, *expiring, "kept")
        kafka.expire(topics.input, 0, 1 + len(expiring))
    finally:
        processor.process.send_signal(signal.SIGCONT)
    topics.await_settled()

    # A fetch that was under way has brought the first of them.
    fetched = sum(name in topics.endings() for name in expiring)
    assert topics.expired() == [(1 + fetched, len(expiring), 0)] and "kept" in topics.endings()


def test_a_group_whose_commits_are_forgotten_repeats_nothing_and_reports_no_record_that_it_read(topics, launch):
    writer = confluent_kafka.Producer(kafka.ACCESS | {"transactional.id": topics.id})
    writer.init_transactions()
    topics.send(0, "old")
    writer.begin_transaction()
    writer.produce(kafka.topic(topics.input), encode(inline(b"Words.", "in a transaction")))
    writer.commit_transaction()
    processor = launch(*topics.flags)
    topics.await_settled()
    topics.send(0, "recent")
    topics.await_settled()
    processor.stop(signal.SIGTERM)
    kafka.expire(topics.input, 0, 3)
    kafka.forget_commits(topics.group)
    topics.send(0, "new")

    launch(*topics.flags)
    topics.await_settled()

    assert topics.endings() == Counter(["old", "in a transaction", "recent", "new"])


def test_it_joins_the_python_decoder_s_group_and_takes_over_its_backlog(workspace, launch):
    flow = workspace.start_flow()
    documents = [f"urn:example:{n}" for n in range(5)]

    async def decode_two_then_leave():
        bus = AsyncKafkaBackend(kafka.ACCESS["bootstrap.servers"])
        consumer = await bus.create_consumer(flow.input, flow.subscription, schema.Document, "earliest")
        flow.send(*(inline(b"Words.", document) for document in documents))
        for _ in range(2):
            await consumer.acknowledge(await consumer.receive())
        # Had they no assignor in common, the group would not form.
        processor = launch("--id", workspace.processor)
        await asyncio.to_thread(processor.await_log, "reading partitions")
        await consumer.close()

    asyncio.run(decode_two_then_leave())
    flow.await_settled()

    assert sorted(page.metadata.root for page in flow.read_pages()) == documents[2:]
    assert [group for group in kafka.groups() if workspace.processor in group] == [flow.subscription]


def test_a_document_s_messages_share_a_key_and_failures_are_kept_for_ever(broker, topics, launch):
    for queue in (topics.pages, topics.triples):
        kafka.widen(queue, 3)
    report = (SAMPLES / "harbour-report.pdf").read_bytes()
    broker.send(topics.input, *(inline(report, f"urn:example:{n}") for n in range(4)), inline(b"", "x" * 2000))
    launch(*topics.flags)
    topics.await_settled()

    for queue in (topics.pages, topics.triples):
        records = broker.records(kafka.topic(queue))
        assert all(it.key().decode() == json.loads(it.value())["metadata"]["root"] for it in records)
        assert len({(it.key(), it.partition()) for it in records}) == 4 < len(records)
    assert len(broker.failure_records(topics.failures)) == 1
    assert kafka.setting(topics.failures, "retention.ms") == "-1"


def test_a_topic_that_takes_too_little_is_an_outage_that_names_the_flag(topics, launch):
    kafka.declare(topics.pages, **{"max.message.bytes": "10000"})
    topics.broker.send(topics.input, inline(b"Some words. " * 2000))

    launch(*topics.flags).await_log("lower --max-message-bytes", times=2)

    assert (topics.backlog(), topics.endings()) == (1, {})


def secure(mechanism="PLAIN", password="plain-secret"):
    return {
        "KAFKA_BOOTSTRAP_SERVERS": "127.0.0.1:9094",
        "KAFKA_SECURITY_PROTOCOL": "SASL_SSL",
        "KAFKA_SASL_MECHANISM": mechanism,
        "KAFKA_SASL_USERNAME": "quire",
        "KAFKA_SASL_PASSWORD": password,
        "KAFKA_CA_FILE": str(STACK_HOME / "kafka/data/ca.pem"),
    }


@pytest.mark.parametrize("access", [secure(), secure("SCRAM-SHA-512", "scram-secret")], ids=["plain", "scram"])
def test_documents_pass_over_tls_with_a_password(topics, launch, access):
    sent = quire("submit", SAMPLES / "minutes.txt", "--input-topic", topics.input, env=access)
    processor = launch(*topics.flags, env=access)
    topics.await_settled()

    assert topics.endings() == {sent.stdout.split()[0]: 1}
    assert processor.stop(signal.SIGTERM) == 0


def test_a_refusal_names_its_cause(topics, launch):
    untrusting = {name: value for name, value in secure().items() if name != "KAFKA_CA_FILE"}
    refused = {
        "Invalid username or password": launch(*topics.flags, env=secure(password="not-the-secret")),
        "certificate verify failed": launch(*topics.flags, env=untrusting),
    }
    for cause, processor in refused.items():
        processor.await_log(cause)
        assert "-secret" not in processor.log()
