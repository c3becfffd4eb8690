"""`@tickreel.recorded`: a function whose results replay takes from the reel."""

import contextlib
import functools
import inspect
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from tickreel.calls.arguments import ArgumentReader
from tickreel.calls.errors import error_of, failure
from tickreel.calls.own_random import WithOwnNumpy, own_numpy, own_random
from tickreel.calls.records import FUNCTION
from tickreel.calls.results import stored_result
from tickreel.calls.secrets import RUNNING, Secrets
from tickreel.calls.settings import settings_of
from tickreel.errors import BadValue, UsageError
from tickreel.outside.calls import waits
from tickreel.outside.calls.events import Outcome, Reply
from tickreel.outside.calls.turns import Calls, outside
from tickreel.outside.calls.unused import MODULES_BY_FUNCTION
from tickreel.outside.guard_scope import unguarded
from tickreel.sim.calls import call_key
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.values import decode
from tickreel.sim.values.rebuilding import Rebuilder, classes_named_by, hints_of

_Function = TypeVar("_Function", bound=Callable[..., Any])

logger = logger_named("tickreel")


def recorded(function: _Function) -> _Function:
    """Records what the function returns, yields or raises, and has replay give that back.

    Replay does not run it, so it should change nothing that the program goes on with. Outside a
    run, it is the plain function.
    """
    if isinstance(function, staticmethod | classmethod):
        return type(function)(recorded(function.__func__))
    target = _RecordedFunction(function)
    if inspect.isasyncgenfunction(function):
        wrapper: Callable[..., Any] = _for_async_generator(target)
    elif inspect.iscoroutinefunction(function):
        wrapper = _for_coroutine(target)
    elif inspect.isgeneratorfunction(function):
        wrapper = _for_generator(target)
    else:
        wrapper = _for_plain(target)
    return functools.wraps(function)(wrapper)  # type: ignore[return-value]


@dataclass(frozen=True)
class _Returned:
    """The end of a generator."""

    value: Any


