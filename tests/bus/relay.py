"""Stands between Quire and the real librarian, to lose chosen messages as the broker may."""

import json
from contextlib import contextmanager


@contextmanager
def relay(flow, pass_request=lambda _: True, pass_reply=lambda _: True):
    """Wires the flow to the librarian through two filters. A message passes if its filter returns true."""
    workspace = flow.workspace
    real, relayed = f"tg:librarian:{workspace.name}", f"tg:relay:{workspace.name}"
    consumers = [
        forward(workspace.broker, f"request:{relayed}", f"request:{real}", pass_request),
        forward(workspace.broker, f"response:{real}", f"response:{relayed}", pass_reply),
    ]
    workspace.rewire(flow, **{"librarian-request": f"request:{relayed}", "librarian-response": f"response:{relayed}"})
    try:
        yield
    finally:
        for consumer in consumers:
            consumer.close()


def forward(broker, source, target, passes):
    producer = broker.producer(target)

    def on_message(_, message):
        if passes(json.loads(message.data())):
            producer.send(message.data(), properties=message.properties())

    return broker.listen(source, message_listener=on_message)
