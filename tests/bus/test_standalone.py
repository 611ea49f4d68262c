"""A plain broker with no TrustGraph, and our own librarian on a folder or on S3."""

import json
import random
import uuid

import pytest
from trustgraph import schema

from binary import SAMPLES, quire
from broker import await_settled
from graph import TG, TYPE, Graph
from stores import Bucket, Folder

SUBSCRIPTION = "document-decoder--input"
STORES = [Folder, pytest.param(Bucket, marks=pytest.mark.any_broker)]


@pytest.mark.parametrize("kind", STORES)
def test_submitted_files_become_chunks(broker, launch, tmp_path, kind):
    store, prefix = kind(tmp_path), f"persistent://public/default/{uuid.uuid4()}"
    topics = {role: f"{prefix}-{role}" for role in ("input", "chunks", "triples", "failures")}
    broker.keep(topics["chunks"], topics["triples"])
    pdf, note, junk = SAMPLES / "harbour-report.pdf", SAMPLES / "notatka.md", tmp_path / "junk.bin"
    junk.write_bytes(b"\0" + random.Random(0).randbytes(6_000_000))
    submit = ["submit", "--input-topic", topics["input"]]

    # Both are sent before the processor has ever subscribed.
    sent_inline = quire(*submit, junk, tmp_path / "absent", note)
    sent_stored = quire(*submit, "--store", store.location, pdf, junk, env=store.env)
    flags = [f"--{role}-topic={topic}" for role, topic in topics.items()]
    launch("--store", store.location, "--chunking-mode", "hybrid", *flags, env=store.env)
    await_settled(topics["input"], SUBSCRIPTION)

    assert sent_inline.returncode == 1 and "use --store" in sent_inline.stderr and "absent" in sent_inline.stderr
    assert sent_stored.returncode == 0, sent_stored.stderr
    note_id, pdf_id, junk_id = (line.split()[0] for line in (sent_inline.stdout + sent_stored.stdout).splitlines())
    chunks, triples = broker.read(topics["chunks"], schema.Chunk), broker.read(topics["triples"], schema.Triples)
    sources = {chunk.metadata.root: chunk.attributes["source"] for chunk in chunks}
    assert sources == {note_id: note.name, pdf_id: pdf.name}
    stored = store.objects().values()
    assert pdf.read_bytes() in stored and note.read_bytes() in stored
    for chunk in chunks:
        assert any(chunk.document_id.encode() in content for content in stored)
        assert Graph(triples).ancestors(chunk.document_id)[-1] == chunk.metadata.root
        assert TG + "Document" in Graph(triples, name=None).all(chunk.metadata.root, TYPE)
    (record,) = broker.failure_records(topics["failures"])
    assert (record["cause"], record["document_id"]) == ("unknown-format", junk_id)


def test_the_default_topics_meet(broker, launch, tmp_path):
    pages = "persistent://public/default/quire-pages"
    broker.keep(pages)
    launch("--store", tmp_path / "store").await_log("standalone flow started")

    sent = quire("submit", SAMPLES / "minutes.txt", "--collection", "minutes")
    await_settled("persistent://public/default/quire-documents", SUBSCRIPTION)

    page = broker.read(pages, schema.TextDocument)[-1]
    assert (page.metadata.root, page.metadata.collection) == (sent.stdout.split()[0], "minutes")


@pytest.mark.parametrize("kind", STORES)
def test_a_folder_is_kept_in_step_by_replicas(broker, launch, tmp_path, kind):
    store, topic = kind(tmp_path), f"persistent://public/default/{uuid.uuid4()}"
    (files := tmp_path / "files").mkdir()
    for n in range(6):
        (files / f"{n}.txt").write_text(f"Note {n}.")
    (files / "torn.pdf").write_bytes(b"%PDF-1.7")

    def ask(*command):
        return quire(*command, "--store", store.location, env=store.env).stdout.splitlines()

    def submit():
        return len(ask("submit", files, "--prune", "--input-topic", topic))

    def counts():
        status = json.loads(ask("status", "--json")[0])
        return [status[name] for name in ("documents", "waiting", "failed")]

    assert [submit(), submit()] == [7, 0] and counts() == [7, 7, 0]
    for _ in range(2):
        launch("--store", store.location, "--input-topic", topic, env=store.env)
    await_settled(topic, SUBSCRIPTION)
    assert counts() == [7, 0, 1] and submit() == 0

    (files / "0.txt").write_text("Note 0, edited.")
    (files / "1.txt").unlink()
    assert submit() == 1
    await_settled(topic, SUBSCRIPTION)
    texts = sorted(json.loads(line)["text"].strip() for line in ask("export", "--to", "pages"))
    assert texts == ["Note 0, edited.", *(f"Note {n}." for n in range(2, 6))]
    assert submit() == 0 and b"Note 0." not in store.objects().values()


@pytest.mark.any_broker
def test_every_rejected_message_shows_in_the_store(broker, launch, tmp_path):
    store, topic = Folder(tmp_path), f"persistent://public/default/{uuid.uuid4()}"
    launch("--store", store.location, "--input-topic", topic).await_log("standalone flow started")
    absent = schema.Document(metadata=schema.Metadata(id="absent"), document_id="absent")

    broker.send(topic, absent, b"not a message")
    await_settled(topic, SUBSCRIPTION)

    findings = json.loads(quire("status", "--json", "--store", store.location).stdout)["attention"]
    assert [finding["state"] for finding in findings] == ["failed", "failed"]
    assert findings[0]["id"] == "absent" and "not-found" in findings[0]["message"]
    assert "malformed" in findings[1]["message"]
