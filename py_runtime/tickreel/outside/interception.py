"""Has Python's sockets, processes, threads and waits ask the guard of the code that calls them.

An audit hook would miss sends, and slow every `id()` in the process for good. Outside a program's
code, these wrappers only look up that there is no guard.
"""

import asyncio
import contextlib
import functools
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import ContextVar
from socket import socket
from types import BuiltinFunctionType
from typing import Any, Literal, NoReturn, Protocol
from weakref import WeakSet

from tickreel.errors import ModuleUnavailable, OtherCall
from tickreel.outside.callers import Line
from tickreel.outside.calls.callers import Caller
from tickreel.outside.calls.turns import Calls
from tickreel.outside.random import ENTROPY, SOURCE
from tickreel.outside.rebinding import Function, rebind

Kind = Literal["network", "process"]


class GuardProtocol(Protocol):
    """What the wrappers ask of a `guard.Guard`."""

    is_live: bool
    only_looks: bool
    tries: int
    calls: Calls | None

    def check(self, kind: Kind) -> None: ...
    def stop(self, kind: Kind, line: Line) -> None: ...
    def stop_for(self, error: ModuleUnavailable | OtherCall) -> NoReturn: ...
    def refuse_if_stopped(self) -> None: ...
    def wind_down(self, loop: asyncio.AbstractEventLoop) -> None: ...
    def waiting_on(self, condition: threading.Condition) -> AbstractContextManager[None]: ...
    def hand_over(self) -> tuple[Line, threading.Event] | None: ...
    def take_back(self, done: threading.Event) -> None: ...


GUARD: ContextVar[GuardProtocol | None] = ContextVar("tickreel.guard", default=None)
HANDED_OVER_AT: ContextVar[Line | None] = ContextVar("tickreel.handed_over_at", default=None)
# Those that a program started as it was imported. Any other thread may be the caller's.
PROGRAM_THREADS: WeakSet[threading.Thread] = WeakSet()
WORK_OF_FUTURE, NAME_OF_FUTURE = "_tickreel_caller", "_tickreel_name"
_SENDER = "_tickreel_sender"

_LOOKUPS = "getaddrinfo gethostbyname gethostbyname_ex gethostbyaddr getnameinfo"
_STARTERS = "system fork forkpty posix_spawn posix_spawnp execv execve spawnv spawnve startfile"
_CONNECTS = "connect connect_ex"
_TRANSFERS = "send sendall sendto sendmsg sendfile recv recv_into recvfrom recvfrom_into recvmsg"
_LOOP_CONNECTS = (
    "getaddrinfo getnameinfo sock_connect create_connection create_unix_connection "
    "create_datagram_endpoint"
)
_POOL_METHODS = "apply_async _map_async imap imap_unordered"

_wrappers: set[Function] = set()
_installing = threading.RLock()


def install() -> None:
    """Wraps what is not wrapped yet: a module may be new, or a test's mock may have been undone."""
    with _installing:
        lookups = _builtins("_socket", _LOOKUPS)
        starters = _builtins("os", _STARTERS) + _builtins("_posixsubprocess", "fork_exec")
        if lookups or starters:
            names = _LOOKUPS.split()
            lookups += starters
            rebind(lookups, lambda real: (_network if real.__name__ in names else _process)(real))
        _wrap(socket, _CONNECTS, _network)
        _wrap(socket, _TRANSFERS, _transfer)
        _wrap(_loaded("ssl", "SSLSocket"), "send write read", _network)
        _wrap(_loaded("subprocess", "Popen"), "__init__", _process)
        _wrap(_loaded("uvloop", "Loop"), _LOOP_CONNECTS, _network)  # its sockets are in C
        _wrap(_loaded("uvloop", "Loop"), "subprocess_exec subprocess_shell", _process)
        _wrap(threading.Thread, "start", _thread_start)
        _wrap(threading.Condition, "wait", _wait)
        _wrap(queue.Queue, "put", _put)
        for kind in (queue.Queue, queue.LifoQueue, queue.PriorityQueue):
            _wrap(kind, "_get", _get)
        _wrap(ThreadPoolExecutor, "submit", _submit)
        _wrap(_loaded("multiprocessing.pool", "ThreadPool"), _POOL_METHODS, _pool_method)
        # What a pool's processes do cannot be seen, so work for them counts as starting one.
        _wrap(_loaded("multiprocessing.pool", "Pool"), _POOL_METHODS, _process)
        _wrap(_loaded("concurrent.futures.process", "ProcessPoolExecutor"), "submit", _process)


