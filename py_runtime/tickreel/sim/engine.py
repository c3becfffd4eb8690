"""The one step function. Live play, verification and seeking all advance a program through it."""

import copy
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from tickreel.errors import BadValue
from tickreel.outside.calls.events import Event
from tickreel.outside.generators import GlobalGenerators
from tickreel.outside.guard import Guard
from tickreel.outside.random import program_source, seeded
from tickreel.outside.readings import Series
from tickreel.sim.calls import Execute, call_job
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.hashes import Checkpoint, encode_changes, hash_with, tick_digest
from tickreel.sim.jobs import Answer, Job, Request, Result, encode_payload, load_payload
from tickreel.sim.pending import PendingHasher
from tickreel.sim.program import Program
from tickreel.sim.progress import beat
from tickreel.sim.random import derive_random, derive_seed
from tickreel.sim.tick import Cancel, Effect, EpisodeEnd, Mark, Tick
from tickreel.sim.values import encode, load
from tickreel.sim.values.encoding import ENCODER, format_of
from tickreel.sim.values.instances import InstanceEncoder
from tickreel.sim.values.packing import Encoder

GLOBAL_STREAM = "tickreel.global_random"


class Engine:
    """A program's instance with its tick number and pending jobs.

    `requests`, `cancels` and `marks` are those of the last finished tick. A step that raises
    changes none of the engine's own fields. All that is encoded has the stand-ins of `mask`, and
    all that the program gets has the credentials. Unless `guard` is a live one, the program's
    outside calls are stopped, and raise OutsideCall.
    """

    def __init__(
        self,
        program: Program,
        *,
        config: bytes,
        seed: int,
        rate: float,
        encoder: Encoder = ENCODER,
        mask: Mask | None = None,
        guard: Guard | None = None,
    ) -> None:
        self.encoder = encoder
        self.mask = mask or Mask()
        self.program = program
        self.guard = guard or Guard(program.definition)
        self.seed = seed
        self.number = 0
        self.next_id = 1
        self.set_pending(())
        self.executor_calls = 0
        self.has_effects = False  # whether the last tick got results, or has any of the next four
        self.requests: Sequence[Request] = ()
        self.cancels: Sequence[int] = ()
        self.marks: Sequence[Mark] = ()
        self.episode: dict[str, float] | None = None  # its figures, if the last tick ended one
        # An app's, for the tick that runs or has last run. A class's calls are with its guard.
        self.readings: Series | None = None
        self.call_events: Sequence[Event] = ()
        self.first_calls: Sequence[Event] = ()  # in a replay, those of `__init__`
        self.open_effects: list[Effect] | None = None
        self._dt = 1 / rate
        self.dispatch: Callable[[Request], None] | None = None
        self.execute: Execute | None = None
        # The last tick's requests by id, with the credentials of calls, which executors need.
        self.live_payloads: dict[int, bytes] = {}
        self.on_request: Callable[[int, Job, object], None] | None = None
        self._generators = GlobalGenerators(seed) if program.is_seeded_once else None
        self._global_random = program_source() if program.uses_global_random else None
        self._instance_encoder = (
            InstanceEncoder(program.definition, program.name) if program.state_is_instance else None
        )
        self._state: bytes | None = None
        self.last_changes: Any = None

        self.config = config
        arguments, random = program.arguments(config, seed), derive_random(seed, 0)
        with self._seeded(0):
            self.sim: Any = self.guard.run(program.build, arguments, random)
        if self.guard.calls is not None:
            self.mask.of_calls = self.guard.calls.secrets
        self.jobs = self.guard.run(program.jobs, self.sim)
        self._changes = program.optional(self.sim, "changes")
        self.has_changes = self._changes is not None

    @cached_property
    def draw(self) -> Callable[..., Any] | None:
        return self.program.optional(self.sim, "draw")

    @property
    def left_out(self) -> dict[str, str]:
        """Why each path of the state is in no hash, as far as states have been asked for."""
        encoder = self._instance_encoder
        return self.program.left_out(self.sim) if encoder is None else encoder.left_out

    def copy(self) -> "Engine | None":
        """A replaying engine with a copy of the instance. Only digests show whether it is alike."""
        sim = self.guard.look(self.program.copy, self.sim)
        if sim is None or self.has_changes:
            return None
        other = copy.copy(self)
        vars(other).pop("draw", None)
        other.sim, other.guard = sim, Guard(self.program.definition)
        other.set_pending(self.pending.values())
        other._state = None
        if self._generators is not None:
            other._generators = GlobalGenerators(self.seed)
            other._generators.state = copy.deepcopy(self._generators.state)
        weakref.finalize(other, self.program.release, sim).atexit = False
        return other

    def restore(self, checkpoint: Checkpoint) -> None:
        assert checkpoint.state is not None
        with self._seeded(checkpoint.tick):
            state = load(self.mask.reveal(checkpoint.state), "state")
            self.guard.run(self.program.restore, self.sim, state)
        if self._generators is not None and checkpoint.generators is not None:
            self._generators.state = load(checkpoint.generators)
        self.number = checkpoint.tick
        self.next_id = checkpoint.next_id
        self.set_pending(checkpoint.pending)
        self._state = None

    def set_pending(self, requests: Iterable[Request]) -> None:
        """The only way to change `pending` from outside, since its hash is kept up to date."""
        self._pending = {request.id: request for request in requests}
        self.pending: Mapping[int, Request] = self._pending
        self._hasher = PendingHasher()

    def result_for(self, answer: Answer) -> Result | None:
        """What `step` gets for `answer`; None unless it fits a pending request and its type."""
        request = self.pending.get(answer.id)
        job = self.jobs.get(answer.job)
        if request is None or job is None:
            return None
        if not answer.is_for(request) or answer.revision != job.revision:
            return None
        if answer.outcome != "ok":
            return Result(answer.id, answer.job, answer.outcome, error=answer.error)
        value = self.mask.reveal(answer.value)
        try:
            return Result(answer.id, answer.job, "ok", load_payload(job, "result", value))
        except BadValue:
            return None

    def encode_request(self, id: int, job: Job, value: object) -> bytes:
        if self.on_request is not None:
            self.on_request(id, job, value)
        return encode_payload(job, "request", value, self.encoder)

    def call(self, job: Job, value: object, actor: str | None) -> Any:
        payload = self.mask.hide(encode_payload(job, "request", value, self.encoder))
        return call_job(job, payload, actor, self.mask, self.execute)

    def step(self, inputs: list[Any], results: Sequence[Result], dt: float | None) -> Any:
        """Runs the next tick and returns what the program's `step` returned."""
        beat()
        number = self.number + 1
        effects: list[Effect] = []
        tick = Tick(self, number, self._dt if dt is None else dt, inputs, [*results], effects)
        self.open_effects = effects
        if (calls := self.guard.calls) is not None:
            calls.begin_step()
            self.mask.of_calls = calls.secrets
        try:
            if self._global_random:
                with self._seeded(number):
                    returned = self.guard.run(self.program.step, self.sim, tick)
            else:
                returned = self.guard.run(self.program.step, self.sim, tick)
        finally:
            self.open_effects = None
        if calls is not None:
            calls.end_tick()
        if self._changes is not None:
            # Asked on every tick, hashed or not, because a program may clear its log when asked.
            self.last_changes = self.guard.run(self._changes)
            if self.mask.stand_ins or self.mask.of_calls:
                self.last_changes = self.mask.hide_in_changes(self.last_changes)

        self._state = None
        self.number = number
        if results or effects or self.has_effects:
            self._settle(results, effects)
        return returned

    def ask(self, requests: Iterable[Request]) -> None:
        """Hands those that are pending to their executors. Replay has no `dispatch`."""
        for request in requests:
            if self.dispatch is not None and request.id in self.pending:
                self.executor_calls += 1
                self.dispatch(request)

    def state(self) -> bytes:
        """The encoded snapshot after the last finished tick."""
        if self._state is None:
            self._state = self.encoded(self.guard.run(self.program.state, self.sim))
        return self._state

    def shown(self) -> bytes:
        """What people are shown and compare: the encoded state, or an app's variables."""
        variables = self.program.variables(self.sim)
        return self.state() if variables is None else variables

    def digest(self, from_changes: bool) -> bytes:
        return tick_digest(self.covered(from_changes), self.requests, self.cancels)

    def covered(self, from_changes: bool) -> bytes:
        """What the last tick's digest covers of the state."""
        return encode_changes(self.last_changes, self.encoder) if from_changes else self.state()

    def hash(self) -> bytes:
        """That of `checkpoint()`, which takes longer if many jobs are pending."""
        jobs = self._hasher.covered(self.pending, self.next_id, format_of(self.encoder))
        return hash_with(self.state(), jobs)

    def checkpoint(self, *, hash_only: bool = False) -> Checkpoint:
        if hash_only:
            return Checkpoint(self.number, self.hash(), self.next_id)
        state, pending = self.state(), list(self.pending.values())
        generators = None
        if self._generators is not None and self.program.can_restore:
            generators = encode(self._generators.state)
        return Checkpoint(self.number, self.hash(), self.next_id, pending, state, generators)

    def checkpoint_to_go_on(self) -> Checkpoint:
        """For a live instance, which needs the tokens that its calls were handed. Never stored."""
        of_calls, self.mask.of_calls, self._state = self.mask.of_calls, {}, None
        try:
            return self.checkpoint()
        finally:
            self.mask.of_calls, self._state = of_calls, None

    def forget_state(self) -> None:
        """Has the next `state()` ask the program, in case it was changed between ticks."""
        self._state = None

    def snapshot(self) -> Any:
        """The live state, for whoever only shows it. It has no part in a verdict."""
        return self.guard.look(self.program.state, self.sim)

    @property
    def knows_state(self) -> bool:
        """Whether `state()` can answer without asking the program."""
        return self._state is not None

    def encoded(self, snapshot: object) -> bytes:
        if self._instance_encoder is None:
            data = self.encoder.encode(snapshot, "state")
        else:
            data = self._instance_encoder.encode(snapshot)
        mask = self.mask
        return mask.hide_in_state(data) if mask.stand_ins or mask.of_calls else data

    def _settle(self, results: Sequence[Result], effects: list[Effect]) -> None:
        for result in results:
            del self._pending[result.id]
        requests, cancels, marks = [], [], []
        self.has_effects, self.episode = bool(results or effects), None
        self.live_payloads = {}
        for effect in effects:
            if isinstance(effect, Request):
                request = replace(effect, payload=self.mask.hide_in_state(effect.payload))
                if self.mask.of_calls:
                    self.live_payloads[request.id] = effect.payload
                self._pending[request.id] = request
                requests.append(request)
            elif isinstance(effect, Cancel):
                if cancelled := self._pending.pop(effect.id, None):
                    cancels.append(cancelled.id)
            elif isinstance(effect, EpisodeEnd):
                self.episode = effect.numbers
            else:
                marks.append(effect)
        self.requests, self.cancels, self.marks = requests or (), cancels or (), marks or ()
        self._hasher.note(cancels)
        self._hasher.note(each.id for changed in (results, requests) for each in changed)
        self.next_id += len(requests)
        self.ask(requests)

    def _seeded(self, number: int) -> AbstractContextManager[None]:
        if self._generators is not None:
            return self._generators.in_use()
        if not self._global_random:
            return nullcontext()
        return seeded(self._global_random, derive_seed(self.seed, number, GLOBAL_STREAM))
