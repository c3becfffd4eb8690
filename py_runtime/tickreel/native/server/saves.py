"""For `--watch`: notices that a program or the reel was saved, and packs the program anew."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import msgspec

from tickreel.errors import UsageError
from tickreel.native.folders import own_files
from tickreel.native.packing.site import Additions, repack_programs
from tickreel.native.process import end_child, start_child
from tickreel.programs.loading import load_programs
from tickreel.programs.source import find_source
from tickreel.reel.series import SUFFIX

_POLL_SECONDS = 0.2
# A reel that is being recorded grows every second.
_REEL_QUIET_SECONDS = 1.5

_Stamps = dict[Path, tuple[int, int] | None]


class Saves(msgspec.Struct):
    """How often each has been saved. `problem` says why the last save of a program is not in."""

    program: int = 0
    reel: int = 0
    problem: str | None = None


class SaveWatch:
    """`site` is where the programs are packed, or None if the page does not run them itself."""

    def __init__(
        self, specs: Sequence[str], additions: Additions, reel: Path | None, site: Path | None
    ) -> None:
        self.saves = Saves()
        self._load = partial(_load_and_pack, specs, additions.data, site)
        self._mains = [source.main for each in additions.programs if (source := each.source)]
        self._data = additions.data
        self._reels = [] if reel is None else [reel]

    def start(self, on_packed: Callable[[], None]) -> None:
        program, reel = _stamps(self._program_files()), _stamps(self._reels)
        threading.Thread(
            target=self._follow_program, args=[program, on_packed], daemon=True
        ).start()
        threading.Thread(target=self._follow_reel, args=[reel], daemon=True).start()

    def _follow_reel(self, known: _Stamps) -> None:
        while True:
            known = _next_save(known, _REEL_QUIET_SECONDS)
            if None not in known.values():
                self.saves.reel += 1

    def _follow_program(self, known: _Stamps, on_packed: Callable[[], None]) -> None:
        while True:
            _next_save(known, _POLL_SECONDS)
            known = _stamps(self._program_files())
            problem = self._try_loading(known)
            if problem is None:
                on_packed()
                self.saves.program += 1
            else:
                # The cure may be a module that does not exist yet.
                known = {**_stamps(file.parent for file in self._mains), **known}
            self.saves.problem = problem

    def _program_files(self) -> list[Path]:
        files = [file for main in self._mains for file in find_source(main).files]
        for path in self._data:
            files += [path, *(own_files(path) if path.is_dir() else [])]
        return [file for file in files if file.suffix not in (".reel", SUFFIX)]

    def _try_loading(self, known: _Stamps) -> str | None:
        """In a new process, since this one has the old modules. A newer save cuts it short."""
        pipe, far_end = Pipe(duplex=False)
        with far_end:
            child = start_child(partial(self._load, far_end), fresh=True)
        try:
            while not pipe.poll(_POLL_SECONDS):
                if _stamps(known) != known:
                    return self.saves.problem or "It was saved again while it loaded."
            problem: str | None = pipe.recv()
        except EOFError:
            problem = "Its process ended while it loaded."
        finally:
            end_child(child)
            pipe.close()
        return problem


def _load_and_pack(
    specs: Sequence[str], data: Sequence[Path], site: Path | None, pipe: Connection
) -> None:
    sys.dont_write_bytecode = True  # it could outlive a save within the same second
    try:
        programs = load_programs(specs)
        if site is not None:
            repack_programs(programs, data, site)
    except (UsageError, OSError) as error:
        pipe.send(str(error))
    else:
        pipe.send(None)


def _next_save(known: _Stamps, quiet_seconds: float) -> _Stamps:
    """Waits for a change, and then until the files have been left alone for a while."""
    while _stamps(known) == known:
        time.sleep(_POLL_SECONDS)
    while (latest := _stamps(known)) != known:
        known = latest
        time.sleep(quiet_seconds)
    return known


def _stamps(paths: Iterable[Path]) -> _Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
