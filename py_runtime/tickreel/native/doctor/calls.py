"""Watches what really runs in a tick, for calls that reach outside or are not portable."""

import array
import builtins
import functools
import inspect
import os
import random
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from types import BuiltinFunctionType, CodeType, FrameType
from typing import Any, TypeVar

from tickreel.native.doctor import numpy_calls, outside_calls, portability
from tickreel.native.doctor.findings import Finding, Kind, SourceLine
from tickreel.native.doctor.outside_calls import Hazard
from tickreel.native.doctor.own_code import (
    blame,
    is_own,
    is_within_client,
    own_frame,
    owner_of,
    watched_call,
)
from tickreel.native.doctor.probes import Probes, probe_loaded_code
from tickreel.native.doctor.trial import Trial, TrialTrace
from tickreel.native.doctor.word_size import answer_maxsize
from tickreel.outside.callers import LAUNCHERS
from tickreel.outside.random import MODULE_GENERATOR
from tickreel.reel.ticks import RecordedTick
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.progress import beat

_READ_VARIABLE = type(os.environ).__getitem__.__code__
_SEED, _SET_STATE = random.Random.seed.__code__, random.Random.setstate.__code__
_VARIABLE_READERS = (
    "os.getenv()",
    "Environ.copy()",
    "Environ.__getitem__()",
    "Mapping.get()",
    "Mapping.__contains__()",
)
_ENVIRONMENT = Hazard(
    "environment",
    "reads an environment variable, which the reel does not hold; pass it in as config",
)
_START_THREAD = inspect.unwrap(threading.Thread.start).__code__
# Whether these are safe depends on their arguments or their result.
_JUDGED = {*map(id, (sum, pow, len, array.array)), *outside_calls.CALENDAR_BY_ID}
# The names of all that `_see_builtin` may take note of.
_WATCHED_BUILTINS = {
    *("hash", "id", "dot"),
    *(function.__name__ for function in portability.MATH),
    *outside_calls.BUILTIN_NAMES,
}
_MOST_SETTLED = 20_000

_Result = TypeVar("_Result")


@dataclass
class CallFindings:
    """What a `CallWatcher` has seen.

    `names` are the attributes and globals that the ticks' code mentions.

    `all_names` also has those of `__init__` methods.
    `identities` are uses of id() and hash(), and `maxsizes` of sys.maxsize. Both are faults
    only if they shape the run.
    """

    findings: dict[tuple[SourceLine, Kind], Finding] = field(default_factory=dict)
    identities: dict[tuple[SourceLine, Kind], Finding] = field(default_factory=dict)
    maxsizes: dict[tuple[SourceLine, Kind], Finding] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    all_names: set[str] = field(default_factory=set)
    unprobed_files: set[str] = field(default_factory=set)


