"""The part of `make bench` that needs a broker. It prints tables, and asserts only that the work was done."""

import os
import signal
import time
from pathlib import Path

import pytest

from binary import SERVING
from broker import backlog
from waiting import eventually
from workspace import Workspace, by_reference, inline

OFFICE = "application/vnd.openxmlformats-officedocument."
KINDS = {"docx": "wordprocessingml.document", "pptx": "presentationml.presentation", "xlsx": "spreadsheetml.sheet"}
ROUNDS = 3


@pytest.fixture
def say(capsys):
    """Prints the tables, while the processors' logs stay captured."""

    def say(line):
        with capsys.disabled():
            print(line)

    return say


def cpu_seconds(processor):
    """Its own, that of its living workers, and that of those which have ended."""
    stats = (Path(f"/proc/{pid}/stat").read_text() for pid in [processor.process.pid, *processor.workers()])
    return sum(int(ticks) for stat in stats for ticks in stat.rsplit(") ")[1].split()[11:15]) / os.sysconf("SC_CLK_TCK")


def megabytes(*pids):
    return sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids) * os.sysconf("SC_PAGESIZE") / 1e6


def await_empty(probe):
    while (left := probe()) != 0:
        eventually(lambda left=left: probe() != left, "the backlog to move")


def test_beside_the_python_decoder(broker, launch, say):
    files = [file for kind in KINDS for file in sorted(Path(os.environ["CORPUS"], "office", kind).glob(f"*.{kind}"))]
    say(f"\n\n| {len(files)} files, {ROUNDS} times | Mode | Messages | Documents a CPU second | Documents a second |")
    say("| --- | --- | --- | --- | --- |")
    for mode in ("page", "hybrid"):
        for name, options in {
            # The Python decoder reads no text in an Office file's pictures.
            "Quire": {"env": {"QUIRE_OCR": "off"}},
            # Where it finds LibreOffice, it starts it for each drawing, and is several times slower.
            "`docling-decoder`": {"command": [os.environ["PEER"], "--no-metrics"], "env": {"PATH": ""}},
        }.items():
            workspace = Workspace(broker)
            flow = workspace.start_flow()
            workspace.rewire(flow, chunks=flow.chunks)
            uploads = [
                by_reference(workspace.upload(f"{n}-{file.name}", file.read_bytes(), OFFICE + KINDS[file.suffix[1:]]))
                for n in range(ROUNDS)
                for file in files
            ]
            processor = launch("--id", workspace.processor, "--chunking-mode", mode, "--no-loki-enabled", **options)
            eventually(lambda flow=flow: flow.backlog() == 0, "the subscription")
            # One file of each format first, so that start-up is left out.
            for kind, mime in KINDS.items():
                first = next(file for file in files if file.suffix == f".{kind}")
                flow.send(by_reference(workspace.upload(first.name, first.read_bytes(), OFFICE + mime)))
            flow.await_settled()
            cpu, start = cpu_seconds(processor), time.perf_counter()
            flow.send(*uploads)
            await_empty(flow.backlog)
            cpu, wall = cpu_seconds(processor) - cpu, time.perf_counter() - start
            processor.stop(signal.SIGKILL)
            sent = flow.read_pages() + flow.read_chunks()
            assert len({message.metadata.root for message in sent}) > 0.9 * len(uploads)
            say(f"| {name} | {mode} | {len(sent)} | {len(uploads) / cpu:.1f} | {len(uploads) / wall:.1f} |")


def test_memory_over_10000_documents(broker, launch, say, tmp_path):
    topic, start = "persistent://public/default/quire-documents", time.perf_counter()
    processor = launch("--store", tmp_path / "store", "--chunking-mode", "hybrid", "--languages", "pol,eng", *SERVING)
    eventually(lambda: processor.get("/readyz").ok, "readiness")
    say(f"\n\nReady after {time.perf_counter() - start:.2f} s, with {megabytes(processor.process.pid):.0f} MB.\n")
    say("| Documents | Parent MB | Workers MB | Documents a second |\n| --- | --- | --- | --- |")
    for done in range(2000, 10_001, 2000):
        start = time.perf_counter()
        notes = (f"# Note {n}\n\n" + f"Words of note {n}, and more. " * 100 for n in range(done - 2000, done))
        broker.send(topic, *(inline(note.encode()) for note in notes))
        await_empty(lambda: backlog(topic, "document-decoder--input"))
        rate = 2000 / (time.perf_counter() - start)
        say(f"| {done} | {megabytes(processor.process.pid):.0f} | {megabytes(*processor.workers()):.0f} | {rate:.0f} |")
    assert processor.log().count(" done: ") == 10_000
