"""One HTTP request as a call, whichever library makes it."""

import io
import re
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from typing import Any, NamedTuple

from tickreel.calls.bodies import (
    LARGEST_WHOLE,
    BodyCompressor,
    Headers,
    encoded_request,
    header,
    is_zipped,
)
from tickreel.calls.errors import error_of, failure
from tickreel.calls.records import HTTP, StoredHead, as_plain, head_in
from tickreel.calls.secrets import CONTEXT_BYTES, Secrets
from tickreel.calls.settings import settings_of
from tickreel.outside.calls.events import Reply
from tickreel.outside.calls.turns import Calls, outside
from tickreel.outside.calls.waits import wrap_sleep
from tickreel.outside.guard_scope import unguarded
from tickreel.sim.calls import call_key
from tickreel.sim.credentials.stand_ins import as_bytes, as_text
from tickreel.sim.values import encode, load

_UNSTORED = {"set-cookie2", "authorization", "proxy-authorization"}
_STREAM_TYPES = "event-stream", "ndjson", "jsonl", "eventstream"
# After these, a client may leave a stream without reading its end.
_LAST_EVENT = re.compile(rb"\[DONE\]|message_stop|response\.completed")
_ERRORS_FROM = {
    *("builtins", "socket", "ssl", "http", "zlib", "urllib", "urllib3", "requests"),
    *("httpx", "httpx2", "httpcore", "httpcore2", "h11", "h2", "anyio"),
}
_NOT_IN_LINE = re.compile(r"[^\t -\xff]+")


class Received(NamedTuple):
    """A library's own response, whose decoded body is still to be read. Its texts are Latin-1."""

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
        self, chunks: Iterator[bytes], close: Callable[[], None], opening: bytes = b""
    ) -> None:
        self._chunks, self._close, self._rest = chunks, close, memoryview(opening)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        self._close()
        super().close()


