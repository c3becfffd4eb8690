"""Has a program's tasks, timers, sleeps and work on threads take part in the order of its calls."""

import asyncio
import functools
import inspect
import time
from asyncio import BaseEventLoop
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from tickreel.outside.calls.callers import Caller
from tickreel.outside.calls.replayed import SKIPPED, ReplayedCalls
from tickreel.outside.calls.turns import IS_OUTSIDE, Calls, Waiter, outside_context
from tickreel.outside.guard_scope import GUARD
from tickreel.outside.hand_over import NAME_OF_FUTURE, WORK_OF_FUTURE
from tickreel.outside.rebinding import Function, LikeBuiltIn, rebind

_LONGEST_SLEEP = 2**33


def current_calls() -> Calls | None:
    """Those of the program whose code is running."""
    guard = GUARD.get()
    return None if guard is None or IS_OUTSIDE.get() else guard.calls


def ordering_calls() -> Calls | None:
    """The current calls, or None in a replayed tick of a class that has no call to order."""
    calls = current_calls()
    if isinstance(calls, ReplayedCalls) and not (calls.has_events or calls.between_calls):
        return None
    return calls


@functools.cache
def install() -> None:
    for owner, name, wrapper_for in (
        (BaseEventLoop, "create_task", _create_task),
        (BaseEventLoop, "call_at", _call_at),
        (BaseEventLoop, "run_in_executor", _run_in_executor),
        (BaseEventLoop, "time", _time),
        (Future, "result", _result),
    ):
        real = getattr(owner, name)
        setattr(owner, name, functools.wraps(real)(wrapper_for(real)))
    Future.__hash__ = _hash_by_name  # type: ignore[method-assign,assignment]
    asyncio.as_completed = _as_completed(asyncio.as_completed)


@functools.cache
def wrap_sleep() -> None:
    """It is slow to install, so a class gets it only with its first call."""

    def wrapper_for(real: Function) -> Any:
        def sleep(seconds: float, /) -> None:
            if (guard := GUARD.get()) is not None:
                guard.refuse_if_stopped()
            is_valid = isinstance(seconds, int | float) and 0 < seconds < _LONGEST_SLEEP
            if is_valid and (calls := ordering_calls()) is not None:
                calls.sleep(seconds, real)
            else:
                real(seconds)

        return LikeBuiltIn(functools.wraps(real)(sleep))

    rebind([time.sleep], wrapper_for)


def _hash_by_name(future: object) -> int:
    """`wait` and `TaskGroup` keep sets, whose order would otherwise follow from addresses."""
    # The browser's hashes have 32 bits.
    return getattr(future, NAME_OF_FUTURE, 0) % 2**30 or object.__hash__(future)


class Task(asyncio.Task):  # type: ignore[type-arg]
    """A task that has the same place in a set in every run."""

    __hash__ = _hash_by_name


def _create_task(real: Function) -> Function:
    def create_task(loop: Any, *arguments: Any, **named: Any) -> Any:
        if (calls := current_calls()) is None:
            return real(loop, *arguments, **named)
        caller = Caller(calls.callers.current.next_name("task"))

        def factory(loop: Any, coroutine: Any, **options: Any) -> Task:
            loop._task_factory = None
            setattr(task := Task.__new__(Task), NAME_OF_FUTURE, caller.name)
            Task.__init__(task, coroutine, loop=loop, **options)
            return task

        if loop._task_factory is None and not loop.is_closed():
            loop._task_factory = factory
        try:
            task = real(loop, *arguments, **named)
        finally:
            if loop._task_factory is factory:
                loop._task_factory = None
        calls.callers.of_tasks[task] = caller
        return task

    return create_task


def _as_completed(real: Function) -> Function:
    @functools.wraps(real)
    def as_completed(fs: Any, **named: Any) -> Any:
        """It would start coroutines in the order of a set."""
        if current_calls() and asyncio._get_running_loop() and not inspect.isawaitable(fs):
            fs = [asyncio.ensure_future(each) for each in dict.fromkeys(fs)]
        return real(fs, **named)

    return as_completed


def _time(real: Function) -> Function:
    def time(loop: BaseEventLoop) -> Any:
        return real(loop) + loop.__dict__.get(SKIPPED, 0)

    return time


class _Timer(asyncio.TimerHandle):
    """A timer that runs when it has its turn."""

    __slots__ = ("stop",)

    stop: Callable[[], object]

    def cancel(self) -> None:
        self.stop()
        super().cancel()


def _call_at(real: Function) -> Function:
    def call_at(
        loop: Any, when: float, callback: Function, *given: Any, context: Any = None
    ) -> Any:
        if (calls := ordering_calls()) is None or when is None or loop.is_closed():
            return real(loop, when, callback, *given, context=context)
        timer = _Timer(when, callback, given, loop, context)
        name = calls.callers.current.next_name("timer")
        waiter = Waiter(wait=name, loop=loop, is_gone=timer.cancelled)
        waiter.resume = lambda _: loop._ready.append(timer)
        timer.stop = calls.start_timer(waiter, when)
        return timer

    return call_at


def _run_in_executor(real: Function) -> Function:
    def run_in_executor(loop: BaseEventLoop, executor: Any, func: Function, *given: Any) -> Any:
        if (calls := ordering_calls()) is None:
            return real(loop, executor, func, *given)
        callers: list[Caller] = []

        @functools.wraps(func)
        def work(*arguments: Any) -> Any:
            callers.append(calls.callers.of_thread)
            return func(*arguments)

        # A pool of processes has to pickle its function.
        is_threads = executor is None or hasattr(executor, "_threads")
        inner = real(loop, executor, work if is_threads else func, *given)
        outer = loop.create_future()
        waiter = Waiter(wait=calls.callers.current.next_name("work"), loop=loop, is_gone=outer.done)
        waiter.resume = lambda _: _pass_on(inner, outer)
        waiter.follows_calls = lambda: any(each.has_called for each in callers)
        calls.start_work(waiter)
        inner.add_done_callback(lambda _: calls.arrive(waiter), context=outside_context())
        outer.add_done_callback(lambda _: inner.cancel(), context=outside_context())
        return outer

    return run_in_executor


def _pass_on(inner: "asyncio.Future[Any]", outer: "asyncio.Future[Any]") -> None:
    if inner.cancelled():
        outer.cancel()
    elif (error := inner.exception()) is not None:
        outer.set_exception(error)
    else:
        outer.set_result(inner.result())


def _result(real: Function) -> Function:
    def result(future: "Future[Any]", timeout: float | None = None) -> Any:
        value = real(future, timeout)
        calls, caller = current_calls(), vars(future).get(WORK_OF_FUTURE)
        if calls and caller and caller.has_called and asyncio._get_running_loop() is None:
            vars(future).pop(WORK_OF_FUTURE, None)
            calls.end_call_tick()
        return value

    return result
