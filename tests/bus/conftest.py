import signal

import pytest

from binary import QUIRE, Running
from broker import BACKEND, Broker, short_config_history
from workspace import Workspace


def pytest_collection_modifyitems(config, items):
    def is_for_this_broker(item):
        named = {marker.name for marker in item.iter_markers()} & {"pulsar", "rabbitmq", "kafka"}
        return not named or BACKEND in named

    def is_disruptive(item):
        return item.get_closest_marker("disruptive") is not None

    config.hook.pytest_deselected(items=[item for item in items if not is_for_this_broker(item)])
    items[:] = sorted(filter(is_for_this_broker, items), key=is_disruptive)


@pytest.fixture
def broker():
    with short_config_history():
        broker = Broker()
        yield broker
        for workspace in broker.workspaces:
            workspace.remove()
        broker.close()


@pytest.fixture
def workspace(broker):
    return Workspace(broker)


@pytest.fixture
def launch(tmp_path):
    """Starts processors. Each is killed after the test, and its log shown if the test failed."""
    started = []

    def launch(*arguments, command=(QUIRE, "run", "--no-metrics"), env=None, **options):
        env = {"QUIRE_STATE_DIR": str(tmp_path / "state")} | (env or {})
        started.append(Running([*command, *arguments], tmp_path / f"processor-{len(started)}.log", env, **options))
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
