"""Records the requests of `urllib.request` at its HTTP handlers, below redirects and errors."""

import functools
import io
from collections.abc import Iterator
from http.client import HTTPResponse, IncompleteRead
from types import SimpleNamespace
from typing import Any

from tickreel.calls.http import BodyReader, Exchange, Head, Received, whole_body
from tickreel.outside.calls.waits import current_calls

_CHUNK_BYTES = 64 * 1024
# urllib leaves decoding to the program, so the encoding has to pass under another name.
_ENCODING, _KEPT_ENCODING = "content-encoding", "tickreel-content-encoding"


def wrap(module: Any) -> None:
    real = module.AbstractHTTPHandler.do_open

    @functools.wraps(real)
    def do_open(handler: Any, connection: Any, request: Any, **named: Any) -> Any:
        if (calls := current_calls()) is None:
            return real(handler, connection, request, **named)
        body, opened = whole_body(request.data), list[Any]()
        if request.data is not None:
            request._data = body  # `data` would drop the length

        def send() -> Received:
            opened.append(response := real(handler, connection, request, **named))
            headers = [
                (_KEPT_ENCODING if name.lower() == _ENCODING else name, value)
                for name, value in response.getheaders()
            ]
            return Received(response.status, response.reason, headers, _chunks(response))

        sent = [(name, str(value)) for name, value in request.header_items()]
        exchange = Exchange(calls, request.get_method(), request.full_url, sent, body)
        head = exchange.head(send)
        file = io.BufferedReader(BodyReader(exchange, head, opened, _opening(head)))
        response: Any = HTTPResponse(SimpleNamespace(makefile=lambda _: file))  # type: ignore[arg-type]
        response.begin()
        response.url, response.msg = request.get_full_url(), response.reason
        return response

    module.AbstractHTTPHandler.do_open = do_open


def _chunks(response: HTTPResponse) -> Iterator[bytes]:
    yield from iter(lambda: response.read1(_CHUNK_BYTES), b"")
    if response.length:
        raise IncompleteRead(b"", response.length)


def _opening(head: Head) -> bytes:
    lines = [f"HTTP/1.1 {head.status} {head.reason}"]
    lines += [f"{name.replace(_KEPT_ENCODING, _ENCODING)}: {value}" for name, value in head.headers]
    return "\r\n".join([*lines, "", ""]).encode("latin-1", "replace")
