"""The Pulsar broker as the tests see it. Messages are written and read with TrustGraph's own classes."""

import json
import os
import subprocess
import time
import uuid
from pathlib import Path
from urllib.parse import quote

import pulsar
import requests
from trustgraph.base.serialization import dataclass_to_dict, dict_to_dataclass

TESTS = Path(__file__).parent.parent
DEADLINE_SECONDS = 120  # Only ends a test that hangs. Nothing is asserted about speed.


def stack(*arguments):
    subprocess.run([TESTS / "stack/stack", *arguments], check=True)


def eventually(probe, what):
    """Returns the first true result of `probe`."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def topic(queue):
    if "://" in queue:
        return queue
    kind, space, name = queue.split(":", 2)
    return f"{'persistent' if kind == 'flow' else 'non-persistent'}://{space}/{kind}/{name}"


def encode(message):
    return message if isinstance(message, bytes) else json.dumps(dataclass_to_dict(message)).encode()


def decode(body, kind):
    return dict_to_dataclass(json.loads(body), kind)


def stats(queue):
    path = quote(topic(queue).replace("://", "/"))
    response = requests.get(f"{os.environ['PULSAR_ADMIN_URL']}/admin/v2/{path}/stats", timeout=DEADLINE_SECONDS)
    return response.json() if response.ok else {"subscriptions": {}}


def backlog(queue, subscription):
    """Unacknowledged entries. A batch is one entry."""
    return stats(queue)["subscriptions"].get(subscription, {}).get("msgBacklog")


def await_settled(queue, subscription):
    eventually(lambda: backlog(queue, subscription) == 0, f"{queue} to be acknowledged")


class Broker:
    def __init__(self):
        quiet = pulsar.ConsoleLogger(pulsar.LoggerLevel.Error)
        self.client = pulsar.Client(os.environ["PULSAR_HOST"], logger=quiet)

    def producer(self, queue):
        return self.client.create_producer(topic(queue))

    def listen(self, queue, **options):
        return self.client.subscribe(topic(queue), str(uuid.uuid4()), **options)

    def send(self, queue, *messages):
        producer = self.producer(queue)
        for message in messages:
            producer.send(encode(message))
        producer.close()

    def send_batch(self, queue, messages):
        """Sends the messages as one entry, as TrustGraph's gateway does with concurrent uploads."""
        producer = self.client.create_producer(
            topic(queue), batching_enabled=True, batching_max_publish_delay_ms=DEADLINE_SECONDS * 1000
        )
        for message in messages:
            producer.send_async(encode(message), None)
        producer.flush()
        producer.close()

    def keep(self, *queues):
        """Makes each queue keep its messages for `read`."""
        for queue in queues:
            self.listen(queue).close()

    def read(self, queue, kind):
        """Everything on a kept queue so far."""
        reader = self.client.create_reader(topic(queue), pulsar.MessageId.earliest)
        messages = []
        while reader.has_message_available():
            messages.append(decode(reader.read_next(DEADLINE_SECONDS * 1000).data(), kind))
        reader.close()
        return messages

    def failure_records(self, queue):
        """Takes what waits in the `replay` subscription."""
        count = backlog(queue, "replay")
        consumer = self.client.subscribe(topic(queue), "replay", consumer_type=pulsar.ConsumerType.Shared)
        records = [json.loads(consumer.receive(DEADLINE_SECONDS * 1000).data()) for _ in range(count)]
        consumer.close()
        return records
