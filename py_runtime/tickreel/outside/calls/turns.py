"""What a recording and a replay of calls share: waiting for one's turn, and taking it."""

import abc
import asyncio
import contextlib
import contextvars
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from dataclasses import dataclass, field
from typing import Any

from tickreel.outside.calls.callers import MOST_NOTES, Caller, Callers
from tickreel.outside.calls.earlier import Fits
from tickreel.outside.calls.events import Reply
from tickreel.outside.calls.stillness import ProgramThreads

Loop = asyncio.AbstractEventLoop
Fetch = Callable[[], Reply]
AsyncFetch = Callable[[], Awaitable[Reply]]

POLL_SECONDS, _IDLE_POLL_SECONDS = 0.0002, 0.02
# A loop that is never idle, as with `while not done: await sleep(0)`, gets its answer all the same.
_MOST_BUSY_ROUNDS = 50

# Set for Tickreel's own work on a program's thread or loop, and for what a call does inside.
IS_OUTSIDE: contextvars.ContextVar[bool] = contextvars.ContextVar("tickreel.outside", default=False)


@dataclass(eq=False)
class Call:
    """One call of a program. `id` is None in a replay that has not found it in the reel yet."""

    name: str
    request: bytes
    key: bytes
    caller: int
    id: int | None = None


@dataclass(eq=False)
class Waiter:
    """A thread or task that waits for a `call`, or for the end of the `wait` with that name."""

    call: Call | None = None
    wait: int | None = None
    loop: Loop | None = None
    resume: Callable[[Any], object] = lambda reply: None
    is_gone: Callable[[], bool] = lambda: False
    follows_calls: Callable[[], bool] = lambda: False
    reply: Reply | None = None
    has_arrived: bool = False
    timed_out: bool = False
    # Its place among those that could go next: when a wait ends, or a reused answer came.
    rank: float = 0
    thread: int = field(default_factory=lambda: threading.get_ident())  # the browser replaces it


