"""The object that a program's `step` receives."""

import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Protocol

from tickreel.errors import BadValue, UsageError
from tickreel.outside.calls.events import Event
from tickreel.outside.readings import Series
from tickreel.sim.jobs import Job, Request, Result
from tickreel.sim.random import PortableRandom, derive_random
from tickreel.sim.values.text import storable

MAX_LABEL = 200
MAX_TEXT = 100_000


class Cancel(NamedTuple):
    """The withdrawal of a request."""

    id: int


class Mark(NamedTuple):
    """A moment that a tick puts on the timeline."""

    kind: str
    text: str
    actor: str | None


class EpisodeEnd(NamedTuple):
    """The end of an episode, with its figures."""

    numbers: dict[str, float]


Effect = Request | Cancel | Mark | EpisodeEnd


class _Engine(Protocol):
    """What a tick needs of the engine that runs it."""

    seed: int
    next_id: int
    jobs: dict[str, Job]
    open_effects: list[Effect] | None
    readings: Series | None
    call_events: Sequence[Event]

    def encode_request(self, id: int, job: Job, value: object) -> bytes: ...

    def call(self, job: Job, value: object, actor: str | None) -> Any: ...


def actor_label(actor: object) -> str | None:
    return None if actor is None else storable(actor, MAX_LABEL)


def _figure(name: str, value: Any) -> float:
    if type(value) is float or type(value) is int:
        return value
    with suppress(TypeError):
        return operator.index(value)
    if hasattr(value, "__float__"):  # float() alone would also read a text
        with suppress(TypeError, ValueError):
            return float(value)
    raise BadValue(f"end_episode({name}=...)", "must be a number; put a text in tick.mark()")


class Tick:
    """One tick: everything that `step` may read from outside, and all that it may ask for."""

    __slots__ = ("_effects", "_engine", "_next_id", "_streams", "dt", "inputs", "number", "results")

    def __init__(
        self,
        engine: _Engine,
        number: int,
        dt: float,
        inputs: list[Any],
        results: Sequence[Result],
        effects: list[Effect],
    ) -> None:
        self.number = number
        self.dt = dt
        self.inputs = inputs
        self.results = results
        self._engine = engine
        self._effects = effects
        self._next_id = engine.next_id
        self._streams: dict[str, PortableRandom] | None = None

    @property
    def random(self) -> PortableRandom:
        """A generator derived from the seed and the tick number, so it has no state to save."""
        return self.stream("")

    def stream(self, name: str) -> PortableRandom:
        """A generator of its own for `name`: draws from one stream never shift another's."""
        if self._streams is None:
            self._streams = {}
        if name not in self._streams:
            self._streams[name] = derive_random(self._engine.seed, self.number, name)
        return self._streams[name]

    def request(self, job: str, value: object = None, actor: object = None) -> int:
        """Asks for a job and returns the request's id. The result comes on a later tick."""
        declared = self._declared(job)
        request_id = self._next_id
        payload = self._engine.encode_request(request_id, declared, value)
        self._add(
            Request(request_id, job, declared.revision, payload, self.number, actor_label(actor))
        )
        self._next_id += 1
        return request_id

    def call(self, job: str, value: object = None, actor: object = None) -> Any:
        """Runs a job's executor now, and returns its value. Raises CallFailed."""
        self._require_open()
        return self._engine.call(self._declared(job), value, actor_label(actor))

    def cancel(self, id: int | None) -> None:
        """Drops a request's answer. It does nothing for None, or if the request is not pending."""
        if id is not None:
            self._add(Cancel(operator.index(id)))

    def mark(self, kind: str, text: str, actor: object = None) -> None:
        """Puts a moment on the timeline. Marks never affect a hash."""
        self._add(Mark(storable(kind, MAX_LABEL), storable(text, MAX_TEXT), actor_label(actor)))

    def end_episode(self, /, **numbers: float) -> None:
        """Makes this tick the last of an episode, with these figures. It never affects a hash."""
        if any(type(effect) is EpisodeEnd for effect in self._effects):
            raise UsageError(f"Tick {self.number} has ended an episode already; end one at most.")
        figures = {storable(name, MAX_LABEL): _figure(name, each) for name, each in numbers.items()}
        self._add(EpisodeEnd(figures))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes back the block's requests, cancels, marks and end of an episode if it raises."""
        length, next_id = len(self._effects), self._next_id
        try:
            yield
        except BaseException:
            del self._effects[length:]
            self._next_id = next_id
            raise

    def _declared(self, job: str) -> Job:
        declared = self._engine.jobs.get(job)
        if declared is None:
            raise UsageError(f"The job {job!r} is not declared; add tickreel.Job({job!r}) to jobs.")
        return declared

    def _add(self, effect: Effect) -> None:
        self._require_open()
        self._effects.append(effect)

    def _require_open(self) -> None:
        if self._engine.open_effects is not self._effects:
            raise UsageError(f"Tick {self.number} is over; use the tick that step() was given.")


def outside_of(tick: Tick) -> tuple[Series, Sequence[Event]]:
    """What an app gets during the tick besides its inputs: its readings, and its calls."""
    return tick._engine.readings or {}, tick._engine.call_events
