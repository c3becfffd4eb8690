"""Tick digests, which locate a divergence, and checkpoint hashes, which prove equality."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from tickreel.errors import BadValue
from tickreel.sim.jobs import Request
from tickreel.sim.pending import PendingHasher, listed
from tickreel.sim.values import encode
from tickreel.sim.values.encoding import ENCODER
from tickreel.sim.values.packing import Encoder
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.wire import hashed

DIGEST_SIZE = 4
HASH_SIZE = 32
_FRESH_DIGEST = hashlib.blake2b(digest_size=DIGEST_SIZE)
_MOST_KNOWN_PATHS, _LONGEST_KNOWN_PATH = 16_384, 256
_known_paths: dict[object, bytes] = {}


class Checkpoint(msgspec.Struct, frozen=True, array_like=True):
    """The hash of a run after a tick. `pending` is stored only together with `state`.

    So are `generators`, the global ones of a program that is seeded once and has `restore`.
    """

    tick: int
    hash: bytes
    next_id: int
    pending: list[Request] = []
    state: bytes | None = None
    generators: bytes | None = None

    def hash_only(self) -> "Checkpoint":
        return Checkpoint(self.tick, self.hash, self.next_id)


def tick_digest(covered: bytes, requests: Sequence[Request], cancels: Sequence[int]) -> bytes:
    if requests or cancels:
        covered += encode([[request.identity() for request in requests], list(cancels)])
    hasher = _FRESH_DIGEST.copy()  # quicker than setting one up
    hasher.update(hashed(covered))
    return hasher.digest()


def checkpoint_hash(
    state: bytes, pending: Sequence[Request], next_id: int, reel_format: int
) -> bytes:
    by_id = {request.id: request for request in pending}
    if reel_format == 1 or sorted(by_id) != [request.id for request in pending]:
        return hash_with(state, listed(pending, next_id))  # a tree would hide a repeated id
    return hash_with(state, PendingHasher().covered(by_id, next_id, reel_format))


def hash_with(state: bytes, jobs: bytes) -> bytes:
    """A checkpoint's hash, given what it covers of the jobs."""
    hasher = hashlib.blake2b(hashed(state), digest_size=HASH_SIZE)
    hasher.update(jobs)
    return hasher.digest()


def encode_changes(changes: object, encoder: Encoder = ENCODER) -> bytes:
    """What `changes()` returned, sorted so that a program may collect its paths in a set."""
    if type(changes) is not dict and not isinstance(changes, Mapping):
        raise BadValue("changes()", "must return a dict from path tuples to new values")
    values = [value for value in changes.values() if value is not REMOVED]
    encoded = iter(encoder.encode_each(values) or _encode_one_by_one(changes, encoder))
    entries = []
    for path, value in changes.items():
        start = _known_paths.get(path) or _encode_path(path, encoder)
        entries.append(b"\x91" + start if value is REMOVED else b"\x92" + start + next(encoded))
    entries.sort()
    return b"".join(entries)


def _encode_path(path: object, encoder: Encoder) -> bytes:
    if not isinstance(path, tuple):
        raise BadValue("changes()", f"has the key {path!r}; use a path tuple, as in ('x',)")
    data = encoder.encode(path, "changes()")
    # Only strings, since 1, 1.0 and True are one key and have three encodings.
    if len(data) < _LONGEST_KNOWN_PATH and all(type(step) is str for step in path):
        if len(_known_paths) >= _MOST_KNOWN_PATHS:
            _known_paths.clear()
        _known_paths[path] = data
    return data


def _encode_one_by_one(changes: Mapping[Any, object], encoder: Encoder) -> Iterator[bytes]:
    for path, value in changes.items():
        try:
            if value is not REMOVED:
                yield encoder.encode(value, "state")
        except BadValue as error:
            place = format_path(path, "state") + error.path.removeprefix("state")
            raise BadValue(place, error.problem) from None
