"""Documents that arrive inside their message."""

import hashlib

import pytest

from binary import SAMPLES, quire
from graph import TG, TYPE, Graph
from workspace import inline


@pytest.mark.any_broker
def test_an_inline_document_is_stored_and_announced(workspace, decoder):
    flow = workspace.start_flow()
    decoder(flow, "--concurrency", 1)
    pdf, text = (SAMPLES / "harbour-report.pdf").read_bytes(), "Zażółć gęślą jaźń.".encode()
    named, unnamed = f"urn:example:{workspace.name}", f"urn:sha256:{hashlib.sha256(text).hexdigest()}"

    flow.send(inline(pdf, named), inline(text), inline(text))
    flow.await_settled()

    pages, triples = flow.read_pages(), flow.read_triples()
    assert [page.metadata.root for page in pages] == [named, named, unnamed, unnamed]
    assert pages[2] == pages[3] and pages[2].text.strip() == text
    for document, content, kind in [(named, pdf, "application/pdf"), (unnamed, text, "text/plain")]:
        assert workspace.content(document) == content
        assert workspace.library("get-document-metadata", document_id=document).document_metadata.kind == kind
        assert TG + "Document" in Graph(triples, name=None).all(document, TYPE)
    for page in pages:
        assert page.document_id in workspace.children(page.metadata.root)
        assert Graph(triples).ancestors(page.document_id) == [page.metadata.root]


def test_submit_feeds_a_flow_before_its_processor_starts(workspace, decoder):
    flow = workspace.start_flow()
    where = ["--id", workspace.processor, "--workspace", workspace.name, "--flow"]

    sent = quire("submit", SAMPLES / "notatka.md", *where, flow.name)
    astray = quire("submit", SAMPLES / "notatka.md", *where, "absent")
    decoder(flow)
    flow.await_settled()

    assert sent.returncode == 0, sent.stderr
    assert astray.returncode == 1 and f"no flow {workspace.name}/absent" in astray.stderr
    (page,) = flow.read_pages()
    assert page.metadata.root == sent.stdout.split()[0]
    entry = workspace.library("get-document-metadata", document_id=page.metadata.root).document_metadata
    assert (entry.title, entry.kind) == ("notatka.md", "text/markdown")