class CallWatcher(Probes):
    """The probes and hooks that note a program's unsafe calls.

    The profile and audit hooks see into libraries; the probes see arguments and results.
    """

    def __init__(self, *, is_importing: bool = False) -> None:
        self.watched = CallFindings()
        self.codes: set[CodeType] = set()
        self.always_seeded: set[Hazard] = set()
        self.is_importing = is_importing
        self._tick: int | None = None
        self._is_building = False
        self._setting_up: set[SourceLine] = set()  # as where pygame lists the machine's fonts
        self._seeded: set[Hazard] = set()
        self._settled: dict[int, CodeType] = {}
        sys.addaudithook(self._audit)
        answer_maxsize(self._read_maxsize)
        self.listen()

    def watch(self, tick: int, action: Callable[[], _Result], *, building: bool = False) -> _Result:
        self._tick, self._is_building = tick, building
        self._seeded = set(self.always_seeded)
        sys.setprofile(self._profile)
        try:
            return watched_call(action)
        finally:
            sys.setprofile(None)
            self._tick = None

    def call(self, function: Any) -> Any:
        if id(function) in _JUDGED:
            return functools.partial(self._judged_call, function)
        if function is map:
            return self._map
        if outside_calls.is_numpy_global(function):
            if function.__name__ in ("seed", "set_state"):
                self._seeded.add(outside_calls.NUMPY_RANDOM)
            self._note(outside_calls.NUMPY_RANDOM, f"numpy.random.{function.__name__}()")
        if "numpy" in sys.modules and numpy_calls.is_numpy(function):
            return functools.partial(self._numpy_call, function)
        return function

    def operate(self, name: str, left: Any, right: Any) -> Any:
        result = super().operate(name, left, right)
        is_power = name in ("pow", "ipow")
        if is_power and portability.is_inexact(result):
            self._note(portability.FLOAT_POWER, "** on floats")
        elif numpy_calls.is_inexact(result):
            if is_power and numpy_calls.is_inexact_power(right):
                self._note(portability.FLOAT_POWER, "** on floats")
            elif name.endswith("matmul"):
                self._note(numpy_calls.PRODUCT, "@ on floats")
        elif numpy_calls.is_array(result):
            result = numpy_calls.mark_if_wide(None, (left, right), {}, result)
            if numpy_calls.overflows(result):
                self._note(numpy_calls.OVERFLOW, "This arithmetic")
        return result

    def watch_libraries(self) -> None:
        """No probe is compiled into a library, so the functions that it calls are replaced."""
        builtins.sum = _Replaced(sum, self._judged_call)
        numpy_calls.watch_libraries(lambda function: _Replaced(function, self._numpy_call))

    def _numpy_call(self, function: Any, /, *arguments: Any, **named: Any) -> Any:
        result = function(*arguments, **named)
        result = numpy_calls.mark_if_wide(function, arguments, named, result)
        if hazard := numpy_calls.hazard_of(function, arguments, named, result):
            self._note(hazard, f"numpy's {getattr(function, '__name__', 'function')}()")
        return result

    def _read_maxsize(self, _: FrameType) -> int:
        self._note(portability.MAXSIZE, "sys.maxsize")
        return int(vars(sys)["maxsize"])

    def _judged_call(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        result = function(*arguments, **named)
        if hazard := _judge(function, arguments, result):
            self._note(hazard, _name_of(function))
        return result

    def _map(self, function: Any, *iterables: Any, **named: Any) -> Any:
        """The profile hook does not see one built-in call another."""
        if type(function) is BuiltinFunctionType:
            self._see_builtin(function, sys._getframe(1))
        return map(function, *iterables, **named)

    def _profile(self, frame: FrameType, event: str, function: Any) -> None:
        """It runs twice for every call, so it turns most of them down by one lookup."""
        if event == "call":
            if id(frame.f_code) not in self._settled:
                self._see_call(frame)
        elif (
            event == "c_call"
            and function.__name__ in _WATCHED_BUILTINS
            and owner_of(frame.f_code.co_filename) not in ("doctor", "tickreel")
        ):
            self._see_builtin(function, frame)

    def _see_call(self, frame: FrameType) -> None:
        code = frame.f_code
        if code.co_name == "<module>":
            beat()  # under this hook, a large library takes long to import
        if is_own(code.co_filename):
            self.codes.add(code)
            self._settle(code)
        elif frame.f_globals is vars(random):
            self._see_random(frame)
        elif code is _READ_VARIABLE:
            self._see_variable(frame)
        elif code in outside_calls.ROUTED_DRAWS:
            self._note(outside_calls.GLOBAL_RANDOM, f"random.{code.co_name}()")
        elif code is outside_calls.STOP:
            self._note(outside_calls.STOPPED[frame.f_locals["kind"]], "A call")
        elif code is _START_THREAD:
            self._note(portability.THREAD)
        elif code.co_name in ("uuid1", "uuid4", "uuid6", "uuid7"):
            self._note(outside_calls.hazard_of("uuid"))
        else:
            self._settle(code)

    def _settle(self, code: CodeType) -> None:
        """Its further calls tell nothing new. It is kept, so that its id stays its own."""
        if code.co_name != "<module>" and len(self._settled) < _MOST_SETTLED:
            self._settled[id(code)] = code

    def _see_builtin(self, function: BuiltinFunctionType, caller: FrameType) -> None:
        is_direct = is_own(caller.f_code.co_filename)
        if function is builtins.hash or function is builtins.id:
            # Within __hash__ they only decide the order of sets, which has its own check.
            if is_direct and caller.f_code.co_name != "__hash__":
                hazard = portability.HASH if function is builtins.hash else portability.IDENTITY
                self._note(hazard, _name_of(function))
        elif function in portability.MATH:
            if caller.f_globals is not vars(random):
                self._note(portability.MATH[function], _name_of(function))
        elif function.__name__ == "dot" and numpy_calls.is_inexact(function.__self__):
            self._note(numpy_calls.PRODUCT, "numpy's dot()")
        elif function.__name__ == "getpid" and not is_direct:
            pass  # libraries ask for it to guard their locks and pools
        elif outside_hazard := outside_calls.hazard_of_builtin(function):
            self._note(outside_hazard, _name_of(function))

    def _see_random(self, frame: FrameType) -> None:
        code = frame.f_code
        if code is _SEED and frame.f_locals["a"] is None:
            self._note(outside_calls.UNSEEDED)
        elif code is _SEED or code is _SET_STATE:
            is_global = frame.f_locals["self"] is MODULE_GENERATOR
            if is_global and blame(frame, is_importing=self.is_importing):
                self._seeded.add(outside_calls.GLOBAL_RANDOM)
        elif code in portability.DISTRIBUTIONS:
            self._note(portability.DISTRIBUTIONS[code])
        elif code in portability.CHOOSERS and portability.is_huge(
            frame.f_locals[code.co_varnames[1]]
        ):
            # From the program's own line, since tick.random may pass the call on.
            self._note(portability.HUGE_RANGE, f"{code.co_name}()", own_frame(frame))

    def _see_variable(self, frame: FrameType) -> None:
        """Libraries read many variables to set themselves up, so only the program's own count."""
        blamed = blame(frame, is_importing=self.is_importing)
        if blamed is not None and blamed[1].endswith(_VARIABLE_READERS):
            self._note(_ENVIRONMENT, "This line", own_frame(frame))

    def _audit(self, event: str, _: tuple[object, ...]) -> None:
        if self._tick is None:
            return
        if kind := outside_calls.EVENT_KINDS.get(event):
            self._note(outside_calls.hazard_of(kind), "open()" if event == "open" else f"{event}()")

    def _note(self, hazard: Hazard, call: str = "", start: FrameType | None = None) -> None:
        is_loading_data = hazard.kind == "file" and self._is_building
        if self._tick is None or hazard in self._seeded or is_loading_data:
            return
        blamed = blame(start or sys._getframe(1), is_importing=self.is_importing)
        is_outside = hazard.kind == "socket"
        if blamed is None or (not is_outside and is_within_client(start or sys._getframe(1))):
            return
        location, callee = blamed
        is_identity = hazard in (portability.HASH, portability.IDENTITY)
        findings = self.watched.identities if is_identity else self.watched.findings
        if hazard is portability.MAXSIZE:
            findings = self.watched.maxsizes
        # Making an id, a process or a connection involves clocks, entropy and files.
        is_known = any((location, kind) in findings for kind in ("uuid", "subprocess", "socket"))
        if is_known or location in self._setting_up:
            return
        if hazard.kind in ("subprocess", "socket"):
            for lesser in ("file", "clock", "random"):
                findings.pop((location, lesser), None)
        if hazard.kind == "subprocess" and callee and callee.partition(".")[0] not in LAUNCHERS:
            hazard = outside_calls.LIBRARY_PROCESS  # which replay lets go ahead
            if self._is_building:
                self._setting_up.add(location)
                return
        message = f"{callee or call} {hazard.problem}."
        if callee and call and hazard.kind == "not_portable":
            message = f"Within {callee}, {call} {hazard.problem}."
        findings.setdefault(
            (location, hazard.kind), Finding.at(location, hazard.kind, message, self._tick)
        )


class _Replaced:
    """A function that is called through `watched(function, ...)`, and keeps its attributes."""

    def __init__(self, function: Any, watched: Callable[..., Any]) -> None:
        self._function, self._watched = function, watched

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return self._watched(self._function, *arguments, **named)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)


