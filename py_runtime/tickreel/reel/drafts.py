"""A new file that takes its name only once it is sound, so that a failure loses nothing."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tickreel.errors import UsageError, WriteFailed
from tickreel.reel.locks import check_not_recording


@contextlib.contextmanager
def draft_for(target: Path, source: Path | None, *, replace: bool) -> Iterator[Path]:
    """A path beside `target`. What is still there when the block ends is removed."""
    if source is not None and target.exists() and target.samefile(source):
        raise UsageError(f"{target} is the reel that is being read; choose another name.")
    check_name(target, replace=replace)
    try:
        folder = tempfile.TemporaryDirectory(dir=target.parent.absolute(), prefix=".draft-")
    except OSError as error:
        raise create_failed(target, error) from None
    with folder as name:
        yield Path(name, target.name)


def publish(draft: Path, target: Path, *, replace: bool) -> None:
    """Gives a finished draft its name, once the disk has all of it."""
    check_name(target, replace=replace)
    with draft.open("r+b") as file:
        sync(file.fileno())
    if target.is_file():
        copy_permissions(target, draft)
    draft.replace(target)
    sync_folder(target.parent)


def write_whole(target: Path, data: bytes, *, replace: bool) -> None:
    """Writes a file. If that fails, what was there stays as it was."""
    place = Path(os.path.realpath(target)) if replace and target.is_symlink() else target
    with draft_for(place, None, replace=replace) as draft:
        try:
            draft.write_bytes(data)
            publish(draft, place, replace=replace)
        except OSError as error:
            message = f"Cannot write {target}: {error.strerror}."
            raise WriteFailed(message, str(target), error.errno) from None


def check_name(target: Path, *, replace: bool) -> None:
    """Ask again before a draft takes its name: a file may have appeared while it was written."""
    if target.is_dir():
        raise UsageError(f"{target} is a folder; name a file.")
    if os.path.lexists(target) and not replace:
        raise name_taken(target)
    if target.exists() and not target.is_file():
        raise UsageError(f"{target} is a pipe or device; name a file.")
    check_not_recording(target)


def copy_permissions(old: Path, new: Path) -> None:
    with contextlib.suppress(OSError):  # some file systems have none
        shutil.copymode(old, new)


def sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise


def sync_folder(folder: Path) -> None:
    """Has a new name outlast a power failure, on systems that let a folder be opened."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def name_taken(path: Path) -> UsageError:
    return UsageError(f"{path} exists; choose another name or pass replace=True.")


def create_failed(path: Path, error: OSError) -> WriteFailed:
    return WriteFailed(f"Cannot create {path}: {error.strerror}.", str(path), error.errno)
