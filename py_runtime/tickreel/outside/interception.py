"""Has Python's sockets, processes, threads and waits ask the guard of the code that calls them.

An audit hook would miss sends, and slow every `id()` in the process for good. Outside a program's
code, these wrappers only look up that there is no guard.
"""

import asyncio
import functools
import queue
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from socket import socket
from types import BuiltinFunctionType
from typing import Any

from tickreel.outside import hand_over
from tickreel.outside.guard_scope import GUARD, PROGRAM_THREADS, Kind
from tickreel.outside.rebinding import Function, rebind

# Whoever looks for a caller on the stack passes over the frames of these.
WRAPPER_MODULES = (__name__, hand_over.__name__)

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
        _wrap(threading.Thread, "start", hand_over.wrap_thread_start)
        _wrap(threading.Condition, "wait", _wait)
        _wrap(queue.Queue, "put", hand_over.wrap_put)
        for kind in (queue.Queue, queue.LifoQueue, queue.PriorityQueue):
            _wrap(kind, "_get", hand_over.wrap_get)
        _wrap(ThreadPoolExecutor, "submit", hand_over.wrap_submit)
        thread_pool = _loaded("multiprocessing.pool", "ThreadPool")
        _wrap(thread_pool, _POOL_METHODS, hand_over.wrap_pool_method)
        # What a pool's processes do cannot be seen, so work for them counts as starting one.
        _wrap(_loaded("multiprocessing.pool", "Pool"), _POOL_METHODS, _process)
        _wrap(_loaded("concurrent.futures.process", "ProcessPoolExecutor"), "submit", _process)


def interrupt_sleeps() -> None:
    """Keeps a stopped program from sleeping between retries. It is installed only on a stop."""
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