def _name_of(function: Any) -> str:
    if getattr(function, "__self__", None) is MODULE_GENERATOR:
        return f"random.{function.__name__}()"
    module = {"posix": "os", "nt": "os"}.get(function.__module__, function.__module__)
    if module in (None, "builtins"):
        return f"{function.__qualname__}()"
    return f"{module}.{function.__name__}()"


def _judge(function: object, arguments: tuple[Any, ...], result: object) -> Hazard | None:
    if needed := outside_calls.CALENDAR_BY_ID.get(id(function)):
        return outside_calls.hazard_of("clock") if len(arguments) < needed else None
    if function is len:
        return portability.HUGE_RANGE if portability.is_huge(arguments[0]) else None
    if function is array.array:
        return portability.LONG_ARRAY if arguments[0] in ("l", "L") else None
    hazard = portability.FLOAT_POWER if function is pow else portability.FLOAT_SUM
    return hazard if portability.is_inexact(result) else None


class WatchedTrial(Trial):
    """A trial under a `CallWatcher`.

    Sets keep their natural order here, so that it takes the path that the recording took.
    """

    def watch(self) -> tuple[CallFindings, TrialTrace]:
        self._watcher = watcher = CallWatcher()
        watcher.always_seeded = outside_calls.seeded_for(self.plan.case.program())
        watcher.watch_libraries()
        trace, watched = self.run(), watcher.watched
        for code in watcher.codes:
            watched.all_names.update(code.co_names)
            if code.co_name not in ("__init__", "<module>"):
                watched.names.update(code.co_names)
            if code in probe_loaded_code():
                watched.unprobed_files.add(code.co_filename)
        return watched, trace

    def build(self, start: Checkpoint) -> Engine:
        self._watcher.listen()
        build = functools.partial(super().build, start)
        return self._watcher.watch(start.tick, build, building=True)

    def step(self, tick: RecordedTick) -> None:
        self._watcher.watch(tick.number, functools.partial(super().step, tick))

    def take_state(self) -> bytes | None:
        return self._watcher.watch(self.tick, super().take_state)
