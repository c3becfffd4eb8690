"""What the commands print, whatever the terminal or pipe that it goes to."""

import _thread
import contextlib
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Iterable
from typing import NoReturn, TextIO

from rich.console import Console
from rich.text import Text

from tickreel.native.program_warnings import route_warnings
from tickreel.reports.advice import worded_for
from tickreel.reports.facts import Fact
from tickreel.sim.credentials import blank

_STDOUT, _STDERR = 1, 2
_READER_GONE = 141  # what a shell reports for a process that SIGPIPE ended
# Control characters, line separators and those that reorder text.
_STEERING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class _Console(Console):
    """A console that ends the command quietly when its reader has gone."""

    def on_broken_pipe(self) -> NoReturn:
        _leave_quietly()


out = _Console(soft_wrap=True, highlight=False, markup=False, emoji=False)
err = _Console(soft_wrap=True, highlight=False, markup=False, emoji=False, stderr=True)


def prepare_process() -> None:
    """Makes printing safe, and lets a command clean up after itself when it is told to end."""
    # The next file to be opened would take the number of a closed stream.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= _STDERR:
        os.set_inheritable(spare, True)
    os.close(spare)
    sys.stdout = sys.stdout or _nowhere()
    sys.stderr = sys.stderr or _nowhere()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    route_warnings(warn)
    sys.excepthook, sys.unraisablehook = _print_uncaught, _interrupt_again
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:  # not under nohup
            signal.signal(number, signal.default_int_handler)


def _interrupt_again(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that strikes in a finalizer, and the command would go on."""
    if isinstance(dropped.exc_value, KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(dropped)


def _print_uncaught(_: object, error: BaseException, __: object) -> None:
    """The output of a host or of a CI job is a log."""
    print(blank("".join(traceback.format_exception(error))), end="", file=sys.stderr)


def is_watched() -> bool:
    """Whether to show progress. Rich alone would also say so for a CI log with FORCE_COLOR."""
    return sys.stderr.isatty() and err.is_interactive


def spinner(activity: str) -> contextlib.AbstractContextManager[object]:
    """Shows on a terminal that a step without a measure of its progress is under way."""
    return err.status(activity, spinner="line") if is_watched() else contextlib.nullcontext()


def has_unicode() -> bool:
    return out.encoding.startswith("utf")


def plain(text: str, style: str = "") -> Text:
    """Text from a reel, which must not be able to steer the terminal or start a line."""
    return Text(_STEERING.sub(lambda found: repr(found[0])[1:-1], text), style)


def plain_lines(text: str) -> Text:
    """Its later lines are indented."""
    return Text("\n  ").join(map(plain, text.split("\n")))


def print_facts(facts: Iterable[Fact]) -> None:
    for fact in facts:
        out.print(Text.assemble((f"{fact.label:<13}", "dim"), plain(fact.text)))


def print_traceback(traceback: str | None) -> None:
    if traceback:
        out.print(plain_lines(f"  {traceback}"))


def print_line(text: str, file: TextIO | None = None) -> None:
    """Prints at once and as it is, for another program to read."""
    try:
        print(text, file=file, flush=True)
    except BrokenPipeError:
        _discard(file or sys.stdout)
        _leave_quietly()


def reserve_stdout() -> TextIO:
    """Gives the only way left to stdout. Whatever a program prints from now on goes to stderr."""
    reserved = os.fdopen(os.dup(_STDOUT), "w", encoding="utf-8")
    os.dup2(_STDERR, _STDOUT)
    return reserved


def warn(message: str) -> None:
    err.print(Text.assemble(("Warning: ", "yellow"), plain_lines(message), style="yellow"))


def fail(message: str, code: int = 2, label: str = "Error") -> NoReturn:
    _discard(sys.stdout)
    message = worded_for("command", message)
    err.print(Text.assemble((f"{label}: ", "bold red"), plain_lines(blank(message))))
    sys.exit(code)


def _leave_quietly() -> NoReturn:
    _discard(sys.stdout)
    sys.exit(_READER_GONE)


def _discard(stream: TextIO) -> None:
    """Drops what cannot be written, or Python would try again, and complain, as it exits."""
    try:
        stream.flush()
    except OSError:
        with _nowhere() as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def _nowhere() -> TextIO:
    return os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8")
