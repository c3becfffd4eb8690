"""The film of a reel as this Python checks it, which a page shows if its own Python fails."""

import gzip
import math
import struct
import time
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import Interrupted, TickreelError, UsageError
from tickreel.native.packing.prerecorded import prerecord
from tickreel.native.packing.publishing import check_reel
from tickreel.native.packing.trial import silence, specs_and_apps
from tickreel.native.process import Environment, run_in_child
from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.apps.program import AppProgram
from tickreel.programs.finding import find_program
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.sim.credentials import Credentials
from tickreel.sim.program import Program

_MAX_UNPACKED_BYTES = 256 * 2**20


class FilmLimits(NamedTuple):
    """What one film may cost."""

    seconds: float
    stored_bytes: int


# The browser cannot have the program; or it needs packages, which may be missing there or compute
# otherwise; or it is plain Python.
NEEDED = FilmLimits(math.inf, _MAX_UNPACKED_BYTES)
LIKELY_NEEDED = FilmLimits(120, 32 * 2**20)
PRECAUTION = FilmLimits(15, 3 * 2**20)


class NoFilm(TickreelError):
    """A film was not made. Its text says why."""


def is_bundled(program: Program, reel: ReelFile) -> bool:
    """Tickreel's own programs are in every page, and without packages replay alike everywhere."""
    is_own = program.definition.__module__.startswith("tickreel.") and program.source is not None
    return is_own and not program.packages_in(reel.header.config)


def needs_local_python(program: Program, path: Path) -> bool:
    """Whether the reel has chosen a package that a page may lack, or computes otherwise."""
    with ReelFile(path) as reel:
        return bool(program.packages_in(reel.header.config))


def local_film(
    reel: Path,
    program: Program,
    limits: FilmLimits,
    *,
    sent_keys: Collection[str],
    any_revision: bool = False,
    environment: Environment | None = None,
) -> bytes:
    """Replays in a child process, and gives the file that studio/python/local-film.ts reads."""
    deadline = time.monotonic() + limits.seconds
    work = partial(_film, *specs_and_apps([program]), reel, limits, sent_keys, any_revision)
    try:
        return run_in_child(work, environment, lambda: time.monotonic() > deadline)
    except TickreelError as error:
        if isinstance(error, Interrupted) and time.monotonic() > deadline:
            raise NoFilm(f"Its replay takes more than {limits.seconds:g} seconds.") from None
        raise NoFilm(str(error)) from None


def _film(
    specs: Sequence[str],
    apps: Sequence[MainFile],
    path: Path,
    limits: FilmLimits,
    sent_keys: Collection[str],
    any_revision: bool,
) -> bytes:
    silence()
    credentials = Credentials(sent=sent_keys)
    with ReelFile(path) as reel:
        check_reel(reel, path.name, credentials, whole=False)
        programs = [*load_programs(specs, [path]), *map(AppProgram, apps)]
        program = find_program(reel.header, programs, any_revision=any_revision)
        check_size = partial(_check_size, most=_MAX_UNPACKED_BYTES)
        # An app's variables may hold a file that is not published.
        answers = prerecord(
            reel, program, check_size, credentials, any_revision=any_revision, with_variables=False
        )
    parts = answers.film, answers.screen, answers.states
    lengths = struct.pack("<III", *map(len, parts))
    stored = gzip.compress(b"".join([lengths, *parts]), compresslevel=6, mtime=0)
    _check_size(len(stored), most=limits.stored_bytes)
    return stored


def _check_size(size: int, *, most: int) -> None:
    if size > most:
        raise UsageError(f"Its film takes more than {most / 2**20:g} MiB.")
