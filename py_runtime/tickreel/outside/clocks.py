"""An app's clocks and waits: those of `time` and `datetime`, and an event loop's."""

import calendar
import functools
import selectors
import sys
import time
from asyncio import BaseEventLoop
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from threading import get_ident
from types import FrameType
from typing import Any

from tickreel.outside.calls.waits import current_calls
from tickreel.outside.rebinding import Function, LikeBuiltIn, rebind, set_in_class
from tickreel.outside.surroundings import OWN, Surroundings, current, on_any_thread, on_other_thread
from tickreel.outside.unrecorded import MANY_READINGS

_CLOCKS = "time", "monotonic", "perf_counter", "process_time", "thread_time"
_OF_NOW = "gmtime", "localtime", "ctime", "asctime", "strftime"
# Code that reads a clock more often than it did may be waiting for it.
_EXTRA_MICROSECONDS = 100
_ZONE_CONSTANTS = "timezone", "altzone", "daylight", "tzname"
_real: dict[str, Function] = {}


@functools.cache
def install() -> None:
    names = [*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS), *_OF_NOW, "mktime"]
    rebind([getattr(time, name) for name in names if hasattr(time, name)], _wrapper_for)
    _wrap_datetime()
    _wrap_zone_constants()
    _wrap_loop_time()
    _wrap_select(selectors.DefaultSelector)
    if sys.platform == "win32":
        from asyncio.windows_events import IocpProactor

        _wrap_select(IocpProactor)


def microseconds(app: Surroundings, clock: str) -> int:
    """What one of `time`'s clocks shows in a recording. It never shows the same twice in a row."""
    key = microseconds, clock
    if app.mode == "bot":
        app.waited += 1
        if key not in app.kept:
            app.kept[key] = _real["time_ns"]() // 1000 if clock == "time" else 10**9
        return int(app.kept[key] + app.waited)
    now: int = _real[f"{clock}_ns"]() // 1000
    last = app.kept.get(key, 0)
    app.kept[key] = now = last + 1 if 0 <= last - now < 1000 else now
    return now


def _read(clock: str, caller: FrameType) -> int | None:
    """In microseconds, or None unless an app is the reader."""
    if (app := current()) is None:
        return _read_on_thread(clock, caller, lambda app: microseconds(app, clock))
    if (reader := app.reader_of(caller)) is None:
        return None
    source = f"{clock} {reader}" if reader else clock
    return app.readings.clock(source, lambda: microseconds(app, clock), _EXTRA_MICROSECONDS)


def _read_on_thread(
    what: str, caller: FrameType, look: Callable[[Surroundings], int]
) -> int | None:
    """Each piece of work has readings of its own, since threads get to a clock in any order."""
    if (found := on_other_thread()) is None:
        return None
    app, calls = found
    # What a client reads is for its own timing, and it reads more the first time.
    if (reader := app.reader_of(caller)) not in (OWN, "logging"):
        return None
    if (name := calls.callers.current.next_note(f"{what} {reader}")) is None:
        MANY_READINGS.tell(app)
        return None
    return calls.reading(name, lambda: look(app))


def _zone(seconds: float, caller: FrameType) -> list[Any] | None:
    """Whether it is summer time, the zone's name and its offset, as they were when recorded."""
    if (app := current()) is None:
        offset = _read_on_thread("zone", caller, lambda _: _real["localtime"](seconds).tm_gmtoff)
        if (
            offset is None
            or abs(offset) >= 86400
            or offset == _real["localtime"](seconds).tm_gmtoff
        ):
            return None
        return [0, f"{offset // 3600:+03}", offset]
    if (reader := app.reader_of(caller)) is None:
        return None

    def look() -> list[Any]:
        local = _real["localtime"](seconds)
        return [local.tm_isdst, local.tm_zone, local.tm_gmtoff]

    return app.readings.state(f"zone {reader}".strip(), look, [0, "UTC", 0])


def _offset(look: Callable[[], float], caller: FrameType) -> int:
    """How many seconds a local time lies ahead of the same one in UTC."""
    if (app := current()) is None or (reader := app.reader_of(caller)) is None:
        return round(look())
    return app.readings.state(f"offset {reader}".strip(), lambda: round(look()), 0)


