"""Has Linux refuse this process's writes, for compiled code that goes round a replay's overlay."""

import ctypes
import os
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # alike on every architecture
_ASK_VERSION = _PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38
_WRITES = 0x3FF2  # writing a file, and making, moving or removing an entry
_TRUNCATING = 0x4000  # from version 3 on


def write_only_below(*folders: str) -> None:
    """It holds for good, and for later threads and children. Without Landlock, it does nothing."""
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)

    def call(*arguments: int | bytes | None) -> int:
        wide = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
        return int(libc.syscall(*wide))

    # Version 1 would refuse every move between two folders, which an app may well make.
    if (version := call(_CREATE_RULESET, None, 0, _ASK_VERSION)) < 2:
        return
    writes = _WRITES | _TRUNCATING * (version >= 3)
    if (ruleset := call(_CREATE_RULESET, struct.pack("=Q", writes), 8, 0)) < 0:
        return
    for folder in folders:
        opened = os.open(folder, os.O_PATH)
        call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", writes, opened), 0)
        os.close(opened)
    libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
