"""Records the requests of `requests` at its adapter, below redirects and cookies."""

import contextlib
import copy
import functools
import io
from collections.abc import Iterator
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from tickreel.calls.bodies import CHUNK_BYTES, whole_body
from tickreel.calls.http import BodyReader, Exchange, Head, Received
from tickreel.calls.secrets import header_text, learn_from_inner
from tickreel.outside.calls.waits import current_calls


def wrap(adapters: Any) -> None:
    real, urllib3 = adapters.HTTPAdapter.send, import_module("urllib3")
    errors = import_module("requests.exceptions")

    class Response(urllib3.HTTPResponse):  # type: ignore[misc,name-defined]
        def stream(self, amt: int | None = CHUNK_BYTES, decode_content: Any = None) -> Any:
            """Each chunk of a stream as it arrives, where the base class would wait for more."""
            if "content-length" in self.headers or not hasattr(self, "read1"):
                return super().stream(amt, decode_content)
            return iter(lambda: self.read1(amt or CHUNK_BYTES, decode_content), b"")

        def _error_catcher(self) -> Any:
            return contextlib.nullcontext()  # the real response has translated its errors already

    @functools.wraps(real)
    def send(adapter: Any, request: Any, *arguments: Any, **named: Any) -> Any:
        if (calls := current_calls()) is None:
            learn_from_inner(request.url, request.headers.items())
            return real(adapter, request, *arguments, **named)
        body, opened, sent = whole_body(request.body), list[Any](), request
        if not isinstance(request.body, str | bytes | None):
            sent = copy.copy(request)  # a redirect rewinds the program's own file
            sent.body = body if "Content-Length" in request.headers else [body]

        def send_really() -> Received:
            opened.append(response := real(adapter, sent, *arguments, **named))
            headers = list(response.raw.headers.items())
            return Received(response.status_code, response.reason or "", headers, _chunks(response))

        headers = [(header_text(k), header_text(v)) for k, v in request.headers.items()]
        exchange = Exchange(calls, request.method, request.url, headers, body)
        try:
            head = exchange.head(send_really)
        except errors.RequestException as error:
            error.request = request
            raise
        if head.body is not None:
            exchange.close(opened)
        raw = Response(
            io.BufferedReader(BodyReader(exchange.chunks(head), lambda: exchange.close(opened))),
            urllib3.HTTPHeaderDict(head.headers),
            head.status,
            version=11,
            reason=head.reason,
            preload_content=False,
            decode_content=False,
            enforce_content_length=False,
            original_response=_with_cookies(head),
            request_method=request.method,
        )
        raw.length_remaining = None  # the body is encoded anew, and has another length
        return adapter.build_response(request, raw)

    adapters.HTTPAdapter.send = send


def _chunks(response: Any) -> Iterator[bytes]:
    """With urllib3's errors, which the program's response translates as the real one would."""
    raw = response.raw
    if raw.chunked or "content-length" in response.headers or not hasattr(raw, "read1"):
        return raw.stream(CHUNK_BYTES, decode_content=True)  # type: ignore[no-any-return]
    return iter(lambda: raw.read1(CHUNK_BYTES, decode_content=True), b"")


def _with_cookies(head: Head) -> object:
    """What a session reads its cookies from."""
    message = import_module("http.client").HTTPMessage()
    for name, value in head.headers:
        message[name] = value
    return SimpleNamespace(msg=message, isclosed=lambda: True, close=lambda: None)
