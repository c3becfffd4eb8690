"""Trusted Python that an operator installs. It runs in the same transaction as a script."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import msgspec

from tickreel.errors import UsageError
from tickreel.room.behavior.hooks import Behavior, Transaction, revision_of
from tickreel.room.behavior.profiles import JobContract, contracts_of
from tickreel.room.behavior.schema import Schema, StateType
from tickreel.room.behavior.scripted import configuration_of
from tickreel.room.behavior.tables import COMPONENTS, State
from tickreel.script import Fault, Grants
from tickreel.script.data import checked_data
from tickreel.sim.authored import Invalid, convert
from tickreel.sim.changes import same
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.credentials import blank

_METHODS = {
    "onSpawn": "on_spawn",
    "onTick": "on_tick",
    "onInteract": "on_interact",
    "onEvent": "on_event",
    "onJobResult": "on_job_result",
}
_GRANTS = ("reads", "writes", "emits", "listens", "jobs", "spawns")


class Module:
    """A Python behavior, with `on_spawn`, `on_tick`, `on_interact`, `on_event`, `on_job_result`.

    Each takes a `Hook`. One instance serves every object, so all state belongs in `hook.state`.
    """

    id: str
    revision: str = "1"
    state: Mapping[str, Mapping[str, Any]] = {}
    reads: Iterable[str] = ()
    writes: Iterable[str] = ()
    emits: Iterable[str] = ()
    listens: Iterable[str] = ()
    jobs: Iterable[str] = ()
    spawns: Iterable[str] = ()

    def migrate(self, state: State, revision: str) -> State:
        """Turns the state of an older revision into this one's. Missing fields get defaults."""
        return state


class System(Module):
    """A module that belongs to the world and not to an object, and may reach any object."""


class Hook:
    """What a module's method gets. If the method raises, none of what it did counts."""

    def __init__(self, transaction: Transaction, is_system: bool) -> None:
        self.object = None if is_system else transaction.object
        self.tick = transaction.tick.number
        self.state: State = checked_data(transaction.state, "")
        self.configuration: State = checked_data(transaction.behavior.configuration, "")
        self.event: State = checked_data(transaction.event, "")
        self._transaction = transaction
        self._is_over = False

    def read(self, component: str, object: str | None = None) -> State:
        """As it was when the hook began."""
        return dict(self._open().read(component, self._target(object)))

    def write(self, component: str, value: State, object: str | None = None) -> None:
        self._open().write(component, checked_data(value, ""), self._target(object))

    def emit(self, name: str, value: object = None) -> None:
        self._open().emit(name, checked_data(value, ""))

    def random(self) -> float:
        return self._open().random()

    def request_job(self, job: str, value: object = None) -> int:
        return self._open().request_job(job, checked_data(value, ""))

    def cancel_job(self, request: int) -> None:
        self._open().cancel_job(request)

    def spawn_body(
        self, blueprint: str, name: str, at: tuple[int, int], place: str | None = None
    ) -> None:
        order = {"blueprint": blueprint, "name": name, "at": at, "place": place}
        self._open().order_body("SpawnBody", checked_data(order, ""))

    def remove_body(self, name: str) -> None:
        self._open().order_body("RemoveBody", checked_data({"name": name}, ""))

    def mark(self, kind: str, text: str) -> None:
        self._open().tick.mark(kind, text, actor=self.object)

    def _open(self) -> Transaction:
        if self._is_over:
            raise UsageError("This hook is over; use the one that the method was given.")
        return self._transaction

    def _target(self, object: str | None) -> str:
        if self.object is not None and object in (None, self.object):
            return self.object
        if self.object is None and object is not None:
            return object
        raise Fault("", "a module reaches only its own object, and a system has to name one")


def pin_of(module: Module) -> dict[str, Any]:
    """What a reel keeps of a module, and replay insists on."""
    grants = {name: list(_names(module, name)) for name in _GRANTS}
    return {
        "revision": str(module.revision),
        "kind": "system" if isinstance(module, System) else "module",
        "hooks": _hooks_of(module),
        **grants,
        "state": msgspec.to_builtins(_state_type_of(module).fields),
    }


def bind_module(module: Module, authored: dict[str, Any], jobs: dict[str, JobContract]) -> Behavior:
    pin, configuration = pin_of(module), configuration_of(authored)
    if problem := next(_problems_of(module, pin, jobs), None):
        raise Invalid("", f"the module {module.id!r} {problem}")
    grants = Grants(
        hooks=pin["hooks"],
        reads=pin["reads"],
        writes=pin["writes"],
        events=pin["emits"],
        jobs=pin["jobs"],
    )
    contracts = contracts_of(grants.jobs, jobs)
    return Behavior(
        kind=f"module:{module.id}",
        revision=revision_of(module.id, pin, configuration, contracts),
        hooks=frozenset(pin["hooks"]),
        grants=grants,
        listens=tuple(pin["listens"]),
        configuration=configuration,
        state_type=_state_type_of(module),
        run=partial(_run, module),
        version=pin["revision"],
        migrate=module.migrate,
        spawns=tuple(pin["spawns"]),
    )


def _state_type_of(module: Module) -> StateType:
    try:
        return StateType(convert({"state": module.state}, dict[str, dict[str, Schema]])["state"])
    except Invalid as error:
        raise Invalid("", f"the module {module.id!r} is wrong: {error}") from None


def _names(module: Module, grant: str) -> list[str]:
    names = getattr(module, grant)
    return [names] if isinstance(names, str) else sorted(set(names))


def _hooks_of(module: Module) -> list[str]:
    return [hook for hook, method in _METHODS.items() if callable(getattr(module, method, None))]


def _problems_of(
    module: Module, pin: dict[str, Any], jobs: dict[str, JobContract]
) -> Iterator[str]:
    for name in (*pin["reads"], *pin["writes"]):
        if name not in COMPONENTS:
            yield f"names the component {name!r}, and there are only {' and '.join(COMPONENTS)}"
    for name in pin["jobs"]:
        if name not in jobs:
            yield f"needs the job {name!r}; declare it in the world's jobs"
    scheduled = set(_METHODS.values())
    scheduled -= {"on_interact"} if isinstance(module, System) else set()
    scheduled -= set() if pin["jobs"] else {"on_job_result"}
    for name in dir(module):
        if (name.startswith("on_") or name in _METHODS) and name not in scheduled:
            yield f"has {name}(), which would never run; it may have {', '.join(sorted(scheduled))}"
        elif name in scheduled and inspect.iscoroutinefunction(getattr(module, name)):
            yield f"has an async {name}(), which would never run; await things in a job's executor"
    if pin["listens"] and "onEvent" not in pin["hooks"]:
        yield "listens to events, and has no on_event()"
    if not pin["hooks"]:
        yield "has no hook, such as on_interact()"


def _run(module: Module, name: str, transaction: Transaction) -> None:
    path = f"{module.id}.{_METHODS[name]}"
    try:
        hook = Hook(transaction, isinstance(module, System))
        try:
            returned = getattr(module, _METHODS[name])(hook)
        finally:
            hook._is_over = True
        if returned is not None:
            raise Fault("", "a hook is a plain def that returns nothing; change hook.state instead")
        if not same(state := checked_data(hook.state, ""), transaction.state):
            transaction.set_state(state)
    except Fault as fault:
        raise Fault(path, fault.problem) from None
    except (Exception, SystemExit) as error:
        raise Fault(
            path, f"{crash_type(error)}: {blank(str(error))}\n\n{crash_traceback(error)}"
        ) from None