class Exchange:
    """One request with its response. Only a recording calls `send`."""

    def __init__(self, calls: Calls, method: str, url: str, headers: Headers, body: bytes) -> None:
        wrap_sleep()  # a client sleeps before it tries again
        self._calls = calls
        self._secrets = secrets = Secrets(calls.secrets)
        self._request = request = encoded_request(method, url, headers, body, secrets)
        if calls.is_live:
            calls.note_settings(settings_of(secrets, url))
        self._call = calls.ask(HTTP, request, call_key(HTTP, request), fits=secrets.allows_reuse)
        self._has_no_body = method.upper() == "HEAD"
        self._chunks: Any = None
        # What has arrived and is not stored yet. None is the end.
        self._arrived: deque[bytes | Exception | None] = deque()
        self._missing: int | None = None
        self._before = self._held = self._latest = b""
        self._is_error = self._has_ended = False

    def head(self, send: Callable[[], Received]) -> Head:
        def fetch() -> Reply:
            try:
                received = send()
            except Exception as error:
                return failure(error, self._secrets)
            room = self._begin(received)
            while room > 0:
                room -= self._read()
            return self._first_reply(received)

        return self._head_of(self._calls.reply(self._call, fetch))

    async def head_async(self, send: Callable[[], Awaitable[Received]]) -> Head:
        async def fetch() -> Reply:
            try:
                received = await send()
            except Exception as error:
                return failure(error, self._secrets)
            room = self._begin(received)
            while room > 0:
                room -= await self._read_async()
            return self._first_reply(received)

        return self._head_of(await self._calls.reply_async(self._call, fetch))

    def chunks(self, head: Head) -> Iterator[bytes]:
        """Encoded as its headers say."""

        def fetch() -> Reply:
            while not self._arrived or (self._missing == 0 and type(self._arrived[-1]) is bytes):
                self._read()
            return self._part()

        compressor = BodyCompressor(head.headers)
        if head.body:
            yield compressor.add(head.body, is_last=True)
        while not self._has_ended:
            chunk = self._chunk_of(self._calls.reply(self._call, fetch))
            if chunk := compressor.add(chunk, is_last=self._has_ended):
                yield chunk

    async def chunks_async(self, head: Head) -> AsyncIterator[bytes]:
        async def fetch() -> Reply:
            while not self._arrived:
                await self._read_async()
            return self._part()

        compressor = BodyCompressor(head.headers)
        if head.body:
            yield compressor.add(head.body, is_last=True)
        while not self._has_ended:
            chunk = self._chunk_of(await self._calls.reply_async(self._call, fetch))
            if chunk := compressor.add(chunk, is_last=self._has_ended):
                yield chunk

    def close(self, opened: Iterable[Any] = ()) -> None:
        """Also closes the library's own responses."""
        with unguarded(), outside():
            for response in opened:
                response.close()
        if not self._has_ended and _LAST_EVENT.search(self._latest):
            self._calls.close(self._call)
        self._has_ended = True

    def _begin(self, received: Received) -> float:
        """How much of the body to read before the program sees the response."""
        self._chunks, self._is_error = received.chunks, received.status >= 400
        kind, length = (header(received.headers, f"content-{each}") for each in ("type", "length"))
        size = int(length) if length.isascii() and length.isdecimal() and len(length) < 20 else None
        if not header(received.headers, "content-encoding"):
            self._missing = size
        if received.status >= 300 or received.status == 204 or self._has_no_body:
            return LARGEST_WHOLE + 1
        is_whole = size is not None and size <= LARGEST_WHOLE
        return (LARGEST_WHOLE + 1) * (is_whole and not any(each in kind for each in _STREAM_TYPES))

    def _read(self) -> float:
        try:
            return self._note(next(self._chunks, None))
        except Exception as error:
            return self._note(error)

    async def _read_async(self) -> float:
        try:
            return self._note(await anext(self._chunks, None))
        except Exception as error:
            return self._note(error)

    def _note(self, chunk: bytes | Exception | None) -> float:
        """Returns the room that it takes. Nothing follows an end or an error."""
        if not isinstance(chunk, bytes):
            self._arrived.append(chunk)
            return float("inf")
        self._arrived += (
            chunk[at : at + LARGEST_WHOLE] for at in range(0, len(chunk), LARGEST_WHOLE)
        )
        self._missing = self._missing and self._missing - len(chunk)
        return len(chunk)

    def _first_reply(self, received: Received) -> Reply:
        secrets = self._secrets
        headers = [(_line(name), _line(value)) for name, value in received.headers]
        if not is_zipped(headers) and not getattr(received.chunks, "is_encoded", False):
            headers = [each for each in headers if each[0].lower() != "content-encoding"]
        live = Head(received.status, _line(received.reason), headers, None)
        stored = StoredHead(live.status, "", [])
        cookies = {
            value: secrets.cookie(value, self._request)
            for name, value in headers
            if name.lower() == "set-cookie"
        }
        stored.signs_in = bool(cookies) and secrets.has_password
        if self._arrived and self._arrived[-1] is None:
            body = b"".join(each for each in self._arrived if isinstance(each, bytes))
            self._arrived.clear()
            stored.body = self._hidden(body)
            live = live._replace(body=self._for_program(body, stored.body))
        hide = secrets.error if self._is_error else secrets.answer
        stored.reason = hide(live.reason)
        for name, value in headers:
            if name.lower() not in _UNSTORED:
                secrets.learn_from_field(name, value)
                stored.headers.append((name, cookies.get(value) or hide(value)))
        is_whole = live.body is not None
        outcome: Any = "part" if not is_whole else "failed" if self._is_error else "ok"
        return Reply(outcome, encode(as_plain(stored)), live)

    def _hidden(self, data: bytes) -> bytes:
        hide = self._secrets.error if self._is_error else self._secrets.answer
        return as_bytes(hide(as_text(data)))

    def _for_program(self, data: bytes, stored: bytes) -> bytes:
        """An error's text gets printed and logged, so the live program has it as replay will."""
        return self._secrets.revealed(stored) if self._is_error else data

    def _head_of(self, reply: Reply) -> Head:
        self._has_ended = reply.outcome != "part"
        if isinstance(reply.live, Head):
            return reply.live
        stored = None if reply.live is not None else head_in(reply.value)
        if stored is None:
            raise error_of(reply, self._secrets, _ERRORS_FROM)
        self._is_error = stored.status >= 400
        stored = head_in(self._secrets.revealed(reply.value, is_error=self._is_error)) or stored
        headers = stored.headers
        if self._calls.is_live:  # the real server must not get a cookie's stand-in
            headers = [each for each in headers if each[0].lower() != "set-cookie"]
        return Head(stored.status, stored.reason, headers, stored.body)

    def _part(self) -> Reply:
        """What may be the first half of a credential waits for the next chunk."""
        if isinstance(error := self._arrived[0], Exception) and not self._held:
            return failure(error, self._secrets)
        chunk = None if isinstance(error, Exception) else self._arrived.popleft()
        is_last = error is None or (type(chunk) is bytes and [*self._arrived] == [None])
        data, start = self._before + self._held, len(self._before)
        data += chunk if isinstance(chunk, bytes) else b""
        end = len(data)
        if chunk is not None and not is_last:
            text = as_text(data[-2 * 4096 :])
            end = max(
                start, end - len(as_bytes(text[len(text) - self._secrets.unfinished(text) :]))
            )
        stored = self._hidden(data[:end])
        self._before, self._held = stored[-CONTEXT_BYTES:], data[end:]
        live = self._for_program(data[start:end], stored[start:])
        return Reply("ok" if is_last else "part", encode(stored[start:]), live)

    def _chunk_of(self, reply: Reply) -> bytes:
        self._has_ended = reply.outcome != "part"
        if reply.outcome == "failed":
            raise error_of(reply, self._secrets, _ERRORS_FROM)
        chunk: bytes = reply.live
        if reply.live is None:
            stored = load(reply.value) if reply.value else b""
            chunk = self._secrets.revealed(stored, is_error=self._is_error)
        self._latest = (self._latest + chunk[-200:])[-200:] if len(chunk) < 200 else chunk
        return chunk


def _line(text: str) -> str:
    return _NOT_IN_LINE.sub(" ", text)
