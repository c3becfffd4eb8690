"""Fits the state of behaviors to their edited scripts and modules."""

from tickreel.errors import UsageError
from tickreel.room.behavior.hooks import Behavior, fresh_binding
from tickreel.room.behavior.runtime import Behaviors
from tickreel.room.behavior.tables import BehaviorState
from tickreel.script import Fault
from tickreel.script.data import checked_data


def have_changed(behaviors: Behaviors) -> bool:
    kept = {name: row["revision"] for name, row in behaviors.tables.bindings.rows.items()}
    return kept != {name: behavior.revision for name, behavior in behaviors.bound.items()}


def migrate_behaviors(behaviors: Behaviors) -> None:
    """An edit keeps the state and lifts the faults. A graph, or another kind, starts fresh."""
    tables = behaviors.tables
    for object, binding in tables.bindings.in_order():
        behavior = behaviors.bound.get(object)
        if behavior is not None and behavior.revision == binding["revision"]:
            continue
        for request in binding.get("requests", []):
            tables.requests.drop(str(request))
        if behavior is not None and behavior.kind == binding["kind"] and behavior.graph is None:
            tables.bindings.put(object, _edited(object, binding, behavior))
        else:
            for table in (tables.bindings, tables.components, tables.unspawned):
                table.drop(object)
            if tables.spawner is not None:
                tables.spawner.clear(object)
    for object in behaviors.bound:
        if object not in tables.bindings.rows:
            behaviors.start_fresh(object)
    for object, _ in tables.components.in_order():
        if object not in tables.objects:
            tables.components.drop(object)


def _edited(object: str, before: BehaviorState, behavior: Behavior) -> BehaviorState:
    binding, state = fresh_binding(behavior), before["state"]
    try:
        if behavior.migrate is not None and before["version"] != behavior.version:
            state = checked_data(behavior.migrate(checked_data(state, ""), before["version"]), "")
        binding["state"] = behavior.state_type.carried_over(state)
    except Fault as fault:
        raise UsageError(
            f"The state of {object!r} does not fit its new behavior ({fault.problem}); undo that "
            "change, or rename the field to start it from its default."
        ) from None
    if "draws" in before:
        binding["draws"] = before["draws"]
    if "cursor" in before:
        binding["cursor"] = before["cursor"]
    return binding
