"""Runs a room behind uvicorn, until a signal comes or another host takes over."""

import asyncio
import contextlib
import logging
import signal
import socket
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import uvicorn
from starlette.applications import Starlette

from tickreel.errors import UsageError
from tickreel.native.packing.site import Additions, built_site, site_files, write_additions
from tickreel.programs.classes import describe
from tickreel.room.host import protocols
from tickreel.room.host.access import Origins, owner_key
from tickreel.room.host.app import BUILT_PAGES, make_app
from tickreel.room.host.live_room import LiveRoom
from tickreel.room.host.settings import (
    MAX_CONNECTIONS,
    MAX_MESSAGE_BYTES,
    PING_SECONDS,
    SILENCE_SECONDS,
    HostSettings,
)
from tickreel.room.setup import RoomSetup, is_bundled
from tickreel.sim.credentials.logs import logger_named


def host_room(
    setup: RoomSetup,
    settings: HostSettings,
    bind: str,
    port: int,
    announce: Callable[[int, str], None],
) -> None:
    """`announce` gets the port and the owner's key. All that can fail does so before a takeover."""
    origins = Origins(settings.origins)
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    key = owner_key(settings.data)
    logger_named("uvicorn.error").addFilter(_is_a_fault)
    with _listening(bind, port) as listener, tempfile.TemporaryDirectory() as scratch:
        files = _files(setup, Path(scratch), settings)

        async def serve() -> None:
            stop = _stop_on_signal()
            room = LiveRoom(setup, settings)
            server = _Server(_config(make_app(room, key, origins, files)))
            serving = asyncio.create_task(server.serve([listener]))
            announce(listener.getsockname()[1], key)
            try:
                await room.play(stop)
            finally:
                server.should_exit = True
                await serving

        asyncio.run(serve())


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the room has its last commit to make before the sockets close


def _config(app: Starlette) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        http=protocols.Http,
        ws=protocols.WebSocket,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # it would compress each frame once for each player
        ws_ping_interval=PING_SECONDS,
        ws_ping_timeout=SILENCE_SECONDS,
        limit_concurrency=2 * MAX_CONNECTIONS,
        timeout_graceful_shutdown=2,
    )


def _is_a_fault(record: logging.LogRecord) -> bool:
    """Keeps out of the log a request that the shutdown cuts off, and a player's malformed text."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, asyncio.CancelledError) and "UTF-8" not in str(record.msg)


def _stop_on_signal() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
            signal.signal(
                number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(stop.set)
            )
    return stop


def _listening(bind: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in bind else socket.AF_INET
    try:
        listener = socket.create_server((bind, port), family=family, backlog=MAX_CONNECTIONS)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise UsageError(
            f"Cannot listen on {bind}, port {port}: {cause}; see --bind and --port."
        ) from None
    # Connections inherit these.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # A closing connection waits for its last bytes to be read, and some never are.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 2000 * SILENCE_SECONDS)
    return listener


def _files(setup: RoomSetup, scratch: Path, settings: HostSettings) -> dict[str, Path]:
    operator = setup.operator  # a later revision may use modules that this one does not
    published = [describe(operator)] if settings.publish and not is_bundled(operator) else []
    if names := write_additions(Additions(published), scratch).files:
        logger_named("tickreel.room.host").warning("Published your files: %s", ", ".join(names))
    studio = site_files([built_site(), scratch])
    return site_files([BUILT_PAGES]) | {f"studio/{name}": file for name, file in studio.items()}
