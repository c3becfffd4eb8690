"""An app's console: what it prints, and the lines that it reads."""

import builtins
import contextlib
import functools
import getpass
import hashlib
import io
import os
import random
import re
import sys
import threading
from collections.abc import Callable
from typing import Any, TextIO

from tickreel.outside.calls.turns import outside
from tickreel.outside.calls.waits import current_calls
from tickreel.outside.guard_scope import unguarded
from tickreel.outside.readings import Input
from tickreel.outside.rebinding import Function, LikeBuiltIn, rebind
from tickreel.outside.surroundings import OWN, Surroundings, current, on_other_thread
from tickreel.outside.unrecorded import Unrecorded, input_through

_CLEARING = {"clear", "cls"}
_WORD = re.compile(r"[^\W_]+")
_BOT_LINES = "", "y", "n", "0", "1", "2", "3", "10", "50", "-1"
# With a question mark, it is more likely a game's riddle.
_ASKS_FOR_SECRET = re.compile(r"(?i)\b(pass(word|phrase)|api[ _-]?key|access[ _-]token)\W*:\s*$")
_PASSWORD = (
    "The app asks for a password, which is not recorded; if it computes with it, the reel will not "
    "verify."
)
_REOPENED = Unrecorded(
    "output",
    "what the app printed in the tick in which it opened its output anew",
    "The app opens its output anew, so what it prints there during this tick is not checked.",
)


class Lines:
    """A hash of the lines that threads print, which is the same for any order of them."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._sum = 0

    def add(self, text: str, kept: dict[object, Any]) -> None:
        """`kept` is the printing caller's, and holds the line that it has begun."""
        first, *others = text.encode(errors="surrogatepass").split(b"\n")
        line, counted = kept.get(self) or (hashlib.blake2b(digest_size=16), 0)
        line.update(first)
        change = -counted
        for each in others:
            change += int.from_bytes(line.digest())
            line = hashlib.blake2b(each, digest_size=16)
        counted = 0 if text.endswith("\n") else int.from_bytes(line.digest())
        kept[self] = line, counted
        with self._lock:
            self._sum += change + counted

    def take(self) -> bytes:
        """Of those since the last time. It is empty if there were none."""
        with self._lock:
            total, self._sum = self._sum, 0
        return b"%x" % total if total else b""


def nowhere() -> TextIO:
    """A real file, since apps ask for its descriptor."""
    return open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: PTH123


def install(blank: Callable[[str], str]) -> None:
    """`blank` takes the credentials out of a line before it is stored."""
    _wrap_functions(blank)
    sys.stdout = sys.stdout or nowhere()  # a game without a console prints in replay too
    _wrap_output(sys.stdout)
    if not isinstance(sys.stdin, _Stdin):
        sys.stdin = _Stdin(sys.stdin or io.StringIO(), blank)


def follow_output(app: Surroundings) -> None:
    """The app may have put a stream of its own on its output, as for another encoding."""
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper) or "write" in vars(stream):
        return
    with contextlib.suppress(OSError, ValueError, AttributeError):
        if "write" not in vars(stream.buffer):
            if stream.fileno() not in (1, sys.__stdout__ and sys.__stdout__.fileno()):
                return
            _REOPENED.tell(app)
        stream.flush()
        _wrap_output(stream)


def _wrap_output(stream: Any) -> None:
    """In the stream itself, since others may hold it already."""
    if "write" in vars(stream):
        return
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(write_through=True)  # or its buffer would see the text again, later
    is_terminal = stream.isatty
    stream.isatty = lambda: _is_terminal("output", is_terminal)
    for layer in (stream, getattr(stream, "buffer", None)):
        with contextlib.suppress(AttributeError):
            layer.write = _noting(layer.write)  # type: ignore[union-attr]


def _noting(real: Function) -> Function:
    def write(data: Any) -> Any:
        if (app := current()) is not None:
            with app.paused():
                written = real(data)
        elif (found := on_other_thread()) is not None:
            with outside():
                app, written = found[0], real(data)
        else:
            return real(data)
        is_text = isinstance(data, str)
        app.add_output(data if is_text else str(data, "utf-8", "replace").replace("\r\n", "\n"))
        return written

    return write


def _is_terminal(which: str, real: Callable[[], bool]) -> bool:
    app = current()
    return real() if app is None else app.readings.state(f"{which} is a terminal", real, False)


def _next_line(app: Surroundings, read: Callable[[], str], blank: Callable[[str], str]) -> str:
    """Ends the tick. The text has its line ending, and is empty at the end of the input."""
    question, typed = app.recent_output, ""

    def take() -> list[Input]:
        nonlocal typed
        with app.paused():
            typed = _bots_line(app, question) if app.mode == "bot" else read()
            line: Input = {"line": blank(typed.removesuffix("\n")) if typed else None}
        return [line if typed.endswith("\n") or not typed else {**line, "newline": False}]

    app.end_tick("input")
    if (calls := current_calls()) is not None:
        calls.step_aside()
    try:
        taken = app.readings.inputs("line", take)
    finally:
        if calls is not None:
            calls.give_turns_at_start()
    if app.mode != "replay":
        return typed
    line: Input = taken[0] if taken else {"line": ""}
    return (
        "" if line["line"] is None else str(line["line"]) + "\n" * bool(line.get("newline", True))
    )


