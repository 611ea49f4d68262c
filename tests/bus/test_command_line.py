"""The binary in `docling-decoder`'s place: its name, flags, variables and metrics."""

import base64
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prometheus_client.parser import text_string_to_metric_families

from binary import QUIRE, quire
from waiting import eventually
from workspace import Workspace, inline

SECRET = "hunter2-never-shown"
SECRET_VARIABLES = dict.fromkeys(
    ["PULSAR_API_KEY", "LOKI_PASSWORD", "RABBITMQ_PASSWORD", "KAFKA_SASL_PASSWORD"], SECRET
)
EVERY_FLAG = f"""
    --chunking-mode page --languages eng --chunk-max-tokens 512 --concurrency 2 --config-push-queue notify:tg:config
    --config-timeout 60 --librarian-timeout 120 --prompt-timeout 600 --no-metrics --metrics -P 0 -l DEBUG
    --loki-enabled --no-loki-enabled --loki-url http://127.0.0.1:3100 --loki-username u --loki-password {SECRET}
    --pubsub-backend pulsar -p pulsar://127.0.0.1:6650 --pulsar-admin-url http://127.0.0.1:8080
    --pulsar-api-key {SECRET} --rabbitmq-host 127.0.0.1 --rabbitmq-port 5672 --rabbitmq-vhost / --rabbitmq-username u
    --rabbitmq-password {SECRET} --kafka-bootstrap-servers 127.0.0.1:9092 --kafka-security-protocol PLAINTEXT
    --kafka-sasl-mechanism PLAIN --kafka-sasl-username u --kafka-sasl-password {SECRET}
""".split()  # noqa: SIM905


@pytest.mark.pulsar
def test_it_stands_in_for_docling_decoder(broker, launch, tmp_path):
    program = tmp_path / "docling-decoder"
    program.symlink_to(QUIRE)
    flow = Workspace(broker, "document-decoder").start_flow()
    # A flag beats its variable.
    variables = SECRET_VARIABLES | {"PUBSUB_BACKEND": "kafka"}
    processor = launch(*EVERY_FLAG, "--metrics-address", "127.0.0.1", command=[program], env=variables)
    processor.await_started(flow)

    flow.send(inline(b"One."), inline(b"Two."), b"not JSON")
    flow.await_settled()

    log = processor.log()
    line = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} - document-decoder - (DEBUG|INFO|WARNING|ERROR) - .+\n"
    assert re.fullmatch(f"({line})+", log)
    metrics = processor.get("/metrics").text
    samples = [sample for family in text_string_to_metric_families(metrics) for sample in family.samples]

    def value(name, **labels):
        labels["processor"] = "document-decoder"
        (found,) = (it.value for it in samples if it.name == name and labels.items() <= it.labels.items())
        return found

    assert value("tg_consumer_processing_total", consumer=flow.input, status="ok") == 2
    assert value("tg_consumer_processing_total", consumer=flow.input, status="error") == 1
    assert value("tg_consumer_request_duration_seconds_count", consumer=flow.input) == 3
    assert value("tg_consumer_rate_limit_total", consumer=flow.input) == 0
    assert value("tg_consumer_state", consumer=flow.input, tg_consumer_state="running") == 1
    assert value("tg_producer_messages_total", producer=flow.pages) == 2
    assert value("quire_pages_total") == value("quire_stage_seconds_count", stage="convert") == 2
    assert value("quire_ocr_pages_total") == value("quire_worker_restarts_total") == 0
    assert value("quire_failures_total", cause="malformed") == 1
    assert value("tg_config_version") > 0
    assert value("tg_processor_info", concurrency="2") == 1
    usage = quire("--help", program=program, env=SECRET_VARIABLES).stdout
    assert "PULSAR_API_KEY" in usage
    assert SECRET not in log + metrics + usage


@pytest.mark.pulsar
@pytest.mark.no_broker
@pytest.mark.parametrize(
    ("arguments", "variables", "named"),
    [
        (["--languages", "xyz"], {}, "tesseract-ocr-xyz"),
        ([], {"PUBSUB_BACKEND": "nats"}, "--pubsub-backend nats is not supported"),
        (["--kafka-security-protocol", "TLS"], {"PUBSUB_BACKEND": "kafka"}, "security.protocol"),
        (["--pulsar-listener", "localhost"], {}, "bindAddresses"),
        (["--pulsar-host", "127.0.0.1:6650"], {}, "pulsar://HOST:PORT"),
        (["--config-push-queue", "config"], {}, '"config" is neither a queue id'),
        (["--input-topic", "persistent://public/default/in"], {}, "--store"),
        (["--concurrency", "0"], {}, "--concurrency"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(arguments, variables, named):
    result = quire("run", "--no-metrics", *arguments, env=variables)
    assert result.returncode != 0 and named in result.stderr


@pytest.mark.pulsar
def test_json_logs_reach_standard_error_and_loki(launch, tmp_path):
    pushes = []

    class Loki(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            pushes.extend((self.headers["Authorization"], stream) for stream in body["streams"])
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Loki) as loki:
        threading.Thread(target=loki.serve_forever, daemon=True).start()
        variables = {"LOKI_URL": f"http://127.0.0.1:{loki.server_port}", "LOKI_USERNAME": "u", "LOKI_PASSWORD": SECRET}
        # As a proxy, this server would refuse the tunnel.
        variables |= {"HTTPS_PROXY": variables["LOKI_URL"], "no_proxy": "", "NO_PROXY": ""}
        processor = launch("--store", tmp_path / "store", "--log-format", "json", "--id", "logger", env=variables)
        eventually(lambda: "flow started" in str(pushes), "Loki")
        loki.shutdown()

    authorization, first = pushes[0]
    assert authorization == "Basic " + base64.b64encode(f"u:{SECRET}".encode()).decode()
    assert first["stream"].items() >= {"processor": "logger", "severity": "info"}.items()
    assert first["values"][0][1] == processor.log().splitlines()[0]
    assert json.loads(first["values"][0][1]).keys() == {"time", "processor", "level", "message"}


@pytest.mark.any_broker
def test_json_logs_carry_the_workspace_flow_and_document_as_fields(workspace, decoder):
    flow = workspace.start_flow()
    processor = decoder(flow, "--log-format", "json")
    document = 'urn:example:"quoted"'

    flow.send(inline(b"Words.", document))
    processor.await_log(" done: ")

    lines = [json.loads(line) for line in processor.log().splitlines()]
    started, begun, done = (line for line in lines if line.get("flow") == flow.name)
    assert {line["workspace"] for line in (started, begun, done)} == {workspace.name}
    assert [line.get("document") for line in (started, begun, done)] == [None, document, document]
