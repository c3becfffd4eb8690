"""For `--native`: the requests by which the page uses the Python on this machine."""

import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from tickreel.backend.messages import StudioRequest
from tickreel.native.server.pythons import Opening, Pythons
from tickreel.native.server.uploads import Uploads


class _Open(msgspec.Struct, tag="open"):
    reel: str
    other: str | None
    any_revision: bool


class _Ask(msgspec.Struct, tag="ask"):
    request: StudioRequest


class Native:
    """Whoever has the token can run any Python as this user."""

    def __init__(self, programs: Sequence[str], folder: Path) -> None:
        self.token = secrets.token_urlsafe(24)
        self.pythons = Pythons(programs)
        self.uploads = Uploads(folder)

    def admits(self, authorization: str) -> bool:
        return secrets.compare_digest(authorization.encode(), f"Bearer {self.token}".encode())

    def obey(self, python: str, body: bytes) -> Iterator[bytes]:
        order: _Open | _Ask = msgspec.json.decode(body, type=_Open | _Ask)
        if isinstance(order, _Ask):
            return self.pythons.obey(python, order.request)
        other = None if order.other is None else self.uploads.path_of(order.other)
        opening = Opening(self.uploads.path_of(order.reel), other, order.any_revision)
        return self.pythons.obey(python, opening)
