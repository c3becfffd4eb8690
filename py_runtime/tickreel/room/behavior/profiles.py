"""The kinds of behavior that a world file can give an object, and the jobs that it declares."""

from functools import cache
from typing import Annotated, Any

from msgspec import Meta, Struct, json

from tickreel.room.behavior.schema import Schema, type_of
from tickreel.sim.jobs import Job


class Authored(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The base of each part of a world file."""


class _Profile(Authored, frozen=True, kw_only=True, tag_field="kind"):
    pass


class TouchGlow(_Profile, frozen=True, kw_only=True, tag="touch-glow"):
    pass


class CustomResponse(_Profile, frozen=True, kw_only=True, tag="custom-response"):
    script: Any = None
    configuration: dict[str, Any] = {}


class SensorResponse(_Profile, frozen=True, kw_only=True, tag="sensor-response"):
    script: Any = None
    configuration: dict[str, Any] = {}


class AsyncResponse(_Profile, frozen=True, kw_only=True, tag="async-response"):
    script: Any
    configuration: dict[str, Any] = {}
    state: dict[str, Schema] | None = None
    jobs: list[str] = []
    emits: list[str] = []
    listens: list[str] = []
    spawns: list[str] = []


class GraphResponse(_Profile, frozen=True, kw_only=True, tag="graph-response"):
    """A graph as a behavior: the address of one of the world's packages, or a graph of its own."""

    package: str | None = None
    graph: Any = None


class ModuleUse(_Profile, frozen=True, kw_only=True, tag="module"):
    module: str
    configuration: dict[str, Any] = {}


ScriptProfile = TouchGlow | CustomResponse | SensorResponse | AsyncResponse
Profile = ScriptProfile | GraphResponse | ModuleUse


class GraphPackage(Authored, frozen=True, kw_only=True):
    """A graph, with the script and the state's fields that it compiles to."""

    graph: Any
    source: Any
    state: Any


class JobContract(Authored, frozen=True, kw_only=True):
    """A job as a world declares it."""

    request: Schema = Schema()
    result: Schema = Schema()
    revision: str = "1"
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 30.0
    concurrency: Annotated[int, Meta(ge=1, le=1024)] = 8

    def job(self, name: str) -> Job:
        return Job(
            name,
            request=_shared_type(json.encode(self.request), "request"),
            result=_shared_type(json.encode(self.result), "result"),
            revision=self.revision,
            timeout=self.timeout,
            concurrency=self.concurrency,
        )


@cache
def _shared_type(schema: bytes, path: str) -> Any:
    """Equal schemas give one type, so a pending job outlasts an edit elsewhere in its world."""
    return type_of(json.decode(schema, type=Schema), path)


def contracts_of(names: tuple[str, ...], jobs: dict[str, JobContract]) -> list[object]:
    """What a waiting hook relies on. A timeout is no part of it."""
    return [(jobs[name].request, jobs[name].result, jobs[name].revision) for name in names]
