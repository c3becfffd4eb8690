"""Serves the studio on loopback."""

import contextlib
import errno
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from tickreel.errors import UsageError

HOST = "127.0.0.1"
USUAL_PORT = 8642


class StudioServer(ThreadingHTTPServer):
    """Serves the files in `folders`, later ones first, and `files` under their given paths."""

    def __init__(self, port: int, folders: Sequence[Path], files: Mapping[str, Path]) -> None:
        self.files = dict(files)
        for folder in folders:
            for file in folder.rglob("*"):
                if file.is_file():
                    self.files[file.relative_to(folder).as_posix()] = file
        super().__init__((HOST, port), _Handler)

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
        host = self.headers.get("Host", "").partition(":")[0]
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

    def end_headers(self) -> None:
        is_named_by_content = self._name().startswith(("assets/", "runtime/"))
        self.send_header("Cache-Control", "max-age=31536000" if is_named_by_content else "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _name(self) -> str:
        return unquote(urlsplit(getattr(self, "path", "")).path).removeprefix("/") or "index.html"
