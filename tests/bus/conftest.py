import signal

import pytest

from binary import QUIRE, Running
from broker import BACKEND, Broker
from workspace import Workspace


def pytest_collection_modifyitems(items):
    other_broker = "rabbitmq" if BACKEND == "pulsar" else "pulsar"
    items[:] = [item for item in items if not item.get_closest_marker(other_broker)]


@pytest.fixture
def broker():
    broker = Broker()
    yield broker
    broker.close()


@pytest.fixture
def workspace(broker):
    return Workspace(broker)


@pytest.fixture
def launch(tmp_path):
    """Starts processors. Each is killed after the test, and its log shown if the test failed."""
    started = []

    def launch(*arguments, command=(QUIRE, "run", "--no-metrics"), env=None):
        started.append(Running([*command, *arguments], tmp_path / f"processor-{len(started)}.log", env))
        return started[-1]

    yield launch
    for processor in started:
        processor.stop(signal.SIGKILL)
        print(processor.log())


@pytest.fixture
def decoder(launch):
    """Starts a processor, and waits until it has subscribed to the flow."""

    def decoder(flow, *arguments):
        processor = launch("--id", flow.workspace.processor, *arguments)
        processor.await_started(flow)
        return processor

    return decoder