def interrupt_sleeps() -> None:
    """Keeps a stopped program from sleeping between retries. Nobody pays for it before that."""
    with _installing:
        if type(time.sleep) is BuiltinFunctionType:
            rebind([time.sleep], _sleep)
        if asyncio.sleep not in _wrappers:
            rebind([asyncio.sleep], _async_sleep)
            _wrappers.add(asyncio.sleep)


def interrupt_loops() -> None:
    """Ends a stopped program's event loops, whose other tasks may wait for ever."""
    with _installing:
        _wrap(asyncio.BaseEventLoop, "_run_once", _run_once)


def _loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def _builtins(module: str, names: str) -> list[Function]:
    found = (_loaded(module, name) for name in names.split())
    return [each for each in found if type(each) is BuiltinFunctionType]


def _wrap(owner: type | None, names: str, wrapper_for: Callable[[Function], Function]) -> None:
    for name in names.split():
        if (real := getattr(owner, name, None)) is not None and real not in _wrappers:
            _wrappers.add(wrapper := wrapper_for(real))
            setattr(owner, name, wrapper)


def _check(kind: Kind) -> None:
    if (guard := GUARD.get()) is not None:
        guard.check(kind)


def _checking(kind: Kind, real: Function) -> Function:
    @functools.wraps(real)
    def checked(*arguments: Any, **named: Any) -> Any:
        _check(kind)
        return real(*arguments, **named)

    return checked


_network = functools.partial(_checking, "network")
_process = functools.partial(_checking, "process")


def _transfer(real: Function) -> Function:
    @functools.wraps(real)
    def transfer(self: socket, *arguments: Any, **named: Any) -> Any:
        if (guard := GUARD.get()) is not None and not _is_paired(self):
            guard.check("network")
        return real(self, *arguments, **named)

    return transfer


def _is_paired(end: socket) -> bool:
    """Only the ends of a socketpair() are connected without any address."""
    try:
        return not end.getsockname() and not end.getpeername()
    except OSError:
        return False


def _watch_javascript() -> None:
    """In the browser, HTTP clients call these in place of sockets."""
    import js
    from pyodide.ffi import create_proxy

    # A proxy looks up its traps before each call. These getters check, and give no trap.
    getter, traps = js.Object.new(), js.Object.new()
    getter.get = create_proxy(lambda: _check("network"))
    for trap in ("apply", "construct"):
        js.Object.defineProperty(traps, trap, getter)
    ways = [(js, "fetch"), (js, "WebSocket")]
    if hasattr(js, "XMLHttpRequest"):  # Node has none
        ways.append((js.XMLHttpRequest.prototype, "send"))
    for owner, name in ways:
        if hasattr(owner, name):
            setattr(owner, name, js.Proxy.new(getattr(owner, name), traps))


class _HandedOver:
    """Work for another thread, which runs under the guard and the generator of its sender."""

    def __init__(self, function: Function, worker: object) -> None:
        """`worker` is the thread or the pool."""
        self._function = function
        self._guard, self._source, self._entropy = GUARD.get(), SOURCE.get(), ENTROPY.get()
        self._noted = self._guard and self._guard.hand_over()
        self._calls = self._guard.calls if self._guard and self._noted else None
        self.caller = None
        if self._calls is not None:
            self.caller = Caller(self._calls.callers.current.next_name("thread"))
            self._calls.threads.add(worker)

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        guard, line = (self._guard, self._noted[0]) if self._noted else (None, None)
        if self._calls is not None and self.caller is not None:
            self._calls.callers.of_thread = self.caller
        token = ENTROPY.set(self._entropy)
        try:
            with _scope(guard, self._source, line):
                return self._function(*arguments, **named)
        finally:
            ENTROPY.reset(token)
            if guard and self._noted:
                guard.take_back(self._noted[1])


@contextlib.contextmanager
def _scope(
    guard: GuardProtocol | None = None, source: Any = None, line: Line | None = None
) -> Iterator[None]:
    tokens = GUARD.set(guard), SOURCE.set(source), HANDED_OVER_AT.set(line)
    try:
        yield
    finally:
        for token in tokens:
            token.var.reset(token)  # type: ignore[arg-type]


def unguarded() -> AbstractContextManager[None]:
    """For Tickreel's own connections and processes, made while a program is on the stack."""
    return _scope()


