"""One HTTP request as a call, whichever library makes it."""

import io
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from typing import Any, NamedTuple

from tickreel.calls.errors import error_of, failure
from tickreel.calls.secrets import Secrets
from tickreel.errors import BadValue
from tickreel.outside.calls.events import Reply
from tickreel.outside.calls.turns import Calls, outside
from tickreel.outside.calls.waits import wrap_sleep
from tickreel.outside.interception import unguarded
from tickreel.sim.calls import call_key
from tickreel.sim.values import encode, load

NAME = "http"
Headers = list[tuple[str, str]]

# A larger body is stored in parts, as a stream is.
_LARGEST_WHOLE = 4 * 2**20
# The body is stored decoded, so these would no longer be true.
_OF_TRANSFER = {"content-encoding", "content-length", "transfer-encoding"}
_UNSTORED = {"set-cookie", "set-cookie2", "authorization", "proxy-authorization"}
_STREAM_TYPES = "event-stream", "ndjson", "jsonl", "eventstream"
# After these, a client may leave a stream without reading its end.
_LAST_EVENT = re.compile(rb"\[DONE\]|message_stop|response\.completed")


class Received(NamedTuple):
    """A library's own response, whose decoded body is still to be read."""

    status: int
    reason: str
    headers: Headers
    chunks: Any


class Head(NamedTuple):
    """A response for the program. Without a `body`, that follows from `chunks`."""

    status: int
    reason: str
    headers: Headers
    body: bytes | None


class BodyReader(io.RawIOBase):
    """A body as a file, for a library that reads one. It starts with `opening`."""

    def __init__(
        self, exchange: "Exchange", head: Head, opened: list[Any], opening: bytes = b""
    ) -> None:
        self._exchange, self._opened = exchange, opened
        self._chunks = exchange.chunks()
        self._rest = memoryview(opening + (head.body or b""))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        self._exchange.close(self._opened)
        super().close()


