"""Calls that are really made or answered from an earlier reel, and noted as they end."""

import asyncio
import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator
from time import monotonic

from tickreel.outside.calls.earlier import EarlierAnswers, Fits, Replies
from tickreel.outside.calls.events import Answered, Arrived, Asked, Event, Reply, Settings, Woke
from tickreel.outside.calls.turns import (
    IS_OUTSIDE,
    AsyncFetch,
    Call,
    Calls,
    Fetch,
    Waiter,
    outside,
    outside_context,
    task_waiter,
)
from tickreel.outside.guard_scope import GUARD, unguarded
from tickreel.outside.random import SOURCE

_PATIENCE_SECONDS = 1.0
# What a frame spends on threads that have had no answer, and on a stream that comes quickly.
_FRAME_PATIENCE_SECONDS, _SECONDS_AT_START = 0.02, 0.004


class LiveCalls(Calls):
    """The calls of a live run. `store` gets each event before the program sees it."""

    is_live = True

    def __init__(self, earlier: EarlierAnswers | None = None) -> None:
        super().__init__(_PATIENCE_SECONDS)
        self.earlier = earlier or EarlierAnswers()
        self.tick = 0
        self.next_id = 1
        self.fetching = 0
        self.at_start: list[Event] = []  # those of tick 0, when there is no reel yet
        self.store: Callable[[Event], None] = self._keep_for_reel
        self.skips_wait: Callable[[float], bool] = lambda seconds: False
        self.settings: dict[str, str | None] = {}
        self._arrived: list[Waiter] = []
        self._turns = self._turns_before_start = 0
        self._open: dict[int | None, tuple[float, Replies | None]] = {}

    def end_tick(self, *, is_frame: bool = False) -> None:
        """What happens from now on belongs to the next."""
        if not self.threads.exist:
            self.tick += 1
        else:
            with self._changed:
                is_step = self.between_calls is None
                self._settle(is_brief=is_frame or (is_step and not self.is_used))
                self.tick += 1
                if is_step:
                    self.step_aside()
        self._has_ended_call = False

    def step_aside(self) -> None:
        with self._changed:
            self.threads.own, self._is_at_start = None, True
            self._turns_before_start = self._turns
            self.has_answered_thread = False
            self._announce()

    def give_turns_at_start(self) -> None:
        if self.threads.exist:
            with self._changed:
                if not self._is_at_start:
                    self.step_aside()
                turns, deadline = self._turns, monotonic() + _SECONDS_AT_START
                self._let_threads_go(
                    lambda: (
                        self._next() is not None
                        and (
                            monotonic() < deadline
                            or (self._turns == turns and self.threads.are_still())
                        )
                    )
                )
                self.threads.own = threading.get_ident()
                if self._turns != self._turns_before_start:
                    self._settle(is_brief=True)
                self._is_at_start = False
        else:
            self.threads.own, self._is_at_start = threading.get_ident(), False
        if self._arrived and (loop := asyncio._get_running_loop()) is not None:
            with self._changed:
                for waiter in [each for each in self._arrived if each.loop is loop]:
                    if not waiter.is_gone():
                        self._give_turn(waiter, at_start=True)

    def _settle(self, *, is_brief: bool) -> None:
        is_brief = is_brief and not self.has_answered_thread
        self._wait_for_stillness(_FRAME_PATIENCE_SECONDS if is_brief else None)

    def ask(
        self, name: str, request: bytes, key: bytes, actor: str | None = None, fits: Fits = None
    ) -> Call:
        call = self._begin(name, request, key)
        with self._changed:
            call.id, self.next_id = self.next_id, self.next_id + 1
            replies = self.earlier.take(key, call.caller, fits)
            self._open[call.id] = monotonic(), replies
            self._store(Asked(self.tick, call.id, name, key, call.caller, [request], actor))
        return call

    def reply(self, call: Call, fetch: Fetch) -> Reply:
        waiter = Waiter(call)
        if not self._reuse(waiter):
            with self._waiting(), unguarded(), outside():
                waiter.reply = fetch()
            if self.threads.exist:
                self._keep_meanwhile(call, waiter.reply)
        reply: Reply = self._wait_for_turn(waiter, self.arrive)
        return reply

    async def reply_async(self, call: Call, fetch: AsyncFetch) -> Reply:
        waiter, future = task_waiter(call)
        if self._reuse(waiter):
            self.arrive(waiter)
            return await future

        async def fetch_in_task() -> None:
            self.fetching += 1
            try:
                waiter.reply = await fetch()
            except BaseException as error:
                if not future.done():  # such as a cancellation that came from within
                    future.set_exception(error)
            else:
                self._keep_meanwhile(call, waiter.reply)
                self.arrive(waiter)
            finally:
                self.fetching -= 1

        # A task of its own, so that the rounds which the network takes are not the program's.
        context = contextvars.copy_context()
        context.run(_leave_program)
        task = context.run(asyncio.ensure_future, fetch_in_task())
        try:
            return await future
        finally:
            task.cancel()

    def close(self, call: Call) -> None:
        with self._changed:
            if call.id is not None and (opened := self._open.pop(call.id, None)):
                seconds, is_reused = monotonic() - opened[0], opened[1] is not None
                self._store(Answered(self.tick, call.id, "closed", b"", seconds, reused=is_reused))

    def note_settings(self, variables: dict[str, str | None]) -> None:
        with self._changed:
            if new := {name: each for name, each in variables.items() if name not in self.settings}:
                self.settings |= new
                self._store(Settings(self.tick, new))

    def sleep(self, seconds: float, real: Callable[[float], None]) -> None:
        if threading.get_ident() == self._own_thread and self.skips_wait(seconds):
            seconds = 0
        if not self.threads.exist:
            real(seconds)
            return
        waiter = Waiter(wait=self.callers.current.next_name("sleep"))
        with self._waiting():
            real(seconds)
        self._wait_for_turn(waiter, self.arrive)

    def wait_for_thread(self, name: int, attempt: Callable[[Callable[[], None]], bool]) -> bool:
        is_noted = False

        def note() -> None:
            nonlocal is_noted
            if not is_noted:
                is_noted = True
                with self._changed:
                    self._store(Woke(self.tick, name, self._is_at_start))

        if attempt(note):
            note()
            return True
        self._wait_for_turn(Waiter(wait=name, timed_out=True), self.arrive)
        return False

    def reading(self, name: int, look: Callable[[], int]) -> int:
        with self._changed:
            self._store(Woke(self.tick, name, self._is_at_start, reading=(value := look())))
        return value

    def start_timer(self, waiter: Waiter, when: float) -> Callable[[], object]:
        assert waiter.loop is not None
        with outside():
            return waiter.loop.call_at(when, self.arrive, waiter, context=outside_context()).cancel

    def start_work(self, waiter: Waiter) -> None:
        """Nothing waits for its turn before it has arrived."""

    def arrive(self, waiter: Waiter) -> None:
        with self._changed:
            self._arrived.append(waiter)
            self._announce()

    def _keep_meanwhile(self, call: Call, reply: Reply) -> None:
        """It is paid for, and the process may be killed while other code has its turn."""
        if reply.outcome == "ok" and call.id is not None:
            with self._changed:
                self._store(Arrived(self.tick, call.id, reply.value))

    def _reuse(self, waiter: Waiter) -> bool:
        assert waiter.call is not None
        _, replies = self._open.get(waiter.call.id, (0, None))
        if not replies:
            return False
        waiter.rank, earlier = replies.popleft()
        waiter.reply = Reply(
            "ok" if earlier.outcome == "closed" else earlier.outcome, earlier.value
        )
        return True

    @contextlib.contextmanager
    def _waiting(self) -> Iterator[None]:
        self.threads.waiting.add(thread := threading.get_ident())
        try:
            yield
        except BaseException:
            self.threads.waiting.discard(thread)
            raise

    def _next(self) -> Waiter | None:
        self._arrived = [each for each in self._arrived if not each.is_gone()]
        able = list(filter(self._can_go_on, self._arrived))
        if len(threads := {each.thread for each in able}) > 1:  # one may be waiting for the other
            loops = threads & {each.thread for each in able if each.loop is not None}
            blocked = set(filter(self.threads.is_blocked, loops))
            able = [each for each in able if each.thread not in blocked]
        return min(able, key=lambda each: each.rank, default=None)

    def _take_turn(self, waiter: Waiter, *, at_start: bool = False) -> None:
        self._arrived.remove(waiter)
        self._turns += 1
        call, reply, at_start = waiter.call, waiter.reply, at_start or self._is_at_start
        if waiter.wait is not None:
            self._store(Woke(self.tick, waiter.wait, at_start, waiter.timed_out))
        elif call is not None and call.id is not None and reply is not None:
            asked_at, replies = self._open.get(call.id, (monotonic(), None))
            if reply.outcome != "part":
                self._open.pop(call.id, None)
            facts = round(monotonic() - asked_at, 3), at_start, replies is not None
            self._store(Answered(self.tick, call.id, reply.outcome, reply.value, *facts))

    def _store(self, event: Event) -> None:
        with unguarded(), outside():
            self.store(event)

    def _keep_for_reel(self, event: Event) -> None:
        if event.tick == 0:
            self.at_start.append(event)


def _leave_program() -> None:
    GUARD.set(None)
    SOURCE.set(None)
    IS_OUTSIDE.set(True)
