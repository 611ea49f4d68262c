"""Waiting, cancelling, memory and stopping."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.sync.client import connect

from pdfs import build, large_pdf, long_pdf
from serving import DOCX, WORDS, Server
from waiting import eventually

LONG = ("long.pdf", long_pdf())
CANCELLED = 'quire_documents_total{outcome="cancelled"}'


def submit(server, file=LONG):
    return server.post("/v1/convert/file/async", file, force_ocr="true").json()["task_id"]


def await_idle(server):
    eventually(lambda: server.metric("quire_tasks") == 0, "the work to stop")


def test_a_task_shows_progress_and_can_be_cancelled(server):
    task = submit(server)
    with connect(server.url.replace("http", "ws") + f"/v1/status/ws/{task}") as socket:
        frames = map(json.loads, socket)
        assert next(frames)["message"] == "connection"
        progress = next(frame["task"]["task_meta"] for frame in frames if frame["task"]["task_meta"]["pages_read"])
        assert progress["pages"] == 9000 and server.poll(task, wait=0.1)["task_status"] == "started"
        assert server.http.delete(f"/v1/tasks/{task}").json()["error_message"] == "the task was cancelled"
        assert list(frames)[-1]["task"]["task_status"] == "failure"
    await_idle(server)


def test_waiting_tasks_know_their_place_and_leave_the_queue(server):
    def positions():
        return [place for task in tasks if (place := server.poll(task)["task_position"])]

    # Six take turns, and at most sixteen pass.
    tasks = [submit(server) for _ in range(24)]
    eventually(lambda: positions()[:2] == [1, 2], "the first two that wait to be numbered")
    assert server.poll(tasks[5])["task_position"] is None
    for task in reversed(tasks):
        server.http.delete(f"/v1/tasks/{task}")
    await_idle(server)


def test_a_disconnect_or_a_timeout_stops_the_work():
    with Server("--max-wait-seconds=3") as server:
        assert server.post("/v1/convert/file", LONG, force_ocr="true").status_code == 504
        eventually(lambda: server.metric(CANCELLED) == 1, "the timeout to stop the work")
    with Server("--max-wait-seconds=9999") as server:
        with pytest.raises(httpx.ReadTimeout):
            server.http.post("/v1/convert/file", files={"files": LONG}, data={"force_ocr": "true"}, timeout=2)
        eventually(lambda: server.metric(CANCELLED) == 1, "the disconnect to stop the work")
        (error,) = server.convert(LONG, force_ocr="true", document_timeout="0.5")["errors"]
        assert error["category"] == "timeout"
        eventually(lambda: server.metric("quire_held_bytes") == 0, "the memory to be free")


def test_a_pause_of_the_server_does_not_count_against_a_blocking_call():
    with Server("--max-wait-seconds=4") as server, ThreadPoolExecutor() as threads:
        call = threads.submit(server.post, "/v1/convert/file", LONG, force_ocr="true")
        eventually(lambda: server.metric("quire_tasks") == 1, "the work to start")
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(4)
        server.process.send_signal(signal.SIGCONT)
        time.sleep(0.5)
        assert not call.done()
        assert call.result().status_code == 504


def test_past_the_budget_an_upload_is_refused_before_its_body():
    with Server("--memory-budget-mb=40") as server:
        with server.announce(11) as connection:
            assert connection.recv(1000).startswith(b"HTTP/1.1 413")
        assert server.http.put("/process", content=iter([bytes(10**6)] * 11)).status_code == 413
        with server.announce(8):
            eventually(lambda: server.metric("quire_held_bytes") > 8e6, "the first upload to have its room")
            with server.announce(3) as connection:
                refusal = connection.recv(1000)
            assert refusal.startswith(b"HTTP/1.1 503") and b"retry-after" in refusal
            assert WORDS[DOCX] in server.convert(DOCX)["document"]["md_content"]
        eventually(lambda: server.metric("quire_held_bytes") == 0, "the memory to be free")


def test_a_small_request_that_would_swell_in_memory_is_refused():
    spans = {"start_row_offset_idx": 0, "end_row_offset_idx": 1, "start_col_offset_idx": 0}
    cell = {"text": "Wide", **spans, "end_col_offset_idx": 1_000_000}
    table = {"self_ref": "#/tables/0", "data": {"table_cells": [cell]}}
    tree = {"schema_name": "DoclingDocument", "body": {"children": [{"$ref": "#/tables/0"}]}, "tables": [table]}
    with Server("--memory-budget-mb=40") as server:
        assert server.post("/v1/convert/file", ("wide.json", json.dumps(tree)), to_formats="text").status_code == 413
        many = server.http.post("/v1/convert/source", json={"sources": [], "options": {"a": [0] * 200_000}})
        assert "too many values" in many.json()["detail"]


def test_a_kept_result_holds_its_room_until_it_is_fetched():
    def keep(server):
        fields = {"outputs": "drawing"}
        return server.post("/quire/v1/convert/async", ("large.pdf", large_pdf("Kept", megabytes=6)), **fields)

    with Server("--memory-budget-mb=40") as server:
        task = keep(server).json()["task_id"]
        assert server.poll(task, wait=300)["task_status"] == "success"
        assert keep(server).status_code == 503
        for _ in range(2):
            assert server.http.get(f"/quire/v1/tasks/{task}/pages/2").content.startswith(b"\x89PNG")
        assert server.http.get(f"/quire/v1/tasks/{task}/pages/3").status_code == 404
        assert keep(server).status_code == 200
        assert server.http.get(f"/v1/result/{task}").status_code == 404


def test_sigterm_lets_a_task_end_and_be_fetched():
    with Server("--grace-seconds=600") as server:
        task = submit(server, ("scan.pdf", build("Words to finish", pages=6)))
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: server.http.get("/ready").status_code == 503, "the stop to begin")
        assert server.post("/v1/convert/file", DOCX).status_code == 503
        assert server.poll(task, wait=300)["task_status"] == "success"
        assert "Words to finish" in server.http.get(f"/v1/result/{task}").json()["document"]["md_content"]
        assert server.process.wait(60) == 0


def test_the_grace_period_ends_what_would_outlast_it():
    with Server("--grace-seconds=1") as server:
        submit(server)
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
