"""Stands between Quire and the real S3, to change, watch or hold up its requests."""

import http.client
import os
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from minio.credentials import Credentials
from minio.signer import sign_v4_s3

PASSED_ON = ("if-match", "if-none-match", "range", "content-type", "content-md5")


def signed(method, address, headers, body):
    url, now, digest = urlsplit(address), datetime.now(UTC), sha256(body).hexdigest()
    # A parameter without a value is signed with its sign of equality.
    query = "&".join(part if "=" in part else f"{part}=" for part in url.query.split("&") if part)
    return sign_v4_s3(
        method=method,
        url=url._replace(query=query),
        region="us-east-1",
        headers=headers | {"host": url.netloc, "x-amz-date": f"{now:%Y%m%dT%H%M%SZ}", "x-amz-content-sha256": digest},
        credentials=Credentials("test", "testtest"),
        content_sha256=digest,
        date=now,
    )


@contextmanager
def proxied(bucket, on_request):
    """Gives the variables for `bucket` through the proxy. `on_request(method, path, headers, body)` may change the
    headers, or take its time."""
    endpoint = os.environ["OBJECT_STORE_ENDPOINT"]

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items() if name.lower() in PASSED_ON}
            on_request(self.command, self.path, headers, body)
            connection = http.client.HTTPConnection(endpoint)
            connection.request(
                self.command, self.path, body, signed(self.command, f"http://{endpoint}{self.path}", headers, body)
            )
            reply = connection.getresponse()
            content = reply.read()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() not in ("transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield bucket.env | {"AWS_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        finally:
            server.shutdown()
