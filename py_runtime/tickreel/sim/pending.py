"""What a checkpoint's hash covers of the pending requests.

A few are listed. Many are hashed as a tree, so a checkpoint costs only what has changed.
"""

import hashlib
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any

import msgpack

from tickreel.sim.jobs import Request
from tickreel.sim.values.wire import hashed

MOST_LISTED = 64
_BRANCHES, _LEVELS = 64, 3
_IDENTITY = attrgetter("id", "job", "revision", "payload")


class PendingHasher:
    """The pending requests of one run, from checkpoint to checkpoint."""

    def __init__(self) -> None:
        # From the leaves up, the hash of each node that has requests. Empty while they are few.
        self._levels: list[dict[int, bytes]] = []
        self._changed: set[int] = set()

    def note(self, ids: Iterable[int]) -> None:
        """These requests have been made, delivered or cancelled."""
        if self._levels:
            self._changed.update(ids)

    def covered(self, pending: Mapping[int, Request], next_id: int, reel_format: int) -> bytes:
        changed, self._changed = self._changed, set()
        if len(pending) <= MOST_LISTED or reel_format == 1:
            self._levels = []
            return listed(pending.values(), next_id)
        if not self._levels:
            self._levels, changed = [{} for _ in range(_LEVELS)], set(pending)
        below: Mapping[int, Any] = pending
        for level in self._levels:
            changed = {key // _BRANCHES for key in changed}
            for key in changed:
                keys = range(key * _BRANCHES, (key + 1) * _BRANCHES)
                if children := [*filter(None, map(below.get, keys))]:
                    level[key] = _hash(_encoded(children) if below is pending else _pack(children))
                else:
                    level.pop(key, None)
            below = level
        return _pack([_hash(_pack([below[key] for key in sorted(below)])), next_id])


def listed(pending: Iterable[Request], next_id: int) -> bytes:
    return b"\x92" + _encoded([*pending]) + _pack(next_id)


def _encoded(requests: list[Request]) -> bytes:
    """The list of their identities."""
    data = _pack([*map(_IDENTITY, requests)])
    return data if hashed(data) == data else _pack([each.identity() for each in requests])


def _pack(value: object) -> bytes:
    packer = msgpack.Packer(buf_size=1024, unicode_errors="surrogatepass")
    return packer.pack(value)  # type: ignore[no-any-return]


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=32).digest()
