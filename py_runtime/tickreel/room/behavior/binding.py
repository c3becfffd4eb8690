"""A behavior that is ready to run, and what is kept of it for each object."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

import msgspec

from tickreel.room.behavior.schema import StateType
from tickreel.script import Grants
from tickreel.script.graph import GraphFile
from tickreel.sim.authored import canonical

if TYPE_CHECKING:
    from tickreel.room.behavior.transaction import Transaction

MAX_FAULTS = 3

State = dict[str, Any]


@dataclass(frozen=True)
class Behavior:
    """`revision` covers its source, grants, state type, configuration and jobs.

    `version` is a module's own revision, which `migrate` gets along with an older state.
    """

    kind: str
    revision: str
    hooks: frozenset[str]
    grants: Grants
    listens: tuple[str, ...]
    configuration: Mapping[str, Any]
    state_type: StateType
    run: Callable[[str, "Transaction"], None]
    version: str | None = None
    migrate: Callable[[State, str], State] | None = None
    graph: GraphFile | None = None
    spawns: tuple[str, ...] = ()


class LastFault(TypedDict):
    """Its message is a mark. Wording changes, and must stay out of the hashes."""

    tick: int
    path: str


class BehaviorState(TypedDict):
    """`cursor` has, for each occupied sensor, whom the behavior has been told of."""

    kind: str
    revision: str
    state: State
    version: NotRequired[str]
    draws: NotRequired[int]
    requests: NotRequired[list[int]]
    cursor: NotRequired[dict[str, list[str]]]
    faults: NotRequired[int]
    fault: NotRequired[LastFault]


def fresh_binding(behavior: Behavior) -> BehaviorState:
    state = behavior.state_type.default
    binding = BehaviorState(kind=behavior.kind, revision=behavior.revision, state=state)
    if behavior.version is not None:
        binding["version"] = behavior.version
    return binding


def is_parked(binding: BehaviorState) -> bool:
    return binding.get("faults", 0) >= MAX_FAULTS


def revision_of(*parts: object) -> str:
    text = canonical(msgspec.to_builtins(parts))
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
