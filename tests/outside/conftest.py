import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class CountingServer(ThreadingHTTPServer):
    """`seen` counts connections and requests. Connections are kept alive."""

    seen = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}/"

    def verify_request(self, request, address):
        self.seen += 1
        return True


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.seen += 1
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with CountingServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