class Calls(abc.ABC):
    """The calls of one instance of a program.

    `between_calls` is called on the program's own thread, at a point that is the same in every run,
    once a call has ended. `secrets` are the credentials that its calls have shown, with stand-ins.
    """

    is_live: bool

    def __init__(self, patience: float) -> None:
        self.threads = ProgramThreads(patience)
        self.callers = Callers()
        self.between_calls: Callable[[], None] | None = None
        self.secrets: dict[str, str] = {}
        self.checksum = 0  # of the keys of all answered calls, in any order
        self.is_used = False
        self.has_answered_thread = False  # in the running tick
        self._is_at_start = False
        self._own_thread = threading.get_ident()
        self._changed = threading.Condition(threading.RLock())
        self._has_ended_call = False
        self._pumping: set[Loop] = set()
        self._finishing: set[object] = set()

    @abc.abstractmethod
    def end_tick(self, *, is_frame: bool = False) -> None: ...

    @abc.abstractmethod
    def step_aside(self) -> None:
        """The program's own thread is away until `give_turns_at_start`, as between two steps."""

    @abc.abstractmethod
    def give_turns_at_start(self) -> None:
        """For a program that does not wait for its threads, and a loop that is never idle."""

    def finish(self) -> None:  # noqa: B027 (a recording has nothing to check)
        """The last tick has ended."""

    # A call has one reply, or parts before that. Only a recording calls `fetch`.

    @abc.abstractmethod
    def ask(
        self, name: str, request: bytes, key: bytes, actor: str | None = None, fits: Fits = None
    ) -> Call: ...

    @abc.abstractmethod
    def reply(self, call: Call, fetch: Fetch) -> Reply: ...

    @abc.abstractmethod
    async def reply_async(self, call: Call, fetch: AsyncFetch) -> Reply: ...

    @abc.abstractmethod
    def close(self, call: Call) -> None:
        """The program leaves a stream before its end, but has had the whole answer."""

    @abc.abstractmethod
    def note_settings(self, variables: dict[str, str | None]) -> None: ...

    @abc.abstractmethod
    def sleep(self, seconds: float, real: Callable[[float], None]) -> None: ...

    @abc.abstractmethod
    def wait_for_thread(
        self, name: int, attempt: Callable[[Callable[[], None]], bool]
    ) -> bool | None:
        """Says whether the wait has succeeded. None says that the caller is still to do it.

        `attempt` waits and says whether it succeeded. It may call its argument at that very moment.
        """

    @abc.abstractmethod
    def reading(self, name: int, look: Callable[[], int]) -> int:
        """Of a clock, on another thread than the program's own."""

    @abc.abstractmethod
    def start_timer(self, waiter: Waiter, when: float) -> Callable[[], object]:
        """Returns a function that stops it."""

    @abc.abstractmethod
    def start_work(self, waiter: Waiter) -> None:
        """For work on a thread, at whose end `arrive` is called."""

    @abc.abstractmethod
    def arrive(self, waiter: Waiter) -> None: ...

    @abc.abstractmethod
    def _next(self) -> Waiter | None:
        """Whose turn it is."""

    @abc.abstractmethod
    def _take_turn(self, waiter: Waiter, *, at_start: bool = False) -> None:
        """Gives it its `reply`, and notes that it has had that."""

    def _at_standstill(self) -> bool:
        """All wait, and it is nobody's turn. Says whether to look again."""
        return False

    def _check(self) -> None:  # noqa: B027 (a recording has nothing to check)
        """Raises if the program is to stop."""

    def finish_outside(self, work: Coroutine[Any, Any, object]) -> None:
        """Lets a library clean up on the running loop, while the program goes on."""

        async def finish() -> None:
            with contextlib.suppress(Exception):
                await work

        task = outside_context().run(asyncio.ensure_future, finish())
        self._finishing.add(task)
        task.add_done_callback(self._finishing.discard, context=outside_context())
        task.add_done_callback(lambda _: work.close(), context=outside_context())

    def end_call_tick(self) -> None:
        """The program's own thread has had the result of calls that another made."""
        if threading.get_ident() == self._own_thread:
            self._has_ended_call = True
            self._offer_tick()

    def begin_step(self) -> None:
        """A step's callers are named anew, so that replay can start at any tick."""
        self.threads.own = self._own_thread = threading.get_ident()
        if self.is_used or self.callers.of_thread.has_started:
            self.callers.of_thread = Caller()
        if self.threads.exist:
            self.give_turns_at_start()
        else:
            self._is_at_start = False

    def _begin(self, name: str, request: bytes, key: bytes) -> Call:
        self._check()
        self.is_used = True
        self._offer_tick()
        caller = self.callers.current
        caller.has_called, caller.notes_left = True, MOST_NOTES
        return Call(name, request, key, caller.name)

    def _can_go_on(self, waiter: Waiter) -> bool:
        """A task cannot while its loop stands in a plain call, or is not running."""
        loop = waiter.loop
        return loop is None or (loop.is_running() and waiter.thread not in self.threads.waiting)

    def _offer_tick(self) -> None:
        if self._has_ended_call and threading.get_ident() == self._own_thread:
            self._has_ended_call = False
            if self.between_calls is not None:
                self.between_calls()

    def _give_turn(self, waiter: Waiter, *, at_start: bool = False) -> None:
        self._take_turn(waiter, at_start=at_start)
        ends_call = waiter.reply is not None and waiter.reply.outcome != "part"
        self.has_answered_thread |= waiter.call is not None and waiter.thread != self._own_thread
        if ends_call and waiter.call is not None:
            self.checksum = checksum_with(self.checksum, waiter.call.key)
        if (ends_call or waiter.follows_calls()) and waiter.thread == self._own_thread:
            self._has_ended_call = True
            if (loop := asyncio._get_running_loop()) is not None:
                self._pump_soon(loop)
        if self.threads.exist:
            self.threads.look_anew()
        waiter.resume(waiter.reply)
        self._announce()

    def _announce(self) -> None:
        """Wakes the threads and the loop whose turn may have come."""
        if self.threads.waiting:
            self._changed.notify_all()
        if (turn := self._next()) is not None and turn.loop is not None:
            self._pump_soon(turn.loop)

    def _wait_for_turn(self, waiter: Waiter, add: Callable[[Waiter], None]) -> Any:
        with self._changed, outside():
            self.threads.waiting.add(waiter.thread)
            try:
                add(waiter)
                while True:
                    self._check()
                    turn = self._next()
                    is_still = (turn is None or turn is waiter) and self.threads.are_still()
                    if is_still and turn is waiter:
                        break
                    if not (is_still and self._at_standstill() and self._next() is waiter):
                        self._check()
                        self._changed.wait(POLL_SECONDS if turn is waiter else _IDLE_POLL_SECONDS)
            except BaseException:
                waiter.is_gone = lambda: True
                raise
            finally:
                self.threads.waiting.discard(waiter.thread)
            self._give_turn(waiter)
        return waiter.reply

    def _wait_for_stillness(self, seconds: float | None = None) -> None:
        """Before a digest. No other thread takes a turn meanwhile."""
        self.threads.holder = threading.get_ident()
        try:
            while not self.threads.are_still(seconds):
                with outside():
                    self._changed.wait(POLL_SECONDS)
        finally:
            self.threads.holder = None
            self.threads.moved_on()

    def _let_threads_go(self, goes_on: Callable[[], bool]) -> None:
        """Other threads take their turns, while this one waits."""
        self.threads.waiting.add(thread := threading.get_ident())
        try:
            with outside():
                while goes_on():
                    self._announce()
                    self._changed.wait(POLL_SECONDS)
        finally:
            self.threads.waiting.discard(thread)

    def _pump_soon(self, loop: Loop) -> None:
        if loop not in self._pumping and not loop.is_closed():
            self._pumping = {loop, *(each for each in self._pumping if not each.is_closed())}
            is_here = asyncio._get_running_loop() is loop
            schedule = loop.call_soon if is_here else loop.call_soon_threadsafe
            schedule(self._pump, loop, 0, context=outside_context())

    def _pump(self, loop: Loop, rounds: int) -> None:
        """Runs on a program's loop, and gives a turn when none of its tasks is ready."""
        is_idle = _is_idle(loop)
        with self._changed:
            turn = self._next()
            is_mine = turn is not None and turn.loop is loop
            is_due = is_idle or (is_mine and rounds >= _MOST_BUSY_ROUNDS)
            has_tick = self._has_ended_call and threading.get_ident() == self._own_thread
            if not (is_mine or has_tick or (turn is None and not self.is_live)):
                self._pumping.discard(loop)
                if self.is_live and turn is not None and turn.loop is not None:
                    loop.call_later(_IDLE_POLL_SECONDS, self._pump_soon, loop)  # that one may block
                return
            if is_due and not self.threads.are_still():
                loop.call_later(POLL_SECONDS, self._pump, loop, rounds)
                return
            ends_tick = is_idle and has_tick
            if is_due and not ends_tick:
                if turn is not None and is_mine:
                    self._give_turn(turn)
                elif not (turn is None and self._at_standstill()):
                    self._pumping.discard(loop)
                    return
                elif self._next() is None:
                    loop.call_later(_IDLE_POLL_SECONDS, self._pump, loop, 0)
                    return
            loop.call_soon(self._pump, loop, 0 if is_due else rounds + 1)
        if ends_tick:
            self._offer_tick()


def checksum_with(checksum: int, key: bytes) -> int:
    """Adds an answered call's key. The order of the calls makes no difference."""
    return (checksum + int.from_bytes(key)) % 2**63


def task_waiter(call: Call) -> tuple[Waiter, "asyncio.Future[Reply]"]:
    loop = asyncio.get_running_loop()
    future: asyncio.Future[Reply] = loop.create_future()
    return Waiter(call, loop=loop, resume=future.set_result, is_gone=future.done), future


def outside_context() -> contextvars.Context:
    context = contextvars.Context()
    context.run(IS_OUTSIDE.set, True)
    return context


@contextlib.contextmanager
def outside() -> Iterator[None]:
    token = IS_OUTSIDE.set(True)
    try:
        yield
    finally:
        IS_OUTSIDE.reset(token)


def _is_idle(loop: Loop) -> bool:
    """A loop of another kind, such as uvloop's, does not show what is ready."""
    return all(each._context.get(IS_OUTSIDE) for each in list(getattr(loop, "_ready", ())))
