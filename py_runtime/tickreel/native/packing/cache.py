"""The folder in which packing keeps what it has downloaded."""

import contextlib
import os
import tempfile
import time
from pathlib import Path

from tickreel.errors import UsageError
from tickreel.native.packing.platform import BROWSER_PLATFORM

CACHE_VARIABLE = "TICKREEL_CACHE"
# For this long, a server that gave no answer is not asked again.
UNREACHABLE_SECONDS = 120


def cache_folder(*parts: str) -> Path:
    usual = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    root = Path(os.environ.get(CACHE_VARIABLE) or Path(usual, "tickreel"))
    folder = root.expanduser().absolute().joinpath(BROWSER_PLATFORM, *parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"Cannot keep downloads in {root}: {error.strerror}; set {CACHE_VARIABLE}"
        raise UsageError(f"{message} to a folder that you can write to.") from None
    return folder


def store(path: Path, data: bytes) -> None:
    """Another command may be reading the cache, so the file appears whole."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(data)
        draft.replace(path)


def is_younger(path: Path, seconds: float) -> bool:
    with contextlib.suppress(OSError):
        return abs(time.time() - path.stat().st_mtime) < seconds
    return False
