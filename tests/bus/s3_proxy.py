"""Stands between Quire and the real S3, to change, watch, hold up or spoil its requests."""

import http.client
import os
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from enum import Enum
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from minio.credentials import Credentials
from minio.signer import sign_v4_s3

PASSED_ON = ("if-match", "if-none-match", "range", "content-type", "content-md5")
INTERNAL_ERROR = b"<Error><Code>InternalError</Code><Message>Please try again.</Message></Error>"
SLOW_DOWN = b"<Error><Code>SlowDown</Code><Message>Please send less.</Message></Error>"
INCOMPLETE = b"<Error><Code>IncompleteBody</Code><Message>Fewer bytes came than were announced.</Message></Error>"


class Fault(Enum):
    """What befalls a request, before or after it has taken effect."""

    RESET_BEFORE = "reset before"
    RESET_AFTER = "reset after"
    ERROR_BEFORE = "503 before"
    ERROR_AFTER = "500 after"
    SILENCE_BEFORE = "timeout before"
    SILENCE_AFTER = "timeout after"
    REQUEST_CUT = "request cut short"
    REPLY_CUT = "reply cut short"

    @property
    def takes_effect(self):
        return self not in (Fault.RESET_BEFORE, Fault.ERROR_BEFORE, Fault.SILENCE_BEFORE, Fault.REQUEST_CUT)


def signed(method, address, headers, body):
    url, now, digest = urlsplit(address), datetime.now(UTC), sha256(body).hexdigest()
    # A parameter without a value is signed with its sign of equality.
    query = "&".join(part if "=" in part else f"{part}=" for part in url.query.split("&") if part)
    return sign_v4_s3(
        method=method,
        url=url._replace(query=query.replace("+", "%20")),
        region="us-east-1",
        headers=headers | {"host": url.netloc, "x-amz-date": f"{now:%Y%m%dT%H%M%SZ}", "x-amz-content-sha256": digest},
        credentials=Credentials("test", "testtest"),
        content_sha256=digest,
        date=now,
    )


def ask_s3(method, path, headers, body):
    """Gives the reply's status, headers and content."""
    endpoint = os.environ["OBJECT_STORE_ENDPOINT"]
    connection = http.client.HTTPConnection(endpoint)
    connection.request(method, path, body, signed(method, f"http://{endpoint}{path}", headers, body))
    reply = connection.getresponse()
    content = reply.read()
    connection.close()
    return reply.status, {name.lower(): value for name, value in reply.getheaders()}, content


class Handler(BaseHTTPRequestHandler):
    def forward(self):
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            # Its sender was killed, and S3 would not take half a request.
            return
        headers = {name.lower(): value for name, value in self.headers.items() if name.lower() in PASSED_ON}
        request = (self.command, self.path, headers, body)
        outcome = self.server.on_request(*request)
        fault = outcome if isinstance(outcome, Fault) else None
        reply = self.server.ask(*request) if fault is None or fault.takes_effect else None
        match fault:
            case Fault.RESET_BEFORE | Fault.RESET_AFTER:
                self.reset()
            case Fault.ERROR_BEFORE:
                self.answer(503, {}, SLOW_DOWN)
            case Fault.ERROR_AFTER:
                self.answer(500, {}, INTERNAL_ERROR)
            case Fault.REQUEST_CUT if body:
                self.answer(400, {}, INCOMPLETE)
            case Fault.REQUEST_CUT:
                # One that is cut in its headers gets no reply.
                pass
            case Fault.SILENCE_BEFORE | Fault.SILENCE_AFTER:
                # This returns when the client hangs up.
                self.rfile.read()
            case _:
                self.answer(*reply, is_cut=fault is Fault.REPLY_CUT)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward

    def answer(self, status, headers, content, is_cut=False):
        if self.command == "HEAD":
            content = b""
        else:
            headers = headers | {"content-length": len(content)}
        kept = [
            f"{name}: {value}" for name, value in headers.items() if name not in ("transfer-encoding", "connection")
        ]
        reply = "\r\n".join([f"HTTP/1.0 {status} -", *kept, "", ""]).encode("latin-1") + content
        # A reply that has no content is cut in its headers.
        missing = (len(content or reply) + 1) // 2 if is_cut else 0
        self.wfile.write(reply[: len(reply) - missing])

    def reset(self):
        """A socket that may not linger closes with RST."""
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()

    def handle(self):
        # A client may be killed, or give up, at any moment.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    # The default of 5 is less than one Quire has in flight.
    request_queue_size = 256


@contextmanager
def proxied(bucket, on_request=lambda *request: None, ask=ask_s3):
    """Gives the variables for `bucket` through the proxy. `on_request(method, path, headers, body)` may change the
    headers, take its time, or return a `Fault`. `ask` stands in for `ask_s3`."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.on_request, server.ask = on_request, ask
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield bucket.env | {"AWS_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        finally:
            server.shutdown()
