"""A program that is a class with `step`."""

import contextlib
import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any, Protocol

from tickreel.errors import BadValue, UsageError
from tickreel.outside.memory import cleared_arrays
from tickreel.programs import mesa
from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.apps.program import AppProgram
from tickreel.programs.arguments import load_arguments, refuse_changed
from tickreel.programs.copying import copy_instance
from tickreel.programs.environments.program import EnvironmentProgram, makes_environments
from tickreel.programs.signatures import (
    has_snapshot,
    init_parameters,
    is_setting,
    parameters,
    takes_one_argument,
    takes_seed,
    what_step_takes,
)
from tickreel.programs.source import fingerprint, source_of
from tickreel.sim.jobs import Job
from tickreel.sim.program import READS_ONLY, Program, SourceFiles
from tickreel.sim.random import PortableRandom
from tickreel.sim.tick import Tick

_DEFERRED = (CoroutineType, GeneratorType, AsyncGeneratorType)
# The parameter by which such a method shows that it is meant for Tickreel. `changes` has none.
_TELLING_NAMES = {"draw": "scene", "restore": "state", "inspect": "actor", "changes": None}


class HasStep(Protocol):
    """Any program: a class with `step`."""

    @property
    def step(self) -> Callable[..., Any]: ...


class Simulation(Protocol):
    """A program that takes the tick, and chooses its state with `snapshot`.

    Optional methods: `restore(state)`, `changes()`, `draw(scene)` and `inspect(actor)`.
    Optional attributes: `name`, `revision`, `jobs`, `global_random` and `unchecked`.
    """

    def step(self, tick: Tick, /) -> Any:
        """Advances by one tick, using nothing from outside but `tick`."""

    def snapshot(self) -> Any:
        """Returns all the state that later ticks depend on."""


ProgramLike = type[HasStep] | Callable[[], Any] | Program | str | os.PathLike[str]


def describe(program: ProgramLike) -> Program:
    """The description of what a user has passed as a program. Raises UsageError if it is none."""
    if isinstance(program, str | os.PathLike):
        return AppProgram(_main_file(os.fspath(program)))
    if makes_environments(program):
        return EnvironmentProgram(program)  # type: ignore[arg-type]
    return program if isinstance(program, Program) else ClassProgram(program)  # type: ignore[arg-type]


def describe_all(programs: Iterable[ProgramLike] | ProgramLike) -> list[Program]:
    return [*map(describe, _as_list(programs))]


def _as_list(programs: Any) -> list[ProgramLike]:
    is_one = isinstance(programs, str) or not isinstance(programs, Iterable)
    return [programs] if is_one else [*programs]


@contextlib.contextmanager
def described(programs: Iterable[ProgramLike] | ProgramLike) -> Iterator[list[Program]]:
    """`describe_all`, for one piece of work. It ends the processes of the apps that were named."""
    given = _as_list(programs)
    found = describe_all(given)
    try:
        yield found
    finally:
        for each, program in zip(given, found, strict=True):
            if isinstance(program, AppProgram) and each is not program:
                program.end_replays()


def _main_file(target: str) -> MainFile:
    try:
        return MainFile.find(target, is_module=not os.path.lexists(target))
    except UsageError:
        raise UsageError(
            f"There is no app {target}. Any other program is a class, not its name; import it and "
            "pass the class."
        ) from None


