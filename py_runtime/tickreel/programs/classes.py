"""A program that is a class with `step` and `snapshot`."""

import inspect
from collections.abc import Callable, Iterable
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any, Protocol

from tickreel.errors import BadValue, UsageError
from tickreel.programs.source import fingerprint, source_of
from tickreel.sim.jobs import Job
from tickreel.sim.program import READS_ONLY, Program, SourceFiles
from tickreel.sim.random import PortableRandom
from tickreel.sim.tick import Tick

_DEFERRED = (CoroutineType, GeneratorType, AsyncGeneratorType)


class Simulation(Protocol):
    """A program: any class with `step` and `snapshot`.

    Optional methods: `restore(state)`, `changes()`, `draw(scene)` and `inspect(actor)`.
    Optional attributes: `name`, `revision`, `jobs`, `global_random` and `unchecked`.
    """

    def step(self, tick: Tick, /) -> Any:
        """Advances by one tick, using nothing from outside but `tick`."""

    def snapshot(self) -> Any:
        """Returns all the state that later ticks depend on."""


ProgramLike = type[Simulation] | Program


def describe(program: ProgramLike) -> Program:
    """The description of what a user has passed as a program. Raises UsageError if it is none."""
    return program if isinstance(program, Program) else ClassProgram(program)


def describe_all(programs: Iterable[ProgramLike] | ProgramLike) -> list[Program]:
    return [*map(describe, programs if isinstance(programs, Iterable) else [programs])]


class ClassProgram(Program):
    """The description of a user's class."""

    def __init__(self, definition: type) -> None:
        _check(definition)
        self.definition = definition
        # A slot or property called `name` belongs to the instances, not to the program.
        name, revision = getattr(definition, "name", None), getattr(definition, "revision", None)
        self.name = name if isinstance(name, str) else definition.__name__
        self.revision = str(revision) if isinstance(revision, str | int | float) else "1"
        self.can_restore = callable(getattr(definition, "restore", None))
        self.uses_global_random = bool(getattr(definition, "global_random", False))

    @property
    def source(self) -> SourceFiles | None:
        return source_of(self.definition)

    @property
    def fingerprint(self) -> str | None:
        return fingerprint(self.definition)

    def build(self, config: dict[str, Any], random: PortableRandom) -> Any:
        if _takes_random(self.definition):
            config.setdefault("random", random)
        return self.definition(**config)

    def jobs(self, sim: Any) -> dict[str, Job]:
        declared = getattr(sim, "jobs", ())
        jobs: dict[str, Job] = {}
        # A simulation may well have `jobs` of its own.
        for job in declared if isinstance(declared, list | tuple) else [declared]:
            if isinstance(job, Job):
                if job.name in jobs:
                    raise UsageError(f"The job {job.name!r} is declared twice.")
                jobs[job.name] = job
        return jobs

    def step(self, sim: Any, tick: Tick) -> Any:
        return sim.step(tick)

    def state(self, sim: Any) -> Any:
        snapshot = sim.snapshot()
        if snapshot is None:  # a forgotten `return`, with which any rules would verify
            raise BadValue("state", "is None; have snapshot() return the state, such as a dict")
        return snapshot

    def restore(self, sim: Any, state: Any) -> None:
        sim.restore(state)

    def optional(self, sim: Any, method: str) -> Callable[..., Any] | None:
        found = getattr(sim, method, None)
        if not callable(found) or (method == "draw" and not _takes_one_argument(found)):
            return None  # a game's own `draw()`, which takes nothing, does not count
        return found  # type: ignore[no-any-return]

    def only_reads(self, sim: Any, method: str) -> bool:
        found = getattr(sim, method, None)
        # `functools.wraps` copies the mark to a wrapper, which may well write.
        return getattr(found, READS_ONLY, False) is True and not hasattr(found, "__wrapped__")


def check_step_ran(program: Program, returned: object) -> None:
    """A decorator hides an async or yielding `step` until it hands on the unstarted body."""
    if isinstance(returned, _DEFERRED):
        step = inspect.unwrap(program.definition.step)  # type: ignore[attr-defined]
        if isinstance(returned, CoroutineType) and inspect.iscoroutinefunction(step):
            returned.close()  # or Python adds a warning of its own
        _refuse_deferred(program.definition, "step", step)


def _check(program: object) -> None:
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


def _refuse_deferred(program: type, name: str, method: object) -> None:
    """Calling such a method runs none of its body, so any run would verify."""
    if inspect.iscoroutinefunction(method) or inspect.isasyncgenfunction(method):
        problem, remedy = "is async", "make it a plain def, and await things in a job's executor"
    elif inspect.isgeneratorfunction(method):
        problem, remedy = "has a yield", "make it do its work and return"
    else:
        return
    raise UsageError(f"{program.__name__}.{name}() {problem}, so it would never run; {remedy}.")


def _takes_random(definition: Any) -> bool:
    if definition.__init__ is object.__init__ and definition.__new__ is object.__new__:
        return False  # parsing the signature of `object` would be half of a short reel's time
    try:
        return "random" in inspect.signature(definition).parameters
    except ValueError:  # its __init__ is that of a built-in class
        return False


def _takes_one_argument(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        return False
    return True
