"""Follows a rerun tick by tick, until it does something else than the reel."""

from collections.abc import Sequence
from typing import NamedTuple

from tickreel.editing.rerun import Rerun
from tickreel.editing.updating.states import Claim, Doubt, StateCheck, paths_of
from tickreel.errors import BadValue
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Crash
from tickreel.reel.states import StoredStates
from tickreel.reel.ticks import RecordedTick
from tickreel.replay.shapes import Ignored
from tickreel.reports.fields import request_fields
from tickreel.reports.report import Field
from tickreel.reports.updates import Compared
from tickreel.sim.hashes import Checkpoint, encode_changes
from tickreel.sim.values.encoding import encoder_of, format_of

_SCREEN = ("screen",)


class FirstDifference(NamedTuple):
    """Where the runs first differ. `problem` finishes the sentence "At tick N, ..."."""

    tick: int
    problem: str
    fields: Sequence[Field] = ()
    traceback: str | None = None


class SamenessCheck:
    """The comparison of one rerun with its reel. `difference` is set once they differ."""

    def __init__(self, reel: ReelFile, rerun: Rerun, ignore: Sequence[str]) -> None:
        self.compared = Compared()
        self.difference: FirstDifference | None = None
        self.ignored, self.ignored_screen = Ignored(ignore), Ignored(ignore)
        self._is_app = reel.header.kind == "app"
        self.states = StateCheck(self.ignored, self.compared, is_app=self._is_app)
        self._rerun, self._engine = rerun, rerun.engine
        self._encoder = encoder_of(reel.header.format)
        self._from_changes = reel.header.digests == "changes"
        self._stored = StoredStates(reel) if reel.header.detail == "full" else None
        self._stored_tick: int | None = None
        self._add_checkpoint(reel.with_lead_in().baseline, self._state())
        self._add_calls(reel.with_lead_in().baseline.tick)

    def add(self, tick: RecordedTick) -> None:
        """Call it after the rerun has run that tick, unless they have parted."""
        if self._rerun.crash is not None or tick.crash is not None:
            self._add_crash(tick)
            return
        if self._add_calls(tick.number):
            return
        engine = self._engine
        recorded = [self._rerun.jobs.recorded[request.id] for request in engine.requests]
        if [(each.id, each.tick) for each in engine.requests] != [
            (each.id, each.tick) for each in recorded
        ] or len(recorded) != len(tick.requests):
            fields = list(request_fields(tick.requests, engine.requests, tick.number))
            self.note(FirstDifference(tick.number, "the program makes other requests", fields))
        elif list(engine.cancels) != list(tick.cancels):
            self.note(FirstDifference(tick.number, "the program cancels other requests"))
        else:
            self.compared.requests += len(recorded)
            self._add_state(tick)
        if self._is_app and self.difference is None:
            self._add_screen(tick)

    def note(self, difference: FirstDifference) -> None:
        """An earlier digest may have failed, which only now turns out to be a difference."""
        doubt = self.states.first_doubt(has_differed=True)
        if doubt is not None and doubt.tick < difference.tick:
            later = f", and at tick {difference.tick:,}, {difference.problem}"
            problem = self._other_state + later * (difference.problem != self._other_state)
            difference = difference._replace(tick=doubt.tick, problem=problem)
        self.difference = difference

    def finish(self) -> None:
        if self.difference is None and (doubt := self.states.first_doubt()) is not None:
            self.difference = FirstDifference(doubt.tick, self._unexplained(doubt))

    @property
    def _other_state(self) -> str:
        if self._is_app:
            return "the app's output, random numbers or values differ, or it stops elsewhere"
        return "the state differs"

    def _unexplained(self, doubt: Doubt) -> str:
        problem = f"{self._other_state}, though every stored state agrees"
        if doubt.unknown is None:
            return problem
        return (
            f"{problem}. None of them holds the like of {doubt.unknown}, so if only that has "
            "changed shape, name it with --ignore"
        )

    def _add_calls(self, tick: int) -> bool:
        """Says whether they differ."""
        if self.difference is None and (fields := self._rerun.calls.fields()):
            self.note(FirstDifference(tick, "the program makes other calls", fields))
        return self.difference is not None

    def _add_state(self, tick: RecordedTick) -> None:
        engine, changes = self._engine, None
        state = b"" if self._from_changes else self._state()
        covered = self._changes() if self._from_changes else state
        claim = Claim(tick.number, tick.digest, state, tick.requests, tick.cancels)
        holds = self.states.count(claim, covered)
        if not holds or tick.checkpoints:
            state = state or self._state()
        if not holds:
            changes = paths_of(engine.last_changes) if self._from_changes else None
            if not tick.checkpoints and self._stored and (whole := self._stored.at(tick.number)):
                self._add_stored(tick.number, whole, state)
        for checkpoint in tick.checkpoints:
            self._add_checkpoint(checkpoint, state)
        if not holds and self.difference is None:
            self.states.add(claim._replace(state=state, changes=changes))

    def _add_checkpoint(self, recorded: Checkpoint, state: bytes) -> None:
        if recorded.state is not None:
            self._add_stored(recorded.tick, recorded.state, state)
            return
        pending = [self._rerun.jobs.recorded[id] for id in self._engine.pending]
        claim = Claim(recorded.tick, recorded.hash, state, pending, next_id=recorded.next_id)
        claim = claim._replace(reel_format=format_of(self._encoder))
        if not self.states.count(claim, state):
            self.states.add(claim)

    def _add_stored(self, tick: int, recorded: bytes, state: bytes) -> None:
        if self.difference is None and tick != self._stored_tick:
            self._stored_tick = tick
            if fields := self.states.add_stored(tick, recorded, state):
                if self._is_app:  # the others are hashes
                    fields = [each for each in fields if each.path.startswith(("values", "ends"))]
                self.note(FirstDifference(tick, self._other_state, fields))

    def _add_screen(self, tick: RecordedTick) -> None:
        if self._engine.program.screen(self._engine.sim) == tick.screen:
            self.compared.screens += tick.screen is not None
        elif not self.ignored_screen.covers(_SCREEN):
            self.note(FirstDifference(tick.number, "the screen differs"))

    def _add_crash(self, tick: RecordedTick) -> None:
        crash, recorded = self._rerun.crash, tick.crash
        if crash is None or self._rerun.raised is None:
            return  # a crash that is gone is for the caller to judge
        if recorded is not None and _is_same_crash(recorded, crash):
            self._add_calls(tick.number)
            return
        other = "another " * (recorded is not None and recorded.type == crash.type)
        problem = f"the program raises {other}{crash.type}"
        self.note(FirstDifference(tick.number, problem, traceback=crash.traceback))

    def _state(self) -> bytes:
        """In the reel's own encoding, if that can hold it, and with the recorded keys of calls."""
        engine, state = self._engine, self._rerun.state()
        if self._is_app and (last := engine.sim.last) is not None and last.calls:
            return engine.encoded(last._replace(calls=self._rerun.calls.checksum).state())
        if self._encoder is not engine.encoder and not engine.program.state_is_instance:
            try:
                return self._encoder.encode(engine.snapshot(), "state")
            except BadValue:
                pass
        return state

    def _changes(self) -> bytes:
        try:
            return encode_changes(self._engine.last_changes, self._encoder)
        except BadValue:
            return self._engine.covered(from_changes=True)


def _is_same_crash(recorded: Crash, crash: Crash) -> bool:
    """A rename changes the line that raises, so the same function will do."""
    parts = {
        key for key, summed in recorded.checksums.items() if crash.checksums.get(key) != summed
    }
    return recorded.type == crash.type and parts in (set(), {"line"}, {"function"})
