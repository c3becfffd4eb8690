"""The few functions that the studio's worker calls."""

import os
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from tickreel.errors import TickreelError, Unsupported
from tickreel.reel.reader import ReelFile
from tickreel.replay.catalog import Catalog, PackedProgram
from tickreel.replay.loading import load_program
from tickreel.replay.views.desk import Desk
from tickreel.replay.views.messages import Message, Question
from tickreel.samples import SAMPLES
from tickreel.sim.simulation import Program

_QUESTIONS: "msgspec.json.Decoder[Question]" = msgspec.json.Decoder(Question)


class OpenReel:
    """The worker installs `wheels`, and then passes each of the page's questions to `answer`."""

    def __init__(
        self, path: str, catalog: str, any_revision: bool, send: Callable[[str, bytes], None]
    ) -> None:
        def post(message: Message, data: bytes) -> None:
            send(msgspec.json.encode(message).decode(), data)

        site = msgspec.json.decode(catalog, type=Catalog)
        name = _program_name(path)
        packed = [program for program in site.programs if program.name == name]
        self.wheels = [program.wheel for program in packed]
        if packed or (name is not None and name not in SAMPLES):
            self.wheels += site.packages
        self._desk = Desk(Path(path), _Programs(name, packed), post, any_revision=any_revision)

    def answer(self, question: str) -> None:
        self._desk.answer(_QUESTIONS.decode(question))


def _program_name(path: str) -> str | None:
    try:
        with ReelFile(path) as reel:
            return reel.header.program
    except (TickreelError, OSError):
        return None  # the verification says what is wrong


class _Programs:
    """Imports the programs of one name, no sooner than a sound reel needs them."""

    def __init__(self, name: str | None, packed: list[PackedProgram]) -> None:
        self._sample = SAMPLES.get(name or "")
        self._packed = packed
        self._loaded: list[Program] | None = None

    def __iter__(self) -> Iterator[Program]:
        if self._loaded is None:
            self._loaded = [_load(program) for program in self._packed]
            if self._sample is not None:
                self._loaded.append(load_program(self._sample.program))
        return iter(self._loaded)


def _load(program: PackedProgram) -> Program:
    folder = Path(sysconfig.get_path("purelib"), program.folder)
    os.chdir(folder)  # as when it was run from its own folder, so that it finds its data files
    try:
        return load_program(f"{folder}/{program.target}")
    except TickreelError as error:
        print(error)  # for the browser's console; a report must not hold exception text
        raise Unsupported(_why_not_loaded(program.name, error.__context__)) from None


def _why_not_loaded(name: str, cause: BaseException | None) -> str:
    start = f"The program {name!r} does not load in the browser"
    if isinstance(cause, ModuleNotFoundError):
        return (
            f"{start}: it imports {cause.name}; add that package with --with, or import it only "
            "where the run is recorded."
        )
    if isinstance(cause, FileNotFoundError):
        return f"{start}: it opens a file that was not packed; add the file with --data."
    return f"{start}: it raises {type(cause).__name__}; the browser's console has the traceback."
