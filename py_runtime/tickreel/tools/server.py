"""Serves the studio on loopback."""

import contextlib
import errno
import sys
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any
from urllib.parse import unquote

from tickreel.errors import UsageError
from tickreel.tools.site import site_files

HOST = "127.0.0.1"
USUAL_PORT = 8642


class StudioServer(ThreadingHTTPServer):
    """Serves the files in `folders`, later ones first, and `files` under their given paths."""

    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use
    request_queue_size = 64  # the page and its workers load many files at once

    def __init__(self, port: int, folders: Sequence[Path], files: Mapping[str, Path]) -> None:
        self.files = {**site_files(folders), **files}
        super().__init__((HOST, port), _Handler)

    def server_bind(self) -> None:
        # HTTPServer would also look up this machine's name, which can take many seconds.
        TCPServer.server_bind(self)
        self.server_port = self.socket.getsockname()[1]

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/"


def listen(port: int | None, folders: Sequence[Path], files: Mapping[str, Path]) -> StudioServer:
    """Without a port it tries the usual one, whose files the browser may have cached."""
    try:
        return StudioServer(USUAL_PORT if port is None else port, folders, files)
    except OSError as error:
        if port is None:
            return listen(0, folders, files)
        cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise UsageError(f"Cannot serve on port {port}: {cause}; choose another --port.") from None


class _Handler(SimpleHTTPRequestHandler):
    server: StudioServer
    # Stated here because the system's own table is often wrong on Windows.
    extensions_map = {
        ".css": "text/css",
        ".html": "text/html; charset=utf-8",
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".svg": "image/svg+xml",
        ".txt": "text/plain; charset=utf-8",
        ".wasm": "application/wasm",
    }

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a worker was ended while it was loading
            super().handle()

    def send_head(self) -> Any:
        # Another site could point its own name at this address, and so read the reel and source.
        host = self.headers.get("Host", "").partition(":")[0].lower()
        if host not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN, "The studio only answers as localhost")
            return None
        if self._name() not in self.server.files:
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        del self.headers["If-Modified-Since"]  # another run on this port may serve older files
        return super().send_head()

    def translate_path(self, path: str) -> str:
        return str(self.server.files[self._name()])

    def send_response(self, code: int, message: str | None = None) -> None:
        super().send_response(code, message)
        # These are named after their contents.
        lasts = code == HTTPStatus.OK and self._name().startswith(("assets/", "runtime/"))
        self.send_header("Cache-Control", "max-age=31536000" if lasts else "no-store")

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _name(self) -> str:
        return unquote(self.path.partition("?")[0]).removeprefix("/") or "index.html"
