"""A new file that takes its name only once it is sound, so that a failure loses nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tickreel.errors import UsageError
from tickreel.reel.writer import create_failed, name_taken


@contextmanager
def draft_for(target: Path, source: Path, *, replace: bool) -> Iterator[Path]:
    """A path beside `target`. What is still there when the block ends is removed."""
    if target.exists() and target.samefile(source):
        raise UsageError(f"{target} is the reel that is being read; choose another name.")
    check_name(target, replace=replace)
    try:
        folder = tempfile.TemporaryDirectory(dir=target.parent.absolute(), prefix=".draft-")
    except OSError as error:
        raise create_failed(target, error) from None
    with folder as name:
        yield Path(name, target.name)


def check_name(target: Path, *, replace: bool) -> None:
    """Ask again before a draft takes its name: a file may have appeared while it was written."""
    if target.is_dir():
        raise UsageError(f"{target} is a folder; name a file.")
    if os.path.lexists(target) and not replace:
        raise name_taken(target)
