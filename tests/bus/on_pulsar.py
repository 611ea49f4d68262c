"""Pulsar, through its own Python client and its admin API."""

import os
import uuid
from urllib.parse import quote

import pulsar
import requests

from waiting import DEADLINE_SECONDS


def topic(queue):
    if "://" in queue:
        return queue
    kind, space, name = queue.split(":", 2)
    return f"{'persistent' if kind == 'flow' else 'non-persistent'}://{space}/{kind}/{name}"


def stats(queue):
    path = quote(topic(queue).replace("://", "/"))
    response = requests.get(f"{os.environ['PULSAR_ADMIN_URL']}/admin/v2/{path}/stats", timeout=DEADLINE_SECONDS)
    return response.json() if response.ok else {"subscriptions": {}}


def backlog(queue, subscription):
    """Unacknowledged entries. A batch is one entry."""
    return stats(queue)["subscriptions"].get(subscription, {}).get("msgBacklog")


def unload(queue):
    """Cuts the subscribers off, so that all they have in hand is delivered again."""
    path = quote(topic(queue).replace("://", "/"))
    url = f"{os.environ['PULSAR_ADMIN_URL']}/admin/v2/{path}/unload"
    requests.put(url, timeout=DEADLINE_SECONDS).raise_for_status()


class Client:
    def __init__(self):
        quiet = pulsar.ConsoleLogger(pulsar.LoggerLevel.Error)
        self.client = pulsar.Client(os.environ["PULSAR_HOST"], logger=quiet)

    def close(self):
        self.client.close()

    def producer(self, queue, **options):
        return self.client.create_producer(topic(queue), **options)

    def listen(self, queue, **options):
        return self.client.subscribe(topic(queue), str(uuid.uuid4()), **options)

    def receive(self, listener, seconds):
        """A body and its properties, or None."""
        try:
            message = listener.receive(int(seconds * 1000))
        except pulsar.Timeout:
            return None
        return message.data(), message.properties()

    def send_batch(self, queue, bodies, **options):
        """Sends the bodies as one entry, as TrustGraph's gateway does with concurrent uploads."""
        batching = {"batching_enabled": True, "batching_max_publish_delay_ms": DEADLINE_SECONDS * 1000}
        producer = self.producer(queue, **batching, **options)
        for body in bodies:
            producer.send_async(body, None)
        producer.flush()
        producer.close()

    def keep(self, *queues):
        """Makes each queue keep its messages for `bodies`."""
        for queue in queues:
            self.listen(queue).close()

    def bodies(self, queue):
        """Everything on a kept queue so far."""
        reader = self.client.create_reader(topic(queue), pulsar.MessageId.earliest)
        bodies = []
        while reader.has_message_available():
            bodies.append(reader.read_next(DEADLINE_SECONDS * 1000).data())
        reader.close()
        return bodies

    def peek(self, queue, subscription):
        """What waits in a subscription."""
        count = backlog(queue, subscription)
        consumer = self.client.subscribe(topic(queue), subscription, consumer_type=pulsar.ConsumerType.Shared)
        bodies = [consumer.receive(DEADLINE_SECONDS * 1000).data() for _ in range(count)]
        consumer.close()
        return bodies
