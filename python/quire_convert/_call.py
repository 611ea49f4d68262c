"""One request to the child, on a connection of its own. Closing that connection stops the work."""

import contextlib
import http.client
import json
import secrets
import socket
import threading
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

from ._child import Child
from ._errors import ConversionError

# The child's memory is full of other calls, most of which end sooner.
BUSY_SECONDS = 0.1

Fields = Mapping[str, object]


class Call:
    def __init__(self) -> None:
        self._cancelled = threading.Event()
        self._socket: socket.socket | None = None

    def cancel(self) -> None:
        """From any thread."""
        self._cancelled.set()
        if self._socket:
            # Unlike `close`, this also reaches the copies that a fork has made.
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def send(self, child: Child, fields: Fields, part: str, content: BinaryIO) -> dict[str, Any]:
        while True:
            try:
                status, body = self._exchange(child, fields, part, content)
            except (OSError, http.client.HTTPException) as error:
                raise ConversionError("crash", "Quire's process ended during the conversion") from error
            if status != http.client.SERVICE_UNAVAILABLE:
                return _reply(status, body)
            self._cancelled.wait(BUSY_SECONDS)

    def _exchange(self, child: Child, fields: Fields, part: str, content: BinaryIO) -> tuple[int, bytes]:
        boundary = secrets.token_hex()
        opening = "".join(_parts(boundary, fields, part)).encode(errors="replace")
        closing = f"\r\n--{boundary}--\r\n".encode()
        size = content.seek(0, 2)
        content.seek(0)
        head = (
            f"POST /quire/v1/convert HTTP/1.1\r\nHost: quire\r\nX-Api-Key: {child.key}\r\n"
            f"Content-Type: multipart/form-data; boundary={boundary}\r\n"
            f"Content-Length: {len(opening) + size + len(closing)}\r\n\r\n"
        )
        with socket.socket(socket.AF_UNIX) as connection:
            self._socket = connection
            if self._cancelled.is_set():
                raise ConversionError("unavailable", "the conversion was cancelled")
            # The program may have set a default, for its network.
            connection.settimeout(None)
            connection.connect(child.address)
            try:
                # A refusal may come before all is sent.
                with contextlib.suppress(BrokenPipeError):
                    connection.sendall(head.encode() + opening)
                    if size and connection.sendfile(content, count=size) < size:
                        raise ConversionError("unavailable", "the file changed while it was being read")
                    connection.sendall(closing)
                with http.client.HTTPResponse(connection) as response:
                    response.begin()
                    return response.status, response.read()
            finally:
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)


def _parts(boundary: str, fields: Fields, file_part: str) -> Iterable[str]:
    start = f"--{boundary}\r\nContent-Disposition: form-data; name="
    for name, given in fields.items():
        if not name.isidentifier():
            raise ValueError(f"{name!r}: there is no such option")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None:
                yield f'{start}"{name}"\r\n\r\n{value}\r\n'
    yield f'{start}"{file_part}"; filename=""\r\n\r\n'


def _reply(status: int, body: bytes) -> dict[str, Any]:
    reply: dict[str, Any] = json.loads(body)
    if status == http.client.OK:
        return reply
    if "field" in reply:
        raise ValueError(reply["detail"])
    raise ConversionError(reply.get("cause", "crash"), reply["detail"])
