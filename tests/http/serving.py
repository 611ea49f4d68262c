"""A real `quire serve` on a free port, and the files that the tests send it."""

import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

import httpx

from waiting import eventually

QUIRE = os.environ["QUIRE"]
TESTS = Path(__file__).parent.parent
CASES = TESTS / "cases"
PDF = TESTS / "samples/harbour-report.pdf"
SCAN = CASES / "pdf-scan-polish.pdf"
DOCX = TESTS / "samples/umowa-najmu.docx"
NOTE = ("note.md", b"# A note\n\nSome words.")
WORDS = {PDF: "harbour", SCAN: "lokalu położonego przy ulicy Źródlanej", DOCX: "Najemca"}


class Server:
    def __init__(self, *flags, env=None):
        self.log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [QUIRE, "serve", "--port=0", "--workers=2", "--languages=pol,eng", *flags]
        self.process = subprocess.Popen(command, stderr=self.log, env=os.environ | (env or {}))
        eventually(self.address, "the server to start")
        self.url = self.address()[1]
        self.http = httpx.Client(base_url=self.url, timeout=300)

    def address(self):
        return re.search(r"serving on (\S+)\n", self.logged())

    def logged(self):
        return Path(self.log.name).read_text()

    def endpoint(self):
        return "127.0.0.1", httpx.URL(self.url).port

    def announce(self, megabytes):
        """Sends the head of an upload, and none of its body."""
        connection = socket.create_connection(self.endpoint(), timeout=60)
        head = f"PUT /process HTTP/1.1\r\nHost: quire\r\nContent-Length: {round(megabytes * 10**6)}\r\n\r\n"
        connection.sendall(head.encode())
        return connection

    def post(self, route, *files, headers=None, **fields):
        parts = [("files", (it.name, it.read_bytes()) if isinstance(it, Path) else it) for it in files]
        return self.http.post(route, files=parts, data=fields, headers=headers)

    def convert(self, file, **fields):
        response = self.post("/v1/convert/file", file, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    def poll(self, task, wait=0):
        return self.http.get(f"/v1/status/poll/{task}", params={"wait": wait}).json()

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.http.get("/metrics").text, re.MULTILINE)
        return float(found[1]) if found else 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.kill()
        self.process.wait()
        self.log.close()
