"""The broker under test. Messages are written and read with TrustGraph's own classes."""

import json
import os
import subprocess
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from trustgraph.base.serialization import dataclass_to_dict, dict_to_dataclass

from waiting import eventually

TESTS = Path(__file__).parent.parent
STACK_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "quire-test")
BACKEND = os.environ["PUBSUB_BACKEND"]
backend = import_module(f"on_{BACKEND}")
backlog = backend.backlog


def stack(*arguments):
    subprocess.run([TESTS / "stack/stack", *arguments], check=True)


def encode(message):
    return message if isinstance(message, bytes) else json.dumps(dataclass_to_dict(message)).encode()


def decode(body, kind):
    return dict_to_dataclass(json.loads(body), kind)


def await_settled(queue, subscription):
    eventually(lambda: backlog(queue, subscription) == 0, f"{queue} to be acknowledged")


def make_shareable(queue, replicas):
    """On Kafka, each replica needs a partition."""
    if BACKEND == "kafka":
        backend.widen(queue, replicas)


def await_sharing(subscription, replicas):
    """On Kafka, a replica that has subscribed may not have its partitions yet."""
    if BACKEND == "kafka":
        eventually(lambda: backend.sharers(subscription) == replicas, "the partitions to be shared out")


def keeps_requests(queue, subscription):
    """On Kafka, a service that has committed nothing skips to the topic's end at each rebalance."""
    return BACKEND != "kafka" or backend.commits(subscription, backend.topic(queue), [0])[0] >= 0


@contextmanager
def short_config_history():
    """On Kafka, TrustGraph reads all earlier config replies to find its own, so each test would slow down the next.

    What was there on entry is deleted on exit. The services have read it by then.
    """
    ends = backend.config_ends() if BACKEND == "kafka" else None
    yield
    if ends:
        backend.delete_records(ends)


class Broker(backend.Client):
    def __init__(self):
        super().__init__()
        self.workspaces = []

    def reconnect(self):
        self.close()
        super().__init__()
        for workspace in self.workspaces:
            workspace.connect()

    def send(self, queue, *messages, properties=None):
        producer = self.producer(queue)
        for message in messages:
            producer.send(encode(message), properties=properties)
        producer.close()

    def read(self, queue, kind=None):
        return [decode(body, kind) if kind else json.loads(body) for body in self.bodies(queue)]

    def failure_records(self, queue):
        return [json.loads(body) for body in self.peek(queue, "replay")]
