"""One run of one hook: what it sees, what it has staged, and what is left of its budgets."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from tickreel.script.data import Copier
from tickreel.script.fault import Fault
from tickreel.script.limits import MAX_ALLOCATION, MAX_COMMANDS, MAX_STEPS

Command = tuple[str, str, Any, str]
"""The kind (`setState`, `write`, `emit` or `cancelJob`), a name or "", a value and the path."""


class ScriptHost(Protocol):
    """What a script calls while it runs. The host takes both back if the hook faults."""

    def random(self) -> float: ...

    def request_job(self, job: str, value: Any, /) -> int:
        """Stages a request and returns its id. It may raise a `Fault` with an empty path."""


class Invocation:
    """A running hook. `Script.run` fills it: an `__init__` would cost a tenth of a short hook."""

    __slots__ = ("allocation", "commands", "host", "locals", "observations", "slots", "steps")

    observations: Mapping[str, Any]
    host: ScriptHost
    locals: dict[str, Any]
    commands: list[Command]
    # What is left of each budget.
    steps: int
    slots: int
    allocation: int

    def allocate(self, value: object, path: str) -> Any:
        """A checked copy of `value`, paid for in units."""
        copier = Copier(path)
        copy = copier.copy(value)
        self.allocation -= copier.units
        if self.allocation < 0:
            raise out_of_allocation(path)
        return copy


Node = Callable[[Invocation], Any]
"""A compiled expression, which returns its value, or a compiled instruction."""


def out_of_steps(path: str) -> Fault:
    return Fault(path, f"the hook takes more than {MAX_STEPS:,} steps; loop over less")


def out_of_slots(path: str) -> Fault:
    return Fault(path, f"the hook has used all {MAX_COMMANDS} command slots; give fewer commands")


def out_of_allocation(path: str) -> Fault:
    problem = f"the hook reads and builds more than {MAX_ALLOCATION:,} units of data"
    return Fault(path, f"{problem}; keep a value in a local instead of getting it again")
