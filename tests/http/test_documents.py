"""Every case as a DoclingDocument, judged by docling-core."""

import html
import json
import re
from collections import Counter

import pytest
from docling_core.types.doc import DoclingDocument

from serving import CASES, PDF, TESTS

FILES = [CASES / file.name.removesuffix(".expect.json") for file in sorted(CASES.glob("*.expect.json"))]


def words(text):
    return Counter(re.findall(r"[^\W_]+", text))


def words_of_markdown(markdown):
    """Without markup: our tags, links' targets, and the languages of code."""
    markup = r"(?<!\\)</?(table|tr|td|th|del|code|a)\b[^>]*>|\]\([^)]*\)|```\w+|<!-- image -->"
    return words(html.unescape(re.sub(markup, " ", markdown)))


@pytest.mark.parametrize("file", [*FILES, *sorted((TESTS / "samples").iterdir())], ids=lambda file: file.name)
def test_docling_validates_our_json_and_exports_our_words(server, file):
    reply = server.convert(file, to_formats=["md", "json", "text"], image_export_mode="embedded")
    if reply["status"] == "failure":
        assert "error" in json.loads(file.with_name(f"{file.name}.expect.json").read_text())
        return
    exports = reply["document"]
    document = DoclingDocument.model_validate(exports["json_content"])
    assert document.validate_tree(document.body)
    ours = words_of_markdown(exports["md_content"].replace("![Image]", "]"))
    assert not ours - words(html.unescape(document.export_to_markdown()))
    assert not ours - words(exports["text_content"])


def test_boxes_count_from_the_bottom_and_furniture_has_its_layer(server):
    tree = server.convert(PDF, to_formats="json")["document"]["json_content"]
    height = tree["pages"]["1"]["size"]["height"]
    header, title = tree["texts"][:2]
    assert (header["label"], header["content_layer"], title["label"]) == ("page_header", "furniture", "title")
    assert height > header["prov"][0]["bbox"]["b"] > title["prov"][0]["bbox"]["t"] > height * 0.8


def test_merged_cells_span_and_repeat_in_the_grid(server):
    tree = server.convert(CASES / "docx-merged-cells.docx", to_formats="json")["document"]["json_content"]
    data = tree["tables"][0]["data"]
    assert any(cell["row_span"] > 1 for cell in data["table_cells"])
    assert any(cell["col_span"] > 1 for cell in data["table_cells"])
    by_docling = DoclingDocument.model_validate(tree).tables[0].data.grid
    assert [[cell["text"] for cell in row] for row in data["grid"]] == [[it.text for it in row] for row in by_docling]


def test_what_changes_the_meaning_survives_in_every_format(server):
    page = b"<title>a &lt;b&gt;</title><p>Pay <s>100</s> 200 &lt;script&gt;x&lt;/script&gt;</p><ol start=7><li>Seventh"
    exports = server.convert(("a.html", page), to_formats=["json", "text", "html"])["document"]
    markdown = DoclingDocument.model_validate(exports["json_content"]).export_to_markdown()
    for text in (markdown, exports["text_content"]):
        assert "Pay ~~100~~ 200" in text and "7. Seventh" in text
    assert "<del>100</del> 200 &lt;script&gt;" in exports["html_content"]
    assert "<title>a &lt;b&gt;</title>" in exports["html_content"]


def test_an_attachments_pages_are_not_the_mails(server):
    chunks = server.post("/v1/chunk/hybrid/file", CASES / "eml-attached-scan.eml").json()["chunks"]
    (scan,) = [chunk for chunk in chunks if chunk["metadata"]["ocr"]]
    assert (scan["page_numbers"], scan["metadata"]["pages"]) == ([], [1]) and scan["metadata"]["attachment"]
