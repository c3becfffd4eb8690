"""Runs requested jobs off the tick, and holds their answers for the next one."""

import asyncio
import concurrent.futures
import contextlib
import inspect
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from tickreel.errors import UsageError
from tickreel.live.execution import Execution
from tickreel.live.scheduler import Scheduler, Timer
from tickreel.outside.calls.earlier import EarlierAnswers
from tickreel.sim.calls import call_key, is_result_of, name_of_job
from tickreel.sim.credentials import blank
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.jobs import Answer, Job, Outcome, Request
from tickreel.sim.values import encode, load
from tickreel.sim.values.text import storable

Executor = Callable[[Any], Any]
MAX_ERROR_LENGTH = 1000
_NO_VALUE = encode(None)
_FORKED = "The process was forked while this job was pending; only the parent gets its answer."

logger = logger_named("tickreel")


@dataclass(eq=False)
class _Call:
    """One request on its way through an executor."""

    request: Request
    job: Job
    loop: asyncio.AbstractEventLoop | None
    live_payload: bytes | None = None
    holds_slot: bool = False
    is_executing: bool = False
    has_thread: bool = False
    started_at: float | None = None
    timer: Timer | None = None
    future: concurrent.futures.Future[None] | None = None


def check_executors(executors: Mapping[str, Executor], jobs: Collection[str]) -> None:
    if not isinstance(executors, Mapping):
        raise UsageError("executors must be a dict of a function for each job's name.")
    for name, executor in executors.items():
        if not callable(executor):
            raise UsageError(f"The executor of job {name!r} is not a function.")
    # Either alone is sound: config may leave a job out, and a run may never ask for one.
    unknown = [repr(name) for name in executors if name not in jobs]
    unserved = [repr(name) for name in jobs if name not in executors]
    if unknown and unserved:
        raise UsageError(
            f"executors has {', '.join(unknown)}, for which the program declares no job, and "
            f"lacks {', '.join(unserved)}; use the job's name as the key."
        )


