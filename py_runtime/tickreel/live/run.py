"""A program running forward, with or without a reel."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from tickreel.calls import install as install_calls
from tickreel.errors import UsageError, WriteFailed
from tickreel.live.answers import read_answers
from tickreel.live.closing import CLOSED, ClosableRun
from tickreel.live.executors import Executor, ExecutorPool, check_executors
from tickreel.live.forks import reset_after_fork
from tickreel.live.recorder import Recorder
from tickreel.live.restoring import (
    RECONFIGURING,
    require_carried_over,
    require_complete_restore,
    sparing_shared_state,
)
from tickreel.live.scheduler import DEFAULT_SCHEDULER, Scheduler
from tickreel.live.settings import RunSettings, checked_settings
from tickreel.live.step_arguments import as_list, checked_dt
from tickreel.outside.calls.live import LiveCalls
from tickreel.programs.classes import HasStep, check_step_ran, describe
from tickreel.programs.environments.program import makes_environments
from tickreel.programs.loading import refuse_while_loading
from tickreel.reel.records import Detail
from tickreel.sim.credentials.stand_ins import hidden_in
from tickreel.sim.engine import Engine
from tickreel.sim.jobs import Answer, Job, Outcome, Request, Result
from tickreel.sim.tick import Mark
from tickreel.sim.values import encode, encode_for_storage

Sim = TypeVar("Sim", bound=HasStep)

_NO_INPUTS = encode([])
_STEPPING = "A step is still running, or was interrupted; do this between steps."
_FAILED = "The last step raised, so the run cannot go on; start a new one."
_NO_TICK = "{}.step() has no way to get inputs; write step(self, tick), and read tick.inputs."
_NO_CLASS = "A program is a class of your own; to record an environment, use tickreel.gym.Record."


class Run(ClosableRun, Generic[Sim]):
    """A program that runs live, with its jobs. Only `note` is safe from another thread."""

    def __init__(
        self,
        program: type[Sim],
        *,
        config: Mapping[str, Any] | None = None,
        seed: int = 0,
        rate: float = 30,
        executors: Mapping[str, Executor] | None = None,
        checkpoint_every: int = 450,
        detail: Detail = "digests",
        scheduler: Scheduler = DEFAULT_SCHEDULER,
        answers_from: str | os.PathLike[str] | None = None,
    ) -> None:
        if makes_environments(program):
            raise UsageError(_NO_CLASS)
        settings = checked_settings(describe(program), config, seed, rate, checkpoint_every, detail)
        self._earlier, self._tells_of_answers = read_answers(answers_from), bool(answers_from)
        self._calls = self._new_calls()
        engine = settings.start(calls=self._calls)
        check_executors(executors or {}, engine.jobs)
        self._set_up(executors, scheduler, threading.RLock())
        self._go_on_with(engine, settings)

    def _new_calls(self) -> LiveCalls | None:
        """None for a run whose reels cannot hold calls."""
        install_calls()
        return LiveCalls(self._earlier)

    def _set_up(
        self,
        executors: Mapping[str, Executor] | None,
        scheduler: Scheduler,
        lock: "threading.RLock",
        recorder: Recorder | None = None,
    ) -> None:
        self._scheduler = scheduler
        pool = ExecutorPool(executors or {}, scheduler, lock, self._record_answer)
        pool.earlier = self._earlier
        super().__init__(pool, lock, recorder)
        self._asked: list[Request] = []
        self._declared: Mapping[str, Job] = {}
        reset_after_fork(self)

    def _go_on_with(
        self, engine: Engine, settings: RunSettings, waiting: Iterable[Answer] = ()
    ) -> None:
        """The one way to run an engine live: a new one, a restored one, or one that has replayed.

        Pending jobs carry on unless their declaration changed. Answers that were `waiting` are
        delivered on the next step, and `_ask_unanswered` asks for the others.
        """
        kept = {id: each for id, each in engine.pending.items() if self._still_fits(each, engine)}
        self._pool.cancel([id for id in engine.pending if id not in kept])
        engine.set_pending(kept.values())
        for answer in waiting:
            if engine.result_for(answer) is not None:
                self._pool.ready[answer.id] = msgspec.structs.replace(answer, due=engine.number + 1)
        engine.dispatch, engine.guard.is_live = self._asked.append, True
        engine.guard.calls, engine.execute = self._calls, self._execute
        if self._calls is not None:
            self._calls.tick = engine.number + 1
            self._calls.step_aside()
        self._pool.mask, self._declared = engine.mask, engine.jobs
        self._settings, self._engine = settings, engine
        self.sim: Sim = engine.sim

    def _execute(self, job: Job, payload: bytes) -> tuple[Outcome, bytes, str | None]:
        self._engine.executor_calls += 1
        return self._pool.call_now(job, payload)

    def _still_fits(self, request: Request, engine: Engine) -> bool:
        """Whether an answer that an executor is working on would be one for this engine's job."""
        job = engine.jobs.get(request.job)
        if job is None or job.revision != request.revision:
            return False
        return bool(self._declared.get(job.name, job).result == job.result)

    @property
    def tick(self) -> int:
        """The number of the last finished tick."""
        return self._engine.number

    @property
    def executor_calls(self) -> int:
        return self._engine.executor_calls - self._pool.reused

    @property
    def answers_reused(self) -> int:
        """How many jobs and calls have had their answer from an earlier reel."""
        return self._earlier.reused

    @property
    def answers_paid(self) -> int:
        return self._earlier.paid

    @property
    def jobs_pending(self) -> int:
        """How many requests have been neither delivered nor cancelled."""
        return len(self._engine.pending)

    @property
    def marks(self) -> Sequence[Mark]:
        """Those of the last tick, each with `kind`, `text` and `actor`."""
        return self._engine.marks

    @property
    def recording(self) -> bool:
        return self._recorder is not None

    def step(self, inputs: Iterable[Any] = (), dt: float | None = None) -> Any:
        """Runs one tick with these inputs, and returns what the program's `step` returned."""
        if type(inputs) is not list:
            inputs = as_list(inputs)
        encoded = _NO_INPUTS
        copied: list[Any] = []
        if inputs:
            engine = self._engine
            if not engine.program.takes_inputs:
                raise UsageError(_NO_TICK.format(engine.program.definition.__name__))
            encoded, copied = encode_for_storage(inputs, "inputs")
            if engine.mask.stand_ins:
                encoded = engine.mask.hide(encoded)
        return self._step(encoded, copied, None if dt is None else checked_dt(dt))

    def _step(self, encoded: bytes, copied: list[Any], dt: float | None) -> Any:
        if self._refusal is not None:
            raise UsageError(self._refusal)
        engine, recorder = self._engine, self._recorder
        if recorder is not None and recorder.writer.is_full:
            raise self._cut(recorder)

        self._refusal = _STEPPING
        results = self._collect() if engine.pending else ()
        delivered = [result.id for result in results] if results else ()
        try:
            if recorder is not None:
                recorder.begin_tick(encoded, dt, delivered)
            returned = engine.step(copied, results, dt)
        except BaseException as error:
            self._refusal = _FAILED
            self._record_crash(error, encoded, dt, delivered)
            raise
        try:
            if returned is not None:
                check_step_ran(self._settings.program, returned)
            if recorder is not None:
                recorder.add_tick(encoded, dt, delivered)
        except WriteFailed:
            with contextlib.suppress(Exception):
                self._seal("abandoned")
            self._finish_tick()  # the run itself is sound, and may go on without a reel
            raise
        except BaseException as error:
            self._refusal = _FAILED
            self._end_with(error)
            raise
        if engine.has_effects:
            self._finish_tick()
        elif self._refusal is _STEPPING:
            self._refusal = None
        return returned

    def wait(self) -> None:
        """Returns when the pending jobs have answered, so that the next step delivers them."""
        self._pool.wait()

    async def wait_async(self) -> None:
        """`wait`, for a caller that runs an event loop."""
        await self._pool.wait_async()

    def start_recording(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Starts a reel whose baseline is the present tick."""
        refuse_while_loading()
        if self._refusal is not None:
            raise UsageError(self._refusal)
        if self._recorder is not None:
            raise UsageError(f"The run is already recording to {self._recorder.writer.file.path}.")
        program = self._settings.program
        if self.tick > 0 and not program.can_restore:
            raise UsageError(
                f"A reel that starts at tick {self.tick:,} has to be restored; add restore(state) "
                f"to {program.definition.__name__}, or start recording before the first step."
            )
        if self.tick > 0:
            self._engine.forget_state()
            attempt = f"A reel that starts at tick {self.tick:,}"
            require_complete_restore(self._engine, self._settings, attempt)
        with self._lock:
            self._earlier_error = sys.exception()
            self._recorder = Recorder(
                self._engine,
                self._settings.header(self._engine),
                Path(path),
                replace=replace,
                scheduler=self._scheduler,
                lock=self._lock,
            )
            for answer in self._pool.ready.values():
                self._record_answer(answer)
            if self._calls is not None:
                self._recorder.follow(self._calls)

    def reconfigure(
        self,
        config: Mapping[str, Any],
        program: type[Sim] | None = None,
        *,
        executors: Mapping[str, Executor] | None = None,
    ) -> None:
        """Goes on with a new instance, which is restored from the present state.

        Pending jobs carry on, unless their job is gone or has another revision or type.
        `executors` join those that the run has. If this raises, the run is as it was.
        """
        if self._refusal is not None:
            raise UsageError(self._refusal)
        if self._recorder is not None:
            raise UsageError("A reel has one config; call stop_recording() first.")
        _, _, seed, rate, checkpoint_every, detail = self._settings
        chosen = describe(program or self._settings.program)
        if not chosen.can_restore:
            raise UsageError(
                f"The state has to be restored; add restore(state) to {chosen.definition.__name__}."
            )
        settings = checked_settings(chosen, config, seed, rate, checkpoint_every, detail)
        before = self._engine
        checkpoint = before.checkpoint_to_go_on() if before.number > 0 else None
        with (
            sparing_shared_state(self._settings, RECONFIGURING)
            if checkpoint
            else contextlib.nullcontext()
        ):
            if (calls := self._new_calls()) is not None:
                calls.secrets |= before.mask.of_calls
            engine = settings.start(before.mask, calls)
            check_executors(executors or {}, engine.jobs)
            if checkpoint is not None:
                engine.restore(checkpoint)
                require_carried_over(before, self._settings, engine)
        engine.executor_calls, self._calls = before.executor_calls, calls
        self._go_on_with(engine, settings)
        self._pool.add(executors or {})

    def _after_fork(self) -> None:
        """The child may step its copy of the run, but the reel stays the parent's."""
        self._recorder, self._lock = None, threading.RLock()
        self._pool.after_fork(self._lock)

    def _collect(self) -> list[Result]:
        results = []
        for answer in self._pool.collect(self.tick + 1):
            result = self._engine.result_for(answer)
            assert result is not None, "the pool checked this answer when it arrived"
            results.append(result)
        return results

    def _ask_unanswered(self) -> None:
        engine = self._engine
        engine.ask(each for each in engine.pending.values() if each.id not in self._pool.ready)
        self._finish_tick()

    def _finish_tick(self) -> None:
        if self._refusal is CLOSED:
            return  # during the step, by a signal handler or the program itself
        engine = self._engine
        if engine.cancels:
            self._pool.cancel(engine.cancels)
        if self._asked:
            self._pool.start(self._asked, engine.jobs, engine.number, engine.live_payloads)
            self._asked.clear()
        if self._refusal is _STEPPING:
            self._refusal = None

    def _record_answer(self, answer: Answer) -> None:
        if self._recorder is not None:
            value = hidden_in(self._engine.mask.of_calls, answer.value)
            self._recorder.add_answer(msgspec.structs.replace(answer, value=value))


def record(
    program: type[Sim],
    path: str | os.PathLike[str],
    *,
    config: Mapping[str, Any] | None = None,
    seed: int = 0,
    rate: float = 30,
    executors: Mapping[str, Executor] | None = None,
    replace: bool = False,
    checkpoint_every: int = 450,
    detail: Detail = "digests",
    scheduler: Scheduler = DEFAULT_SCHEDULER,
    answers_from: str | os.PathLike[str] | None = None,
) -> Run[Sim]:
    """Starts `program(**config)` and records it to `path`. Use the run in a `with` block.

    A job or call whose request is in the reel `answers_from` gets that reel's answer.
    """
    refuse_while_loading()
    run = Run(
        program,
        config=config,
        seed=seed,
        rate=rate,
        executors=executors,
        checkpoint_every=checkpoint_every,
        detail=detail,
        scheduler=scheduler,
        answers_from=answers_from,
    )
    run.start_recording(path, replace=replace)
    return run
