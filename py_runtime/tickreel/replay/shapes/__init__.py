"""Tells a value that has only changed shape from one that differs.

Its shape is the names and order of its fields, how they nest, and the names of its classes. A
field may be new. Every recorded field must still be there, somewhere, with the same value.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tickreel.errors import TickreelError
from tickreel.replay.shapes.changes import changes_in, path_of
from tickreel.replay.shapes.ignored import Ignored
from tickreel.replay.shapes.model import ShapeModel
from tickreel.replay.shapes.pairing import Pairing, Unlike
from tickreel.replay.shapes.reshaping import Reshaping
from tickreel.reports.fields import MAX_FIELDS
from tickreel.reports.report import Field
from tickreel.sim.changes import Steps, value_at
from tickreel.sim.values.linking import encode_linked, link
from tickreel.sim.values.nodes import Instance
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.wire import hashed

__all__ = ["Ignored", "Shapes", "learn"]

_MOST_EQUAL_SAMPLES = 3
_MOST_ROUNDS = 30


class _Sample(NamedTuple):
    tick: int
    old: Any
    new: Any


class Shapes:
    """What pairs of a recorded value and today's have shown so far.

    `differences` are the fields of the earliest pair that differs in more than shape. `is_exact`
    says that `to_recorded` has given the very bytes of every pair. `unknown` is the path of a kind
    of record that its last value held, and no pair did.
    """

    def __init__(
        self,
        ignored: Ignored | None = None,
        whole: str = "the state",
        *,
        has_variants: bool = False,
    ) -> None:
        """With `has_variants`, a dict's keys are always the names of fields, and never data."""
        self.differences: list[Field] = []
        self.changes: list[str] = []
        self.is_exact = True
        self.unknown: str | None = None
        self._ignored, self._whole = Ignored() if ignored is None else ignored, whole
        self._model = ShapeModel(has_variants=has_variants)
        self._equal: list[tuple[int, bytes]] = []
        self._samples: list[_Sample] = []
        self._shares_containers = False
        self._reshared: list[Field] = []

    def add(self, tick: int, recorded: bytes, today: bytes, *, on_trial: bool = False) -> bool:
        """Says whether they are alike. With `on_trial`, a pair that differs is forgotten."""
        if not self._samples and hashed(recorded) == hashed(today):
            # They are read only if a later pair differs, to show which keys come and go.
            self._equal[_MOST_EQUAL_SAMPLES - 1 :] = [(tick, recorded)]
            return True
        self._take_equal_samples()
        outline = self._model.outline()
        self._samples.append(sample := _Sample(tick, link(recorded), link(today)))
        self._learn()
        gives_bytes = self._gives(sample, recorded)
        if gives_bytes and self._model.outline() == outline:
            self.differences = []  # members of a set that look alike were paired wrongly
        if (
            not gives_bytes
            and isinstance(sample.old, Instance)
            and isinstance(sample.new, Instance)
        ):
            # Changed sharing is a difference. Otherwise no later digest would be checked.
            self.differences = self.differences or self._reshared
        if found := self.differences:
            if on_trial:
                self._samples.pop()
                self._learn()
                self.differences = found
            return False
        self.is_exact &= gives_bytes
        if self._model.outline() == outline and len(self._samples) > 1:
            self._samples.pop()
        return True

    def to_recorded(self, today: bytes) -> bytes | None:
        """Today's encoded value in the recorded shape, as far as that is known."""
        self._take_equal_samples()
        try:
            return encode_linked(
                self._reshaped(link(today)), shares_containers=self._shares_containers
            )
        except (TickreelError, RecursionError, TypeError):
            return None

    def recorded_changes(self, today: bytes, changes: Mapping[Steps, Any]) -> dict[Steps, Any]:
        """What `changes()` would have given in the recorded shape. `today` is the state after."""
        self._take_equal_samples()
        graph = link(today)
        reshaped, reshaping = self._reshaped(graph), Reshaping(self._model)
        paths = {reshaping.recorded_path(graph, path): new for path, new in changes.items()}
        return {
            path: REMOVED if new is REMOVED else value_at(reshaped, path)
            for path, new in paths.items()
            if path is not None
        }

    def alternatives(self) -> Iterator[None]:
        """Tries each other pairing that fits. The one at which the caller stops is kept."""
        for layout in self._model.layouts.values():
            yield from layout.alternatives()

    def relearn(self) -> None:
        """Call it after an alternative has stayed."""
        self._learn()

    def _take_equal_samples(self) -> None:
        if self._equal:
            self._samples += [_Sample(tick, link(data), link(data)) for tick, data in self._equal]
            self._learn()
            self._gives(self._samples[-1], self._equal[-1][1])
            self._equal = []

    def _learn(self) -> None:
        model = self._model
        for _ in range(_MOST_ROUNDS):  # each reaches into the fields that the last has paired
            pairing = Pairing(model, self._ignored)
            pairing.walk([sample[1:] for sample in self._samples])
            model.layouts = {kind: each for kind, each in model.layouts.items() if each.pairs}
            outline = model.outline()
            for layout in model.layouts.values():
                layout.settle(pairing.partners)
            if model.outline() == outline:
                break
        first = pairing.unlike[0].sample if pairing.unlike else None
        self.differences = [self._field(each) for each in pairing.unlike if each.sample == first]
        self._reshared = [self._field(each) for each in pairing.reshared[:MAX_FIELDS]]
        self.changes = changes_in(model, pairing, self._whole)

    def _field(self, unlike: Unlike) -> Field:
        steps, *values = unlike.difference
        path = path_of(steps) or "state"
        if unlike.now:
            path += f" (now {path_of(unlike.now)})"
        return Field(path, self._samples[unlike.sample].tick, *values)  # type: ignore[arg-type]

    def _reshaped(self, graph: Any) -> Any:
        reshaping = Reshaping(self._model)
        reshaped = reshaping.convert_all(graph)
        unknown = reshaping.unknown
        self.unknown = None if unknown is None else path_of(unknown)
        return reshaped

    def _gives(self, sample: _Sample, recorded: bytes) -> bool:
        """The bytes do not say whether their program had a `snapshot`, so both ways are tried."""
        ways = [True, False] if isinstance(sample.old, Instance) else [False]
        for shares in sorted(
            ways, key=lambda way: way != self._shares_containers and len(self._samples) > 1
        ):
            try:
                found = encode_linked(self._reshaped(sample.new), shares_containers=shares)
            except (TickreelError, RecursionError, TypeError):
                continue
            if hashed(found) == hashed(recorded):
                self._shares_containers = shares
                return True
        return False


def learn(pairs: Iterable[tuple[bytes, bytes]]) -> Shapes:
    """From encoded values, the recorded one first. A difference's tick is the index of its pair."""
    shapes = Shapes()
    for index, (recorded, today) in enumerate(pairs):
        if not shapes.add(index, recorded, today):
            break
    return shapes