def _from_local(local: Any, caller: FrameType) -> float:
    if current() is None:
        return float(_real["mktime"](local))
    year, month, *rest = local[:6]  # `mktime` takes any month, and `timegm` any day
    as_utc = calendar.timegm((year + (month - 1) // 12, (month - 1) % 12 + 1, *rest))
    return float(as_utc - _offset(lambda: as_utc - _real["mktime"](local), caller))


def _wrap_zone_constants() -> None:
    """They leave the module, so that it is asked for them."""
    constants = {name: vars(time).pop(name) for name in _ZONE_CONSTANTS}

    def find(name: str) -> Any:
        if name not in constants:
            raise AttributeError(f"module 'time' has no attribute {name!r}")
        value = constants[name]
        if (app := current()) is None or (reader := app.reader_of(sys._getframe(1))) is None:
            return value
        stored = list(value) if name == "tzname" else value
        usual = ["UTC", "UTC"] if name == "tzname" else 0
        found: Any = app.readings.state(f"{name} {reader}".strip(), lambda: stored, usual)
        return tuple(found) if name == "tzname" else found

    public = [name for name in (*vars(time), *constants) if not name.startswith("_")]
    vars(time).update(__getattr__=find, __all__=public)


def _seconds(given: float | None, caller: FrameType) -> float:
    if given is not None:
        return given
    now = _read("time", caller)
    return float(_real["time"]()) if now is None else now / 1e6


def _local(given: float | None, caller: FrameType) -> Any:
    seconds = _seconds(given, caller)
    if (zone := _zone(seconds, caller)) is None:
        return _real["localtime"](seconds)
    return time.struct_time((*_real["gmtime"](seconds + zone[2])[:8], *zone))


def _wrapper_for(real: Function) -> Any:
    name = real.__name__
    _real[name] = real
    clock, in_nanoseconds = name.removesuffix("_ns"), name.endswith("_ns")

    def read() -> Any:
        if (now := _read(clock, sys._getframe(1))) is None:
            return real()
        return now * 1000 if in_nanoseconds else now / 1e6

    others: dict[str, Any] = {
        "mktime": lambda local, /: _from_local(local, sys._getframe(1)),
        "gmtime": lambda at=None, /: real(_seconds(at, sys._getframe(1))),
        "localtime": lambda at=None, /: _local(at, sys._getframe(1)),
        "ctime": lambda at=None, /: _real["asctime"](_local(at, sys._getframe(1))),
        "asctime": lambda *at: real(*at or [_local(None, sys._getframe(1))]),
        "strftime": lambda form, *at: real(form, *at or [_local(None, sys._getframe(1))]),
    }
    return LikeBuiltIn(functools.wraps(real)(others.get(name, read)))


def _wrap_datetime() -> None:
    """In the classes themselves, since a subclass in their place would show to the app."""
    from_timestamp = vars(datetime)["fromtimestamp"]

    def moment(cls: Any, seconds: float, zone: tzinfo | None, caller: FrameType) -> Any:
        if zone is None and (local := _zone(seconds, caller)) is not None:
            return from_timestamp(cls, seconds + local[2], UTC).replace(tzinfo=None)
        return from_timestamp(cls, seconds, zone)

    def fromtimestamp(cls: Any, timestamp: float, tz: tzinfo | None = None) -> Any:
        return moment(cls, timestamp, tz, sys._getframe(1))

    def now(cls: Any, tz: tzinfo | None = None) -> Any:
        return moment(cls, _seconds(None, sys._getframe(1)), tz, sys._getframe(1))

    def utcnow(cls: Any) -> Any:
        return from_timestamp(cls, _seconds(None, sys._getframe(1)), UTC).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        is_moment, caller = issubclass(cls, datetime), sys._getframe(1)
        found = moment(cls if is_moment else datetime, _seconds(None, caller), None, caller)
        return found if is_moment else cls(found.year, found.month, found.day)

    def day_of(cls: Any, timestamp: float, /) -> Any:
        found = moment(datetime, timestamp, None, sys._getframe(1))
        return cls(found.year, found.month, found.day)

    of_datetime: dict[str, Function] = {
        "fromtimestamp": fromtimestamp,
        "now": now,
        "utcnow": utcnow,
    }
    _set_attributes(datetime, {name: classmethod(each) for name, each in of_datetime.items()})
    _set_attributes(date, {"today": classmethod(today), "fromtimestamp": classmethod(day_of)})
    _wrap_local_moments()


def _wrap_local_moments() -> None:
    """A moment without a zone is in the recording's."""
    real_timestamp, real_astimezone = datetime.timestamp, datetime.astimezone

    def with_zone(moment: datetime, caller: FrameType) -> datetime:
        if moment.tzinfo is not None or current() is None:
            return moment
        as_utc = real_timestamp(moment.replace(tzinfo=UTC))
        offset = _offset(lambda: as_utc - real_timestamp(moment), caller)
        return moment.replace(tzinfo=timezone(timedelta(seconds=offset)))

    def timestamp(self: datetime) -> float:
        return real_timestamp(with_zone(self, sys._getframe(1)))

    def astimezone(self: datetime, tz: tzinfo | None = None) -> datetime:
        moment = with_zone(self, caller := sys._getframe(1))
        if tz is None and (local := _zone(real_timestamp(moment), caller)) is not None:
            tz = timezone(timedelta(seconds=local[2]), local[1])
        return real_astimezone(moment, tz)

    _set_attributes(datetime, {"timestamp": timestamp, "astimezone": astimezone})


def _set_attributes(kind: type, new: dict[str, Any]) -> None:
    _real.update({f"{kind.__name__}.{name}": vars(kind)[name] for name in new})  # keeps them alive
    set_in_class(kind, new)


def _wrap_loop_time() -> None:
    """Only the app's own readings are recorded. A loop's timers take turns with the calls."""
    real = BaseEventLoop.time

    @functools.wraps(real)
    def loop_time(loop: BaseEventLoop) -> float:
        if (now := _read("monotonic", sys._getframe(1))) is not None:
            return now / 1e6
        app = _bot()
        return real(loop) if app is None else microseconds(app, "monotonic") / 1e6

    BaseEventLoop.time = loop_time  # type: ignore[method-assign,assignment]


def _wrap_select(kind: Any) -> None:
    real: Callable[[object, float | None], Any] = kind.select

    @functools.wraps(real)
    def select(self: object, timeout: float | None = None) -> Any:
        if not timeout or (app := _bot()) is None or sys._getframe(1).f_code.co_name != "_run_once":
            return real(self, timeout)
        if getattr(current_calls(), "fetching", 0):  # a real answer takes real time
            timeout = min(timeout, 0.01)
            app.skips_wait(timeout)
            return real(self, timeout)
        app.skips_wait(timeout)
        return real(self, 0)

    kind.select = select


def _bot() -> Surroundings | None:
    app = on_any_thread()
    return app if app is not None and app.mode == "bot" and app.thread == get_ident() else None
