"""No few clients starve the rest."""

import http.client
import socket
import time
from contextlib import ExitStack, closing

import httpx
import pytest

from pdfs import build, large_pdf, long_pdf
from serving import NOTE, Server
from waiting import eventually

# Requests may fill 10 MB of this.
SMALL_BUDGET = "--memory-budget-mb=40"
LARGE = ("large.pdf", large_pdf("A large file", megabytes=5))
# The reply is over three times the request.
SWELLING = {"outputs": ["markdown", "pages", "parsed_form"]}


def prose(kilobytes):
    return ("prose.txt", (b"Some plain words to read. " * 38 + b"That is it\n\n") * kilobytes)


def converts(server, file):
    return server.post("/v1/convert/file", file).status_code == 200


def await_log(server, words):
    eventually(lambda: words in server.logged(), f"the log to say {words!r}")


def test_short_documents_pass_a_queue_of_long_ones():
    long = ("long.pdf", long_pdf())
    with Server() as server:
        tasks = [server.post("/v1/convert/file/async", long, force_ocr="true").json()["task_id"] for _ in range(20)]
        assert converts(server, NOTE)
        as_large = ("short.pdf", large_pdf("As large as the long ones", megabytes=1))
        task = server.post("/v1/convert/file/async", as_large).json()["task_id"]
        assert server.poll(task, wait=120)["task_status"] == "success"

        await_log(server, "the server is full: tasks are waiting")
        assert "tasks are waiting" in server.http.get("/ready").json()["detail"]
        assert server.http.get("/readyz").status_code == 200
        for task in reversed(tasks):
            server.http.delete(f"/v1/tasks/{task}")
        await_log(server, "the server has room again")
        assert server.http.get("/ready").status_code == 200


def test_a_large_file_does_not_wait_for_the_memory_of_a_long_scan():
    scan = ("scan.pdf", build("One page of a long scan", pages=9000, padding=bytes(11_000_000)))
    with Server("--memory-budget-mb=160") as server:
        task = server.post("/v1/convert/file/async", scan, force_ocr="true").json()["task_id"]
        eventually(lambda: server.poll(task)["task_meta"]["pages"], "the scan to be opened")
        assert converts(server, ("large.pdf", large_pdf("A large file", megabytes=12)))
        assert server.poll(task)["task_status"] == "started"


def test_unfetched_results_let_small_requests_in_and_in_time_give_way_to_large_ones():
    with Server(SMALL_BUDGET) as server:
        tasks = []
        while server.metric("quire_held_bytes") <= 10e6:
            tasks.append(server.post("/quire/v1/convert/async", prose(820), **SWELLING).json()["task_id"])
            assert server.poll(tasks[-1], wait=120)["task_status"] == "success"
        assert converts(server, NOTE)
        assert all(server.poll(task)["task_status"] == "success" for task in tasks)

        eventually(lambda: converts(server, LARGE), "results to give way")
        dropped = [task for task in tasks if "dropped unfetched" in (server.poll(task)["error_message"] or "")]
        kept = [task for task in tasks if server.http.get(f"/v1/result/{task}").status_code == 200]
        assert dropped and kept and sorted(dropped + kept) == sorted(tasks)
        assert "an unfetched result was dropped" in server.logged()


def test_slow_uploads_give_way_but_only_when_their_room_is_needed():
    with Server(SMALL_BUDGET) as server, server.announce(4.99) as first, server.announce(4.99) as second:
        eventually(lambda: server.metric("quire_held_bytes") > 9.9e6, "the uploads to have their room")
        assert converts(server, NOTE)
        for _ in range(6):
            first.sendall(b"a")
            second.sendall(b"a")
            time.sleep(1)
        assert server.metric("quire_held_bytes") > 9.9e6 and server.http.get("/ready").status_code == 200

        assert server.post("/v1/convert/file", LARGE).status_code == 503
        assert "memory" in server.http.get("/ready").json()["detail"]
        for slow in (first, second):
            assert slow.recv(1000).startswith(b"HTTP/1.1 408")
        assert converts(server, LARGE)
        await_log(server, "refused work for want of memory")


def test_a_reply_that_is_not_read_gives_way_and_is_seen_to_be_cut_short():
    with Server(SMALL_BUDGET) as server, ExitStack() as stack:
        replies = []
        for _ in range(2):
            request = httpx.Request("POST", server.url, files={"file": prose(2000)}, data=SWELLING)
            connection = stack.enter_context(closing(http.client.HTTPConnection(*server.endpoint())))
            connection.connect()
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
            connection.request("POST", "/quire/v1/convert", request.read(), dict(request.headers))
            replies.append(connection.getresponse())
            assert replies[-1].status == 200
        assert converts(server, NOTE)
        eventually(lambda: converts(server, LARGE), "the replies to give way")
        with pytest.raises(http.client.IncompleteRead):
            replies[0].read()


@pytest.mark.parametrize("sent", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nA start"], ids=["head", "body"])
def test_stalled_downloads_keep_nobody_out_and_end_when_cancelled(sent):
    with socket.create_server(("127.0.0.1", 0)) as host, ExitStack() as stack:
        address = f"127.0.0.1:{host.getsockname()[1]}"
        server = stack.enter_context(Server(f"--allow-host={address}"))
        request = {"sources": [{"kind": "http", "url": f"http://{address}/a.txt"}]}
        tasks = []
        for _ in range(6):
            tasks.append(server.http.post("/v1/convert/source/async", json=request).json()["task_id"])
            connection = stack.enter_context(host.accept()[0])
            connection.recv(1000)
            connection.sendall(sent)
        assert converts(server, NOTE)
        for task in tasks:
            server.http.delete(f"/v1/tasks/{task}")
        eventually(lambda: server.metric("quire_tasks") == 0, "the downloads to end")
        # One that had waited for its host's silence to run out would count as unavailable.
        assert server.metric('quire_documents_total{outcome="cancelled"}') == 6
