"""A conversion that its flow has abandoned does not run on, and one that is delivered again does not begin again."""

import os
import re
import signal
import time

import pytest

from binary import SERVING, STATE, stat_fields
from broker import BACKEND, backend
from pdfs import long_pdf
from waiting import eventually
from workspace import inline

QUIET_SECONDS = 2  # A worker at work uses some CPU in this time, however busy the machine.
STARTED_TICKS = 100  # A worker that has used this much is past opening the document.


@pytest.fixture
def scanning(workspace, decoder):
    """Gives a flow and its processor, which is in the middle of a long scan."""

    def scanning(*flags):
        flow = workspace.start_flow()
        processor = decoder(flow, "--workers", 1, "--ocr", "force", *flags)
        flow.send(inline(long_pdf(), "urn:example:scan"))
        await_scanning(processor)
        return flow, processor

    return scanning


def is_gone(worker):
    fields = stat_fields(worker)
    return not fields or fields[STATE] == "Z"


def await_scanning(processor):
    eventually(lambda: processor.cpu_ticks() > STARTED_TICKS, "the scan to begin")


def await_idle(processor):
    def is_idle():
        before = processor.cpu_ticks()
        time.sleep(QUIET_SECONDS)
        return processor.cpu_ticks() == before

    eventually(is_idle, "the workers to rest")


def test_a_flow_that_stops_frees_its_worker_and_leaves_no_record(workspace, scanning):
    flow, processor = scanning()

    workspace.put_config(flow.name, "not JSON")

    await_idle(processor)
    assert (flow.backlog(), workspace.statuses(), workspace.failure_records()) == (1, [], [])


@pytest.mark.pulsar
@pytest.mark.rabbitmq
def test_a_document_in_hand_that_is_delivered_again_is_converted_once(workspace, decoder):
    flow = workspace.start_flow()
    user = backend.add_user(workspace.name) if BACKEND == "rabbitmq" else []
    processor = decoder(flow, "--workers", 1, *SERVING, *user)
    flow.send(inline(b"This starts the worker.", "urn:example:first"))
    flow.await_settled()
    (worker,) = processor.workers()

    def admitted():
        return int(re.search(r'quire_stage_seconds_count\{.*"wait".* (\d+)', processor.get("/metrics").text)[1])

    os.kill(worker, signal.SIGSTOP)
    try:
        flow.send(inline(b"In hand.", "urn:example:in-hand"))
        eventually(lambda: admitted() == 2, "the document to be in hand")
        if BACKEND == "rabbitmq":
            backend.disconnect(workspace.name)
        else:
            backend.unload(flow.input)
        processor.await_log("was delivered again")
    finally:
        os.kill(worker, signal.SIGCONT)
    flow.await_settled()

    assert admitted() == 2
    assert [status["metadata"]["id"] for status in workspace.statuses()] == ["urn:example:first", "urn:example:in-hand"]


def test_no_worker_outlives_the_grace_period(scanning, tmp_path):
    flow, processor = scanning("--grace-seconds", 1)
    workers = processor.workers()

    assert processor.stop(signal.SIGTERM) == 0

    eventually(lambda: all(map(is_gone, workers)), "the workers to end")
    assert workers and flow.backlog() == 1
    assert not list(tmp_path.glob("state/attempts/*")), "a stop is no death"
