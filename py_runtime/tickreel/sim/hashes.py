"""Tick digests, which locate a divergence, and checkpoint hashes, which prove equality."""

import hashlib
from collections.abc import Mapping, Sequence

import msgspec

from tickreel.errors import BadValue
from tickreel.sim.jobs import Request
from tickreel.sim.simulation import REMOVED
from tickreel.sim.values import encode
from tickreel.sim.values.paths import format_path

DIGEST_SIZE = 4
HASH_SIZE = 32
_FRESH_DIGEST = hashlib.blake2b(digest_size=DIGEST_SIZE)


class Checkpoint(msgspec.Struct, frozen=True, array_like=True):
    """The hash of a run after a tick. `pending` is stored only together with `state`."""

    tick: int
    hash: bytes
    next_id: int
    pending: list[Request] = []
    state: bytes | None = None

    def hash_only(self) -> "Checkpoint":
        return Checkpoint(self.tick, self.hash, self.next_id)


def tick_digest(covered: bytes, requests: Sequence[Request], cancels: Sequence[int]) -> bytes:
    if requests or cancels:
        covered += encode([[request.identity() for request in requests], list(cancels)])
    hasher = _FRESH_DIGEST.copy()  # quicker than setting one up
    hasher.update(covered)
    return hasher.digest()


def checkpoint_hash(state: bytes, pending: Sequence[Request], next_id: int) -> bytes:
    hasher = hashlib.blake2b(state, digest_size=HASH_SIZE)
    hasher.update(encode([[request.identity() for request in pending], next_id]))
    return hasher.digest()


def encode_changes(changes: object) -> bytes:
    """What `changes()` returned, sorted so that a program may collect its paths in a set."""
    if not isinstance(changes, Mapping):
        raise BadValue("changes()", "must return a dict from path tuples to new values")
    entries = []
    for path, value in changes.items():
        if not isinstance(path, tuple):
            raise BadValue("changes()", f"has the key {path!r}; use a path tuple, as in ('x',)")
        if value is REMOVED:
            entries.append(b"\x91" + encode(path, "changes()"))
            continue
        try:
            entries.append(b"\x92" + encode(path, "changes()") + encode(value, "state"))
        except BadValue as error:
            place = format_path(path, "state") + error.path.removeprefix("state")
            raise BadValue(place, error.problem) from None
    return b"".join(sorted(entries))