class ExecutorPool:
    """The executors of one run, with their queues and their waiting answers.

    `on_answer` is called with `lock` held, on whichever thread the answer arrived. A call has one
    of its job's slots until it is answered. An executor that goes on after that is overdue, and
    still counts towards `concurrency`. A call that has a slot and waits for one of those to end is
    blocked; it can time out, so executors that hang never make `wait` hang.
    """

    def __init__(
        self,
        executors: Mapping[str, Executor],
        scheduler: Scheduler,
        lock: "threading.RLock",
        on_answer: Callable[[Answer], None],
    ) -> None:
        self.ready: dict[int, Answer] = {}
        self.mask = Mask()
        self.earlier = EarlierAnswers()
        self.reused = 0
        self._executors = dict(executors)
        self._scheduler = scheduler
        self._changed = threading.Condition(lock)
        self._on_answer = on_answer
        self._due = 1
        self._unanswered: dict[int, _Call] = {}
        self._queues: defaultdict[str, deque[_Call]] = defaultdict(deque)
        self._running: Counter[str] = Counter()
        self._overdue: Counter[str] = Counter()
        self._blocked: defaultdict[str, list[_Call]] = defaultdict(list)
        self._filling = False
        self._idle_signals: list[concurrent.futures.Future[None]] = []

    def add(self, executors: Mapping[str, Executor]) -> None:
        with self._changed:
            self._executors.update(executors)

    def collect(self, number: int) -> list[Answer]:
        """The answers for tick `number`, in id order. Any that arrive from now on miss it."""
        with self._changed:
            answers = [self.ready[request_id] for request_id in sorted(self.ready)]
            self.ready.clear()
            self._due = number + 1
        return answers

    def start(
        self,
        requests: Iterable[Request],
        jobs: Mapping[str, Job],
        tick: int,
        live_payloads: Mapping[int, bytes] = {},
    ) -> None:
        """Starts the requests that are pending after tick `tick`."""
        loop = _running_loop()
        with self._changed:
            self._due = tick + 1
            for request in requests:
                call = _Call(request, jobs[request.job], loop, live_payloads.get(request.id))
                self._unanswered[request.id] = call
                if not self._reuse(call):
                    self._queues[request.job].append(call)
            self._fill_slots()

    def _reuse(self, call: _Call) -> bool:
        name = name_of_job(call.job.name, call.job.revision)
        fits = partial(is_result_of, call.job, self.mask)
        if (replies := self.earlier.take(call_key(name, call.request.payload), 0, fits)) is None:
            return False
        self.reused += 1
        self._finish(call, "ok", replies[0][1].value)
        return True

    def call_now(self, job: Job, payload: bytes) -> tuple[Outcome, bytes, str | None]:
        """Runs one request in a pool of its own, and waits for its answer."""
        pool = ExecutorPool(self._executors, self._scheduler, threading.RLock(), lambda _: None)
        pool.mask = self.mask
        with pool._changed:
            # Not on the caller's loop, which stands still meanwhile.
            call = pool._unanswered[0] = _Call(
                Request(0, job.name, job.revision, payload, 0), job, None
            )
            pool._queues[job.name].append(call)
            pool._fill_slots()
        pool.wait()
        answer = pool.ready[0]
        return answer.outcome, answer.value, answer.error

    def cancel(self, request_ids: Iterable[int]) -> None:
        with self._changed:
            for request_id in request_ids:
                self.ready.pop(request_id, None)
                if call := self._unanswered.get(request_id):
                    self._drop(call)
                    # A thread cannot be stopped, so it keeps its slot until it ends or times out.
                    if call.future is not None or call in self._blocked[call.job.name]:
                        self._release(call)
            self._fill_slots()

    def drain(self, seconds: float) -> None:
        """Starts no more executors, and waits a while for those that run on other threads."""
        loop = _running_loop()

        def can_answer(call: _Call) -> bool:
            if call.future is None or call.loop is None:
                return call.has_thread
            return call.loop is not loop and (call.has_thread or call.loop.is_running())

        with self._changed:
            if not self._filling:  # or else this is a signal handler that has interrupted the pool
                self._drop_unstarted()
                calls = self._unanswered.values()
                self._changed.wait_for(lambda: not any(map(can_answer, calls)), seconds)

    async def drain_async(self, seconds: float) -> None:
        with self._changed:
            self._drop_unstarted()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.wait_async(), seconds)

    def running(self) -> list[Request]:
        """The requests whose executors have started and not answered."""
        with self._changed:
            calls = self._unanswered.values()
            return [call.request for call in calls if call.is_executing or call.has_thread]

    def close(self) -> None:
        with self._changed:
            self._drop_unstarted()
            for call in list(self._unanswered.values()):
                self._drop(call)
                self._release(call)

    def after_fork(self, lock: "threading.RLock") -> None:
        """Fails the calls that the parent runs. Asking again would pay for each one twice."""
        calls = list(self._unanswered.values())
        self._changed, self._filling = threading.Condition(lock), False
        for inherited in self._queues, self._running, self._overdue, self._blocked:
            inherited.clear()
        self._idle_signals.clear()
        for call in calls:
            call.holds_slot, call.is_executing, call.started_at = False, False, None
            self._finish(call, "failed", error=_FORKED)

    def wait(self) -> None:
        loop = _running_loop()
        with self._changed:
            for call in self._unanswered.values():
                if loop is not None and call.loop is loop and self._is_async(call):
                    raise UsageError(
                        "run.wait() would block the loop that the executors run on; "
                        "use `await run.wait_async()`."
                    )
            self._changed.wait_for(lambda: not self._unanswered)

    async def wait_async(self) -> None:
        idle: concurrent.futures.Future[None] = concurrent.futures.Future()
        with self._changed:
            if not self._unanswered:
                return
            self._idle_signals.append(idle)
        await asyncio.wrap_future(idle)

    def _is_async(self, call: _Call) -> bool:
        executor = self._executors.get(call.job.name)
        return call.future is not None or inspect.iscoroutinefunction(executor)

    def _fill_slots(self) -> None:
        if self._filling:
            return  # an executor answered on this very thread, and the loop below goes on
        self._filling = True
        try:
            for name, queue in self._queues.items():
                blocked = self._blocked[name]
                while True:
                    started = self._running[name] - len(blocked) + self._overdue[name]
                    if blocked and started < blocked[0].job.concurrency:
                        self._launch(blocked.pop(0))
                    elif queue and self._running[name] < queue[0].job.concurrency:
                        self._give_slot(queue.popleft(), started)
                    else:
                        break
        finally:
            self._filling = False

    def _drop_unstarted(self) -> None:
        for waiting in (*self._queues.values(), *self._blocked.values()):
            calls = list(waiting)
            waiting.clear()  # in place, as a signal handler may be inside `_fill_slots`
            for call in calls:
                self._drop(call)
                self._release(call)

    def _give_slot(self, call: _Call, started: int) -> None:
        if call.request.id not in self._unanswered:
            return
        call.holds_slot = True
        self._running[call.job.name] += 1
        if started < call.job.concurrency:
            self._launch(call)
            return
        self._blocked[call.job.name].append(call)
        if call.job.timeout is not None:
            call.timer = self._scheduler.later(call.job.timeout, partial(self._give_up, call))

    def _give_up(self, call: _Call) -> None:
        with self._changed:
            if call in self._blocked[call.job.name]:
                self._finish(call, "timed_out")

    def _launch(self, call: _Call) -> None:
        if call.timer is not None:
            call.timer.cancel()
        executor = self._executors.get(call.job.name)
        if executor is None:
            problem = f"No executor was given for job {call.job.name!r}."
            logger.warning(problem)
            self._finish(call, "failed", error=problem)
            return
        payload = self.mask.reveal(call.live_payload or call.request.payload)
        ask = partial(executor, load(payload, "request"))
        if self._is_async(call):
            self._submit(call, ask)
        else:
            work = partial(self._execution(call).run, ask, partial(self._submit, call))
            call.has_thread = self._scheduler.spawn(work) is not None

    def _execution(self, call: _Call) -> Execution:
        return Execution(
            call.job,
            executing=partial(self._executing, call),
            succeed=lambda value: self._finish(call, "ok", self.mask.hide(value)),
            fail=lambda text: self._finish(call, "failed", error=text),
        )

    def _submit(self, call: _Call, ask: Callable[[], Awaitable[Any]]) -> None:
        def fail_if_cancelled(future: concurrent.futures.Future[None]) -> None:
            if future.cancelled():
                self._finish(call, "failed", error="The executor's task was cancelled.")

        if call.loop is None or call.loop.is_closed():
            call.loop, call.has_thread = self._scheduler.loop(), True
        work = self._execution(call).run_async(ask)
        call.future = asyncio.run_coroutine_threadsafe(work, call.loop)
        call.future.add_done_callback(fail_if_cancelled)

    @contextlib.contextmanager
    def _executing(self, call: _Call) -> Iterator[None]:
        with self._changed:
            call.is_executing = True
            if not call.holds_slot:
                self._overdue[call.job.name] += 1
            elif call.started_at is None:
                call.started_at = time.monotonic()
                if call.job.timeout is not None:
                    time_out = partial(self._finish, call, "timed_out")
                    call.timer = self._scheduler.later(call.job.timeout, time_out)
        try:
            yield
        finally:
            with self._changed:
                if call.is_executing and not call.holds_slot:
                    self._overdue[call.job.name] -= 1
                    self._fill_slots()
                call.is_executing = False

    def _finish(
        self, call: _Call, outcome: Outcome, value: bytes = _NO_VALUE, error: str | None = None
    ) -> None:
        request, timeout = call.request, call.job.timeout
        seconds = 0.0 if call.started_at is None else time.monotonic() - call.started_at
        if timeout is not None and seconds > timeout:
            outcome, value, error = "timed_out", _NO_VALUE, None
        with self._changed:
            if request.id in self._unanswered:
                answer = Answer(
                    id=request.id,
                    job=request.job,
                    revision=request.revision,
                    payload_hash=request.payload_hash(),
                    due=self._due,
                    outcome=outcome,
                    value=value,
                    error=None if error is None else storable(blank(error), MAX_ERROR_LENGTH),
                    seconds=seconds,
                )
                self.ready[request.id] = answer
                self._on_answer(answer)
                self._drop(call)
            self._release(call)
            self._fill_slots()

    def _drop(self, call: _Call) -> None:
        """Stops waiting for a call."""
        self._unanswered.pop(call.request.id, None)
        self._changed.notify_all()
        if self._unanswered:
            return
        while self._idle_signals:
            signal = self._idle_signals.pop()
            if signal.set_running_or_notify_cancel():
                signal.set_result(None)

    def _release(self, call: _Call) -> None:
        """Frees a call's slot, and stops its timer and its task."""
        if not call.holds_slot:
            return
        call.holds_slot = False
        self._running[call.job.name] -= 1
        self._overdue[call.job.name] += call.is_executing
        if call in self._blocked[call.job.name]:
            self._blocked[call.job.name].remove(call)
        if call.timer is not None:
            call.timer.cancel()
        if call.future is not None:
            call.future.cancel()


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
