"""Flows that start, change and stop while the processor runs."""

import signal

import pytest
from trustgraph import schema

from broker import BACKEND
from waiting import eventually
from workspace import Workspace, inline


def roots(messages):
    return [message.metadata.root for message in messages]


def test_flows_start_in_any_workspace_and_stop_one_by_one(broker, workspace, launch):
    processor = launch("--id", workspace.processor)
    processor.await_log("following the config")
    neighbour = Workspace(broker, workspace.processor)
    first, second = workspace.start_flow(), neighbour.start_flow()
    for flow in (first, second):
        processor.await_started(flow)
        flow.send(inline(b"Some words.", f"urn:example:{flow.workspace.name}"))
        flow.await_settled()
        (page,) = flow.read_pages()
        assert flow.workspace.content(page.document_id).strip() == b"Some words."

    workspace.stop_flow(first)
    processor.await_log(f"flow {workspace.name}/main stopped")

    eventually(lambda: first.backlog() is None, "the subscription to go")
    second.send(inline(b"More words.", "urn:example:later"))
    second.await_settled()
    assert roots(second.read_pages()) == [f"urn:example:{neighbour.name}", "urn:example:later"]


def test_a_flow_that_was_stopped_and_started_unseen_still_hears(workspace, decoder):
    flow = workspace.start_flow()
    processor = decoder(flow)
    flow.send(*(inline(b"Before.", f"urn:example:before:{n}") for n in range(2)))
    flow.await_settled()
    later = [f"urn:example:after:{n}" for n in range(4)]

    processor.process.send_signal(signal.SIGSTOP)
    try:
        workspace.stop_flow(flow)
        workspace.start_flow()
        # Only Kafka keeps what is sent before the processor is back. Its new topic reuses the old offsets.
        if BACKEND == "kafka":
            flow.send(*(inline(b"After.", document) for document in later))
    finally:
        processor.process.send_signal(signal.SIGCONT)

    def is_heard():
        flow.send(inline(b"Anybody there?", "urn:example:call"))
        return '"urn:example:call" done' in processor.log()

    eventually(is_heard, "the flow to hear")
    flow.await_settled()
    assert BACKEND != "kafka" or set(later) <= set(roots(flow.read_pages()))


def test_a_flow_follows_its_config(broker, workspace, decoder):
    flow = workspace.start_flow()
    processor = decoder(flow)
    elsewhere = f"{flow.pages}-elsewhere"
    broker.keep(elsewhere)

    workspace.put_config(flow.name, "not JSON")
    processor.await_log("is not started: its config cannot be read")
    flow.send(inline(b"Sent while the flow was broken.", "urn:example:waiting"))
    workspace.rewire(flow, output=elsewhere)
    flow.await_settled()

    assert roots(broker.read(elsewhere, schema.TextDocument)) == ["urn:example:waiting"]
    assert flow.read_pages() == []

    # With no flow service involved, only the processor can have removed the subscription.
    workspace.delete_config(flow.name)
    processor.await_log("main stopped", times=2)
    assert flow.backlog() is None


@pytest.mark.any_broker
def test_hybrid_mode_waits_for_somewhere_to_send_chunks(workspace, launch):
    flow = workspace.start_flow(chunker=False)
    processor = launch("--id", workspace.processor, "--chunking-mode", "hybrid")

    processor.await_log('Add "chunks": "flow:tg:chunk-load:{workspace}:{id}"')
    assert flow.backlog() is None

    workspace.rewire(flow, chunks=flow.chunks)
    processor.await_started(flow)
    flow.send(inline(b"Some words.", "urn:example:words"))
    flow.await_settled()
    assert roots(flow.read_chunks()) == ["urn:example:words"]
