"""What a chart declares. The JSON file has the same keys as these classes."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MAX_FILE_BYTES = 2**20
MAX_LAYERS = 32
MAX_STATES = 1024
MAX_DEPTH = 16
MAX_LANE = 4096
INPUT = "input"

# Spelt out, because what Python calls printable changes with its version.
NAME_PATTERN = r"\A[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,64}\Z"
Name = Annotated[str, Meta(pattern=NAME_PATTERN)]
Window = tuple[float, float | None]


class Declared(Struct, frozen=True, forbid_unknown_fields=True):
    """The base of each part of a chart's declaration."""


class Transition(Declared, frozen=True):
    """A way out of a leaf, which the leaf requests by `name`. The highest priority wins.

    `seconds` and `progress` are windows that hold their start and not their end; None is no end.
    """

    name: Name
    to: Name
    priority: int = 0
    when: list[Name] = []
    seconds: Window | None = None
    progress: Window | None = None
    config: dict[str, Any] = {}


class State(Declared, frozen=True):
    """A state. A leaf has `transitions`, a parent has `states`, and a passive one has no logic."""

    name: Name
    transitions: list[Transition] = []
    states: "list[State]" = []
    initial: Name | None = None
    writes: list[Name] = []
    config: dict[str, Any] = {}
    passive: bool = False


class Layer(Declared, frozen=True):
    """A set of states that runs beside the others. It starts in `initial`, or else the first."""

    name: Name
    states: Annotated[list[State], Meta(min_length=1)]
    initial: Name | None = None


class Section(Declared, frozen=True):
    """What states tell operators. `fields` has the default of each field."""

    fields: dict[Name, Any] = {}
    discrete: bool = False


class Slot(Declared, frozen=True):
    """A value of the context. A rewind puts one that does not `rewind` back to its default."""

    default: Any = None
    rewind: bool = True
    save: bool = True


class Event(Declared, frozen=True):
    """A kind of packet that becomes part of an intent. Losing a reliable one is a fault."""

    name: Name
    intent: Name = INPUT
    capacity: Annotated[int, Meta(ge=1, le=MAX_LANE)] = 16
    reliable: bool = False
    broadcast: bool = False


class ChartFile(Declared, frozen=True):
    """A whole chart, whose later layers are higher. `states` is short for one layer, "main"."""

    format: Literal[1]
    name: Name
    states: list[State] = []
    layers: Annotated[list[Layer], Meta(max_length=MAX_LAYERS)] = []
    sections: dict[Name, Section] = {}
    context: dict[Name, Slot] = {}
    intents: list[Name] = []
    events: list[Event] = []
    domain: Name = "main"
    initial: Name | None = None
