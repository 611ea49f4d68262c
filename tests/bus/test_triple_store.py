"""TrustGraph's own triple store takes all that Quire sends."""

import json
import sys

import pytest
from cassandra.cluster import Cluster
from trustgraph import schema

from broker import await_settled, backlog
from waiting import eventually
from workspace import by_reference

pytestmark = pytest.mark.any_broker
WRITER = (sys.executable, "-c", "from trustgraph.storage.triples.cassandra import run; run()")


def test_long_values_are_cut_to_what_cassandra_takes(workspace, decoder, launch):
    flow, writer = workspace.start_flow(), f"writer-{workspace.name}"
    entry = schema.ConfigValue(
        type=f"processor:{writer}", key=flow.name, value=json.dumps({"topics": {"input": flow.triples}})
    )
    workspace.config.ask(schema.ConfigRequest(operation="put", workspace=workspace.name, values=[entry]))
    launch("--id", writer, "--no-metrics", "--no-loki-enabled", "--config-timeout", 30, command=WRITER)
    subscription = f"{writer}--{workspace.name}--{flow.name}--input"
    eventually(lambda: backlog(flow.triples, subscription) == 0, "the triple store")
    decoder(flow)
    note = f"---\nsummary: {'Zażółć gęślą jaźń. ' * 900}\n---\nWords."

    flow.send(by_reference(workspace.upload("note.md", note.encode(), document="urn:example:" + "n" * 2000)))
    flow.await_settled()
    await_settled(flow.triples, subscription)

    with Cluster(["127.0.0.1"]) as cluster:
        values = [row.o for row in cluster.connect().execute(f"SELECT o FROM {workspace.name}.quads_by_collection")]
    (summary,) = (value for value in values if value.startswith("summary: Zażółć"))
    assert summary.endswith("…") and 3900 < len(summary.encode()) <= 4000
