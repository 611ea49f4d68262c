"""What `deploy/` renders starts the real binary. No container engine or cluster is involved."""

import json
import os
import re
import subprocess

import pytest
import requests
import yaml

from binary import QUIRE, SERVING
from broker import BACKEND, STACK_HOME, TESTS
from on_kafka import topic as kafka_topic
from on_pulsar import topic
from on_rabbitmq import exchange
from stores import Bucket
from waiting import eventually
from workspace import Workspace, inline

DEPLOY = TESTS.parent / "deploy"


def tool(name, *arguments, env=None):
    command = [STACK_HOME / "tools/env/bin" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}))


def rendered(tmp_path, values):
    (file := tmp_path / "values.json").write_text(json.dumps(values))
    assert tool("helm", "lint", "--strict", DEPLOY / "helm", "-f", file).returncode == 0
    result = tool("helm", "template", "quire", DEPLOY / "helm", "-f", file)
    assert result.returncode == 0, result.stderr
    return {it["kind"]: it for it in yaml.safe_load_all(result.stdout)}


def composed(*files, **variables):
    result = tool("docker-compose", *(f"--file={file}" for file in files), "config", "--format=json", env=variables)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


def test_the_chart_runs_a_flow_and_scales_on_its_backlog(broker, launch, tmp_path):
    workspace = Workspace(broker, "document-decoder")
    flow = workspace.start_flow()
    workspace.rewire(flow, chunks=flow.chunks)
    values = {
        "chunkingMode": "hybrid",
        "languages": "pol,eng",
        "backend": BACKEND,
        "pulsar": {"url": os.environ["PULSAR_HOST"]},
        "rabbitmq": {"host": "127.0.0.1", "port": int(os.environ["RABBITMQ_PORT"])},
        "kafka": {"bootstrapServers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]},
        "envSecrets": ["broker"],
        "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
        "autoscaling": {"enabled": True, "flows": [{"workspace": workspace.name, "flow": flow.name}]},
    }
    objects = rendered(tmp_path, values)
    (container,) = objects["Deployment"]["spec"]["template"]["spec"]["containers"]

    processor = launch(*container["args"], *SERVING, command=[QUIRE, *container["command"][1:]])
    processor.await_started(flow)
    flow.send(inline(b"Some words."))
    flow.await_settled()

    assert len(flow.read_chunks()) == 1
    for probe in ("livenessProbe", "readinessProbe"):
        eventually(lambda probe=probe: processor.get(container[probe]["httpGet"]["path"]).ok, probe)
    assert objects["ServiceMonitor"]["metadata"]["labels"]["release"] == "prometheus"
    (trigger,) = objects["ScaledObject"]["spec"]["triggers"]
    if BACKEND == "pulsar":
        assert (trigger["metadata"]["topic"], trigger["metadata"]["subscription"]) == (
            topic(flow.input),
            flow.subscription,
        )
    elif BACKEND == "kafka":
        assert trigger["metadata"]["topic"] == kafka_topic(flow.input)
        assert trigger["metadata"]["consumerGroup"] == flow.subscription
    else:
        assert trigger["metadata"]["queueName"] == f"{exchange(flow.input)}.{flow.subscription}"


@pytest.mark.no_broker
def test_the_chart_fits_into_trustgraph_s_namespace(tmp_path):
    values = yaml.safe_load((DEPLOY / "helm/values-trustgraph.yaml").read_text())
    objects = rendered(tmp_path, values | {"autoscaling": {"enabled": True, "partitioned": True}})

    assert {it["metadata"]["namespace"] for it in objects.values()} == {"trustgraph"}
    service = objects["Service"]
    assert (service["metadata"]["name"], service["spec"]["ports"][0]["port"]) == ("document-decoder", 8000)
    trigger = objects["ScaledObject"]["spec"]["triggers"][0]["metadata"]
    assert (trigger["adminURL"], trigger["isPartitionedTopic"]) == ("http://pulsar.trustgraph.svc:8080", "true")
    assert "--chunk-max-tokens=256" in objects["Deployment"]["spec"]["template"]["spec"]["containers"][0]["args"]


@pytest.mark.no_broker
def test_the_chart_mounts_an_authority_and_refuses_a_wrong_value(tmp_path):
    pod = rendered(tmp_path, {"pulsar": {"caSecret": "authority"}})["Deployment"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert pod["volumes"][0]["secret"]["secretName"] == "authority"
    assert f"--pulsar-ca-file={container['volumeMounts'][0]['mountPath']}/ca.crt" in container["args"]
    assert "chunkingMode" in tool("helm", "template", DEPLOY / "helm", "--set", "chunkingMode=semantic").stderr


@pytest.mark.pulsar
def test_the_compose_files_start_the_processor(launch, tmp_path):
    service, bucket = composed(DEPLOY / "compose.yaml", S3_SECRET="secret")["quire"], Bucket(None, "quire")
    loopback = bucket.env | {"PULSAR_HOST": os.environ["PULSAR_HOST"]}
    assert service["environment"].keys() == loopback.keys() and "--chunk-max-tokens=256" in service["command"]
    processor = launch(*SERVING, command=[QUIRE, *service["command"][1:]], env=loopback)
    processor.await_log(
        "started: persistent://public/default/quire-documents to persistent://public/default/quire-chunks"
    )

    stock = {"image": "trustgraph/trustgraph-docling", "command": ["docling-decoder", "--log-level", "INFO"]}
    (base := tmp_path / "compose.yaml").write_text(json.dumps({"services": {"document-decoder": stock}}))
    files = [base, DEPLOY / "trustgraph.override.yaml"]
    service = composed(*files, CHUNKING_MODE="hybrid", LANGUAGES="pol,eng")["document-decoder"]
    assert service["environment"]["QUIRE_CHUNK_MAX_TOKENS"] == "256"
    (program := tmp_path / service["command"][0]).symlink_to(QUIRE)
    processor = launch(*SERVING, command=[program, *service["command"][1:]], env=service["environment"])
    assert 'chunking_mode="hybrid"' in processor.get("/metrics").text and "pol,eng" in processor.log()


@pytest.mark.no_broker
def test_the_chart_and_compose_start_the_server(tmp_path):
    objects = rendered(tmp_path, {"command": "serve", "serviceMonitor": {"enabled": True}})
    (container,) = objects["Deployment"]["spec"]["template"]["spec"]["containers"]
    (port,) = objects["Service"]["spec"]["ports"]
    assert container["ports"] == [{"name": port["targetPort"], "containerPort": 5001}]
    assert objects["ServiceMonitor"]["spec"]["endpoints"][0]["port"] == port["name"]
    probes = [container[probe]["httpGet"]["path"] for probe in ("livenessProbe", "readinessProbe")]
    service = composed(DEPLOY / "compose.serve.yaml")["quire"]

    for command in (container["command"] + container["args"], service["command"]):
        on_loopback = [QUIRE, *command[1:], "--host=127.0.0.1", "--port=0"]
        variables = os.environ | service["environment"]
        with subprocess.Popen(on_loopback, stderr=subprocess.PIPE, text=True, env=variables) as server:
            try:
                url = re.search(r"http://[\d.:]+", server.stderr.readline())[0]
                assert all(requests.get(url + path).ok for path in [*probes, "/metrics"])
                reply = requests.post(f"{url}/v1/convert/file", files={"files": ("a.md", "Some words.")}).json()
                assert reply["document"]["md_content"] == "Some words."
            finally:
                server.terminate()
