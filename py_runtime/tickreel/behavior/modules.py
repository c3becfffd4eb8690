"""Trusted Python that an operator installs. It runs in the same transaction as a script."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from tickreel.behavior.binding import Behavior, State, revision_of
from tickreel.behavior.components import COMPONENTS
from tickreel.behavior.profiles import JobContract, contracts_of
from tickreel.behavior.schema import Schema, StateType
from tickreel.behavior.scripted import configuration_of
from tickreel.behavior.transaction import Transaction
from tickreel.errors import UsageError
from tickreel.script import Fault, Grants
from tickreel.script.data import checked_data
from tickreel.sim.authored import Invalid, convert
from tickreel.sim.changes import same
from tickreel.sim.crashes import crash_traceback, crash_type

_METHODS = {
    "onSpawn": "on_spawn",
    "onTick": "on_tick",
    "onInteract": "on_interact",
    "onEvent": "on_event",
    "onJobResult": "on_job_result",
}
_GRANTS = ("reads", "writes", "emits", "listens", "jobs")


class Module:
    """Subclass it with any of `on_spawn`, `on_tick`, `on_interact`, `on_event`, `on_job_result`.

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
    return {"revision": str(module.revision), "hooks": _hooks_of(module), **grants}


def bind_module(module: Module, authored: dict[str, Any], jobs: dict[str, JobContract]) -> Behavior:
    pin, configuration = pin_of(module), configuration_of(authored)
    _check_pin(module, pin, jobs)
    try:
        state_type = StateType(convert(dict(module.state), dict[str, Schema]), "")
    except Invalid as error:
        raise Invalid("", f"the module {module.id!r} is wrong: {error.within('state')}") from None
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
        revision=revision_of(module.id, pin, configuration, state_type.fields, contracts),
        hooks=frozenset(pin["hooks"]),
        grants=grants,
        listens=tuple(pin["listens"]),
        configuration=configuration,
        state_type=state_type,
        run=partial(_run, module),
        version=pin["revision"],
        migrate=module.migrate,
    )


def _names(module: Module, grant: str) -> list[str]:
    names = getattr(module, grant)
    return [names] if isinstance(names, str) else sorted(set(names))


def _hooks_of(module: Module) -> list[str]:
    return [hook for hook, method in _METHODS.items() if callable(getattr(module, method, None))]


def _check_pin(module: Module, pin: dict[str, Any], jobs: dict[str, JobContract]) -> None:
    problems = [
        f"names the component {name!r}, and there are only {' and '.join(COMPONENTS)}"
        for name in (*pin["reads"], *pin["writes"])
        if name not in COMPONENTS
    ]
    problems += [
        f"needs the job {name!r}; declare it in the world's jobs"
        for name in pin["jobs"]
        if name not in jobs
    ]
    unused = [
        name for name in dir(module) if name.startswith("on_") and name not in _METHODS.values()
    ]
    if "onInteract" in pin["hooks"] and isinstance(module, System):
        unused.append("on_interact")
    if "onJobResult" in pin["hooks"] and not pin["jobs"]:
        unused.append("on_job_result")
    problems += [f"has {name}(), which would never run" for name in unused]
    if problems:
        raise Invalid("", f"the module {module.id!r} {problems[0]}")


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
    except Exception as error:
        raise Fault(path, f"{crash_type(error)}: {error}\n\n{crash_traceback(error)}") from None