def _thread_start(real: Function) -> Function:
    @functools.wraps(real)
    def start(self: threading.Thread) -> Any:
        if (guard := GUARD.get()) is None:
            return real(self)
        work = _HandedOver(self.run, self)

        def run() -> None:
            vars(self).pop("run", None)
            try:
                work()
            except BaseException:
                is_in_verdict = guard.tries or getattr(guard.calls, "failure", None)
                if not is_in_verdict:
                    raise

        vars(self)["run"] = run
        with _scope():
            return real(self)

    return start


def _submit(real: Function) -> Function:
    @functools.wraps(real)
    def submit(self: object, function: Function, /, *arguments: Any, **named: Any) -> Any:
        if GUARD.get() is None:
            return real(self, function, *arguments, **named)
        work = _HandedOver(function, self)
        with _scope():  # a worker that starts now will serve others too
            future = real(self, work, *arguments, **named)
        if isinstance(future, Future) and work.caller is not None:
            vars(future)[WORK_OF_FUTURE] = work.caller
            if type(self) is ThreadPoolExecutor:  # another kind may have it in a set already
                vars(future)[NAME_OF_FUTURE] = work.caller.name
        return future

    return submit


def _pool_method(real: Function) -> Function:
    submit = _submit(real)

    @functools.wraps(real)
    def apply(self: object, func: Function, *arguments: Any, **named: Any) -> Any:
        return submit(self, func, *arguments, **named)

    @functools.wraps(real)
    def for_each(self: object, func: Function, iterable: Any, *given: Any, **named: Any) -> Any:
        """Each item is a caller of its own, so that equal requests keep their answers."""
        if (guard := GUARD.get()) is None or (calls := guard.calls) is None:
            return submit(self, func, iterable, *given, **named)
        is_starred = bool(given) and getattr(given[0], "__name__", "") == "starmapstar"
        namer = Caller(calls.callers.current.next_name("items"))

        def work(pair: tuple[int, Any]) -> Any:
            calls.callers.of_thread = Caller(pair[0])
            return func(*pair[1]) if is_starred else func(pair[1])

        pairs = ((namer.next_name("item"), item) for item in iterable)
        return submit(self, work, zip(pairs) if is_starred else pairs, *given, **named)

    return apply if real.__name__ == "apply_async" else for_each


def _put(real: Function) -> Function:
    @functools.wraps(real)
    def put(self: object, *arguments: Any, **named: Any) -> Any:
        guard = GUARD.get()
        if guard is not vars(self).get(_SENDER, (None,))[0]:  # a search may put a million items
            vars(self).pop(_SENDER, None)
            if guard is not None and (noted := guard.hand_over()):
                guard.take_back(noted[1])  # nothing tells when the worker is done with it
                vars(self)[_SENDER] = guard, noted[0]
        return real(self, *arguments, **named)

    return put


def _get(real: Function) -> Function:
    """A program's worker is under the guard of the step that last fed it."""

    @functools.wraps(real)
    def get(self: object) -> Any:
        if threading.current_thread() in PROGRAM_THREADS:
            guard, line = vars(self).get(_SENDER, (None, None))
            GUARD.set(guard)
            HANDED_OVER_AT.set(line)
        return real(self)

    return get


def _wait(real: Function) -> Function:
    @functools.wraps(real)
    def wait(self: threading.Condition, timeout: float | None = None) -> Any:
        if (
            (guard := GUARD.get()) is None
            or guard.is_live
            or threading.current_thread() in PROGRAM_THREADS
        ):
            return real(self, timeout)
        with guard.waiting_on(self):
            return real(self, timeout)

    return wait


def _sleep(real: Function) -> Function:
    @functools.wraps(real)
    def sleep(seconds: float, /) -> None:
        if (guard := GUARD.get()) is not None:
            guard.refuse_if_stopped()
        real(seconds)

    return sleep


def _async_sleep(real: Function) -> Function:
    @functools.wraps(real)
    async def sleep(delay: float, result: Any = None) -> Any:
        if delay > 0 and (guard := GUARD.get()) is not None:  # clients clean up with sleep(0)
            guard.refuse_if_stopped()
        return await real(delay, result)

    return sleep


def _run_once(real: Function) -> Function:
    @functools.wraps(real)
    def run_once(loop: asyncio.AbstractEventLoop) -> None:
        if (guard := GUARD.get()) is not None:
            guard.wind_down(loop)
        real(loop)

    return run_once


if sys.platform == "emscripten":
    _watch_javascript()  # now, before a client's `from js import fetch`
