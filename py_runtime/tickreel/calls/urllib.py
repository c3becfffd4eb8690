"""Records the requests of `urllib.request` at its HTTP handlers, below redirects and errors."""

import functools
import io
from collections.abc import Iterator
from http.client import HTTPResponse, IncompleteRead
from types import SimpleNamespace
from typing import Any

from tickreel.calls.bodies import CHUNK_BYTES, header, is_zipped, unzipped, whole_body
from tickreel.calls.http import BodyReader, Exchange, Head, Received
from tickreel.calls.secrets import header_text, learn_from_inner
from tickreel.outside.calls.waits import current_calls


def wrap(module: Any) -> None:
    real = module.AbstractHTTPHandler.do_open

    @functools.wraps(real)
    def do_open(handler: Any, connection: Any, request: Any, **named: Any) -> Any:
        if (calls := current_calls()) is None:
            learn_from_inner(request.full_url, request.header_items())
            return real(handler, connection, request, **named)
        body, opened = whole_body(request.data), list[Any]()
        if request.data is not None and not isinstance(request.data, bytes | str):
            request._data = body  # `data` would drop the length

        def send() -> Received:
            opened.append(response := real(handler, connection, request, **named))
            headers = response.getheaders()
            chunks = unzipped(_Chunks(response)) if is_zipped(headers) else _Chunks(response)
            return Received(response.status, response.reason, headers, chunks)

        sent = [(header_text(name), header_text(value)) for name, value in request.header_items()]
        exchange = Exchange(calls, request.get_method(), request.full_url, sent, body)
        head = exchange.head(send)
        if head.body is not None:
            exchange.close(opened)
        chunks = _up_to_length(exchange.chunks(head)) if _length(head) else exchange.chunks(head)
        file = io.BufferedReader(BodyReader(chunks, lambda: exchange.close(opened), _opening(head)))
        socket: Any = SimpleNamespace(makefile=lambda _: file)
        response: Any = HTTPResponse(socket, method=request.get_method())
        response.begin()
        del response.headers["content-length"]
        for name, value in head.headers:
            response.headers[name] = value
        response.url, response.msg = request.get_full_url(), head.reason
        response.reason = head.reason
        return response

    module.AbstractHTTPHandler.do_open = do_open


class _Chunks:
    """A real response's body, as it arrives."""

    is_encoded = True  # urllib leaves decoding to the program

    def __init__(self, response: HTTPResponse) -> None:
        self._response = response

    def __iter__(self) -> "_Chunks":
        return self

    def __next__(self) -> bytes:
        if chunk := self._response.read1(CHUNK_BYTES):
            return chunk
        if self._response.length:
            raise IncompleteRead(b"", self._response.length)
        raise StopIteration


def _up_to_length(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The program's response finds out by itself that a body is too short."""
    try:
        yield from chunks
    except IncompleteRead:
        return


def _length(head: Head) -> str:
    is_as_sent = not is_zipped(head.headers) and not header(head.headers, "transfer-encoding")
    return header(head.headers, "content-length") if is_as_sent else ""


def _opening(head: Head) -> bytes:
    """The headers are added afterwards, since those of the transfer would no longer be true."""
    lines = [
        f"HTTP/1.1 {head.status} -",
        *[f"content-length: {_length(head)}"] * bool(_length(head)),
    ]
    return "\r\n".join([*lines, "", ""]).encode("latin-1")
