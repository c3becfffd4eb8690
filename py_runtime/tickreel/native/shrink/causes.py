"""A reel's ticks and inputs by number, and the candidates that keep some of them."""

import sys
from collections.abc import Container, Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tickreel.editing.rerun import recorded_ticks
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import RecordedTick
from tickreel.sim.engine import Engine
from tickreel.sim.values.text import show

_NAMING_FIELDS = "type", "kind", "action", "event", "op", "do", "command"


class KeptTick(NamedTuple):
    """A recorded tick and some of its inputs, each by its index in `Causes`."""

    tick: int
    inputs: tuple[int, ...]


class Candidate(NamedTuple):
    """A run to try. `edits` has a simpler value for some inputs."""

    ticks: tuple[KeptTick, ...]
    edits: Mapping[int, Any]

    @property
    def inputs(self) -> list[int]:
        return [each for tick in self.ticks for each in tick.inputs]

    def up_to(self, count: int) -> "Candidate":
        return Candidate(self.ticks[:count], self.edits)


class Causes:
    """A class's ticks and inputs, any of which may go. Other programs have subclasses."""

    fixed_ticks = 0  # at the start

    def __init__(self, reel: ReelFile) -> None:
        self.start = reel.with_lead_in().baseline.tick
        self.ticks = list(recorded_ticks(reel))
        self.values: list[Any] = []
        kept = []
        for index, tick in enumerate(self.ticks):
            first = len(self.values)
            self.values += self._inputs_of(tick)
            kept.append(KeptTick(index, tuple(range(first, len(self.values)))))
        self.whole = Candidate(tuple(kept), {})
        self._texts = [*map(text_of, self.values)]
        self._circumstances = [*map(self._circumstances_of, self.ticks)]

    def value(self, candidate: Candidate, index: int) -> Any:
        return candidate.edits[index] if index in candidate.edits else self.values[index]

    def contents(self, candidate: Candidate) -> tuple[Hashable, ...]:
        """For each tick, a value that is equal for ticks that differ at most in their timing."""
        texts = self._texts
        if candidate.edits:
            texts = [*texts]
            for index, value in candidate.edits.items():
                texts[index] = text_of(value)
        return tuple(
            (self._circumstances[tick], *[texts[each] for each in inputs])
            for tick, inputs in candidate.ticks
        )

    def without_inputs(self, candidate: Candidate, gone: Container[int]) -> Candidate:
        """Their ticks stay, so the later ones keep their numbers and their random numbers."""
        ticks = [
            KeptTick(kept.tick, tuple([each for each in kept.inputs if each not in gone]))
            if kept.inputs
            else kept
            for kept in candidate.ticks
        ]
        return Candidate(tuple(ticks), candidate.edits)

    def without_ticks(self, candidate: Candidate, gone: Container[int]) -> Candidate:
        ticks = [kept for kept in candidate.ticks if kept.tick not in gone]
        return Candidate(tuple(ticks), candidate.edits)

    def can_blank(self, index: int) -> bool:
        """Whether the input's tick can run without it."""
        return True

    def kind_of(self, index: int) -> str:
        """Inputs of one kind are likely to matter together, or not at all."""
        value = self.values[index]
        if isinstance(value, dict):
            names = [value[name] for name in _NAMING_FIELDS if name in value]
            return show(names or [*value])
        if isinstance(value, list | tuple) and value:
            value = next((each for each in value if type(each) is str), value[0])
        return value if type(value) is str else type(value).__name__

    def chapters(self, candidate: Candidate) -> list[list[int]]:
        """Groups of ticks that are worth removing together, such as episodes."""
        return []

    def simpler(self, value: Any) -> list[Any]:
        """What may stand in for an input that cannot be blank."""
        return []

    def may_follow(self, engine: Engine, tick: RecordedTick) -> bool:
        """Whether the program's real caller could give it this tick now."""
        return True

    def play(self, candidate: Candidate) -> Iterator[RecordedTick]:
        for tick, inputs in candidate.ticks:
            values = [self.value(candidate, each) for each in inputs]
            yield replace(self.ticks[tick], inputs=values, crash=None)

    def describe(self, value: Any) -> str:
        return text_of(value)

    def _inputs_of(self, tick: RecordedTick) -> list[Any]:
        return tick.inputs

    def _circumstances_of(self, tick: RecordedTick) -> Hashable:
        """What else than inputs and timing sets a tick apart."""
        return tick.number if tick.calls else None


def text_of(value: object) -> str:
    return show(value, sys.maxsize)
