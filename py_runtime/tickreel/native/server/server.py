"""Serves the studio on loopback."""

import errno
import sys
from functools import partial
from http.server import ThreadingHTTPServer
from socketserver import TCPServer

from tickreel.errors import UsageError
from tickreel.native.server.handler import HOST, ServedContent, StudioHandler

USUAL_PORT = 8642


class StudioServer(ThreadingHTTPServer):
    """The HTTP server of `tickreel studio`."""

    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use
    request_queue_size = 64  # the page and its workers load many files at once

    def __init__(self, port: int, content: ServedContent) -> None:
        super().__init__((HOST, port), partial(StudioHandler, content))

    def server_bind(self) -> None:
        # HTTPServer would also look up this machine's name, which can take many seconds.
        TCPServer.server_bind(self)
        self.server_port = self.socket.getsockname()[1]

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/"


def listen(port: int | None, content: ServedContent) -> StudioServer:
    """Without a port it tries the usual one, whose files the browser may have cached."""
    try:
        return StudioServer(USUAL_PORT if port is None else port, content)
    except OSError as error:
        if port is None:
            return listen(0, content)
        cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise UsageError(f"Cannot serve on port {port}: {cause}; choose another --port.") from None
