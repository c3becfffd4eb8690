"""Loads a program and replays its reels in a new process, to see which modules that imports."""

import builtins
import contextlib
import functools
import importlib
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from time import monotonic
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from tickreel.drawing.picture import picture_of
from tickreel.drawing.scene import Scene
from tickreel.native.packing.outlines import outlines_of
from tickreel.native.packing.platform import BUILT_IN, MISSING_STANDARD
from tickreel.native.process.child import discard_output
from tickreel.outside.missing_modules import ModuleOutline
from tickreel.programs.apps.main_file import MainFile, working_folder
from tickreel.programs.apps.program import AppProgram, RemoteApp
from tickreel.programs.apps.replaying import ReplayedApp
from tickreel.programs.finding import find_program
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.reel.slices import Location
from tickreel.replay.playback import Playback
from tickreel.sim.program import Program

# The importer of what the program's description, or Tickreel on its behalf, imports.
START = "tickreel"
_REPLAY_SECONDS = 1.0
_APP_SECONDS = 3.0  # more, since the trial also finds its data files
# It imports every installed program to learn its name.
_SEARCH = find_program.__module__
_BACKPORTS = "backports"  # Tickreel's own need, which the browser's newer Python does not have


class Trial(NamedTuple):
    """What a trial saw.

    `imported_by` has top-level modules, and `failed` the dotted names that could not be imported.
    It `is_whole` if it has replayed every reel to its end. An app has used the `files`, and
    started in the `working_folders`.
    """

    imported_by: dict[str, set[str]]
    failed: set[str]
    outlines: dict[str, ModuleOutline]
    is_whole: bool
    files: Collection[Path] = ()
    working_folders: Collection[Path] = ()


def specs_and_apps(programs: Sequence[Program]) -> tuple[list[str], list[MainFile]]:
    """What another process needs to load them."""
    specs = [
        f"{each.source.main}:{each.definition.__name__}"
        for each in programs
        if each.source and each.kind != "app"
    ]
    return specs, [each.main for each in programs if isinstance(each, AppProgram)]


def silence() -> None:
    """For a child that loads the program again, whose output has been shown once already."""
    discard_output()
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")  # pygame opens no window


def run_trial(
    specs: Sequence[str], apps: Sequence[MainFile], reels: Sequence[Location], later: Sequence[str]
) -> Trial:
    """`later` are the modules that the program's own source imports, though perhaps not now."""
    silence()
    log = _ImportLog()
    with log.watching():
        programs: list[Program] = []
        with contextlib.suppress(Exception):
            programs = load_programs(specs, reels)
        programs += map(AppProgram, apps)
        for program in programs:
            log.note(START, program.definition.__module__)
        deadline = _Deadline(_APP_SECONDS if apps else _REPLAY_SECONDS)
        is_whole = all([_replays(each, programs, log, deadline) for each in reels])  # noqa: C419
        for name in later:
            with contextlib.suppress(Exception, SystemExit):
                importlib.import_module(name)
    outlines = outlines_of(log.modules, log.failed)
    trial = Trial(dict(log.imported_by), log.failed, outlines, is_whole)
    return functools.reduce(_joined, log.of_apps, trial)


def _joined(one: Trial, other: Trial) -> Trial:
    importers = one.imported_by.keys() | other.imported_by.keys()
    return Trial(
        {
            name: {*one.imported_by.get(name, ()), *other.imported_by.get(name, ())}
            for name in importers
        },
        one.failed | other.failed,
        one.outlines | other.outlines,
        one.is_whole,
        {*one.files, *other.files},
        {*one.working_folders, *other.working_folders},
    )


