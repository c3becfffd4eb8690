"""The few functions that the studio's worker calls."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from tickreel.backend.messages import StudioReply, StudioRequest
from tickreel.backend.studio import StudioBackend
from tickreel.browser import apps, threads
from tickreel.browser.event_loop import use_standard_loop
from tickreel.browser.imports import LargeImports
from tickreel.browser.programs import SitePrograms
from tickreel.errors import ProgramWarning
from tickreel.outside.missing_modules import StandInFinder
from tickreel.programs.catalog import Catalog

REQUESTS: "msgspec.json.Decoder[StudioRequest]" = msgspec.json.Decoder(StudioRequest)


class _Opening(msgspec.Struct):
    """The page's request to open a reel. `added` has the files of each program that was added."""

    path: str
    catalog: Catalog
    any_revision: bool = False
    other: str | None = None
    added: list[list[str]] = []


class OpenReel:
    """A reel that is open in a worker.

    The worker installs `wheels`, and then passes each of the page's requests to `answer`. If the
    reel `switches_stacks`, that call must be able to wait. `start_python` starts an app's Python.
    """

    def __init__(
        self,
        opening: str,
        send: Callable[[bytes, bytes], None],
        start_python: Callable[[Any], Any] | None = None,
    ) -> None:
        def post(message: StudioReply, data: bytes) -> None:
            send(msgspec.json.encode(message), data)

        warnings.simplefilter("ignore", ProgramWarning)  # the command that packed them gave those
        given = msgspec.json.decode(opening, type=_Opening)
        sys.meta_path[:] = [LargeImports(), *sys.meta_path, StandInFinder(given.catalog.stand_ins)]
        path, other = Path(given.path), None if given.other is None else Path(given.other)
        added = [[Path(file) for file in files] for files in given.added]
        programs = SitePrograms([path, other] if other else [path], given.catalog, added)
        self.path, self.programs, self.wheels = path, programs, programs.wheels
        self.post = post
        self._is_calling = not programs.apps and programs.has_calls
        self.switches_stacks = start_python is not None and bool(programs.apps or self._is_calling)
        apps.prepare(start_python, given.catalog.stand_ins, programs.recorded_on)
        self._backend = StudioBackend(
            path, programs, post, any_revision=given.any_revision, other=other
        )

    def answer(self, request: str) -> None:
        if self._is_calling:  # only now, since installing the wheels needs Pyodide's loop
            self._is_calling = False
            use_standard_loop(self.programs.recorded_on)
            if self.switches_stacks:
                threads.install()
        self._backend.answer(REQUESTS.decode(request))
