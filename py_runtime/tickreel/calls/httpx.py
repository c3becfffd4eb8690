"""Records the requests of httpx and httpx2 at their transports, below retries and redirects."""

import functools
from collections.abc import AsyncIterator, Iterator
from typing import Any

from tickreel.calls.http import Exchange, Head, Received
from tickreel.calls.secrets import header_text, learn_from_inner
from tickreel.outside.calls.turns import Calls
from tickreel.outside.calls.waits import current_calls


def wrap(httpx: Any) -> None:
    _wrap_plain(httpx)
    _wrap_async(httpx)


def _wrap_plain(httpx: Any) -> None:
    real = httpx.HTTPTransport.handle_request

    class Stream(httpx.SyncByteStream):  # type: ignore[misc]
        def __init__(self, exchange: Exchange, head: Head, opened: list[Any]) -> None:
            self._exchange, self._head, self._opened = exchange, head, opened

        def __iter__(self) -> Iterator[bytes]:
            return self._exchange.chunks(self._head)

        def close(self) -> None:
            self._exchange.close(self._opened)

    @functools.wraps(real)
    def handle_request(transport: Any, request: Any) -> Any:
        if (calls := current_calls()) is None:
            learn_from_inner(request.url, request.headers.raw)
            return real(transport, request)
        opened: list[Any] = []

        def send() -> Received:
            opened.append(response := real(transport, request))
            response.request = request
            return _received(response, response.iter_bytes())

        exchange = _exchange(calls, request, request.read())
        head = exchange.head(send)
        return _response(httpx, head, Stream(exchange, head, opened))

    httpx.HTTPTransport.handle_request = handle_request


def _wrap_async(httpx: Any) -> None:
    real = httpx.AsyncHTTPTransport.handle_async_request

    class Stream(httpx.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, calls: Calls, exchange: Exchange, head: Head, opened: list[Any]) -> None:
            self._calls, self._exchange, self._head, self._opened = calls, exchange, head, opened

        def __aiter__(self) -> AsyncIterator[bytes]:
            return self._exchange.chunks_async(self._head)

        async def aclose(self) -> None:
            self._exchange.close()
            for response in self._opened:
                if not response.is_closed:
                    self._calls.finish_outside(response.aclose())

    @functools.wraps(real)
    async def handle_async_request(transport: Any, request: Any) -> Any:
        if (calls := current_calls()) is None:
            learn_from_inner(request.url, request.headers.raw)
            return await real(transport, request)
        opened: list[Any] = []

        async def send() -> Received:
            opened.append(response := await real(transport, request))
            response.request = request
            return _received(response, response.aiter_bytes())

        exchange = _exchange(calls, request, await request.aread())
        head = await exchange.head_async(send)
        return _response(httpx, head, Stream(calls, exchange, head, opened))

    httpx.AsyncHTTPTransport.handle_async_request = handle_async_request
    _close_outside(httpx.AsyncHTTPTransport, "aclose")
    _close_outside(httpx.AsyncHTTPTransport, "__aexit__")


def _close_outside(transport: type, name: str) -> None:
    """Closing real connections takes rounds of the loop, which a replay would not take."""
    real = getattr(transport, name)

    @functools.wraps(real)
    async def close(*arguments: Any) -> None:
        if (calls := current_calls()) is None:
            await real(*arguments)
        else:
            calls.finish_outside(real(*arguments))

    setattr(transport, name, close)


def _exchange(calls: Calls, request: Any, body: bytes) -> Exchange:
    return Exchange(calls, request.method, str(request.url), _headers(request), body)


def _received(response: Any, chunks: Any) -> Received:
    return Received(response.status_code, response.reason_phrase, _headers(response), chunks)


def _headers(message: Any) -> list[tuple[str, str]]:
    return [(header_text(name), header_text(value)) for name, value in message.headers.raw]


def _response(httpx: Any, head: Head, stream: Any) -> Any:
    return httpx.Response(
        head.status,
        headers=[(name.encode("latin-1"), value.encode("latin-1")) for name, value in head.headers],
        stream=stream,
        extensions={"http_version": b"HTTP/1.1", "reason_phrase": head.reason.encode()},
    )
