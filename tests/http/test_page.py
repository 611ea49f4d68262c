"""The page at `/`, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pdfs import build, long_pdf
from serving import DOCX, PDF, Server

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])


@pytest.fixture
def page(browser, server):
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.asked, errors = [], []
    page.on("request", lambda request: page.asked.append(request.url))
    page.on("pageerror", errors.append)
    page.goto(server.url)
    expect(page.get_by_label("Languages")).to_have_value("pol,eng")
    yield page
    page.close()
    assert not errors and all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in page.asked)


def choose(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def test_a_chunk_and_a_quotation_are_marked_where_they_are_printed(page, server):
    page.set_input_files("#file", PDF)
    expect(page.locator("figure img").first).to_be_visible()
    outline, pages, chunks = (page.locator(pane).bounding_box() for pane in ("nav", "#pages", "#side"))
    assert outline["x"] < pages["x"] < chunks["x"] and outline["y"] == pages["y"] == chunks["y"]

    records = server.post("/quire/v1/convert", PDF, outputs=["chunks", "outline"]).json()
    expect(page.locator("#outline li")).to_have_text([it["text"] for it in records["outline"]["headings"]])
    page.locator("#chunks button").last.click()
    boxes = records["chunks"][-1]["boxes"]
    expect(page.locator("figure mark")).to_have_count(len(boxes))
    expect(page.locator("figure mark").first).to_be_in_viewport()
    sheet, mark = page.locator("figure:has(mark)").first.bounding_box(), page.locator("mark").first.bounding_box()
    scale = sheet["width"] / records["outline"]["page_sizes"][0][0]
    assert mark["x"] - sheet["x"] == pytest.approx(boxes[0]["left"] * scale, abs=1)
    assert mark["y"] - sheet["y"] == pytest.approx(boxes[0]["top"] * scale, abs=1)

    page.get_by_label("Quotation").fill(records["outline"]["headings"][-1]["text"].upper())
    expect(page.locator("#found")).to_contain_text("1 of")
    expect(page.locator("figure mark")).to_have_count(1)
    page.get_by_label("Quotation").fill("words that were never printed")
    expect(page.locator("#found")).to_have_text("These words are not in the document.")
    expect(page.locator("mark")).to_have_count(0)


def test_only_the_pages_in_view_are_drawn(page):
    choose(page, "long.pdf", build("One of many", pages=200))
    expect(page.locator("figure")).to_have_count(200)
    page.locator("figure").last.scroll_into_view_if_needed()
    expect(page.get_by_alt_text("Page 200")).to_be_visible()
    assert len([url for url in page.asked if "/pages/" in url]) < 40


def test_a_dropped_documents_words_stay_text(page):
    hostile = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    dropped = page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [f"{hostile.replace('/', '')}.md", f"# `{hostile}`\n\n😀😀 before the needle"],
    )
    page.dispatch_event("#empty", "drop", {"dataTransfer": dropped})
    expect(page.locator("#outline li")).to_have_text([hostile])
    assert page.locator("img, body script").count() == 0
    page.get_by_label("Quotation").fill("the needle")
    expect(page.locator("pre mark")).to_have_text("the needle")


def test_progress_is_shown_and_cancelling_stops_the_work(page, server):
    page.get_by_label("OCR").select_option("force")
    choose(page, "long.pdf", long_pdf())
    expect(page.get_by_role("status").first).to_contain_text("of 9000 pages")
    page.get_by_role("button", name="Cancel").click()
    while server.metric("quire_tasks"):
        page.wait_for_timeout(50)
    choose(page, "cut.docx", DOCX.read_bytes()[:300])
    expect(page.get_by_role("status").first).to_contain_text("cut.docx: the file is damaged")


def test_on_a_narrow_screen_with_a_key(page):
    page.set_viewport_size({"width": 380, "height": 760})
    with Server("--api-key=sezam") as guarded:
        page.goto(guarded.url)
        page.get_by_label("API key").fill("sezam")
        page.set_input_files("#file", PDF)
        expect(page.locator("figure img").first).to_be_visible()
        page.locator("#chunks button").first.click()
        expect(page.locator("figure mark").first).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
