"""What a forked child does with the runs that it inherits, whose files and threads are not its."""

import os
import weakref
from typing import Protocol


class Inherited(Protocol):
    """Something that a forked child must let go of."""

    def _after_fork(self) -> None:
        """Called in the child. Any lock may be held by a thread that no longer exists."""


_watched: "weakref.WeakValueDictionary[int, Inherited]" = weakref.WeakValueDictionary()


def reset_after_fork(inherited: Inherited) -> None:
    _watched[id(inherited)] = inherited


def _reset_all() -> None:
    for inherited in list(_watched.values()):
        inherited._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_all)
