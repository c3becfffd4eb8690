"""A chart: declared in Python or JSON, compiled once, and shared by any number of hosts."""

import functools
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec

from tickreel.chart.model.bindings import Bindings
from tickreel.chart.model.class_checks import check_classes
from tickreel.chart.model.compiled import CompiledChart, layers_of
from tickreel.chart.model.mermaid import as_mermaid
from tickreel.chart.model.spec import (
    MAX_FILE_BYTES,
    NAME_PATTERN,
    ChartFile,
    Declared,
    Event,
    Layer,
    Section,
    Slot,
    State,
)
from tickreel.errors import UsageError
from tickreel.sim.authored import (
    Invalid,
    content_hash,
    convert,
    read_json,
    read_json_file,
    refuse_newer,
)

_fields_of = functools.cache(msgspec.structs.fields)


class Chart:
    """A statechart's declaration. Making one raises Invalid, with the path of the mistake.

    `state`, `condition`, `captured` and `derived` are the decorators of its standard bindings.
    """

    unchecked = ("_compiled",)  # it follows from the chart's file, and fills caches as it runs

    def __init__(
        self,
        name: str,
        states: Sequence[State] = (),
        *,
        initial: str | None = None,
        layers: Sequence[Layer] = (),
        sections: Mapping[str, Section] | None = None,
        context: Mapping[str, Slot] | None = None,
        intents: Sequence[str] = (),
        events: Sequence[Event] = (),
        domain: str = "main",
    ) -> None:
        declared = ChartFile(
            1,
            name,
            _listed(states),
            _listed(layers),
            _keyed(sections),
            _keyed(context),
            _listed(intents),
            _listed(events),
            domain,
            initial,
        )
        check_classes(declared)
        # Going through JSON checks the types. What is compiled keeps its tuples and floats.
        checked = _checked(_as_json(declared))
        self._json = _as_file(checked)
        self._compiled = CompiledChart(declared, _fingerprint(checked))
        self.standard = Bindings()
        self.state = self.standard.state
        self.condition = self.standard.condition
        self.captured = self.standard.captured
        self.derived = self.standard.derived

    @classmethod
    def load(cls, source: str | os.PathLike[str] | Mapping[str, Any]) -> Self:
        """Reads a JSON file, or a dict like one."""
        if isinstance(source, Mapping):
            data = _as_json(dict(source))
        elif isinstance(source, str) and source.startswith("{") and source.rstrip().endswith("}"):
            raise UsageError("Chart.load takes a path or a dict; for text, pass json.loads(text).")
        else:
            data = read_json_file(Path(source), max_bytes=MAX_FILE_BYTES)
        refuse_newer(data, "chart")
        fields = msgspec.structs.asdict(_checked(data))
        del fields["format"]
        return cls(**fields)

    @property
    def name(self) -> str:
        return self._compiled.name

    @property
    def fingerprint(self) -> str:
        """A hash of the declaration, in which the order of layers counts."""
        return self._compiled.fingerprint

    @property
    def layers(self) -> tuple[str, ...]:
        """Their names, which are their ids, from the lowest to the highest."""
        return tuple(layer.name for layer in self._compiled.layers)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._compiled.warnings)

    def to_json(self) -> str:
        return self._json

    def to_mermaid(self) -> str:
        return as_mermaid(self._compiled)

    def __repr__(self) -> str:
        return f"<Chart {self.name} {self.fingerprint}>"


def _listed(given: Any) -> Any:
    """What is no list stays as it is, for the check of types to name."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    return list(given) if is_list else given


def _keyed(given: Any) -> Any:
    if given is None:
        return {}
    return dict(given) if isinstance(given, Mapping) else given


def _checked(data: object) -> ChartFile:
    try:
        return convert(data, ChartFile)
    except Invalid as error:
        in_words = "have 1 to 64 characters, and no line break, tab or other control character"
        problem = error.problem.replace(f"match the pattern {NAME_PATTERN}", in_words)
        if error.path.endswith((".seconds", ".progress")) and "must be an array" in problem:
            problem += "; a window is its start and its end, which may be null"
        raise Invalid(error.path, problem) from None


def _as_file(file: ChartFile) -> str:
    """Indented, unless that would make it too large to load."""
    text = json.dumps(file, default=_without_defaults, indent=2, ensure_ascii=False)
    return text if len(text.encode()) <= MAX_FILE_BYTES else _compact(file)


def _compact(value: object) -> str:
    return json.dumps(value, default=_without_defaults, separators=(",", ":"), ensure_ascii=False)


def _as_json(value: object) -> Any:
    try:
        text = _compact(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise Invalid("", f"a chart holds only what JSON has: {error}") from None
    return read_json(text, max_bytes=MAX_FILE_BYTES)


def _without_defaults(part: object) -> dict[str, Any]:
    """So a key that a later version adds leaves the fingerprints of older charts alone."""
    if not isinstance(part, Declared):
        raise TypeError(f"it has a {type(part).__name__}")
    kept = {}
    for field in _fields_of(type(part)):
        value = getattr(part, field.name)
        has_factory = field.default_factory is not msgspec.NODEFAULT
        default = field.default_factory() if has_factory else field.default
        if value != default or type(value) is not type(default):
            kept[field.name] = value
    return kept


def _fingerprint(file: ChartFile) -> str:
    if file.states and not file.layers:
        file = msgspec.structs.replace(file, states=[], initial=None, layers=layers_of(file))
    return content_hash(json.loads(_compact(file)))
