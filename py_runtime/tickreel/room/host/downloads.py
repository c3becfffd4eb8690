"""A take or a series as a file, and the tickets that hand one to the studio."""

import asyncio
import re
import secrets
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from tickreel.reel.series import SUFFIX, Member, write_series
from tickreel.room.host.live_room import LiveRoom
from tickreel.room.host.schema import TakeRow
from tickreel.room.host.takes import Conflict

TICKET_SECONDS = 60
_BINARY = "application/octet-stream"
_NOT_YET = "A take is verified before it is replayed or downloaded; wait, or recover it."

Send = Callable[[], Awaitable[Response]]


class Downloads:
    """The files that the owner can fetch, and the tickets for them."""

    def __init__(self, room: LiveRoom) -> None:
        self._room = room
        self._tickets: dict[str, tuple[float, Send]] = {}

    def of_take(self, id: str) -> tuple[str, Send]:
        """A file's name, and the way to send it. Both refuse what is not verified."""
        name = _file_name(self._room.takes.find(id), ".reel")
        self._reel(id)

        async def send() -> Response:
            return FileResponse(self._reel(id), filename=name, media_type=_BINARY)

        return name, send

    def of_series(self, id: str) -> tuple[str, Send]:
        first = self._room.takes.series(id)[0]
        name = _file_name(first, SUFFIX)
        self._members(id)

        async def send() -> Response:
            members = self._members(id)
            folder = tempfile.TemporaryDirectory(prefix="tickreel-series-")
            path = Path(folder.name, "takes")
            await asyncio.to_thread(write_series, path, first.name, members)
            tidy = BackgroundTask(folder.cleanup)
            return FileResponse(path, filename=name, media_type=_BINARY, background=tidy)

        return name, send

    def issue(self, send: Send) -> str:
        now, ticket = time.monotonic(), secrets.token_urlsafe(24)
        self._tickets = {key: each for key, each in self._tickets.items() if each[0] > now}
        self._tickets[ticket] = now + TICKET_SECONDS, send
        return ticket

    def redeem(self, ticket: str) -> Send | None:
        expiry, send = self._tickets.pop(ticket, (0.0, None))
        return send if time.monotonic() < expiry else None

    def _reel(self, id: str) -> Path:
        if (path := self._room.verifier.file_of(self._room.takes.find(id))) is None:
            raise Conflict(_NOT_YET)
        return path

    def _members(self, id: str) -> list[tuple[Member, Path | None]]:
        files = [(take, self._room.verifier.file_of(take)) for take in self._room.takes.series(id)]
        if not any(path for _, path in files):
            raise Conflict(_NOT_YET)
        return [(_member(take, path), path) for take, path in files]


def _member(take: TakeRow, path: Path | None) -> Member:
    is_removed = take.status == "removed"
    return Member(
        name=take.name,
        status="present" if path else "removed" if is_removed else "unfinished",
        first_tick=take.first_tick,
        last_tick=take.last_tick,
        recovered=take.recovered,
    )


def _file_name(take: TakeRow, suffix: str) -> str:
    """Letters and digits of any script, and nothing that a path or a header would read."""
    words = re.findall(r"\w+", take.name) or ["take"]
    if take.recovered and suffix != SUFFIX:
        words.append("recovered")
    return "-".join(words) + suffix
