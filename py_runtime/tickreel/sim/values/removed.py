"""The stand-in for a field that is not there: in `changes()`, and on one side of a difference."""

import enum


class _Removed(enum.Enum):
    REMOVED = "REMOVED"

    def __repr__(self) -> str:
        return "REMOVED"


REMOVED = _Removed.REMOVED
