"""Calls that a reel answers for other code or other inputs, in the recorded order if they allow.

Wherever a replay would fail, a rerun leaves that order, and notes what happens instead.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

from msgspec.structs import replace

from tickreel.errors import OtherCall
from tickreel.outside.calls.earlier import Fits
from tickreel.outside.calls.events import Answered, Asked, Event, Woke
from tickreel.outside.calls.replayed import ReplayedCalls
from tickreel.outside.calls.turns import Call, Waiter, outside
from tickreel.outside.calls.unused import UnusedCalls, share_a_module
from tickreel.outside.guard_scope import unguarded

StandsFor = Callable[[int, str, bytes], bool]
"""Says whether the recorded call with that id stands for today's, with this name and request."""

# Once the recorded order is left, it is not worth waiting long for.
_STUCK_SECONDS, _MOST_UNRECORDED_WAITS = 0.01, 100


class RerunCalls(ReplayedCalls):
    """The calls of a rerun, with all of a reel's `events` to take answers from."""

    def __init__(
        self,
        stop: Callable[[OtherCall], NoReturn],
        events: Iterable[Event],
        stands_for: StandsFor | None,
    ) -> None:
        super().__init__(stop)
        self._unused, self._stands_for = UnusedCalls(events), stands_for
        self._happened: deque[Event] = deque()
        self._actors: dict[Call, str | None] = {}
        self._seconds: dict[Call, float] = {}  # of each stream that has begun
        self._reading_waits: dict[int, bool] = {}  # with whether its turn has noted the reading
        self._has_left_order = False
        self._passed = -1  # the last recorded tick that is known to be over

    def take_events(self) -> list[Event]:
        """What has happened since the last time. The ids are the recorded ones, the ticks none."""
        return [self._happened.popleft() for _ in range(len(self._happened))]

    def start_tick(self, events: Sequence[Event]) -> None:
        if not (events or self._unused.has_any):
            super().start_tick(events)
            return
        with self._changed:
            self._passed = max(self._passed, events[0].tick - 1 if events else -1)
            super().start_tick([each for each in events if self._unused.is_left(each)])
            self.has_events = True  # any tick may make a call
            self._find_elsewhere(only_until=self._passed)
            for reply in reversed(self._next_replies()):
                if reply.tick <= self._passed:  # its turn has gone by
                    self._leave_order()
                    self._events.appendleft(replace(reply, at_start=True))
            self._passed = max(self._passed, events[0].tick if events else -1)
            self._announce()

    def finish(self) -> None:
        with self._changed:
            if self.between_calls is not None:  # only an app's last tick is still to be stored
                self._find_elsewhere()
            if self._unknown and self.failure is None:
                super()._fail()

    def ask(
        self, name: str, request: bytes, key: bytes, actor: str | None = None, fits: Fits = None
    ) -> Call:
        call = self._begin(name, request, key)
        with self._changed:
            self._stuck_since, self._actors[call] = None, actor
            if self._find(call):
                return call
            if threading.get_ident() != self._own_thread:
                self._unknown.append(call)  # it may only be ahead of where it was
            elif not self._find_anywhere(call):
                self._unknown.insert(0, call)
                super()._fail()
                self._check()
        return call

    def close(self, call: Call) -> None:
        with self._changed:
            if call.id is not None and (seconds := self._seconds.pop(call, None)) is not None:
                self._happened.append(Answered(0, call.id, "closed", b"", seconds))

    def reading(self, name: int, look: Callable[[], int]) -> int:
        with self._changed:
            if self._has_left_order and name not in self._readings:
                self._readings[name] = look()
            self._reading_waits[name] = False
            value = super().reading(name, look)
            if not self._reading_waits.pop(name):
                self._happened.append(Woke(0, name, self._is_at_start, reading=value))
            return value

    def _match(self, call: Call, *, can_wait: bool = True) -> Call | None:
        """A call keeps its id, since the new reel has it at once."""
        return None if self._find(call) else call

    def _find(self, call: Call) -> bool:
        """Among this tick's: an equal one, or one of the same caller that stands for it."""
        if self._is_ahead(call):
            return False
        if super()._find(call):
            self._note_asked(call)
            return True
        own = [each for each in self._still_unasked() if each.caller == call.caller]
        # Only the call that was next can have been made under another name.
        in_place = own[0] if own and not share_a_module(own[0].name, call.name) else None
        return self._find_among((a for a in own if a.name == call.name or a is in_place), call)

    def _is_ahead(self, call: Call) -> bool:
        """Whether a thread's own request is a later tick's, and this tick's equal ones others'."""
        equal = self._unasked.get(call.key)
        if not equal or (threading.get_ident() == self._own_thread and call not in self._unknown):
            return False
        own = self._unused.equal_to(call)
        return own is not None and own.caller == call.caller and own.tick > equal[-1].tick

    def _find_anywhere(self, call: Call, only_until: int | None = None) -> bool:
        """An equal one of any tick, or else another caller's of this tick that stands for it."""
        if (equal := self._unused.equal_to(call)) is None:
            others = [
                each
                for each in self._still_unasked()
                if each.name == call.name and each.caller != call.caller
            ]
            return only_until is None and self._find_among(others, call)
        if only_until is not None and equal.tick > only_until:
            return False
        self._leave_order()
        self._pair(equal, call)
        return True

    def _find_elsewhere(self, only_until: int | None = None) -> bool:
        """For the calls of threads. Says whether any was found."""
        before = self._unknown
        self._unknown = [each for each in before if not self._find_anywhere(each, only_until)]
        return len(self._unknown) < len(before)

    def _find_among(self, recorded: Iterable[Asked], call: Call) -> bool:
        if self._stands_for is None:
            return False
        for asked in recorded:
            with unguarded(), outside():
                is_it = self._stands_for(asked.id, call.name, call.request)
            if is_it:
                self._unasked[asked.key].remove(asked)
                if not self._unasked[asked.key]:
                    del self._unasked[asked.key]
                self._pair(asked, call)
                return True
        return False

    def _pair(self, recorded: Asked, call: Call) -> None:
        call.id, self._calls[recorded.id] = recorded.id, call
        self._note_asked(call)

    def _note_asked(self, call: Call) -> None:
        assert call.id is not None
        actor = self._actors.pop(call)
        self._happened.append(
            Asked(0, call.id, call.name, call.key, call.caller, [call.request], actor)
        )
        self._happened += self._unused.take(call.id)

    def _take_turn(self, waiter: Waiter, *, at_start: bool = False) -> None:
        """A turn only says which call goes on. It gets its next reply, so a stream has no gaps."""
        turn = None if waiter is self._unrecorded else self._events[0]
        at_start = at_start or self._is_at_start
        if isinstance(turn, Answered):
            self._answer(turn.id, waiter, at_start=at_start)
            return
        super()._take_turn(waiter)
        assert waiter.wait is not None
        woke = replace(turn or Woke(0, waiter.wait), at_start=at_start)
        if waiter.wait not in self._reading_waits:
            self._happened.append(replace(woke, reading=None))
        elif woke.reading is not None:
            self._reading_waits[waiter.wait] = True
            self._happened.append(woke)

    def _answer(self, id: int, waiter: Waiter, *, at_start: bool) -> None:
        assert waiter.call is not None
        replies = self._unused.replies[id]
        self._events[0] = reply = replace(replies.popleft(), at_start=at_start)
        super()._take_turn(waiter)
        self._happened.append(reply)
        if reply.outcome == "part":
            self._seconds[waiter.call] = reply.seconds
        else:
            self._seconds.pop(waiter.call, None)
        if not replies and (self._has_left_order or reply.outcome == "part"):
            self._events = deque(filter(self._unused.is_left, self._events))

    def _next_replies(self) -> list[Answered]:
        """Of the calls that wait, in the recorded order."""
        waiting = (call.id for call, each in self._for_calls.items() if not each.is_gone())
        return self._unused.next_replies(waiting)

    def _announce(self) -> None:
        """If no turn is next, a loop on another thread may be the only one to notice."""
        super()._announce()
        if self._is_open and not self._is_between and self._next() is None:
            waiters = *self._for_calls.values(), *self._for_waits.values()
            for loop in {each.loop for each in waiters if each.loop is not None}:
                self._pump_soon(loop)

    def _at_standstill(self) -> bool:
        """An answer that is out of its order comes before the time limits that wait for it."""
        is_running = self._is_open and not self._is_between and self.failure is None
        if is_running and (self._has_left_order or self._blocks_own_turn()) and self._go_on():
            return True
        return super()._at_standstill()

    def _blocks_own_turn(self) -> bool:
        """Whether the next turn is for a call whose caller waits for a later one."""
        turn = self._events[0] if self._events else None
        if not isinstance(turn, Answered) or turn.id in self._calls:
            return False
        callers = {call.caller for call, each in self._for_calls.items() if not each.is_gone()}
        return any(a.id == turn.id and a.caller in callers for a in self._still_unasked())

    def _go_on(self) -> bool:
        """Finds a call, or gives the next turn to one that waits. Says whether it could."""
        if not self._find_elsewhere():
            able = (
                reply
                for reply in self._next_replies()
                if self._can_go_on(self._for_calls[self._calls[reply.id]])
            )
            if self._is_between or self._is_at_start or (reply := next(able, None)) is None:
                return False
            self._leave_order()
            later = (e for e in self._events if isinstance(e, Answered) and e.id == reply.id)
            if (turn := next(later, None)) is not None:
                self._events.remove(turn)
            self._events.appendleft(replace(reply, at_start=False))
        self._announce()
        return True

    def _fail(self) -> None:
        """Nothing can go on in the recorded order. Only a lack of answers stops a rerun."""
        self._stuck_since = None
        if self._go_on():
            return
        self._leave_order()
        if self._events:
            self._events.popleft()
            self._announce()
        elif self._is_between and not (self._unknown and self._unasked):
            self._unasked.clear()
        else:
            if not self._unknown:
                self._unasked.clear()  # so that the failure names the call that waits
            super()._fail()

    def _leave_order(self) -> None:
        self._has_left_order = True
        self._stuck_seconds, self._most_unrecorded_waits = _STUCK_SECONDS, _MOST_UNRECORDED_WAITS
