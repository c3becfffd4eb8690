"""One version of a program, stepped through a reel in a child process."""

import contextlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NamedTuple

from tickreel.errors import TickreelError, UsageError
from tickreel.native.compare.checkouts import Checkout
from tickreel.native.process import cause_of_death, end_child, print_to_stderr, start_child
from tickreel.programs.loading import load_program
from tickreel.reel.reader import ReelFile
from tickreel.replay.compare.versions import TickOutcome, outcomes_of
from tickreel.replay.playback import Playback


class Elsewhere(Exception):
    """A version missed a file that `folder` has, so it should start again there."""

    def __init__(self, checkout: Checkout, folder: Path) -> None:
        self.checkout, self.folder = checkout, folder


class _Read(NamedTuple):
    files: list[Path]


class _Missed(NamedTuple):
    found_in: Path


class VersionProcess:
    """Ask for its `identity` first, and then for its `outcomes`."""

    def __init__(self, side: str, checkout: Checkout, reel: Path) -> None:
        self.files_read: set[Path] = set()
        self._side = side
        self._checkout = checkout
        self._where = "while loading"
        self._pipe, far_end = Pipe(duplex=False)
        with far_end:
            self._process = start_child(partial(_serve, checkout, reel, far_end), fresh=False)

    def identity(self) -> object:
        """Its file and class, once it has loaded."""
        return self._receive()

    def outcomes(self) -> Iterator[TickOutcome]:
        while (outcome := self._receive()) is not None:
            self._where = f"after tick {outcome.tick:,}"
            yield outcome

    def close(self) -> None:
        end_child(self._process)
        self._pipe.close()

    def _receive(self) -> Any:
        while isinstance(message := self._next_message(), _Read):
            self.files_read.update(message.files)
        if isinstance(message, _Missed):
            raise Elsewhere(self._checkout, message.found_in)
        if isinstance(message, TickreelError):
            raise message
        return message

    def _next_message(self) -> Any:
        with contextlib.suppress(EOFError, OSError):
            # Processes that it started may keep the pipe open after it has died.
            while self._process.is_alive() and not self._pipe.poll(0.25):
                pass
            if self._pipe.poll():
                return self._pipe.recv()
        self._process.join(timeout=1)
        raise UsageError(
            f"The {self._side} version's process died {self._where}"
            f"{cause_of_death(self._process.exitcode)}; look for os._exit, a native crash or too "
            "much memory."
        )


def _serve(checkout: Checkout, path: Path, pipe: Connection) -> None:
    print_to_stderr()
    sys.path[:] = [*map(checkout.own_search_path, sys.path), str(checkout.folders[0])]
    os.chdir(checkout.folders[0])
    try:
        with ReelFile(path) as reel:
            opened = _note_reads()
            for message in _messages(checkout, reel):
                if count := len(opened):
                    pipe.send(_Read([_source_file(name) for name in opened[:count]]))
                    del opened[:count]
                sys.stderr.flush()  # this process is killed once it is no longer needed
                pipe.send(message)
    except TickreelError as error:
        pipe.send(_missed(checkout, error.__context__) or error)
    except KeyboardInterrupt:  # Ctrl+C does not reach this process
        pipe.send(UsageError("The program raised KeyboardInterrupt; remove it."))


def _messages(checkout: Checkout, reel: ReelFile) -> Iterator[object]:
    program = load_program(checkout.spec)
    source = program.source
    yield (
        program.definition.__module__ if source is None else source.main,
        program.definition.__qualname__,
    )
    playback = Playback(reel, program)
    for outcome in outcomes_of(playback):
        yield (outcome.mismatch and _missed(checkout, playback.raised)) or outcome
    yield None


def _missed(checkout: Checkout, error: BaseException | None) -> _Missed | None:
    if not isinstance(error, FileNotFoundError) or not isinstance(error.filename, str | Path):
        return None
    folder = checkout.folder_with(str(error.filename))
    return None if folder is None else _Missed(folder)


def _note_reads() -> list[Path]:
    """A list that grows by each file that is opened for reading, imported modules among them."""
    opened: list[Path] = []

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int) and not arguments[2] & os.O_WRONLY:
            with contextlib.suppress(OSError):  # the working folder may be gone
                opened.append(Path(os.fsdecode(arguments[0])).absolute())

    sys.addaudithook(note)
    return opened


def _source_file(file: Path) -> Path:
    with contextlib.suppress(ValueError):  # it is no cached bytecode
        file = Path(importlib.util.source_from_cache(str(file)))
    return Path(os.path.realpath(file))
