"""The code behind a chart's names, and the parts that a host is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from tickreel.chart.model.spec import INPUT
from tickreel.errors import UsageError

if TYPE_CHECKING:
    from tickreel.chart.interpreter.operators import Work
    from tickreel.chart.state.events import Packet

Bound = TypeVar("Bound")
Role = Literal["state", "condition", "intent", "captured", "derived"]


class Binding(NamedTuple):
    role: Role
    name: str
    code: Any
    reads: Sequence[str] = ()


class Bindings:
    """Decorators that bind code to names. A host checks them against its chart when it starts."""

    def __init__(self) -> None:
        self._bound: list[Binding] = []

    def state(self, *names: str) -> Callable[[Bound], Bound]:
        """A class with `update(now)`, and maybe `enter` and `exit`. Its attributes are memory."""
        return self._binder("state", names)

    def condition(self, name: str) -> Callable[[Bound], Bound]:
        """A function of a `Reading` that says whether a transition may be taken."""
        return self._binder("condition", [name])

    def intent(self, name: str) -> Callable[[Bound], Bound]:
        """A function that reduces the list of a tick's contributions to one value."""
        return self._binder("intent", [name])

    def captured(self, slot: str) -> Callable[[Bound], Bound]:
        """A function of a `GraphView` that gives the slot's value."""
        return self._binder("captured", [slot])

    def derived(self, slot: str, *, reads: Sequence[str]) -> Callable[[Bound], Bound]:
        """A function that gives the slot's value from the new values of the slots it `reads`."""
        return self._binder("derived", [slot], reads)

    def _binder(
        self, role: Role, names: Sequence[str], reads: Sequence[str] = ()
    ) -> Callable[[Bound], Bound]:
        if not names or not all(isinstance(name, str) for name in names):
            raise UsageError(f'Name what is bound, as in @chart.{role}("name").')

        def bind(code: Bound) -> Bound:
            self._bound += [Binding(role, name, code, reads) for name in names]
            return code

        return bind


@dataclass(frozen=True)
class Source:
    """`sample(context)` gives this tick's contribution to an intent, or None."""

    sample: Callable[[Mapping[str, Any]], object]
    intent: str = INPUT


@dataclass(frozen=True)
class Adapter:
    """`adapt(packet)` turns an event into a contribution to an intent, or None."""

    event: str
    adapt: "Callable[[Packet], object]"
    intent: str = INPUT


@dataclass(frozen=True)
class Claim:
    """Writing the discrete `section` asks for `slot`, which then holds the winner's id."""

    slot: str
    section: str
    keep_while_suspended: bool = False


@dataclass(frozen=True)
class Operator:
    """`run(work)` carries out `sections`. It alone `writes` its slots, and it `emits` events."""

    id: str
    run: "Callable[[Work], object]"
    _: KW_ONLY
    sections: Sequence[str] = ()
    writes: Sequence[str] = ()
    emits: Sequence[str] = ()
    claims: Sequence[Claim] = ()
    priority: int = 0
    touches_world: bool = True


@dataclass(frozen=True)
class ActorBinding:
    """After the operators, `capture(context)` gives a dict with each slot that it `writes`."""

    capture: Callable[[Mapping[str, Any]], Mapping[str, object]]
    writes: Sequence[str]
