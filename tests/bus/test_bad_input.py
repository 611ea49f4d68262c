"""Bad or oversized input gets a record or a warning, and never holds up its flow."""

import base64
import hashlib
import json
import random
import struct
import zipfile
import zlib
from io import BytesIO

import pulsar

from binary import SAMPLES
from broker import TESTS, encode, eventually, topic
from graph import Graph
from workspace import by_reference, inline


def noise(size):
    return random.Random(size).randbytes(size)


def test_each_kind_of_bad_input_leaves_a_record_though_nobody_listens(workspace, decoder):
    flow = workspace.start_flow()
    decoder(flow)
    docx = (SAMPLES / "umowa-najmu.docx").read_bytes()
    locked = workspace.upload("locked.pdf", (TESTS / "cases/pdf-encrypted.pdf").read_bytes())
    cases = [
        ("corrupt", by_reference(workspace.upload("torn.pdf", b"%PDF-1.7\n" + noise(500)))),
        ("corrupt", inline(docx[: len(docx) // 2], "urn:example:torn")),
        ("encrypted", by_reference(locked)),
        ("empty", by_reference(workspace.upload("empty.pdf", b""))),
        ("empty", inline(b"")),
        ("unknown-format", inline(b"\0\1" + noise(4000))),
        ("not-found", by_reference("urn:example:absent")),
        ("malformed", b"not JSON"),
        ("malformed", b"\xff\xfe"),
        ("malformed", b"[]"),
        ("malformed", b'{"document_id": 7}'),
        ("malformed", b'{"data": "not base64!"}'),
        ("malformed", by_reference("x" * 70_000)),
    ]

    flow.send(*(message for _, message in cases), inline(b"Still working."))
    flow.await_settled()

    records = workspace.failure_records()
    assert [record["cause"] for record in records] == [cause for cause, _ in cases]
    fields = json.loads((TESTS.parent / "schemas/bus/failure-record.json").read_text())["required"]
    for record, (_, message) in zip(records, cases, strict=True):
        original = record["original"]
        body = original["text"].encode() if "text" in original else base64.b64decode(original["base64"])
        assert body == encode(message)
        assert set(record) == set(fields) and record["message"] and record["queue"] == flow.input
    assert records[2]["document_id"] == locked
    assert [page.text.strip() for page in flow.read_pages()] == [b"Still working."]


def test_a_record_refers_to_an_original_that_it_cannot_hold(workspace, decoder):
    flow = workspace.start_flow()
    decoder(flow)
    body = b"\xff" * 5_000_000

    flow.send(body)
    flow.await_settled()

    (record,) = workspace.failure_records()
    original = record["original"]
    assert original.pop("message_id").count(":") == 3
    assert original == {"omitted": True, "bytes": len(body), "hash": f"urn:sha256:{hashlib.sha256(body).hexdigest()}"}


def noisy_png(side):
    def part(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = noise(side * side * 3)
    rows = b"".join(b"\0" + pixels[start : start + side * 3] for start in range(0, len(pixels), side * 3))
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + part(b"IHDR", header) + part(b"IDAT", zlib.compress(rows)) + part(b"IEND", b"")


def test_an_image_too_large_for_the_librarian_is_skipped(workspace, decoder):
    flow = workspace.start_flow()
    processor = decoder(flow, "--max-message-bytes", 200_000)
    docx = BytesIO()
    with zipfile.ZipFile(SAMPLES / "umowa-najmu.docx") as sample, zipfile.ZipFile(docx, "w") as changed:
        for name in sample.namelist():
            changed.writestr(name, noisy_png(300) if name.endswith(".png") else sample.read(name))
    document = workspace.upload("large-picture.docx", docx.getvalue())

    flow.send(by_reference(document))
    flow.await_settled()

    children = workspace.children(document)
    assert [child.document_type for child in children.values()] == ["section"]
    assert Graph(flow.read_triples()).entities() == set(children)
    assert "is skipped: it has" in processor.log()
    assert workspace.failure_records() == []


def test_a_page_too_large_for_the_broker_is_a_failure(workspace, decoder):
    flow = workspace.start_flow()
    decoder(flow, "--max-message-bytes", 70_000)

    flow.send(by_reference(workspace.upload("long.txt", b"A line of plain words.\n\n" * 5000)))
    flow.await_settled()

    (record,) = workspace.failure_records()
    assert record["cause"] == "refused" and "over the broker's limit" in record["message"]


def test_a_compressed_message_stays_on_its_queue_and_holds_up_nothing(broker, workspace, decoder):
    flow = workspace.start_flow()
    processor = decoder(flow)
    compressing = broker.client.create_producer(topic(flow.input), compression_type=pulsar.CompressionType.LZ4)

    compressing.send(encode(inline(b"Compressed. " * 1000)))
    flow.send(inline(b"Plain."))
    processor.await_log(" done: ")

    assert "cannot be read, and stays on its queue" in processor.log()
    eventually(lambda: flow.backlog() == 1, "the plain message to be acknowledged")
    assert [page.text.strip() for page in flow.read_pages()] == [b"Plain."]
