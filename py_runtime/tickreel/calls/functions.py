"""`@tickreel.recorded`: a function whose results replay takes from the reel."""

import contextlib
import functools
import inspect
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from tickreel.calls.arguments import ArgumentReader
from tickreel.calls.errors import error_of, failure
from tickreel.calls.secrets import Secrets
from tickreel.errors import BadValue
from tickreel.outside.calls import waits
from tickreel.outside.calls.events import Outcome, Reply
from tickreel.outside.calls.turns import Calls
from tickreel.outside.random import program_source, seeded
from tickreel.sim.calls import call_key
from tickreel.sim.values import decode, encode, encode_for_storage, load
from tickreel.sim.values.rebuilding import classes_named_by, hints_of, rebuilt

_Function = TypeVar("_Function", bound=Callable[..., Any])
_END = object()


def recorded(function: _Function) -> _Function:
    """Records what the function returns, yields or raises, and has replay give that back.

    Replay does not run it, so it should change nothing that the program goes on with. Outside a
    run, it is the plain function.
    """
    marked = _Marked(function)
    if inspect.isasyncgenfunction(function):
        wrapper: Callable[..., Any] = _for_async_generator(marked)
    elif inspect.iscoroutinefunction(function):
        wrapper = _for_coroutine(marked)
    elif inspect.isgeneratorfunction(function):
        wrapper = _for_generator(marked)
    else:
        wrapper = _for_plain(marked)
    return functools.wraps(function)(wrapper)  # type: ignore[return-value]


class _Marked:
    """A recorded function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        # No module: the same function is in `__main__` when recorded, and in `game` when replayed.
        self.name = f"function {function.__qualname__}"
        self.arguments = ArgumentReader(function)

    @functools.cached_property
    def classes(self) -> dict[str, Any]:
        return classes_named_by([hints_of(self.function).get("return")])

    def begin(self, given: tuple[Any, ...], named: dict[str, Any]) -> "_FunctionCall | None":
        calls = waits.current_calls()
        return None if calls is None else _FunctionCall(calls, self, given, named)


class _FunctionCall:
    """One call of a recorded function within a run."""

    def __init__(
        self, calls: Calls, marked: _Marked, given: tuple[Any, ...], named: dict[str, Any]
    ) -> None:
        waits.wrap_sleep()
        self._calls, self._marked = calls, marked
        self._secrets = Secrets(calls.secrets)
        request = marked.arguments.read(given, named, self._secrets)
        if calls.is_live:
            calls.note_settings(self._secrets.settings(""))
        self._call = calls.ask(marked.name, request, call_key(marked.name, request))

    def take(self, run: Callable[[], Any], outcome: Outcome) -> Any:
        def fetch() -> Reply:
            try:
                with _own_random():
                    return self._reply(run(), outcome)
            except Exception as error:
                return failure(error, self._secrets)

        return self._value_of(self._calls.reply(self._call, fetch))

    async def take_async(self, run: Callable[[], Any], outcome: Outcome) -> Any:
        async def fetch() -> Reply:
            try:
                with _own_random():
                    return self._reply(await run(), outcome)
            except Exception as error:
                return failure(error, self._secrets)

        return self._value_of(await self._calls.reply_async(self._call, fetch))

    def _reply(self, value: Any, outcome: Outcome) -> Reply:
        if value is _END:
            return Reply("ok", b"")
        data, _ = encode_for_storage(value, f"The result of {self._marked.name}")
        plain = load(data)
        if (blanked := encode(self._secrets.value(plain))) != encode(plain):
            return Reply(outcome, blanked, [value])
        return Reply(outcome, data)

    def _value_of(self, reply: Reply) -> Any:
        """The live program gets the stored copy too, unless that lacks a credential."""
        if reply.outcome == "failed":
            raise error_of(reply)
        if reply.live is not None:
            return reply.live[0]
        if not reply.value:
            return _END
        if encode(value := load(reply.value)) == reply.value:
            return value
        with contextlib.suppress(KeyError):
            return rebuilt(decode(reply.value), self._marked.classes)
        raise BadValue(
            f"The result of {self._marked.name}",
            "has an object that replay could not build again; name its class in the function's "
            "return annotation, or return plain data",
        )


def _own_random() -> AbstractContextManager[None]:
    """What the function draws must not move the program's generator, as replay will not draw it."""
    return seeded(program_source(), int.from_bytes(os.urandom(16)))


def _for_plain(marked: _Marked) -> Callable[..., Any]:
    def plain(*given: Any, **named: Any) -> Any:
        run = functools.partial(marked.function, *given, **named)
        return run() if (call := marked.begin(given, named)) is None else call.take(run, "ok")

    return plain


def _for_coroutine(marked: _Marked) -> Callable[..., Any]:
    async def coroutine(*given: Any, **named: Any) -> Any:
        run = functools.partial(marked.function, *given, **named)
        call = marked.begin(given, named)
        return await (run() if call is None else call.take_async(run, "ok"))

    return coroutine


def _for_generator(marked: _Marked) -> Callable[..., Any]:
    def generator(*given: Any, **named: Any) -> Iterator[Any]:
        items = marked.function(*given, **named)
        if (call := marked.begin(given, named)) is None:
            return (yield from items)  # type: ignore[no-any-return]
        while (item := call.take(lambda: next(items, _END), "part")) is not _END:
            yield item

    return generator


def _for_async_generator(marked: _Marked) -> Callable[..., Any]:
    async def generator(*given: Any, **named: Any) -> AsyncIterator[Any]:
        run = functools.partial(anext, marked.function(*given, **named), _END)
        call = marked.begin(given, named)
        while (item := await (run() if call is None else call.take_async(run, "part"))) is not _END:
            yield item

    return generator
