"""A PDF and a DOCX, from TrustGraph's librarian to its consumers, in each mode."""

import pytest

from binary import SAMPLES
from broker import await_settled, backlog
from graph import TG, TYPE, Graph
from waiting import eventually
from workspace import COLLECTION, ServiceError

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
TYPES = {"page": "Page", "section": "Section", "chunk": "Chunk", "image": "Image"}


def of_type(children, *types):
    """In the order of their titles' numbers."""
    chosen = [child for child in children.values() if child.document_type in types]
    return [child.id for child in sorted(chosen, key=lambda child: (len(child.title), child.title))]


def check_provenance(graph, document, children):
    pages = of_type(children, "page", "section")
    for child in children.values():
        assert child.parent_id == document
        assert graph.all(child.id, TYPE) == {"http://www.w3.org/ns/prov#Entity", TG + TYPES[child.document_type]}
        *between, source = graph.ancestors(child.id)
        assert source == document
        assert len(between) == (0 if child.id in pages else 1) and set(between) <= set(pages)


def check_envelopes(messages, document, expected_ids):
    ours = [message for message in messages if message.metadata.root == document]
    assert [message.document_id for message in ours] == expected_ids
    assert all((it.metadata.id, it.metadata.collection) == (it.document_id, COLLECTION) for it in ours)
    return ours


def check_pages(workspace, flow, document, children):
    pages = of_type(children, "page", "section")
    for page in check_envelopes(flow.read_pages(), document, pages):
        assert page.text == workspace.content(page.document_id)
    assert not of_type(children, "chunk")

    def chunked_pages():
        # The chunker sends a chunk's triples before the chunk.
        chunks = [chunk for chunk in flow.read_chunks() if chunk.metadata.root == document]
        graph = Graph(flow.read_triples())
        return {tuple(graph.ancestors(chunk.document_id)) for chunk in chunks}

    # On Kafka, the chunker commits the pages that it has fetched, whether or not it has finished them.
    eventually(lambda: len(chunked_pages()) >= len(pages), "the chunker to reach each page")
    assert chunked_pages() == {(page, document) for page in pages}


def check_chunks(workspace, flow, document, children):
    assert flow.read_pages() == []
    graph = Graph(flow.read_triples())
    pages = of_type(children, "page", "section")
    texts = [workspace.content(page).decode() for page in pages]
    chunks = check_envelopes(flow.read_chunks(), document, of_type(children, "chunk"))
    assert len(chunks) > len(pages)
    for chunk in chunks:
        assert chunk.chunk == workspace.content(chunk.document_id)
        from_its_page_on = "".join(texts[pages.index(graph.ancestors(chunk.document_id)[0]) :])
        offset, length = (int(graph.one(chunk.document_id, TG + name)) for name in ("charOffset", "charLength"))
        text = chunk.chunk.decode()[int(chunk.attributes["text_start"]) :]
        assert text and from_its_page_on[offset : offset + length] == text
        for value in chunk.attributes.values():
            assert all(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))


@pytest.mark.parametrize("mode", ["page", "hybrid"])
def test_documents_become_citable(workspace, decoder, mode):
    flow = workspace.start_flow(chunker=True)
    chunkers_subscription = f"chunker--{workspace.name}--{flow.name}--input"
    eventually(lambda: backlog(flow.pages, chunkers_subscription) == 0, "the chunker")
    decoder(flow, "--chunking-mode", mode, "--languages", "pol,eng", "--chunk-max-tokens", 96, "--concurrency", 2)
    pdf = workspace.upload("harbour-report.pdf", (SAMPLES / "harbour-report.pdf").read_bytes(), "application/pdf")
    docx = workspace.upload("umowa-najmu.docx", (SAMPLES / "umowa-najmu.docx").read_bytes(), DOCX)

    def deliver():
        flow.process(pdf)
        flow.process(docx)
        flow.await_settled()
        await_settled(flow.pages, chunkers_subscription)
        return {document: workspace.children(document) for document in (pdf, docx)}

    saved = deliver()
    graph = Graph(flow.read_triples())
    assert [saved[pdf][page].title for page in of_type(saved[pdf], "page")] == ["Page 1", "Page 2"]
    (section,) = of_type(saved[docx], "section")
    assert "ł" in workspace.content(section).decode()
    for document, children in saved.items():
        (image,) = of_type(children, "image")
        assert workspace.content(image).startswith(
            {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8"}[children[image].kind]
        )
        check_provenance(graph, document, children)
        {"page": check_pages, "hybrid": check_chunks}[mode](workspace, flow, document, children)
    ours = {*saved[pdf], *saved[docx]}

    assert deliver() == saved
    # TrustGraph's chunker invents new ids each time, so its chunks are set aside.
    entities = Graph(flow.read_triples()).entities()

    def chunkers():
        return {chunk.document_id for chunk in flow.read_chunks()} if mode == "page" else set()

    eventually(lambda: entities - ours <= chunkers(), "each other entity to be a chunk of the chunker's")
    assert entities - chunkers() == ours
    assert workspace.failure_records() == []

    for document in saved:
        workspace.library("remove-document", document_id=document)
    for entity in ours:
        with pytest.raises(ServiceError, match="No such document"):
            workspace.content(entity)
