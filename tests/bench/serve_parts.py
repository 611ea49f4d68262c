"""What HTTP and Python add to a conversion, and how the server bears a crowd."""

import http.client
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

from measure import Bench, run, table

PROJECT = Path(__file__).parent.parent.parent
DOCX = PROJECT / "tests/samples/umowa-najmu.docx"
PDF = PROJECT / "tests/samples/harbour-report.pdf"
CALLS = 500
CLIENTS = 64
CROWD_SECONDS = 120
SAMPLES = 6
FORM = {"Content-Type": "multipart/form-data; boundary=quire-bench"}


@contextmanager
def serving(bench: Bench, *flags: str) -> Iterator[tuple[int, int]]:
    """Gives the server's process id and port."""
    with subprocess.Popen([bench.quire, "serve", "--port=0", *flags], stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            yield server.pid, int(next(line for line in server.stderr if "serving on" in line).rsplit(":", 1)[1])
        finally:
            server.kill()


def form(name: str, content: bytes) -> bytes:
    head = f'--quire-bench\r\nContent-Disposition: form-data; name="files"; filename="{name}"\r\n\r\n'
    return head.encode() + content + b"\r\n--quire-bench--\r\n"


def ask(connection: http.client.HTTPConnection, route: str, body: bytes | None = None) -> tuple[int, bytes]:
    connection.request("POST" if body else "GET", route, body, FORM)
    response = connection.getresponse()
    return response.status, response.read()


def milliseconds(call: Callable[[], object]) -> float:
    call()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    return (time.perf_counter() - start) * 1000 / CALLS


def overhead(bench: Bench) -> None:
    """Each way converts and chunks the same file, on one worker."""
    os.environ["QUIRE_PROGRAM"] = str(bench.quire)
    sys.path.append(str(PROJECT / "python"))
    body = form(DOCX.name, DOCX.read_bytes())
    command = [str(bench.quire), "convert", "--workers=1", "--to=chunks", *[str(DOCX)] * CALLS]
    with serving(bench, "--workers=1") as (_, port), import_module("quire_convert").Converter(workers=1) as converter:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        assert json.loads(ask(connection, "/v1/chunk/hybrid/file", body)[1])["chunks"]
        ways: dict[str, Callable[[], float]] = {
            "The engine, in `quire convert`": lambda: run(command).wall_seconds * 1000 / CALLS,
            "`/v1/chunk/hybrid/file`": lambda: milliseconds(lambda: ask(connection, "/v1/chunk/hybrid/file", body)),
            "`/quire/v1/convert`": lambda: milliseconds(lambda: ask(connection, "/quire/v1/convert", body)),
            "Python": lambda: milliseconds(lambda: converter.convert(DOCX)),
        }
        rounds = [[way() for way in ways.values()] for _ in range(3)]
    times = [statistics.median(way) for way in zip(*rounds, strict=True)]
    rows = ([name, f"{took:.1f}", f"{took - times[0]:.1f}"] for name, took in zip(ways, times, strict=True))
    table(["Way", "ms a file", "More than the engine"], rows)


def client(port: int, seed: int, until: float) -> Counter[str]:
    chance, seen = random.Random(seed), Counter[str]()
    files = [(it.name, it.read_bytes()) for it in (DOCX, PDF)]
    files += [(name, content[: len(content) // 2]) for name, content in files]
    files += [("noise.bin", chance.randbytes(50_000)), ("empty.pdf", b"")]
    while time.monotonic() < until:
        body = form(*chance.choices(files, weights=[5, 5, 1, 1, 1, 1])[0])
        route = chance.choice(["/v1/convert/file", "/v1/chunk/hybrid/file", "/quire/v1/convert"])
        manner = chance.choices(["wait", "task", "leave"], weights=[5, 4, 1])[0]
        if manner == "leave":
            head = f"POST {route} HTTP/1.1\r\nHost: quire\r\nContent-Type: {FORM['Content-Type']}\r\n"
            request = f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body
            with socket.create_connection(("127.0.0.1", port)) as leaving:
                leaving.sendall(request[: chance.choice([len(request) // 2, len(request)])])
                time.sleep(chance.random() / 5)
            seen["disconnected"] += 1
            continue
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            status, reply = ask(connection, route + ("/async" if manner == "task" else ""), body)
            if manner == "task" and status == 200:
                task = json.loads(reply)["task_id"]
                seen[str(ask(connection, f"/v1/status/poll/{task}?wait=60")[0])] += 1
                status, _ = ask(connection, f"/v1/result/{task}")
        seen[str(status)] += 1
    return seen


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def crowd(bench: Bench) -> None:
    with serving(bench) as (pid, port), ThreadPoolExecutor(CLIENTS) as threads:
        until = time.monotonic() + CROWD_SECONDS
        clients = [threads.submit(client, port, seed, until) for seed in range(CLIENTS)]
        memory = []
        for sample in range(1, SAMPLES + 1):
            time.sleep(CROWD_SECONDS / SAMPLES)
            memory.append([str(sample * CROWD_SECONDS // SAMPLES), f"{resident_megabytes(pid):.0f}"])
        seen = sum((each.result() for each in clients), Counter[str]())
    table(["Second", "The server's MB"], memory)
    print()
    table(["Answer", "Count"], ([answer, str(count)] for answer, count in sorted(seen.items())))
