"""One version of a program, stepped through a reel in a child process."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tickreel.errors import Interrupted, TickreelError
from tickreel.native.compare.checkouts import Checkout
from tickreel.native.opened_files import Opened, report_opened_files
from tickreel.native.process import ChildProcess
from tickreel.native.process.child import has_message, send
from tickreel.programs.loading import load_program
from tickreel.reel.reader import ReelFile
from tickreel.replay.compare.outcomes import TickOutcome, outcomes_of
from tickreel.replay.compare.versions import playback_of


class WrongFolder(TickreelError):
    """A version missed a file that `folder` has, so it should start again there."""

    def __init__(self, side: str, folder: Path) -> None:
        self.side, self.folder = side, folder


class VersionProcess:
    """The parent's end of one version. Ask for its `identity` first, and then for `outcomes`."""

    def __init__(self, side: str, checkout: Checkout, reel: Path) -> None:
        self.files_read: set[Path] = set()
        self._side = side
        self._folder = checkout.folders[0]
        self._where = "while loading"
        self._child = ChildProcess(partial(_send_outcomes, side, checkout, reel))

    def identity(self) -> object:
        """Its file and class, once it has loaded."""
        return self._receive()

    def outcomes(self) -> Iterator[TickOutcome]:
        while (outcome := self._receive()) is not None:
            self._where = f"after tick {outcome.tick:,}"
            yield outcome

    def leave_out_variables(self) -> None:
        self._child.send(None)

    def close(self) -> None:
        self._child.close()

    def _receive(self) -> Any:
        try:
            while isinstance(message := self._child.receive(), Opened):
                if not message.flags & os.O_WRONLY:
                    self.files_read.add(Path(os.path.realpath(self._folder / message.path)))
        except Interrupted as error:
            raise error.at(f"in the {self._side} version, {self._where}") from None
        return message


def _send_outcomes(side: str, checkout: Checkout, path: Path) -> None:
    def check_folder(error: BaseException | None) -> None:
        name = error.filename if isinstance(error, FileNotFoundError) else None
        if isinstance(name, str | Path) and (folder := checkout.folder_with(str(name))):
            raise WrongFolder(side, folder)

    sys.path[:] = [*map(checkout.own_search_path, sys.path), str(checkout.folders[0])]
    os.chdir(checkout.folders[0])
    with ReelFile(path) as reel:
        report_opened_files()
        try:
            program = load_program(checkout.spec, [reel.header])
            source, definition = program.source, program.definition
            send(
                (definition.__module__ if source is None else source.main, definition.__qualname__)
            )
            playback = playback_of(reel, program)
        except TickreelError as error:
            check_folder(error.__context__)
            raise
        for outcome in outcomes_of(playback, lambda: not has_message()):
            check_folder(playback.raised if outcome.mismatch else None)
            send(outcome)
