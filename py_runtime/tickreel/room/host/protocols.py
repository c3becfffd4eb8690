"""Limits on connections that the app cannot see, since uvicorn does not pass their traffic on.

These subclass uvicorn's internals. tests/room/host/test_host_limits.py pins each part in use.
"""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from tickreel.room.host import settings
from tickreel.room.host.access import TokenBucket


class Http(H11Protocol):
    """uvicorn's HTTP, which also closes an idle connection that would hold its place for good."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.loop.call_later(settings.IDLE_CONNECTION_SECONDS, self._close_if_idle, None)

    def _close_if_idle(self, earlier_request: object) -> None:
        if self.transport.is_closing() or self.transport.get_protocol() is not self:
            return
        if self.cycle is earlier_request and (self.cycle is None or self.cycle.response_complete):
            self.transport.close()
        else:
            self.loop.call_later(settings.IDLE_CONNECTION_SECONDS, self._close_if_idle, self.cycle)


class WebSocket(WebSocketsSansIOProtocol):
    """uvicorn's WebSocket with a limit on unparsed bytes, which covers pings and fragments."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._bytes = TokenBucket(settings.BYTES_A_SECOND, settings.BYTE_BURST)

    def data_received(self, data: bytes) -> None:
        if self._bytes.take(len(data)):
            super().data_received(data)
        else:
            self.transport.abort()
