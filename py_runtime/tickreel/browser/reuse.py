"""Answers for one reel after another in one worker, each from the same copy of Python's memory.

studio/python/reuse.ts takes that copy once this has loaded the program, and puts it back before
each further reel. So nothing that one reel leaves in any module is there for the next.
"""

import contextlib
import gc
from collections.abc import Iterable, Iterator
from pathlib import Path

from tickreel.backend.library.rows import send_description
from tickreel.backend.messages import Progress
from tickreel.backend.studio import StudioBackend
from tickreel.browser import REQUESTS, OpenReel
from tickreel.browser.programs import SitePrograms
from tickreel.errors import TickreelError
from tickreel.programs.catalog import Catalog
from tickreel.programs.environments.program import EnvironmentProgram
from tickreel.sim.program import Program
from tickreel.sim.progress import listening


class LoadedPrograms:
    """The programs of `first`, for all reels that would load the same ones in the same way."""

    def __init__(self, first: OpenReel) -> None:
        self._programs: Iterable[Program] = first.programs
        self._post = first.post
        self._needs = first.programs.needs()

    def load(self) -> bool:
        """Says False if their reels each need a Python of their own."""
        if self._needs is None:
            return False
        with self._showing_life():
            try:
                iter(self._programs)
            except TickreelError as error:
                self._programs = _Unloadable(error)
            if EnvironmentProgram.name in self._needs.names:
                with contextlib.suppress(ImportError):
                    import gymnasium  # noqa: F401 - once, and not for each reel
        gc.freeze()  # with unfreeze, this makes all objects old, so no reel pays for collecting
        gc.unfreeze()
        return True

    def open(self, file: str, any_revision: bool) -> bool:
        """Says whether these programs serve the reel. Only then may it be asked about."""
        self._path = path = Path(file)
        self._backend = StudioBackend(path, self._programs, self._post, any_revision=any_revision)
        with self._showing_life():
            needs = SitePrograms([path], Catalog(), []).needs()
        return needs == self._needs or (needs is not None and not needs.names)

    def answer(self, request: str) -> None:
        self._backend.answer(REQUESTS.decode(request))

    def describe(self, name: str) -> None:
        """Sends a library the row of a reel that needs another Python, without a verdict."""
        with self._showing_life():
            send_description(self._path, name, self._post)

    def _showing_life(self) -> contextlib.AbstractContextManager[None]:
        return listening(lambda: self._post(Progress("reading", 0), b""))


class _Unloadable:
    """Programs that failed to load. A second try could succeed on what the first left behind."""

    def __init__(self, error: TickreelError) -> None:
        self._error = error

    def __iter__(self) -> Iterator[Program]:
        raise self._error