class _RecordedFunction:
    """A function under `@recorded`, with what all its calls share."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        # No module: the same function is in `__main__` when recorded, and in `game` when replayed.
        self.name = FUNCTION + getattr(function, "__qualname__", type(function).__qualname__)
        MODULES_BY_FUNCTION[self.name].add(getattr(function, "__module__", None))
        self.arguments = ArgumentReader(function)
        self._has_warned = False

    @functools.cached_property
    def classes(self) -> dict[str, Any]:
        """Those that its return annotation or its body names."""
        named: list[Any] = [hints_of(self.function).get("return")]
        with contextlib.suppress(TypeError, ValueError):
            found = inspect.getclosurevars(inspect.unwrap(self.function))
            named += [*found.nonlocals.values(), *found.globals.values()]
        return classes_named_by(named, subclasses=True)

    def begin(self, given: tuple[Any, ...], named: dict[str, Any]) -> "_FunctionCall | None":
        calls = waits.current_calls()
        return None if calls is None else _FunctionCall(calls, self, given, named)

    def refuse_sent(self, value: object) -> None:
        """Replay does not run the generator, so it could not tell if another value were sent."""
        if value is not None:
            raise UsageError(
                f"{self.name.removeprefix(FUNCTION)} is recorded, so it cannot be sent a value; "
                "mark the function that it calls with that value instead."
            )

    def warn(self, text: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning(text)


class _FunctionCall:
    """One call of a recorded function within a run."""

    def __init__(
        self, calls: Calls, target: _RecordedFunction, given: tuple[Any, ...], named: dict[str, Any]
    ) -> None:
        waits.wrap_sleep()
        self.calls, self._target = calls, target
        self.has_ended = False
        self._secrets = Secrets(calls.secrets)
        # As in `ask(prompt, Answer)`, or for a class method.
        self._given = [each for each in (*given, *named.values()) if isinstance(each, type)]
        request = target.arguments.read(given, named, self._secrets)
        self._note_settings()
        key = call_key(target.name, request)
        self._call = calls.ask(target.name, request, key, fits=self._secrets.allows_reuse)

    def take(self, run: Callable[[], Any], outcome: Outcome) -> Any:
        def fetch() -> Reply:
            try:
                with self._running(), own_numpy():
                    value = run()
            except Exception as error:
                return failure(error, self._secrets)
            return self._reply(value, outcome)

        return self._value_of(self.calls.reply(self._call, fetch), outcome)

    async def take_async(self, run: Callable[[], Any], outcome: Outcome) -> Any:
        async def fetch() -> Reply:
            try:
                with self._running():
                    value = await WithOwnNumpy(run())
            except Exception as error:
                return failure(error, self._secrets)
            return self._reply(value, outcome)

        return self._value_of(await self.calls.reply_async(self._call, fetch), outcome)

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        token = RUNNING.set(self._secrets)
        try:
            with own_random():
                yield
        finally:
            RUNNING.reset(token)

    def _note_settings(self) -> None:
        if self.calls.is_live:
            self.calls.note_settings(settings_of(self._secrets))

    def _reply(self, value: Any, outcome: Outcome) -> Reply:
        """The live program gets the value itself, whatever becomes of storing it."""
        live = [value]
        if isinstance(value, _Returned):
            value, outcome = value.value, "ok"
            if value is None:
                return Reply("ok", b"")
        root = f"The result of {self._target.name}"
        try:
            data = stored_result(value, root, self._secrets)
        except BadValue as error:
            why = f"{str(error).removesuffix('.')}."
            self._target.warn(f"{why} The program has it, but its replay will stop there.")
            stored = failure(RuntimeError(f"The reel lacks this result. {why}"), self._secrets)
            return stored._replace(live=live)
        with contextlib.suppress(Exception):
            if unknown := self._rebuilt(data).unknown:
                self._target.warn(
                    f"{root} holds a {unknown[0]}, of which replay will have only the data; name "
                    "that class in the function's return annotation."
                )
        return Reply(outcome, data, live)

    def _value_of(self, reply: Reply, asked: Outcome) -> Any:
        self._note_settings()
        if isinstance(reply.live, list):
            self.has_ended = reply.outcome != "part"
            return reply.live[0]
        if reply.outcome == "failed":
            raise error_of(reply, self._secrets)
        value = self._rebuilt(self._secrets.revealed(reply.value)).value if reply.value else None
        return _Returned(value) if asked == "part" and reply.outcome == "ok" else value

    def _rebuilt(self, data: bytes) -> Rebuilder:
        return Rebuilder(decode(data), self._target.classes | classes_named_by(self._given))


def _for_plain(target: _RecordedFunction) -> Callable[..., Any]:
    def plain(*given: Any, **named: Any) -> Any:
        run = functools.partial(target.function, *given, **named)
        return run() if (call := target.begin(given, named)) is None else call.take(run, "ok")

    return plain


def _for_coroutine(target: _RecordedFunction) -> Callable[..., Any]:
    async def coroutine(*given: Any, **named: Any) -> Any:
        run = functools.partial(target.function, *given, **named)
        call = target.begin(given, named)
        return await (run() if call is None else call.take_async(run, "ok"))

    return coroutine


def _for_generator(target: _RecordedFunction) -> Callable[..., Any]:
    def generator(*given: Any, **named: Any) -> Generator[Any, Any, Any]:
        items = target.function(*given, **named)
        if (call := target.begin(given, named)) is None:
            return (yield from items)
        try:
            while not isinstance(item := call.take(lambda: _next_of(items), "part"), _Returned):
                target.refuse_sent((yield item))
                if call.has_ended:  # the reel could not hold that item
                    return (yield from items)
            return item.value
        finally:
            with unguarded(), outside():
                items.close()

    return generator


def _next_of(items: Iterator[Any]) -> Any:
    try:
        return next(items)
    except StopIteration as stop:
        return _Returned(stop.value)


def _for_async_generator(target: _RecordedFunction) -> Callable[..., Any]:
    async def generator(*given: Any, **named: Any) -> AsyncGenerator[Any, Any]:
        items, call = target.function(*given, **named), target.begin(given, named)
        run = functools.partial(anext, items, _Returned(None))
        try:
            if call is None:  # there is no `yield from` for it
                with contextlib.suppress(StopAsyncIteration):
                    item = await anext(items)
                    while True:
                        try:
                            resume = functools.partial(items.asend, (yield item))
                        except BaseException as error:
                            resume = functools.partial(items.athrow, error)
                        item = await resume()
                return
            while True:
                item = await (run() if call.has_ended else call.take_async(run, "part"))
                if isinstance(item, _Returned):
                    return
                target.refuse_sent((yield item))
        finally:
            if call is None:
                await items.aclose()
            elif items.ag_frame is not None:
                call.calls.finish_outside(items.aclose())

    return generator
