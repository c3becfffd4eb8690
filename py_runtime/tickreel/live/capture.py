"""Records an app from inside, as a shipped game does for its bug reports."""

import contextlib
import os
import random
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType

from tickreel.errors import TickreelError
from tickreel.live.apps import AppRecording, free_name
from tickreel.outside.surroundings import Surroundings, on_any_thread
from tickreel.programs.apps.main_file import Invocation, MainFile, way_to_working_folder
from tickreel.programs.apps.replaying import ReplayedApp
from tickreel.programs.loading import refuse_while_loading
from tickreel.programs.source import import_root

_UNTOUCHED = 624  # the position of a generator that has not been drawn from
_DRAWN_BEFORE = (
    "The app drew random numbers before capture(), and replay will draw others; if they matter, "
    "start capturing earlier."
)
_blocks: dict[tuple[str, int], int] = {}


@contextlib.contextmanager
def capture(
    path: str | os.PathLike[str], *, replace: bool = False, seed: int | None = None
) -> Iterator[Path | None]:
    """Records the block as `tickreel run` would, and gives the reel's path.

    If `path` exists, the reel gets the next free name, as in `bug-2.reel`. The block runs whatever
    goes wrong with the reel. The path is None if the block has no reel of its own.
    """
    refuse_while_loading()
    running = on_any_thread()
    block = _number_of_block(sys._getframe(2), running)
    if isinstance(running, ReplayedApp) and running.begin_capture(block):
        try:
            yield _as_given_to_app(running, Path(path), Path(path))
        except BaseException as error:
            running.end(error)
        running.end(None)
    elif running is not None or (recording := _start(Path(path), replace, seed, block)) is None:
        yield None
    else:
        yield from _record(recording, Path(path))


def _number_of_block(caller: FrameType, running: Surroundings | None) -> int:
    """How many other lines have called `capture` before this one first did."""
    blocks = _blocks if running is None else running.kept.setdefault(capture, {})
    return blocks.setdefault((caller.f_code.co_filename, caller.f_lineno), len(blocks))


def _start(path: Path, replace: bool, seed: int | None, block: int) -> AppRecording | None:
    module = sys.modules["__main__"]
    file = Path(getattr(module, "__file__", None) or sys.argv[0] or "app.py").resolve()
    main = MainFile(file, import_root(file))
    invocation = Invocation(
        arguments=sys.argv[1:],
        as_module=bool(getattr(module, "__package__", None)),
        folder=way_to_working_folder(main),
        hash_seed=_hash_seed(),
        captured=True,
        block=block,
    )
    seed = secrets.randbits(63) if seed is None else seed
    try:
        path = path if replace else free_name(path)
        return AppRecording(main, invocation, seed, path, replace=replace)
    except (TickreelError, OSError) as error:
        if sys.stderr is not None:
            print(f"tickreel: Nothing is recorded. {error}", file=sys.stderr)
        return None


def _as_given_to_app(app: Surroundings, asked: Path, taken: Path) -> Path:
    """The app may show the reel's name, so replay gives it the same."""
    return asked.parent / str(app.readings.state("reel", lambda: taken.name, asked.name))


def _record(recording: AppRecording, asked: Path) -> Iterator[Path]:
    if random.getstate()[1][-1] != _UNTOUCHED:
        recording.say_once(_DRAWN_BEFORE)
    try:
        with recording.running():
            yield _as_given_to_app(recording, asked, recording.path)
    finally:
        recording.finish()


def _hash_seed() -> int | None:
    """None unless it was pinned as Python started, which is the only time when it can be."""
    if not sys.flags.hash_randomization:
        return 0
    given = os.environ.get("PYTHONHASHSEED", "")
    return int(given) if given.isdecimal() and not sys.flags.ignore_environment else None
