"""The owner's routes. The app lets no request without the key reach them."""

import asyncio
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import quote, urlencode

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tickreel.host.downloads import Downloads, Send
from tickreel.host.live_room import LiveRoom
from tickreel.host.messages import Finish, Handoff, NewTake, ToOwner
from tickreel.host.schema import Take
from tickreel.host.settings import MAX_MESSAGE_BYTES
from tickreel.sim.authored import convert, read_json

_SAVING_SECONDS = 5

Body = TypeVar("Body")


def as_json(message: ToOwner, status: int = 200) -> Response:
    return Response(msgspec.json.encode(message), status, media_type="application/json")


class Owner:
    def __init__(self, room: LiveRoom, downloads: Downloads) -> None:
        self._room = room
        self._takes = room.takes
        self._downloads = downloads

    def routes(self) -> list[Route]:
        return [
            Route("/room", self._view),
            Route("/takes", self._start, methods=["POST"]),
            Route("/takes/{id}", self._remove, methods=["DELETE"]),
            Route("/takes/{id}/finish", self._finish, methods=["POST"]),
            Route("/takes/{id}/recover", self._recover, methods=["POST"]),
            Route("/takes/{id}/file", self._download),
            Route("/takes/{id}/handoff", self._hand_over, methods=["POST"]),
            Route("/series/{series}/file", self._download),
            Route("/series/{series}/handoff", self._hand_over, methods=["POST"]),
        ]

    async def _view(self, request: Request) -> Response:
        return as_json(self._room.view())

    async def _start(self, request: Request) -> Response:
        new = await _body(request, NewTake)
        self._require_running()
        return await self._saved(self._takes.start(new), 201)

    async def _finish(self, request: Request) -> Response:
        how = await _body(request, Finish)
        return await self._change(request, lambda take: self._takes.finish(take, now=how.now))

    async def _recover(self, request: Request) -> Response:
        return await self._change(request, self._takes.recover)

    async def _remove(self, request: Request) -> Response:
        def remove(take: Take) -> None:
            export = take.file and self._room.verifier.folder / take.file
            self._takes.remove(take)
            if export:  # only once it is known that no other host has taken over
                self._room.journal.once_durable(lambda: export.unlink(missing_ok=True))

        return await self._change(request, remove)

    async def _download(self, request: Request) -> Response:
        _, send = self._offer(request)
        return await send()

    async def _hand_over(self, request: Request) -> Response:
        name, send = self._offer(request)
        reel = f"../handoff/{self._downloads.issue(send)}/{quote(name)}"
        return as_json(Handoff(f"studio/?{urlencode({'reel': reel})}"))

    def _offer(self, request: Request) -> tuple[str, Send]:
        if "series" in request.path_params:
            return self._downloads.of_series(request.path_params["series"])
        return self._downloads.of_take(request.path_params["id"])

    async def _change(self, request: Request, change: Callable[[Take], None]) -> Response:
        take = self._takes.find(request.path_params["id"])
        self._require_running()
        change(take)
        return await self._saved(take)

    def _require_running(self) -> None:
        if not self._room.is_open:
            raise HTTPException(503, "The host is stopping.")
        if trouble := self._room.scribe.trouble:
            raise HTTPException(503, f"{trouble} Try again when the room goes on.")

    async def _saved(self, take: Take, status: int = 200) -> Response:
        try:
            await asyncio.wait_for(self._room.scribe.durable(), _SAVING_SECONDS)
        except TimeoutError:
            raise HTTPException(503, "The database has not confirmed this yet.") from None
        return as_json(self._takes.view(take), status)


async def _body(request: Request, kind: type[Body]) -> Body:
    data = b""
    async for part in request.stream():
        data += part
        if len(data) > MAX_MESSAGE_BYTES:
            raise HTTPException(413, f"A request has at most {MAX_MESSAGE_BYTES:,} bytes.")
    return convert(read_json(data or b"{}", max_bytes=MAX_MESSAGE_BYTES), kind)
