"""What a program implements."""

import enum
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import TYPE_CHECKING, Any, Protocol

from tickreel.errors import UsageError

if TYPE_CHECKING:
    from tickreel.sim.tick import Tick


class Simulation(Protocol):
    """A program: any class with `step` and `snapshot`.

    Optional methods: `restore(state)`, `changes()`, `draw(scene)` and `inspect(actor)`.
    Optional attributes: `name`, `revision`, `jobs` and `global_random`.
    """

    def step(self, tick: "Tick", /) -> Any:
        """Advances by one tick, using nothing from outside but `tick`."""

    def snapshot(self) -> Any:
        """Returns all the state that later ticks depend on."""


Program = type[Simulation]
_DEFERRED = (CoroutineType, GeneratorType, AsyncGeneratorType)


class _Removed(enum.Enum):
    REMOVED = "REMOVED"

    def __repr__(self) -> str:
        return "REMOVED"


REMOVED = _Removed.REMOVED
"""Stands for a field that is not there: in `changes()`, and on one side of a difference."""


def name_of(program: Program) -> str:
    # A slot or property called `name` belongs to the instances, not to the program.
    name = getattr(program, "name", None)
    return name if isinstance(name, str) else program.__name__


def revision_of(program: Program) -> str:
    revision = getattr(program, "revision", None)
    return str(revision) if isinstance(revision, str | int | float) else "1"


def can_restore(program: Program) -> bool:
    return callable(getattr(program, "restore", None))


def check_program(program: object) -> None:
    if isinstance(program, str):
        raise UsageError("A program is a class, not its name; import it and pass the class.")
    if not isinstance(program, type):
        kind = type(program).__name__
        raise UsageError(f"A program is a class; pass {kind} itself, not an instance of it.")
    for method in ("step", "snapshot"):
        if not callable(getattr(program, method, None)):
            raise UsageError(f"{program.__name__} is not a program: it has no {method}() method.")
    for method in ("step", "snapshot", "restore"):
        _refuse_deferred(program, method, getattr(program, method, None))


def check_step_ran(program: Program, returned: object) -> None:
    """A decorator hides an async or yielding `step` until it hands on the unstarted body."""
    if isinstance(returned, _DEFERRED):
        step = inspect.unwrap(program.step)
        if isinstance(returned, CoroutineType) and inspect.iscoroutinefunction(step):
            returned.close()  # or Python adds a warning of its own
        _refuse_deferred(program, "step", step)


def _refuse_deferred(program: type, name: str, method: object) -> None:
    """Calling such a method runs none of its body, so any run would verify."""
    if inspect.iscoroutinefunction(method) or inspect.isasyncgenfunction(method):
        problem, remedy = "is async", "make it a plain def, and await things in a job's executor"
    elif inspect.isgeneratorfunction(method):
        problem, remedy = "has a yield", "make it do its work and return"
    else:
        return
    raise UsageError(f"{program.__name__}.{name}() {problem}, so it would never run; {remedy}.")


_programs_loading = 0


@contextmanager
def loading_for_replay() -> Iterator[None]:
    """Marks the import of a program's module, during which nothing may be recorded."""
    global _programs_loading
    _programs_loading += 1
    try:
        yield
    finally:
        _programs_loading -= 1


def refuse_while_loading() -> None:
    if _programs_loading:
        raise UsageError(
            "This module starts recording as soon as it is imported, which could overwrite the "
            'reel under test; put that code under `if __name__ == "__main__":`.'
        )
