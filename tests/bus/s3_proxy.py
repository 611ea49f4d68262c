"""Stands between Quire and the real S3, to change, watch or hold up its requests."""

import http.client
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

PASSED_ON = ("if-match", "if-none-match", "range", "content-type", "content-md5")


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
            request = AWSRequest(self.command, f"http://{endpoint}{self.path}", headers, body)
            S3SigV4Auth(Credentials("test", "testtest"), "s3", "us-east-1").add_auth(request)
            connection = http.client.HTTPConnection(endpoint)
            connection.request(self.command, self.path, body, dict(request.headers))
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
