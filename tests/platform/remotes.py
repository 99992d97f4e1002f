"""Loopback servers that stand for a private git host and for the receiver of notifications."""

import base64
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.support import git

PASSWORD = "s3cr3t-t0ken"


@contextmanager
def serving_http(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _PrivateFiles(SimpleHTTPRequestHandler):
    def do_GET(self):
        expected = base64.b64encode(f"me:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] == f"Basic {expected}":
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        return self.end_headers()


@contextmanager
def git_server(root):
    git(root, "update-server-info")
    with serving_http(partial(_PrivateFiles, directory=root)) as url:
        yield f"{url}/.git"


@contextmanager
def receiver():
    """Yields its URL, and the list of the headers and bodies that it was sent."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with serving_http(Handler) as url:
        yield f"{url}/hook", received
