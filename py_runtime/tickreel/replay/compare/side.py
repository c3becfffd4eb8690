"""Reads the states of a compared reel, from its file or by replaying it."""

from collections.abc import Callable, Iterable

from tickreel.errors import Diverged, Interrupted, Unsupported, UsageError
from tickreel.programs.finding import find_program
from tickreel.reel.reader import ReelFile
from tickreel.reel.states import StoredStates
from tickreel.reel.survey import survey
from tickreel.reel.ticks import RecordedTick
from tickreel.replay.seeking import Seeker
from tickreel.sim.program import Program


class Side:
    """One of two reels that are compared, with a way to its states."""

    def __init__(self, reel: ReelFile, programs: Iterable[Program], any_revision: bool) -> None:
        self.reel = reel
        self.found = survey(reel)
        self._stored = StoredStates(reel)
        self._programs = programs
        self._any_revision = any_revision

    def dt_of(self, tick: RecordedTick) -> float:
        return 1 / self.reel.header.rate if tick.dt is None else tick.dt

    def state_at(self, tick: int) -> bytes | None:
        """The recorded state, from the file or from a program that reproduces it."""
        if tick > self.found.last_tick:
            return None
        stored = self._stored.at(tick)
        # One that is rebuilt from changes() is only as good as they are.
        is_exact = self.reel.header.digests == "state" or tick in self.reel.stored_ticks()
        return stored if stored is not None and is_exact else self._replayed(tick) or stored

    def variables_at(self, tick: int) -> bytes | None:
        return self._replayed(tick, Seeker.shown)

    def _replayed(
        self, tick: int, read: Callable[[Seeker, int], bytes] = Seeker.covered_state
    ) -> bytes | None:
        try:
            program = find_program(
                self.reel.header, self._programs, any_revision=self._any_revision
            )
            return read(Seeker(self.reel, program), tick)
        except (Diverged, Interrupted, Unsupported, UsageError):
            return None
