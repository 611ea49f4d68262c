"""RabbitMQ, through pika and its management API, with the names that TrustGraph gives things there."""

import contextlib
import os
import time
from types import SimpleNamespace
from urllib.parse import quote

import pika
import requests

from waiting import DEADLINE_SECONDS


def exchange(queue):
    kind, space, name = ("flow", "tg", queue.rsplit("/", 1)[1]) if "://" in queue else queue.split(":", 2)
    return f"{space}.{kind}.{name}"


def backlog(queue, subscription):
    queues = manage("GET", "queues").json()
    return next((it.get("messages") for it in queues if it["name"] == f"{exchange(queue)}.{subscription}"), None)


def manage(method, path, **options):
    url = f"{os.environ['RABBITMQ_ADMIN_URL']}/api/{path}"
    response = requests.request(method, url, auth=("guest", "guest"), timeout=DEADLINE_SECONDS, **options)
    response.raise_for_status()
    return response


def add_user(name):
    """Gives the flags with which a processor connects as that user."""
    manage("PUT", f"users/{name}", json={"password": name, "tags": ""})
    manage("PUT", f"permissions/%2F/{name}", json={"configure": ".*", "write": ".*", "read": ".*"})
    return "--rabbitmq-username", name, "--rabbitmq-password", name


def disconnect(user):
    for connection in manage("GET", "connections").json():
        if connection["user"] == user:
            manage("DELETE", f"connections/{quote(connection['name'])}")


class Client:
    """The methods of on_pulsar.Client."""

    def __init__(self):
        address = pika.ConnectionParameters(os.environ["RABBITMQ_HOST"], os.environ["RABBITMQ_PORT"], heartbeat=0)
        self.connection = pika.BlockingConnection(address)
        self.channel = self.connection.channel()
        self.channel.confirm_delivery()

    def close(self):
        # A restart of the broker has closed it already.
        with contextlib.suppress(pika.exceptions.AMQPError):
            self.connection.close()

    def declare(self, queue):
        self.channel.exchange_declare(exchange(queue), "fanout", durable=True)
        return exchange(queue)

    def producer(self, queue):
        def send(body, properties=None):
            self.channel.basic_publish(name, "", body, pika.BasicProperties(headers=properties, delivery_mode=2))

        name = self.declare(queue)
        return SimpleNamespace(send=send, close=lambda: None)

    def listen(self, queue, name=""):
        name = self.channel.queue_declare(name, durable=bool(name), exclusive=not name).method.queue
        self.channel.queue_bind(name, self.declare(queue), "")
        return name

    def receive(self, listener, seconds):
        deadline = time.monotonic() + seconds
        while (got := self.channel.basic_get(listener, auto_ack=True))[0] is None:
            if time.monotonic() > deadline:
                return None
            time.sleep(0.003)
        return got[2], got[1].headers or {}

    def keep(self, *queues):
        for queue in queues:
            self.listen(queue, f"{exchange(queue)}.kept")

    def bodies(self, queue):
        return self.peek(queue, "kept")

    def peek(self, queue, subscription):
        bodies = []
        with self.connection.channel() as channel:
            while (got := channel.basic_get(f"{exchange(queue)}.{subscription}"))[0]:
                bodies.append(got[2])
        return bodies