class Exchange:
    """One request with its response. Only a recording calls `send`."""

    def __init__(
        self, calls: Calls, method: str, url: str, headers: Iterable[tuple[str, str]], body: bytes
    ) -> None:
        wrap_sleep()  # a client sleeps before it tries again
        headers = list(headers)
        self._calls = calls
        self._secrets = secrets = Secrets(calls.secrets)
        secrets.learn_from_headers(headers)
        request = {"method": method.upper(), "url": secrets.address(url)}
        kind = next((value for name, value in headers if name.lower() == "content-type"), "")
        encoded = _encoded_request(request, secrets.data(body), kind)
        if calls.is_live:
            calls.note_settings(secrets.settings(url))
        self._call = calls.ask(NAME, encoded, call_key(NAME, encoded))
        self._chunks: Any = None
        self._held = self._latest = b""
        self._has_ended = False

    def head(self, send: Callable[[], Received]) -> Head:
        def fetch() -> Reply:
            try:
                received = send()
                is_whole = _is_whole(received)
                return self._first_reply(received, b"".join(received.chunks) if is_whole else None)
            except Exception as error:
                return failure(error, self._secrets)

        return self._head_of(self._calls.reply(self._call, fetch))

    async def head_async(self, send: Callable[[], Awaitable[Received]]) -> Head:
        async def fetch() -> Reply:
            try:
                received, body = await send(), None
                if _is_whole(received):
                    body = b"".join([chunk async for chunk in received.chunks])
                return self._first_reply(received, body)
            except Exception as error:
                return failure(error, self._secrets)

        return self._head_of(await self._calls.reply_async(self._call, fetch))

    def chunks(self) -> Iterator[bytes]:
        def fetch() -> Reply:
            try:
                return self._part(next(self._chunks, None))
            except Exception as error:
                return failure(error, self._secrets)

        while not self._has_ended:
            if chunk := self._chunk_of(self._calls.reply(self._call, fetch)):
                yield chunk

    async def chunks_async(self) -> AsyncIterator[bytes]:
        async def fetch() -> Reply:
            try:
                return self._part(await anext(self._chunks, None))
            except Exception as error:
                return failure(error, self._secrets)

        while not self._has_ended:
            if chunk := self._chunk_of(await self._calls.reply_async(self._call, fetch)):
                yield chunk

    def close(self, opened: Iterable[Any] = ()) -> None:
        """Also closes the library's own responses."""
        with unguarded(), outside():
            for response in opened:
                response.close()
        if not self._has_ended and _LAST_EVENT.search(self._latest):
            self._calls.close(self._call)
        self._has_ended = True

    def _first_reply(self, received: Received, body: bytes | None) -> Reply:
        secrets, self._chunks = self._secrets, received.chunks
        secrets.learn_from_headers(
            each for each in received.headers if each[0].lower() in _UNSTORED
        )
        headers = [each for each in received.headers if each[0].lower() not in _OF_TRANSFER]
        stored: dict[str, Any] = {
            "status": received.status,
            "reason": secrets.text(received.reason),
            "headers": [
                [name, secrets.text(value)]
                for name, value in headers
                if name.lower() not in _UNSTORED
            ],
        }
        if body is None:
            return Reply("part", encode(stored), Head(*received[:2], headers, None))
        stored["body"] = secrets.data(body)
        is_ok = received.status < 400
        # An error's text gets printed and logged, so the live program has it as replay will.
        live = Head(*received[:2], headers, body if is_ok else stored["body"])
        return Reply("ok" if is_ok else "failed", encode(stored), live)

    def _head_of(self, reply: Reply) -> Head:
        self._has_ended = reply.outcome != "part"
        head = reply.live
        if not isinstance(head, Head):
            if head is not None or "status" not in (stored := load(reply.value)):
                raise error_of(reply)
            headers = [(name, value) for name, value in stored["headers"]]
            head = Head(stored["status"], stored["reason"], headers, stored.get("body"))
        if head.body is None:
            return head
        return head._replace(headers=[*head.headers, ("content-length", str(len(head.body)))])

    def _part(self, chunk: bytes | None) -> Reply:
        """What may be the first half of a credential waits for the next chunk."""
        data = self._held + (chunk or b"")
        held = 0 if chunk is None else self._secrets.may_begin_one(data)
        data, self._held = data[: len(data) - held], data[len(data) - held :]
        return Reply("ok" if chunk is None else "part", encode(self._secrets.data(data)), data)

    def _chunk_of(self, reply: Reply) -> bytes:
        self._has_ended = reply.outcome != "part"
        if reply.outcome == "failed":
            raise error_of(reply)
        chunk: bytes = reply.live if reply.live is not None else load(reply.value or encode(b""))
        self._latest = (self._latest + chunk[-200:])[-200:] if len(chunk) < 200 else chunk
        return chunk


def _encoded_request(request: dict[str, Any], body: bytes, kind: str) -> bytes:
    """JSON is stored as a value, so that neither its spacing nor a client's order matters."""
    if boundary := re.search(r'boundary="?([^";\s]+)', kind):  # it is random
        body = body.replace(boundary[1].encode(), b"boundary")
    if not body:
        return encode(request)
    try:
        value = json.loads(body)
        return encode(
            {**request, "json": dict(sorted(value.items())) if type(value) is dict else value}
        )
    except (ValueError, RecursionError, BadValue):
        return encode({**request, "body": body})


def _is_whole(received: Received) -> bool:
    headers = {name.lower(): value for name, value in received.headers}
    if received.status >= 300 or received.status == 204:
        return True
    kind, length = headers.get("content-type", ""), headers.get("content-length", "")
    is_small = length.isdecimal() and int(length) <= _LARGEST_WHOLE
    return is_small and not any(each in kind for each in _STREAM_TYPES)


def whole_body(body: Any) -> bytes:
    """A request's body, which a library may take as a text, a file or chunks."""
    body = body.read() if hasattr(body, "read") else body
    if body is None or isinstance(body, str):
        return (body or "").encode()
    is_bytes = isinstance(body, bytes | bytearray | memoryview)
    return bytes(body) if is_bytes else b"".join(map(whole_body, body))
