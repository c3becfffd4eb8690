"""Compares today's states with what a reel has of the recorded ones: some whole, and all digests.

A stored state shows how the shape has changed. Today's state of any tick can then be given the
recorded shape again, and must have that tick's digest.
"""

import pickle
from collections.abc import Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from tickreel.errors import TickreelError
from tickreel.reel.frames import FORMAT
from tickreel.replay.shapes import Ignored, Shapes
from tickreel.reports.report import Field
from tickreel.reports.updates import Compared
from tickreel.sim.hashes import checkpoint_hash, encode_changes, tick_digest
from tickreel.sim.jobs import Request
from tickreel.sim.values import decode, encode
from tickreel.sim.values.linking import encode_linked
from tickreel.sim.values.removed import REMOVED

_MOST_IN_MEMORY, _MOST_WAITING = 2**25, 2**29


class Claim(NamedTuple):
    """That `state` is what a recorded hash covers, together with the recorded `requests`.

    A checkpoint's has a `next_id`. If the hash covers `changes`, they are given encoded.
    """

    tick: int
    hash: bytes
    state: bytes
    requests: Sequence[Request]
    cancels: Sequence[int] = ()
    next_id: int | None = None
    changes: bytes | None = None
    reel_format: int = FORMAT

    def holds_for(self, covered: bytes) -> bool:
        if self.next_id is not None:
            found = checkpoint_hash(covered, self.requests, self.next_id, self.reel_format)
            return found == self.hash
        return tick_digest(covered, self.requests, self.cancels) == self.hash


class Doubt(NamedTuple):
    """A tick whose hash fails. `unknown` is the path of a value whose old shape nothing shows."""

    tick: int
    unknown: str | None


class StateCheck:
    """The states of one run. A claim that fails waits, since a later state may explain it.

    If too many wait, it `is_full`. A second run's check then asks this one, as its `earlier`, about
    the claims that have no room.
    """

    def __init__(self, ignored: Ignored, compared: Compared, *, is_app: bool) -> None:
        self.shapes = Shapes(ignored, has_variants=is_app)
        self.has_differed = False  # in its bytes
        self._ignored, self._compared, self._is_app = ignored, compared, is_app
        self._waiting = SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        self._waiting_count = 0
        self.is_full = False
        self.earlier: StateCheck | None = None

    def close(self) -> None:
        self._waiting.close()

    def add_stored(self, tick: int, recorded: bytes, today: bytes) -> list[Field]:
        """The fields that differ in more than shape."""
        self._compared.stored_states += 1
        if self._is_app:
            recorded, today = (encode({"values": {}} | decode(each)) for each in (recorded, today))
        if self.shapes.add(tick, recorded, today):
            self.has_differed |= recorded != today
            return []
        return self.shapes.differences

    def count(self, claim: Claim, covered: bytes) -> bool:
        """Says whether it holds for the bytes that today's code gives."""
        if holds := claim.holds_for(covered):
            self._count(claim)
        return holds

    def add(self, claim: Claim) -> None:
        """For a claim that fails on today's bytes. It may still hold in the recorded shape."""
        self.has_differed = True
        if self._holds(claim):
            self._count(claim)
        elif self._is_lenient:
            self._skip(claim)
        elif self._waiting.tell() <= _MOST_WAITING:
            self._wait(claim)
        elif self.earlier and self.earlier._explains(claim):
            self._count(claim)
        elif self.is_full:
            self._skip(claim)
        else:
            self.is_full = True
            self._wait(claim)  # in a second run, this is the first one that really fails

    def _wait(self, claim: Claim) -> None:
        pickle.dump(claim, self._waiting)
        self._waiting_count += 1

    def _explains(self, claim: Claim) -> bool:
        return self._holds(claim) or (not self._is_lenient and self._holds_otherwise(claim))

    def first_doubt(self, *, has_differed: bool = False) -> Doubt | None:
        """Once all has been added. If the run `has_differed`, only a sure one counts."""
        for claim in self._waiting_claims():
            holds, unknown = self._holds(claim), self.shapes.unknown
            if holds or (not self._is_lenient and self._holds_otherwise(claim)):
                self._count(claim)
            elif self._is_lenient or (has_differed and unknown):
                self._skip(claim)
            else:
                return Doubt(claim.tick, unknown)
        return None

    @property
    def _is_lenient(self) -> bool:
        """Whether the recorded bytes may be out of reach though the run is the same."""
        return not self.shapes.is_exact or bool(self._ignored.used)

    def _holds(self, claim: Claim) -> bool:
        if claim.changes is not None:
            try:
                changes = self.shapes.recorded_changes(claim.state, _changes_in(claim.changes))
                return claim.holds_for(encode_changes(_as_trees(changes)))
            except (TickreelError, LookupError, TypeError):
                return False
        today = encode({"values": {}} | decode(claim.state)) if self._is_app else claim.state
        if (reshaped := self.shapes.to_recorded(today)) is None:
            return False
        return claim.holds_for(_as_an_app_has_it(reshaped) if self._is_app else reshaped)

    def _holds_otherwise(self, claim: Claim) -> bool:
        """Two renamed fields may have had the same value in every stored state."""
        for _ in self.shapes.alternatives():
            if self._holds(claim):
                self.shapes.relearn()
                return True
        return False

    def _waiting_claims(self) -> Iterator[Claim]:
        self._waiting.seek(0)
        count, self._waiting_count = self._waiting_count, 0
        for _ in range(count):
            yield pickle.load(self._waiting)

    def _count(self, claim: Claim) -> None:
        self._compared.ticks += claim.next_id is None

    def _skip(self, claim: Claim) -> None:
        self._compared.skipped += claim.next_id is None


def _as_an_app_has_it(data: bytes) -> bytes:
    state = decode(data)
    values = state.pop("values", None)
    return encode({**state, "values": dict(sorted(values.items()))} if values else state)


def paths_of(changes: Any) -> bytes:
    """What a claim needs of a tick's changes. Their values are in the state."""
    return encode([(path, new is REMOVED) for path, new in changes.items()])


def _changes_in(data: bytes) -> dict[Any, Any]:
    return {path: REMOVED if is_removed else None for path, is_removed in decode(data)}


def _as_trees(changes: dict[Any, Any]) -> dict[Any, Any]:
    return {
        path: new if new is REMOVED else decode(encode_linked(new, shares_containers=False))
        for path, new in changes.items()
    }
