"""One run of the program over the reel's inputs, to be compared with another such run.

Trials are compared with one another and never with the reel, so they work on one that diverges.
"""

import zlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from tickreel.calls import install as install_calls
from tickreel.calls.settings import variables_for
from tickreel.native.doctor.case import Case
from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.fixed_sources import FixedSources
from tickreel.native.doctor.ordering import SetOrdering
from tickreel.native.doctor.own_code import location_of_error
from tickreel.native.doctor.probes import probe_loaded_code
from tickreel.native.doctor.trial_process import note_tick
from tickreel.outside.calls.events import Event
from tickreel.outside.calls.replayed import ReplayedCalls
from tickreel.outside.guard import Guard
from tickreel.outside.variables import show_variables
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import RecordedTick, Walk
from tickreel.sim.crashes import crash_type
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint, tick_digest
from tickreel.sim.values.encoding import encoder_of
from tickreel.sim.values.loading import load_tree

_NOT_TAKEN = 0


class TrialPlan(NamedTuple):
    """What trials must share to be comparable. The state is taken every `stride` ticks."""

    case: Case
    last: int
    stride: int = 1
    has_fixed_sources: bool = True

    def takes_state(self, tick: int) -> bool:
        return (tick - self.case.first) % self.stride == 0 or tick == self.last


class TrialFailure(NamedTuple):
    """An exception that the program raised in a trial."""

    tick: int
    type: str
    location: SourceLine | None

    @classmethod
    def of(cls, error: BaseException, tick: int) -> "TrialFailure":
        return cls(tick, crash_type(error), location_of_error(error))

    def __str__(self) -> str:
        file, line = self.location or ("", 0)
        where = f" ({Path(file).name}:{line})" if file else ""
        return f"raises {self.type} at tick {self.tick:,}{where}"


@dataclass
class TrialTrace:
    """Checksums for each tick from `first` on: of its requests and changes, and of its state."""

    first: int
    effects: "array[int]" = field(default_factory=lambda: array("I"))
    states: "array[int]" = field(default_factory=lambda: array("I"))
    failure: TrialFailure | None = None
    set_locations: list[SourceLine] = field(default_factory=list)  # where it went through a set
    seconds_to_build: float = 0.0

    @property
    def last(self) -> int:
        return self.first + len(self.states) - 1

    def first_difference(self, other: "TrialTrace", last: int) -> int | None:
        """The first tick up to `last` on which the two differ."""
        shared_last = min(self.last, other.last, last)
        for tick in range(max(self.first, other.first), shared_last + 1):
            for mine, theirs in zip(self._at(tick), other._at(tick), strict=True):
                if mine != theirs and _NOT_TAKEN not in (mine, theirs):
                    return tick
        endings = [trace.failure_by(last) for trace in (self, other)]
        if endings[0] == endings[1]:
            return None
        return min(ending.tick for ending in endings if ending is not None)

    def failure_by(self, last: int) -> TrialFailure | None:
        return self.failure if self.failure is not None and self.failure.tick <= last else None

    def _at(self, tick: int) -> tuple[int, int]:
        return self.effects[tick - self.first], self.states[tick - self.first]


class Trial:
    """The plain run. Each check changes one thing about it, and each runs in its own process."""

    engine: Engine

    def __init__(
        self, plan: TrialPlan, start: Checkpoint | None = None, probes: SetOrdering | None = None
    ) -> None:
        self.plan = plan
        self.start = start
        self.probes = probes or SetOrdering()
        self.tick = plan.case.first

    def run(self) -> TrialTrace:
        case = self.plan.case
        program = case.program()
        install_calls()
        probe_loaded_code()
        if self.plan.has_fixed_sources and self.probes.sources is None:
            self.probes.sources = FixedSources(seeds_random=not program.uses_global_random)
        self.probes.listen()
        with ReelFile(case.path) as file:
            reel = file.with_lead_in()
            self._seed = reel.seed
            self._first_calls = list(reel.call_events(only_start=True))
            self._variables = variables_for(reel.call_settings())
            start = self.start or reel.baseline
            trace = TrialTrace(start.tick)
            try:
                self.play(reel, start, trace)
            except MemoryError:
                raise
            except BaseException as error:
                trace.failure = TrialFailure.of(error, self.tick)
        trace.set_locations = list(self.probes.locations)
        return trace

    def build(self, start: Checkpoint) -> Engine:
        """A fresh instance, restored unless `start` is at tick 0."""
        case = self.plan.case
        assert case.loaded is not None
        self.fix_sources(0)
        header = case.header
        encoder = encoder_of(header.format)
        guard = Guard(case.loaded.definition)
        if header.format > 1:  # before that, no call was recorded
            guard.calls = ReplayedCalls(guard.stop_for)
            show_variables(guard.calls, self._variables)
        _give_calls(guard, self._first_calls)
        engine = Engine(
            case.loaded,
            config=header.config,
            seed=self._seed,
            rate=header.rate,
            encoder=encoder,
            guard=guard,
        )
        if start.tick > 0:
            engine.restore(start)
        if guard.calls is not None:
            guard.calls.end_tick()
        return engine

    def step(self, tick: RecordedTick) -> None:
        answered = {answer.id: self.engine.result_for(answer) for answer in tick.answers}
        results = [result for result in answered.values() if result is not None]
        _give_calls(self.engine.guard, tick.calls)
        self.engine.step(load_tree(tick.inputs, "inputs"), results, tick.dt)

    def before_state(self) -> None:
        """Called after each tick and at the start, before the state is taken."""

    def take_state(self) -> bytes | None:
        return self.engine.state() if self.plan.takes_state(self.tick) else None

    def fix_sources(self, tick: int) -> None:
        if self.probes.sources is not None:
            self.probes.sources.start(tick)

    def play(self, reel: ReelFile, start: Checkpoint, trace: TrialTrace) -> None:
        self.tick = start.tick
        note_tick(self.tick)
        began = monotonic()
        self.engine = self.build(start)
        trace.seconds_to_build = monotonic() - began
        self._note(trace, _NOT_TAKEN)
        for tick in Walk(reel, reel.baseline.tick):
            if tick.number > self.plan.last:
                break
            note_tick(tick.number)
            if tick.number > start.tick:
                self.tick = tick.number
                self.fix_sources(self.tick)
                self.step(tick)
                self._note(trace, _checksum(self._effects()))

    def _effects(self) -> bytes:
        if self.engine.has_changes:
            return self.engine.digest(from_changes=True)
        return tick_digest(b"", self.engine.requests, self.engine.cancels)

    def _note(self, trace: TrialTrace, effects: int) -> None:
        self.before_state()
        self.fix_sources(self.tick)
        state = self.take_state()
        trace.effects.append(effects)
        trace.states.append(_NOT_TAKEN if state is None else _checksum(state))


def _give_calls(guard: Guard, events: Sequence[Event]) -> None:
    if isinstance(guard.calls, ReplayedCalls):
        guard.calls.start_tick(events)


def _checksum(data: bytes) -> int:
    return zlib.crc32(data) or 1
