"""A machine that lacks something, or on which the processor dies."""

import errno
import signal

import pytest

from binary import SAMPLES
from broker import TESTS
from pdfs import long_pdf
from seccomp import SECCOMP, without_call
from workspace import inline

pytestmark = pytest.mark.any_broker


def test_a_document_that_keeps_killing_the_processor_is_set_aside_and_its_neighbour_is_not(workspace, decoder):
    flow = workspace.start_flow()
    scanning = ("--workers", 1, "--ocr", "force")
    names = ["urn:example:one", "urn:example:other"]
    processor = decoder(flow, *scanning)
    flow.send(*(inline(long_pdf(), name) for name in names))

    for begun in (2, 2, 1):
        processor.await_log(" begun", times=begun)
        processor.stop(signal.SIGKILL)
        last_words = processor.log()
        processor = decoder(flow, *(scanning if begun == 2 else ("--max-pages", 10)))
    flow.await_settled()

    (killer,) = (name for name in names if f'"{name}" begun' in last_words)
    causes = {record["document_id"]: record["cause"] for record in workspace.failure_records()}
    assert causes == dict.fromkeys(names, "limit") | {killer: "crash"}
    assert "goes alone" in last_words


def test_without_libtiff_a_tiff_fails_and_its_flow_goes_on(workspace, launch, tmp_path):
    for name in ("libtiff.so.5", "libtiff.so.6"):
        (tmp_path / name).touch()
    flow = workspace.start_flow()
    launch("--id", workspace.processor, "--ocr", "off", env={"LD_LIBRARY_PATH": str(tmp_path)}).await_started(flow)

    flow.send(inline((TESTS / "cases/tiff-fax-two-pages.tif").read_bytes()), inline(b"A note."))
    flow.await_settled()

    (record,) = workspace.failure_records()
    assert "install libtiff6" in record["message"] and len(flow.read_pages()) == 1


def test_a_worker_that_cannot_be_confined_is_logged_once_and_works(workspace, launch):
    flow = workspace.start_flow()
    processor = launch("--id", workspace.processor, "--workers", 2, preexec_fn=without_call(SECCOMP, errno.EPERM))
    processor.await_started(flow)

    flow.send(*(inline((SAMPLES / name).read_bytes()) for name in ("notatka.md", "minutes.txt")))
    flow.await_settled()

    assert processor.log().count("WARNING - workers run without their seccomp filter") == 1
    assert [status["status"] for status in workspace.statuses()] == ["done", "done"]
