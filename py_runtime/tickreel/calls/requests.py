"""Records the requests of `requests` at its adapter, below redirects and cookies."""

import functools
import io
from collections.abc import Iterator
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from tickreel.calls.http import BodyReader, Exchange, Head, Received, whole_body
from tickreel.outside.calls.waits import current_calls

_CHUNK_BYTES = 64 * 1024


def wrap(adapters: Any) -> None:
    real, urllib3 = adapters.HTTPAdapter.send, import_module("urllib3")

    class Response(urllib3.HTTPResponse):  # type: ignore[misc,name-defined]
        def stream(self, amt: int | None = _CHUNK_BYTES, decode_content: object = None) -> Any:
            """Each chunk as it arrives, where the base class would wait for a full one."""
            while not self._fp.closed and (chunk := self._fp.read1(amt or _CHUNK_BYTES)):
                yield chunk

    @functools.wraps(real)
    def send(adapter: Any, request: Any, *arguments: Any, **named: Any) -> Any:
        if (calls := current_calls()) is None:
            return real(adapter, request, *arguments, **named)
        body, opened = whole_body(request.body), list[Any]()
        if not isinstance(request.body, str | bytes | None):
            request.body = [body] if "Content-Length" not in request.headers else body

        def send_really() -> Received:
            opened.append(response := real(adapter, request, *arguments, **named))
            headers = list(response.raw.headers.items())
            return Received(response.status_code, response.reason or "", headers, _chunks(response))

        sent = [(name, _text(value)) for name, value in request.headers.items()]
        exchange = Exchange(calls, request.method, request.url, sent, body)
        head = exchange.head(send_really)
        raw = Response(
            io.BufferedReader(BodyReader(exchange, head, opened)),
            urllib3.HTTPHeaderDict(head.headers),
            head.status,
            reason=head.reason,
            preload_content=False,
            enforce_content_length=False,
            original_response=_with_cookies(head),
        )
        return adapter.build_response(request, raw)

    adapters.HTTPAdapter.send = send


def _chunks(response: Any) -> Iterator[bytes]:
    raw = response.raw
    if raw.chunked or "content-length" in response.headers or not hasattr(raw, "read1"):
        return response.iter_content(_CHUNK_BYTES)  # type: ignore[no-any-return]
    return iter(lambda: raw.read1(_CHUNK_BYTES, decode_content=True), b"")


def _with_cookies(head: Head) -> object:
    """What a session reads its cookies from."""
    message = import_module("http.client").HTTPMessage()
    for name, value in head.headers:
        message[name] = value
    return SimpleNamespace(msg=message, isclosed=lambda: True, close=lambda: None)


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("latin-1")