def _bots_line(app: Surroundings, question: str) -> str:
    """Mostly words that the app has just printed, as those name its choices."""
    if _bots_line not in app.kept:
        app.kept[_bots_line] = random.Random(f"lines {app.seed:x}")
    choices: random.Random = app.kept[_bots_line]
    words = _WORD.findall(question)
    if not words or choices.random() < 0.3:
        line = choices.choice(_BOT_LINES)
    else:
        line = " ".join(choices.choices(words, k=choices.choice([1, 1, 1, 2])))
    print(line)
    return line + "\n"


class _Stdin(io.TextIOBase):
    """Standard input, whose lines are an app's inputs."""

    def __init__(self, real: Any, blank: Callable[[str], str]) -> None:
        self._real, self._blank = real, blank
        self._rest = ""

    def __getattr__(self, name: str) -> Any:
        app = current()
        if name == "buffer" and app is not None and app.reader_of(sys._getframe(1)) == OWN:
            input_through("sys.stdin.buffer").tell(app)
        return getattr(self._real, name)

    encoding = property(lambda self: self._real.encoding)
    errors = property(lambda self: self._real.errors)

    def fileno(self) -> int:
        return int(self._real.fileno())

    def isatty(self) -> bool:
        return _is_terminal("input", self._real.isatty)

    def readable(self) -> bool:
        return True

    def readline(self, size: int | None = -1, /) -> str:  # type: ignore[override]
        if (app := current()) is None:
            return str(self._real.readline(size))
        # A game that has set up its terminal gets each key as it comes.
        most = size if size and app.mode == "play" and self._real.isatty() else -1
        line = self._rest or _next_line(app, lambda: self._real.readline(most), self._blank)
        end = len(line) if size is None or size < 0 else size
        self._rest = line[end:]
        return line[:end]

    def read(self, size: int | None = -1, /) -> str:
        if current() is None:
            return str(self._real.read(size))
        if size is None or size < 0:
            return "".join(iter(self.readline, ""))
        text = ""
        while len(text) < size and (more := self.readline(size - len(text))):
            text += more
        return text


@functools.cache
def _wrap_functions(blank: Callable[[str], str]) -> None:
    def wrapper_for(real: Function) -> Any:
        wrappers = {"input": _input, "get_terminal_size": _terminal_size, "system": _system}
        wrapper = wrappers.get(real.__name__, _password)(real, blank)
        return LikeBuiltIn(functools.wraps(real)(wrapper))

    found = [builtins.input, getpass.getpass, os.system, getattr(os, "get_terminal_size", None)]
    rebind([each for each in found if each is not None], wrapper_for)


def _input(real: Function, blank: Callable[[str], str]) -> Function:
    def ask(prompt: object = "", /) -> Any:
        if (app := current()) is None or not isinstance(sys.stdin, _Stdin):
            return real(prompt)

        def read() -> str:
            try:
                return f"{real(prompt)}\n"
            except EOFError:
                return ""

        follow_output(app)
        if app.mode == "play":
            app.add_output(str(prompt))  # the real `input` writes it, and lets the line be edited
        else:
            print(prompt, end="")
        is_secret = app.mode == "play" and _ASKS_FOR_SECRET.search(str(prompt)[-100:])
        if is_secret:
            app.say_once(_PASSWORD)
        if line := _next_line(app, read, (lambda _: "[blanked]") if is_secret else blank):
            return line.removesuffix("\n")
        raise EOFError("EOF when reading a line")

    return ask


def _password(real: Function, _: object) -> Function:
    def ask(*arguments: Any, **named: Any) -> Any:
        if (app := current()) is None:
            return real(*arguments, **named)
        app.say_once(_PASSWORD)
        with app.paused():
            return real(*arguments, **named) if app.mode == "play" else "[blanked]"

    return ask


def _terminal_size(real: Function, _: object) -> Function:
    def size(*descriptor: int) -> Any:
        if (app := current()) is None:
            return real(*descriptor)

        def look() -> list[int] | None:
            with contextlib.suppress(OSError):
                return list(real(*descriptor))
            return None

        if (found := app.readings.state("terminal size", look, None)) is None:
            raise OSError("The output is not a terminal.")
        return os.terminal_size(found)

    return size


def _system(real: Function, _: object) -> Function:
    def system(command: Any) -> Any:
        """Text games clear the screen so. That is output, and no process to be stopped."""
        if (app := current()) is None or not isinstance(command, str):
            return real(command)
        if command.strip().lower() not in _CLEARING:
            return real(command)
        if app.mode == "play":
            with app.paused(), unguarded():
                real(command)
        return 0

    return system