class ClassProgram(Program):
    """The description of a user's class."""

    def __init__(self, definition: type) -> None:
        _check(definition)
        self.definition = definition
        # A slot or property called `name` belongs to the instances, not to the program.
        name, revision = getattr(definition, "name", None), getattr(definition, "revision", None)
        self.name = name if isinstance(name, str) else definition.__name__
        self.revision = str(revision) if isinstance(revision, str | int | float) else "1"
        self.state_is_instance = not has_snapshot(definition)
        self._is_mesa = mesa.is_model(definition)
        self._step_takes = what_step_takes(definition)
        self.takes_inputs = self._step_takes == "tick"
        self.is_seeded_once = not self.takes_inputs
        self.uses_global_random = self.is_seeded_once or bool(
            getattr(definition, "global_random", False)
        )
        self.can_restore = self._is_for_us("restore", getattr(definition, "restore", None))

    @property
    def source(self) -> SourceFiles | None:
        return source_of(self.definition)

    @property
    def fingerprint(self) -> str | None:
        return fingerprint(self.definition)

    @property
    def _is_unadapted(self) -> bool:
        """Whether it was not written for Tickreel, and so expects no dicts in place of objects."""
        return self.state_is_instance or self.is_seeded_once

    def check_config(self, given: Mapping[str, Any], config: bytes) -> None:
        if self._is_unadapted:
            rebuilt = ("scenario", "simulator") if self._is_mesa else ()
            own = {name: value for name, value in given.items() if name not in rebuilt}
            refuse_changed(self.definition, own, load_arguments(self.definition, config))

    def arguments(self, config: bytes, seed: int) -> dict[str, Any]:
        if not self._is_unadapted:
            return super().arguments(config, seed)
        return self._with_seed(load_arguments(self.definition, config), seed)

    def _with_seed(self, config: dict[str, Any], seed: int) -> dict[str, Any]:
        seeds = ("seed", "rng", "scenario") if self._is_mesa else ("seed", "rng")
        if self.is_seeded_once and all(config.get(name) is None for name in seeds):
            takes = init_parameters(self.definition)
            names = [name for name in ("seed", "rng") if name in takes and takes_seed(takes[name])]
            config |= dict.fromkeys(names[:1], seed)
        return config

    def packages_in(self, config: bytes) -> dict[str, str]:
        find = getattr(self.definition, "_packages_in", None)
        return {} if find is None else dict(find(config))

    def copy(self, sim: Any) -> Any:
        return mesa.copy_model(sim) if self._is_mesa else copy_instance(sim)

    def release(self, copy: Any) -> None:
        if self._is_mesa:
            mesa.release_model(copy)

    def build(self, config: dict[str, Any], random: PortableRandom) -> Any:
        takes = init_parameters(self.definition)
        if "random" in takes and not (self._is_unadapted and is_setting(takes["random"])):
            config.setdefault("random", random)
        if self._is_mesa:
            mesa.rebuild_arguments(self.definition, config, takes)
        with cleared_arrays() if self.state_is_instance else nullcontext():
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
        if self._step_takes == "tick":
            return sim.step(tick)
        if self._step_takes == "dt":
            return sim.step(tick.dt)
        return mesa.step(sim) if self._is_mesa else sim.step()

    def state(self, sim: Any) -> Any:
        if self.state_is_instance:
            return sim
        snapshot = sim.snapshot()
        if snapshot is None:  # a forgotten `return`, with which any rules would verify
            raise BadValue("state", "is None; have snapshot() return the state, such as a dict")
        return snapshot

    def restore(self, sim: Any, state: Any) -> None:
        sim.restore(state)

    def optional(self, sim: Any, method: str) -> Callable[..., Any] | None:
        found: Any = getattr(sim, method, None)
        if not self._is_for_us(method, found) or (
            method == "draw" and not takes_one_argument(found)
        ):
            return None  # a game's own `draw()`, which takes nothing, does not count
        return found  # type: ignore[no-any-return]

    def _is_for_us(self, method: str, found: Any) -> bool:
        """A class without `snapshot` may have such a method for ends of its own: `draw(screen)`."""
        if not callable(found) or not self.state_is_instance:
            return callable(found)
        return method not in _TELLING_NAMES or _TELLING_NAMES[method] in parameters(found)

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
    if not isinstance(program, type):
        kind = type(program).__name__
        raise UsageError(f"A program is a class; pass {kind} itself, not an instance of it.")
    if not callable(getattr(program, "step", None)):
        raise UsageError(f"{program.__name__} is not a program: it has no step() method.")
    for method in ("step", "snapshot", "restore") if has_snapshot(program) else ("step",):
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
