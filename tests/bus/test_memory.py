"""Valid documents of any size cannot take the processor past its memory."""

import shutil
import uuid

import pytest

from binary import IS_SOAK, SAMPLES, quire
from broker import await_settled
from ceiling import ceiling
from pdfs import large_pdf
from waiting import eventually
from workspace import by_reference, inline

CEILING_MEGABYTES = 1400  # What TrustGraph gives its decoder.
CONTAINER_FLAGS = ("--workers", 2, "--worker-memory-mb", 560, "--memory-budget-mb", 280)  # The defaults in that much.
LARGE_DEADLINE_SECONDS = 900
# On a busy machine a log can take longer than the default to reach its memory limit.
NO_STALL = ("--stall-seconds", LARGE_DEADLINE_SECONDS)
LOGS = ["east.log", "west.log"]
PDFS = [f"survey-{n}.pdf" for n in range(6)]
SMALL_FILES = ["notatka.md", "harbour-report.pdf", "umowa-najmu.docx", "minutes.txt"]
BACKLOG = [SMALL_FILES[0], *LOGS, SMALL_FILES[1], *PDFS, *SMALL_FILES[2:]]


def content_of(name):
    if name in LOGS:
        lines = (f"2024-03-01 12:00:{n % 60:02} INFO {name} served request {n} in {n % 97} ms\n" for n in range(20_000))
        return "".join(lines).encode()[:1_000_000] * 90
    if name in PDFS:
        return large_pdf(f"The words of {name}", 200)
    return (SAMPLES / name).read_bytes()


def await_backlog_under_ceiling(processor):
    with ceiling(processor, CEILING_MEGABYTES) as peaks:

        def all_have_ended():
            assert processor.process.poll() is None, f"the processor died at {peaks}"
            return sum(map(processor.log().count, (" done: ", " failed ("))) >= len(BACKLOG)

        eventually(all_have_ended, "every document to end", LARGE_DEADLINE_SECONDS)
    print(peaks)
    assert 0 < peaks.total <= CEILING_MEGABYTES


def check_endings(names, statuses, records):
    """`names` gives the file name for each document's id."""
    causes = {names[status["metadata"]["id"]]: status.get("cause") for status in statuses}
    assert len(statuses) == len(BACKLOG) and set(causes) == set(BACKLOG)
    failed = {name: cause for name, cause in causes.items() if cause}
    assert set(failed) <= set(LOGS) and set(failed.values()) <= {"limit", "out-of-memory"}
    assert {names[record["document_id"]]: record["cause"] for record in records} == failed


@pytest.mark.any_broker
def test_large_logs_and_pdfs_each_end_with_a_status_within_a_container_s_memory(broker, launch, tmp_path):
    prefix = f"persistent://public/default/{uuid.uuid4()}"
    topics = {role: f"{prefix}-{role}" for role in ("input", "output", "triples", "failures", "status")}
    broker.keep(topics["status"])
    store = tmp_path / "store"
    names = {}
    for name in BACKLOG:
        file = tmp_path / name
        file.write_bytes(content_of(name))
        way = [] if name in SMALL_FILES else ["--store", store]
        sent = quire("submit", "--input-topic", topics["input"], *way, file)
        assert sent.returncode == 0, sent.stderr
        names[sent.stdout.split()[0]] = name
        file.unlink()

    # All of it is waiting, so the processor takes as much at once as it ever will.
    flags = [f"--{role}-topic={topic}" for role, topic in topics.items()]
    processor = launch("--store", store, *CONTAINER_FLAGS, *NO_STALL, *flags)
    await_backlog_under_ceiling(processor)
    await_settled(topics["input"], "document-decoder--input")

    check_endings(names, broker.read(topics["status"]), broker.failure_records(topics["failures"]))
    assert processor.process.poll() is None
    shutil.rmtree(store)


@pytest.mark.skipif(not IS_SOAK, reason="part of `make soak`")
def test_so_they_do_when_trustgraph_s_librarian_streams_them(workspace, decoder):
    flow = workspace.start_flow()
    names = {workspace.upload(name, content_of(name)): name for name in BACKLOG}
    processor = decoder(flow, *CONTAINER_FLAGS, *NO_STALL)

    flow.send(*map(by_reference, names))
    await_backlog_under_ceiling(processor)
    flow.await_settled()

    check_endings(names, workspace.statuses(), workspace.failure_records())
    assert processor.process.poll() is None


def test_documents_of_the_librarian_wait_for_room_and_one_that_cannot_fit_is_refused(workspace, decoder):
    flow = workspace.start_flow()
    fitting = [workspace.upload(f"{n}.pdf", large_pdf(f"Survey number {n}", 12)) for n in range(3)]
    too_large = workspace.upload("too-large.pdf", large_pdf("Never read", 21))
    decoder(flow, "--memory-budget-mb", 20)

    flow.send(*map(by_reference, [*fitting, too_large]), inline(b"A note.", "urn:example:note"))
    flow.await_settled()

    assert {page.metadata.root for page in flow.read_pages()} == {*fitting, "urn:example:note"}
    (record,) = workspace.failure_records()
    assert (record["document_id"], record["cause"]) == (too_large, "limit")
    assert "--memory-budget-mb" in record["message"]


@pytest.mark.any_broker
def test_an_inline_document_is_charged_too_and_its_refusal_is_kept_in_the_store(broker, launch, tmp_path):
    prefix = f"persistent://public/default/{uuid.uuid4()}"
    file = tmp_path / "survey.pdf"
    file.write_bytes(large_pdf("Never read", 1))
    store = tmp_path / "store"
    # The file alone would fit, but not with the message that carries it.
    flags = ["--memory-budget-mb", 2, f"--input-topic={prefix}-input", f"--failures-topic={prefix}-failures"]

    assert quire("submit", f"--input-topic={prefix}-input", file).returncode == 0
    launch("--store", store, *flags).await_log(" failed (limit)")
    await_settled(f"{prefix}-input", "document-decoder--input")

    (record,) = broker.failure_records(f"{prefix}-failures")
    assert "--memory-budget-mb" in record["message"]
    assert "survey.pdf" in quire("status", "--store", store).stdout
