"""Two replicas lose nothing while they, their workers, the broker and the librarian are stopped.

`make soak` sets SOAK, for the full size.
"""

import contextlib
import os
import random
import signal

import pytest

from binary import IS_SOAK, SAMPLES, SERVING
from broker import BACKEND, STACK_HOME, TESTS, await_sharing, make_shareable, stack
from waiting import eventually
from workspace import Workspace, by_reference, inline

COUNT, ROUNDS = (1000, 3) if IS_SOAK else (60, 1)
FLAGS = ("--chunking-mode", "hybrid", "--librarian-timeout", 10, "--workers", 1)
# The processor's ping notices a freeze in 15 seconds. A longer wait would let a client's own timeout pass the test.
FREEZE_SECONDS = 40


def document(n):
    """A name and content. One in twenty is bad."""
    files = [SAMPLES / "harbour-report.pdf", SAMPLES / "umowa-najmu.docx", TESTS / "cases/pptx-speaker-notes.pptx"]
    if n % 20 == 7:
        return f"bad-{n}", [b"%PDF-1.7\ntorn", b"\0\1\2" * 99, files[1].read_bytes()[:2000]][n % 3]
    if n % 50 == 9:
        return f"{n}.pdf", (TESTS / "cases/pdf-scan-sideways.pdf").read_bytes()
    if n % 8 < len(files):
        return f"{n}{files[n % 8].suffix}", files[n % 8].read_bytes()
    texts = {"md": f"# Notatka {n}\n\nTreść.", "html": f"<html><h1>Page {n}</h1><p>Words.", "csv": f"a;b\n{n};2\n3;4"}
    ending, text = [*texts.items(), ("txt", f"Plain note {n}.")][n % 4]
    return f"{n}.{ending}", text.encode()


def loaded_flow(broker, decoder):
    """A flow with every document in its backlog, half of them by reference."""
    workspace = Workspace(broker)
    flow = workspace.start_flow()
    workspace.rewire(flow, chunks=flow.chunks)
    make_shareable(flow.input, 4)
    decoder(flow).stop(signal.SIGTERM)
    messages = []
    for n in range(COUNT):
        name, content = document(n)
        own_id = f"urn:example:soak:{name}"
        messages.append(
            by_reference(workspace.upload(name, content, document=own_id)) if n % 2 else inline(content, own_id)
        )
    flow.send(*messages)
    return flow


def await_backlog(flow, most):
    while (left := flow.backlog()) is None or left > most:
        eventually(lambda left=left: flow.backlog() != left, "the backlog to move")


def results(flow):
    """Everything sent and stored, but for times and repeats."""
    workspace, timeless = flow.workspace, lambda triple: not triple.p.iri.endswith("startedAtTime")
    triples = flow.read_triples()
    entities = {message.metadata.id for message in triples if message.metadata.id != message.metadata.root}
    return {
        "chunks": set(map(repr, flow.read_chunks())),
        "triples": {(it.metadata.id, repr(triple)) for it in triples for triple in filter(timeless, it.triples)},
        "stored": {entity: workspace.content(entity) for entity in entities},
        "failures": {(record["document_id"], record["cause"]) for record in workspace.failure_records()},
        "statuses": {(status["metadata"]["id"], status["status"], status["chunks"]) for status in workspace.statuses()},
    }


@pytest.mark.disruptive
def test_a_storm_ends_as_a_calm_run_does(broker, decoder, launch):
    calm = loaded_flow(broker, decoder)
    undisturbed = decoder(calm, *FLAGS)
    await_backlog(calm, 0)
    undisturbed.stop(signal.SIGTERM)
    expected = results(calm)
    assert len(expected["statuses"]) == COUNT
    assert {name for name, _ in expected["failures"]} == {f"urn:example:soak:bad-{n}" for n in range(7, COUNT, 20)}

    flow, chance = loaded_flow(broker, decoder), random.Random(0)
    replicas = [decoder(flow, *FLAGS) for _ in range(2)]

    def replace_replica(how):
        replicas.pop(chance.randrange(2)).stop(how)
        replicas.append(launch("--id", flow.workspace.processor, *FLAGS))

    def kill_workers():
        for worker in eventually(lambda: [pid for replica in replicas for pid in replica.workers()], "a worker"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)

    def restart(*services):
        stack("down", *services)
        stack("up", *services)

    def restart_broker():
        # TrustGraph's own services do not all find their way back to RabbitMQ.
        restart(BACKEND, *(["config", "flows", "librarian"] if BACKEND == "rabbitmq" else []))

    faults = [
        kill_workers,
        lambda: replace_replica(signal.SIGKILL),
        lambda: restart("librarian"),
        kill_workers,
        lambda: replace_replica(signal.SIGTERM),
        restart_broker,
    ] * ROUNDS
    for index, fault in enumerate(faults):
        await_backlog(flow, COUNT - COUNT * index // (len(faults) + 3) - 1)
        assert flow.backlog(), "the storm came too late"
        fault()
    await_backlog(flow, 0)

    broker.reconnect()
    flow.workspace.await_librarian()
    found = results(flow)
    for kind, calmly in expected.items():
        assert found[kind] == calmly, kind


@pytest.mark.disruptive
def test_a_frozen_broker_makes_the_processor_unready(launch, tmp_path):
    processor = launch("--store", tmp_path / "store", "--id", "watcher", "--input-topic=flow:tg:watched", *SERVING)
    eventually(lambda: processor.get("/readyz").ok, "readiness")
    pid = int((STACK_HOME / BACKEND / "pid").read_text())

    os.kill(pid, signal.SIGSTOP)
    try:
        eventually(lambda: processor.get("/readyz").status_code == 503, "the freeze to show", FREEZE_SECONDS)
        assert processor.get("/healthz").ok
    finally:
        os.kill(pid, signal.SIGCONT)

    eventually(lambda: processor.get("/readyz").ok, "readiness again")


@pytest.mark.skipif(not IS_SOAK, reason="part of `make soak`")
def test_two_replicas_each_stream_a_100_mb_pdf(workspace, decoder):
    flow = workspace.start_flow()
    make_shareable(flow.input, 2)
    replicas = [decoder(flow, "--concurrency", 1) for _ in range(2)]
    await_sharing(flow.subscription, 2)
    report = (SAMPLES / "harbour-report.pdf").read_bytes()
    ending = report[report.rindex(b"startxref") :]
    padded = [report + b"%" + random.Random(n).randbytes(50_000_000).hex().encode() + b"\n" + ending for n in range(2)]
    documents = [workspace.upload(f"{n}.pdf", content) for n, content in enumerate(padded)]

    flow.send(*map(by_reference, documents))
    flow.await_settled()

    assert sorted(page.metadata.root for page in flow.read_pages()) == sorted(documents * 2)
    assert [replica.log().count(" done: ") for replica in replicas] == [1, 1]
