"""A behavior that is ready to run."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from tickreel.room.behavior.tables import BehaviorState, State
from tickreel.room.behavior.transaction import HookScope, Transaction
from tickreel.script.graph import GraphFile
from tickreel.sim.authored import content_hash


@dataclass(frozen=True, kw_only=True)
class Behavior(HookScope):
    """A runnable behavior. `revision` covers its source, grants, state, configuration and jobs.

    `version` is a module's own revision, which `migrate` gets along with an older state.
    """

    kind: str
    revision: str
    hooks: frozenset[str]
    listens: tuple[str, ...]
    run: Callable[[str, Transaction], None]
    version: str | None = None
    migrate: Callable[[State, str], State] | None = None
    graph: GraphFile | None = None


def fresh_binding(behavior: Behavior) -> BehaviorState:
    state = behavior.state_type.default
    binding = BehaviorState(kind=behavior.kind, revision=behavior.revision, state=state)
    if behavior.version is not None:
        binding["version"] = behavior.version
    return binding


def revision_of(*parts: object) -> str:
    return content_hash(msgspec.to_builtins(parts))
