"""A run that tells a journal all that it does, so that it can go on in another process."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import msgspec

from tickreel.live.executors import Executor
from tickreel.live.run import Run
from tickreel.reel.records import Crash, Header
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Answer, Request
from tickreel.sim.simulation import Program
from tickreel.sim.values import encode


class TickRecord(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    digest: bytes
    inputs: bytes
    delivered: list[int] = []
    requests: list[Request] = []
    cancels: list[int] = []


class Standing(msgspec.Struct, frozen=True, array_like=True):
    """A checkpoint with its state, and the answers that wait for the next tick."""

    checkpoint: Checkpoint
    waiting: list[Answer]


Tell = Callable[[TickRecord | Answer | Crash], None]


class JournaledRun(Run[Any]):
    """`tell` is only called from `step` and `pass_on_answers`, in the order of a reel.

    Made from a `start`, it has the state of that, migrated if the config is another. It asks for
    no job before `ask_again`.
    """

    def __init__(
        self,
        program: Program,
        *,
        config: Mapping[str, Any],
        seed: int,
        executors: Mapping[str, Executor],
        tell: Tell,
        start: Standing | None,
    ) -> None:
        super().__init__(program, config=config, seed=seed, executors=executors)
        self._tell = tell
        self._arrived: list[Answer] = []
        if start is not None and start.checkpoint.tick > 0:
            self._go_on_from(start)

    @property
    def header(self) -> Header:
        return self._settings.header(self._engine)

    @property
    def pending(self) -> frozenset[int]:
        return frozenset(self._engine.pending)

    @property
    def last_changes(self) -> Any:
        return self._engine.last_changes

    def ask_again(self) -> None:
        """For the pending jobs that have no answer."""
        engine = self._engine
        engine.ask(each for each in engine.pending.values() if each.id not in self._pool.ready)
        self._finish_tick()

    def step(self, inputs: Iterable[Any] = (), dt: float | None = None) -> Any:
        inputs, engine = list(inputs), self._engine
        # With the lock, no answer comes between a tick and its record.
        with self._lock:
            self.pass_on_answers()
            delivered = sorted(self._pool.ready)
            returned = super().step(inputs)
            jobs = delivered, list(engine.requests), list(engine.cancels)
            self._tell(TickRecord(engine.digest(engine.has_changes), encode(inputs), *jobs))
            self.pass_on_answers()
        return returned

    def pass_on_answers(self) -> None:
        with self._lock:
            for answer in self._arrived:
                self._tell(answer)
            self._arrived.clear()

    def standing(self) -> Standing:
        with self._lock:
            self.pass_on_answers()
            return Standing(self._engine.checkpoint(), list(self._pool.ready.values()))

    def _go_on_from(self, start: Standing) -> None:
        engine = self._engine
        engine.restore(start.checkpoint)
        for request in start.checkpoint.pending:
            job = engine.jobs.get(request.job)
            if job is None or job.revision != request.revision:
                del engine.pending[request.id]
        for answer in start.waiting:
            if engine.result_for(answer) is not None:
                self._pool.ready[answer.id] = msgspec.structs.replace(answer, due=self.tick + 1)

    def _record_answer(self, answer: Answer) -> None:
        self._arrived.append(answer)

    def _record_crash(
        self, error: BaseException, inputs: bytes, dt: float | None, delivered: Sequence[int]
    ) -> None:
        details = crash_type(error), crash_traceback(error)
        self._tell(Crash(self.tick + 1, inputs, dt, list(delivered), *details))
