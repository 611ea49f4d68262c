"""Bad or oversized input gets a record or a warning, and never holds up its flow."""

import base64
import hashlib
import json
import random
import signal
import struct
import zipfile
import zlib
from io import BytesIO

import pytest

from binary import SAMPLES, quire
from broker import TESTS, encode
from graph import Graph
from waiting import DEADLINE_SECONDS
from workspace import by_reference, inline


def noise(size):
    return random.Random(size).randbytes(size)


def test_each_kind_of_bad_input_leaves_a_record_though_nobody_listens(workspace, decoder):
    flow = workspace.start_flow()
    decoder(flow, "--concurrency", 1)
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


def test_replay_sends_back_what_is_asked_for_however_large(workspace, decoder):
    flow = workspace.start_flow()
    # With its record around it, this message no longer fits one.
    large = encode(inline(b"Large words." + b" " * 1_100_000, "urn:example:large")).ljust(5_241_700)
    strict = decoder(flow, "--max-file-mb", 1)
    flow.send(large, inline(b"", "urn:example:empty"))
    flow.await_settled()
    strict.stop(signal.SIGTERM)
    (original,) = (it["original"] for it in workspace.failure_records() if it["cause"] == "limit")
    assert original["omitted"] and original["hash"] == f"urn:sha256:{hashlib.sha256(large).hexdigest()}"
    assert b"".join(map(workspace.content, original["stored"]["parts"])) == large

    decoder(flow)
    replay = ["replay", "--workspace", workspace.name]
    assert "0 sent again, 2 kept" in quire(*replay, "--dry-run").stderr
    assert "1 sent again, 1 kept" in quire(*replay, "--cause", "limit").stderr
    # This one fails again while the command is still listening.
    assert "1 sent again, 0 kept" in quire(*replay).stderr
    flow.await_settled()

    assert [page.text.strip() for page in flow.read_pages()] == [b"Large words."]
    assert [record["document_id"] for record in workspace.failure_records()] == ["urn:example:empty"]


def noisy_png(side):
    def part(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = noise(side * side * 3)
    rows = b"".join(b"\0" + pixels[start : start + side * 3] for start in range(0, len(pixels), side * 3))
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + part(b"IHDR", header) + part(b"IDAT", zlib.compress(rows)) + part(b"IEND", b"")


@pytest.mark.any_broker
def test_an_image_too_large_for_the_librarian_is_shrunk(workspace, decoder):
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
    kinds = {child.document_type: child.kind for child in children.values()}
    assert kinds == {"section": "text/plain", "image": "image/jpeg"}
    assert Graph(flow.read_triples()).entities() == set(children)
    assert "saved as a smaller JPEG" in processor.log()
    assert workspace.failure_records() == []


@pytest.mark.any_broker
@pytest.mark.parametrize("mode", ["page", "hybrid"])
def test_long_text_and_long_metadata_are_made_to_fit(workspace, decoder, mode):
    flow = workspace.start_flow()
    workspace.rewire(flow, chunks=flow.chunks)
    decoder(flow, "--max-message-bytes", 70_000, "--chunking-mode", mode, "--chunk-max-tokens", 4000)
    body = "A line of plain words.\n\n" * 4000
    requests = workspace.broker.listen(f"request:tg:librarian:{workspace.name}")
    note = f"---\ntitle: {'Title ' * 20_000}\n---\n{body}"

    flow.send(by_reference(document := workspace.upload("long.md", note.encode())))
    flow.await_settled()

    sections = sorted((it for it in workspace.children(document).values() if it.document_type == "section"), key=str)
    assert len(sections) > 1 and workspace.failure_records() == []
    assert sum(workspace.content(section.id).count(b"A line") for section in sections) == 4000
    assert flow.read_chunks() if mode == "hybrid" else flow.read_pages()
    request = {}
    while request.get("operation") != "stream-document":
        request = json.loads(workspace.broker.receive(requests, DEADLINE_SECONDS)[0])
    assert 0 < request["chunk_size"] * 4 / 3 < 70_000
