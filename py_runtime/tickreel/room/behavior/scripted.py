"""Turns a script's profile into a behavior. The profile, never the script, sets the grants."""

from functools import partial
from typing import Any

from tickreel.room.behavior import profiles, recipes
from tickreel.room.behavior.hooks import Behavior, Transaction, revision_of
from tickreel.room.behavior.schema import Schema, StateType
from tickreel.room.behavior.spawning import BODY_ORDERS
from tickreel.room.behavior.tables import COMPONENTS, FINISH
from tickreel.script import HOOKS, Fault, Grants, Script, compile_script
from tickreel.script.data import checked_data
from tickreel.sim.authored import Invalid, canonical, within

MAX_SOURCE_CHARACTERS = 3072
MAX_CONFIGURATION_CHARACTERS = 4096
VARIANTS = {"active": "active", "inactive": "inactive"}

_RESPONSE_STATE = StateType(
    {"lit": Schema("boolean"), "count": Schema("integer", min=0, max=1_000_000)}
)
_RECIPES = {
    profiles.TouchGlow: ("onInteract", recipes.TOGGLE),
    profiles.CustomResponse: ("onInteract", recipes.EVERY_THIRD_TOUCH),
    profiles.SensorResponse: ("onEvent", recipes.FOLLOW_OCCUPANCY),
}


def bind_script(profile: profiles.ScriptProfile, jobs: dict[str, profiles.JobContract]) -> Behavior:
    """Raises Invalid with a path within the profile."""
    configuration = configuration_of(
        {} if isinstance(profile, profiles.TouchGlow) else profile.configuration
    )
    state_type, listens = _RESPONSE_STATE, tuple[str, ...]()
    if isinstance(profile, profiles.AsyncResponse):
        grants, listens = _async_grants(profile, jobs), tuple(sorted(set(profile.listens)))
        script = _compiled(profile.script, grants)
        _check_async_hooks(script, profile)
        state_type = state_type if profile.state is None else StateType(profile.state)
    else:
        hook, recipe = _RECIPES[type(profile)]
        given = None if isinstance(profile, profiles.TouchGlow) else profile.script
        source = recipe if given is None else given
        grants = Grants(hooks=[hook], reads=[FINISH], writes=[FINISH])
        script = _compiled(source, grants)
        _check_response(script, hook, source, configuration)
    spawns = (
        tuple(sorted(set(profile.spawns))) if isinstance(profile, profiles.AsyncResponse) else ()
    )
    contracts = profiles.contracts_of(grants.jobs, jobs)
    return Behavior(
        kind=str(profile.__struct_config__.tag),
        revision=revision_of(
            script.revision, configuration, state_type.fields, listens, spawns, contracts
        ),
        hooks=script.hooks,
        grants=grants,
        listens=listens,
        configuration=configuration,
        state_type=state_type,
        run=partial(run_script, script),
        spawns=spawns,
    )


def configuration_of(authored: dict[str, Any]) -> dict[str, Any]:
    for name in VARIANTS:
        if name in authored:
            raise Invalid(f"configuration.{name}", "is the room's own; set the object's finishes")
    try:
        configuration: dict[str, Any] = checked_data({**VARIANTS, **authored}, "configuration")
    except Fault as fault:
        raise Invalid("configuration", fault.problem) from None
    return configuration


def _compiled(source: Any, grants: Grants) -> Script:
    with within("script"):
        return compile_script(source, grants)


def _check_response(script: Script, hook: str, source: Any, configuration: Any) -> None:
    if hook not in script.hooks:
        raise Invalid("script.hooks", f"needs an {hook} hook")
    if (length := len(canonical(source))) > MAX_SOURCE_CHARACTERS:
        problem = f"has {length:,} characters without white space"
        raise Invalid("script", f"{problem}; the limit is {MAX_SOURCE_CHARACTERS:,}")
    length = len(canonical({"configuration": configuration, "script": source}))
    if length > MAX_CONFIGURATION_CHARACTERS:
        problem = f"has {length:,} characters together with the script"
        raise Invalid("configuration", f"{problem}; the limit is {MAX_CONFIGURATION_CHARACTERS:,}")


def _async_grants(profile: profiles.AsyncResponse, jobs: dict[str, profiles.JobContract]) -> Grants:
    for index, job in enumerate(profile.jobs):
        if job not in jobs:
            raise Invalid(
                f"jobs[{index}]", f"the world declares no job {job!r}; add it to its jobs"
            )
    for field, names in (("emits", profile.emits), ("listens", profile.listens)):
        if "sensor" in names:
            raise Invalid(field, "'sensor' is the room's own event; only a plate or area sends it")
    hooks = [hook for hook in HOOKS if profile.jobs or hook != "onJobResult"]
    writes = [*COMPONENTS, *(BODY_ORDERS if profile.spawns else ())]
    return Grants(
        hooks=hooks, reads=COMPONENTS, writes=writes, events=profile.emits, jobs=profile.jobs
    )


def _check_async_hooks(script: Script, profile: profiles.AsyncResponse) -> None:
    if not script.hooks:
        raise Invalid("script.hooks", "needs a hook, such as onInteract")
    if "onJobResult" in script.hooks and '"requestJob":' not in canonical(profile.script):
        raise Invalid("script.hooks.onJobResult", "would never run, since no hook requests a job")
    if profile.listens and "onEvent" not in script.hooks:
        raise Invalid("listens", "the script has no onEvent hook to hear these")


def run_script(script: Script, hook: str, transaction: Transaction) -> None:
    behavior, object = transaction.behavior, transaction.object
    seen = {
        "state": transaction.state,
        "configuration": behavior.configuration,
        "event": transaction.event,
        "tick": str(transaction.tick.number),
        **{name: transaction.read(name, object) for name in behavior.grants.reads},
    }
    for kind, name, value, path in script.run(hook, seen, transaction, transaction.reserved):
        try:
            if kind == "setState":
                transaction.set_state(value)
            elif kind == "write":
                transaction.write(name, value, object)
            elif kind == "emit":
                transaction.emit(name, value)
            else:
                transaction.cancel_job(value)
        except Fault as fault:
            raise Fault(path, fault.problem) from None
