"""The code behind a chart's names."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from tickreel.errors import UsageError

Bound = TypeVar("Bound")
Role = Literal["state", "condition", "intent", "captured", "derived"]


class Binding(NamedTuple):
    """One piece of code, with the role and name that it is bound to."""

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
