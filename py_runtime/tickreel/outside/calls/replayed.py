"""Calls that a reel answers, in the order in which the recording got the answers."""

import asyncio
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from time import monotonic
from typing import NoReturn

from tickreel.errors import OtherCall
from tickreel.outside.calls.earlier import Fits
from tickreel.outside.calls.events import Answered, Asked, Event, Reply, Woke
from tickreel.outside.calls.stillness import busy_seconds
from tickreel.outside.calls.turns import (
    AsyncFetch,
    Call,
    Calls,
    Fetch,
    Waiter,
    task_waiter,
)

SKIPPED = "_tickreel_skipped"  # on a loop: the seconds that its timers did not wait
_PATIENCE_SECONDS = 3.0
# Threads that all wait may yet go on, as from a wait with a time limit.
_STUCK_SECONDS = 2.0
# Timers that the reel does not know, such as a heartbeat while the program waits in vain.
_MOST_UNRECORDED_WAITS = 10_000


class ReplayedCalls(Calls):
    """The calls of a replay. `stop` ends the program's call with an error, and never returns."""

    is_live = False

    def __init__(self, stop: Callable[[OtherCall], NoReturn]) -> None:
        super().__init__(_PATIENCE_SECONDS)
        self.failure: OtherCall | None = None
        self.has_events = False
        self._stop = stop
        self._is_open = self._is_between = False
        self._unasked: defaultdict[bytes, list[Asked]] = defaultdict(list)
        self._events: deque[Answered | Woke] = deque()
        self._unknown: list[Call] = []
        # In this tick: the calls that took another caller's request, by its key and that caller.
        self._borrowers: dict[tuple[bytes, int], Call] = {}
        self._replied_to: set[Call] = set()
        self._for_calls: dict[Call, Waiter] = {}
        self._calls: dict[int, Call] = {}
        self._for_waits: dict[int, Waiter] = {}
        self._readings: dict[int, int] = {}
        self._unrecorded: Waiter | None = None
        self._unrecorded_waits = 0
        self._now = 0.0
        self._stuck_since: tuple[float, float] | None = None
        self._stuck_seconds, self._most_unrecorded_waits = _STUCK_SECONDS, _MOST_UNRECORDED_WAITS

    def start_tick(self, events: Sequence[Event]) -> None:
        self.has_events, self._unrecorded_waits = bool(events), 0
        if not events:
            self._is_open = True
            return
        with self._changed:
            self._is_open = True
            for event in events:
                if isinstance(event, Asked):
                    self._unasked[event.key].append(event)
                elif isinstance(event, Woke) and event.reading is not None:
                    self._readings[event.wait] = event.reading
                    if event.wait in self._for_waits:  # its thread was ahead, and has waited
                        self._events.append(event)
                elif isinstance(event, Woke) or (
                    isinstance(event, Answered) and event.outcome != "closed"
                ):
                    self._events.append(event)
            self._borrowers, self._replied_to = {}, set()
            self._unknown = [left for call in self._unknown if (left := self._match(call))]
            self._announce()

    def step_aside(self) -> None:
        """No turn is given between two ticks."""

    def give_turns_at_start(self) -> None:
        def has_more() -> bool:
            return bool(self._events) and self._events[0].at_start

        if not has_more():
            return
        with self._changed:
            if self.threads.exist:
                self._is_at_start = True
                try:
                    self._let_threads_go(
                        lambda: has_more() and (not self.threads.are_still() or bool(self._next()))
                    )
                    self._wait_for_stillness()
                finally:
                    self._is_at_start = False
            loop = asyncio._get_running_loop()
            while loop and has_more() and (turn := self._next()) and turn.loop is loop:
                self._give_turn(turn, at_start=True)

    def end_tick(self, *, is_frame: bool = False) -> None:
        """Lets other threads have what is left of the tick. `failure` says if something stays."""
        if self._events or self._unasked or self.threads.exist:
            with self._changed:
                self._wait_for_stillness()
                self._let_threads_go(self._has_events_left)
                self._wait_for_stillness()
                self._is_open = False
        self._is_open = self._has_ended_call = False

    def _let_threads_go(self, goes_on: Callable[[], bool]) -> None:
        self._is_between = True
        try:
            super()._let_threads_go(goes_on)
        finally:
            self._is_between = False

    def finish(self) -> None:
        """A thread's call that no tick has had was not just early."""
        with self._changed:
            if self._unknown and self.failure is None:
                self._fail()

    def ask(
        self, name: str, request: bytes, key: bytes, actor: str | None = None, fits: Fits = None
    ) -> Call:
        call = self._begin(name, request, key)
        with self._changed:
            self._stuck_since = None
            is_own = threading.get_ident() == self._own_thread
            if (left := self._match(call, can_wait=not is_own)) is not None:
                # Another thread may be ahead of where it was, and its call be the next tick's.
                self._unknown.append(left)
                if is_own and left is call:
                    self._fail()
                    self._check()
        return call

    def reply(self, call: Call, fetch: Fetch) -> Reply:
        reply: Reply = self._wait_for_turn(Waiter(call), self._add)
        return reply

    async def reply_async(self, call: Call, fetch: AsyncFetch) -> Reply:
        self._check()
        waiter, future = task_waiter(call)
        self._add(waiter)
        reply = await future
        self._check()
        return reply

    def close(self, call: Call) -> None:
        """The reel says nothing that could differ."""

    def note_settings(self, variables: dict[str, str | None]) -> None:
        """The reel has them."""

    def sleep(self, seconds: float, real: Callable[[float], None]) -> None:
        self._check()
        if self.threads.exist:
            name = self.callers.current.next_name("sleep")
            self._wait_for_turn(
                Waiter(wait=name, has_arrived=True, rank=self._now + seconds), self._add
            )

    def wait_for_thread(
        self, name: int, attempt: Callable[[Callable[[], None]], bool]
    ) -> bool | None:
        self._wait_for_turn(
            waiter := Waiter(wait=name, has_arrived=True, rank=self._now), self._add
        )
        return False if waiter.timed_out else None

    def reading(self, name: int, look: Callable[[], int]) -> int:
        with self._changed:
            if name not in self._readings:  # a later tick may have it
                self._wait_for_turn(Waiter(wait=name, has_arrived=True, rank=self._now), self._add)
            return self._readings.pop(name) if name in self._readings else look()

    def start_timer(self, waiter: Waiter, when: float) -> Callable[[], object]:
        assert waiter.loop is not None
        loop, resume = waiter.loop, waiter.resume

        def skip_ahead(reply: None) -> None:
            """Code that looks at the loop's clock must find that the time has come."""
            vars(loop)[SKIPPED] = vars(loop).get(SKIPPED, 0) + max(when - loop.time(), 0)
            resume(reply)

        waiter.has_arrived, waiter.rank = True, self._now + max(when - loop.time(), 0)
        waiter.resume = skip_ahead
        self._add(waiter)
        return lambda: self._for_waits.pop(waiter.wait or 0, None)

    def start_work(self, waiter: Waiter) -> None:
        self._add(waiter)

    def arrive(self, waiter: Waiter) -> None:
        with self._changed:
            waiter.has_arrived = True
            self._announce()
            assert waiter.loop is not None
            self._pump_soon(waiter.loop)

    def _add(self, waiter: Waiter) -> None:
        with self._changed:
            if waiter.call is not None:
                self._for_calls[waiter.call] = waiter
            elif waiter.wait is not None:
                self._for_waits[waiter.wait] = waiter
            self._stuck_since = None
            self._announce()
            if waiter.loop is not None:
                self._pump_soon(waiter.loop)

    def _match(self, call: Call, *, can_wait: bool = True) -> Call | None:
        """Finds it among this tick's, and returns the call that is left without an id.

        A thread that was ahead may have taken this caller's equal request. It gives that back.
        """
        while early := self._borrowers.pop((call.key, call.caller), None):
            if early not in self._replied_to and early.id is not None:
                self._calls[early.id] = call
                call.id, early.id = early.id, None
                call, can_wait = early, True
        equal = self._unasked.get(call.key)
        if can_wait and equal and all(each.caller != call.caller for each in equal):
            self._borrowers.setdefault((call.key, equal[0].caller), call)
        return None if self._find(call) else call

    def _find(self, call: Call) -> bool:
        """Of equal requests, the same caller's."""
        if not (equal := self._unasked.get(call.key)):
            return False
        index = next((index for index, each in enumerate(equal) if each.caller == call.caller), 0)
        call.id = id = equal.pop(index).id
        self._calls[id] = call
        if not equal:
            del self._unasked[call.key]
        return True

    def _next(self) -> Waiter | None:
        waiter = self._unrecorded
        if waiter is None and self._events and (self._events[0].at_start or not self._is_at_start):
            if isinstance(event := self._events[0], Woke):
                waiter = self._for_waits.get(event.wait)
                waiter = waiter if waiter is not None and waiter.has_arrived else None
            elif (call := self._calls.get(event.id)) is not None:
                waiter = self._for_calls.get(call)
        if waiter is None or waiter.is_gone():
            self._unrecorded = None
            return None
        return waiter if self._can_go_on(waiter) else None

    def _take_turn(self, waiter: Waiter, *, at_start: bool = False) -> None:
        self._stuck_since = None
        if waiter is self._unrecorded:
            self._unrecorded = None
        elif isinstance(event := self._events.popleft(), Answered):
            waiter.reply = Reply(event.outcome, event.value)
            call = self._calls[event.id] if event.outcome == "part" else self._calls.pop(event.id)
            del self._for_calls[call]
            if self._borrowers:
                self._replied_to.add(call)
        else:
            waiter.timed_out = event.timed_out
        if waiter.wait is not None:
            self._for_waits.pop(waiter.wait, None)
            self._now = max(self._now, waiter.rank)

    def _at_standstill(self) -> bool:
        """Waits only give the order, so changed code may have others. Calls must be the same."""
        if self._is_between:  # the program's own thread is not really waiting
            return False
        if not self._is_open or self.failure is not None:
            return self._end_a_wait()
        is_called = any(not each.is_gone() for each in self._for_calls.values())
        if not (is_called or self._for_waits):
            return False  # it waits for something else
        while self._events and isinstance(self._events[0], Woke) and self._next() is None:
            self._events.popleft()
            if self._next() is not None:
                self._announce()
                return True
        if self._unknown or not self._end_a_wait():
            if not (is_called or self._events):
                return False
            if self._is_stuck():
                self._fail()
        return True

    def _end_a_wait(self) -> bool:
        """The earliest of those that the rest of the tick does not end."""
        later = {each.wait for each in self._events if isinstance(each, Woke)}
        able = [
            each
            for name, each in list(self._for_waits.items())
            if each.has_arrived
            and not each.is_gone()
            and self._can_go_on(each)
            and name not in later
        ]
        if not self._is_open or not able:
            return False
        self._unrecorded_waits += 1
        is_behind = bool(self._events or self._unasked) and not self.failure
        if self._unrecorded_waits > self._most_unrecorded_waits and is_behind:
            return False
        self._unrecorded = min(able, key=lambda each: each.rank)
        self._announce()
        return True

    def _has_events_left(self) -> bool:
        """Drops the waits that nobody is in. It says yes only if another thread can go on."""
        while (self._events or self._unasked) and self.failure is None:
            if not self.threads.are_still() or self._next() is not None:
                return True
            if self._events and isinstance(self._events[0], Woke):
                self._events.popleft()
            elif self._end_a_wait() or not self._is_stuck():
                return True
            else:
                self._fail()
        return False

    def _is_stuck(self) -> bool:
        if not self.threads.others():
            return True
        now, used = monotonic(), busy_seconds()
        since, used_then = self._stuck_since = self._stuck_since or (now, used)
        if now - since < self._stuck_seconds:
            return False
        self._stuck_since = None
        return used - used_then < self._stuck_seconds / 2  # or else a thread is computing

    def _still_unasked(self) -> list[Asked]:
        return sorted((a for equal in self._unasked.values() for a in equal), key=lambda a: a.id)

    def _fail(self) -> None:
        unasked = self._still_unasked()
        if self._unknown:
            call = self._unknown[0]
            unasked.sort(key=lambda each: (each.name != call.name, each.caller != call.caller))
            self.failure = OtherCall(
                "other", unasked[0].id if unasked else None, call.name, call.request
            )
        elif unasked:
            self.failure = OtherCall("missing", unasked[0].id)
        elif answered := [each for each in self._events if isinstance(each, Answered)]:
            self.failure = OtherCall("unread", answered[0].id)
        else:
            waiting = (call.id for call, each in self._for_calls.items() if not each.is_gone())
            self.failure = OtherCall("unanswered", next(waiting, None))
        has_answers_left = any(isinstance(each, Answered) for each in self._events)
        self.failure.is_past_reel = not (unasked or has_answers_left)
        self._events.clear()
        self._changed.notify_all()
        for waiter in self._for_calls.values():
            if waiter.loop is not None and not waiter.loop.is_closed():
                waiter.loop.call_soon_threadsafe(_release, waiter)

    def _check(self) -> None:
        if self.failure is not None:
            self._stop(self.failure)


def _release(waiter: Waiter) -> None:
    if not waiter.is_gone():
        waiter.resume(None)