class _Deadline:
    """The time for ticks, which starts with the first, so that slow imports do not use it up."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end: float | None = None

    def has_passed(self) -> bool:
        self._end = self._end or monotonic() + self._seconds
        return monotonic() > self._end


def _replays(
    location: Location, programs: list[Program], log: "_ImportLog", deadline: _Deadline
) -> bool:
    """Says whether it reached the end. Whatever goes wrong is for the page to tell."""
    with contextlib.suppress(Exception, SystemExit), ReelFile(location) as reel:
        program = find_program(reel.header, programs, any_revision=True)
        log.note(START, program.definition.__module__)
        playback = Playback(reel.with_lead_in(), program)
        if playback.engine is None or not isinstance(app := playback.engine.sim, RemoteApp):
            return _plays(playback, reel.last_tick, deadline)
        app.ask(_watch_app)
        try:
            if not _plays(playback, reel.last_tick, deadline):
                return False
            for tick in playback.walk:  # the one that crashed
                playback.run(tick)
            return True
        finally:
            log.of_apps.append(app.ask(_seen_in_app))
    return False


def _plays(playback: Playback, last_tick: int, deadline: _Deadline) -> bool:
    scene = Scene()
    while (engine := playback.running) is not None:
        with contextlib.suppress(Exception, SystemExit):
            picture_of(engine, scene)
        if playback.tick >= last_tick:
            return playback.is_sound
        if playback.tick > playback.start and deadline.has_passed():
            break
        playback.advance()
    return False


def _watch_app(app: ReplayedApp) -> None:
    """An app has a process of its own, so that needs a log too."""
    log = _ImportLog()
    app.kept[_watch_app] = log, (watching := log.watching())
    watching.__enter__()


def _seen_in_app(app: ReplayedApp) -> Trial:
    log: _ImportLog = app.kept[_watch_app][0]
    imported_by = dict(log.imported_by)
    imported_by[START] = imported_by.pop("__main__", set())
    loaded = (
        vars(each).get("__file__")
        for each in list(sys.modules.values())
        if type(each) is ModuleType
    )
    own = [file for file in loaded if isinstance(file, str) and app.is_own_file(file)]
    files = {Path(file).absolute() for file in (*app.files_read, *own)}
    folder = working_folder(app.main, app.invocation.folder) or app.main.path.parent
    outlines = outlines_of(log.modules, log.failed)
    return Trial(imported_by, log.failed, outlines, True, files, [folder])


class _ImportLog:
    """The imports from one top-level module of another, also of one that is loaded already."""

    def __init__(self) -> None:
        self.imported_by: dict[str, set[str]] = defaultdict(set)
        self.modules: set[str] = set()
        self.failed: set[str] = set()
        self.of_apps: list[Trial] = []

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        statement, function = builtins.__import__, importlib.import_module

        def on_statement(name: str, *arguments: Any, **keywords: Any) -> Any:
            given = dict(zip(("globals", "locals", "fromlist", "level"), arguments, strict=False))
            given |= keywords
            if given.get("level"):
                return statement(name, *arguments, **keywords)
            members = given.get("fromlist") or ()
            return self._import(name, members, lambda: statement(name, *arguments, **keywords))

        def on_call(name: str, package: str | None = None) -> Any:
            if name.startswith("."):
                return function(name, package)
            return self._import(name, (), lambda: function(name))

        builtins.__import__, importlib.import_module = on_statement, on_call
        try:
            yield
        finally:
            builtins.__import__, importlib.import_module = statement, function

    def note(self, importer: str, module: str) -> None:
        top = module.partition(".")[0]
        if top != importer and top not in BUILT_IN and (importer, top) != (START, _BACKPORTS):
            self.imported_by[importer].add(top)
            self.modules.add(module)

    def _import(self, name: str, members: Sequence[str], run: Callable[[], Any]) -> Any:
        if _is_standard(name) and name.partition(".")[0] not in MISSING_STANDARD:
            return run()
        try:
            module = run()
        except ImportError:
            self.failed.add(name)
            raise
        self.failed.discard(name)
        importer = _importer(sys._getframe(2))
        if importer != _SEARCH:
            for each in (name, *(f"{name}.{member}" for member in members)):
                if each in sys.modules:
                    self.note(importer.partition(".")[0], each)
        return module


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def _importer(frame: FrameType | None) -> str:
    """A standard module that imports by name does so for its caller."""
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        is_loading = frame.f_code.co_name == "<module>" and "__spec__" in frame.f_globals
        if module in sys.modules and (is_loading or not _is_standard(module)):
            return module
        frame = frame.f_back
    return START
