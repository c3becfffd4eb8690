"""Two differing values as short texts that show where they differ."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tickreel.reports.diff import Difference, differences
from tickreel.reports.report import Field
from tickreel.sim.values.cells import CellDifference
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.text import counted, show

SHORT = 200  # values up to this long are shown whole
_LEAD = 40  # characters before the first that differs
_MOST_PARTS = 10
_BLOCK = 4096


def contrasts(field: Field, length: int) -> Iterator[tuple[str, str, str]]:
    """A path and two texts of about `length` characters, for each part of a long field."""
    parts = [Difference((), field.recorded, field.replayed, field.only_order, field.cells)]
    if not field.only_order and _is_long(field.recorded, field.replayed):
        inner = differences(field.recorded, field.replayed)
        parts = list(islice(inner, _MOST_PARTS + 1)) or parts
    for number, part in enumerate(parts[:_MOST_PARTS], 1):
        path = _path(field.path, part)
        if number == _MOST_PARTS and len(parts) > _MOST_PARTS:
            path += " (and more after it)"
        yield path, *_texts(part.before, part.after, length)


def _path(root: str, part: Difference) -> str:
    inner = format_path(part.steps)
    path = root + inner if inner[:1] in ("", "[") else f"{root}: {inner}"
    if part.cells is not None:
        return f"{path} ({_cells_in_words(part.cells)})"
    return f"{path} (order of keys)" if part.only_order else path


def _cells_in_words(cells: CellDifference) -> str:
    error = "" if cells.error is None else f", by {cells.error:.3g}"
    if cells.count == 1:
        return f"the only one of {counted(cells.total, 'cell')} that differs{error}"
    return f"{cells.count:,} of {cells.total:,} cells differ, this one most{error}"


def _is_long(*values: Any) -> bool:
    return any(len(show(value, SHORT + 1)) > SHORT for value in values)


def _texts(one: Any, other: Any, length: int) -> tuple[str, str]:
    if not _is_long(one, other):
        return _whole(one, length), _whole(other, length)
    if type(one) is type(other) and isinstance(one, str | bytes):
        start = _window_start(one, other)
        return _window(one, start, length, quoted=True), _window(other, start, length, quoted=True)
    if _whole(one, _LEAD) != _whole(other, _LEAD):
        return _whole(one, length), _whole(other, length)  # without writing out a huge value
    one, other = show(one, sys.maxsize), show(other, sys.maxsize)
    start = _window_start(one, other)
    return _window(one, start, length), _window(other, start, length)


def _whole(value: Any, length: int) -> str:
    return "(absent)" if value is REMOVED else show(value, length)


def _window_start(one: str | bytes, other: str | bytes) -> int:
    at, end = 0, min(len(one), len(other))
    for size in (_BLOCK, 1):  # a text may have millions of characters
        while at + size <= end and one[at : at + size] == other[at : at + size]:
            at += size
    return max(0, at - _LEAD)


def _window(text: str | bytes, start: int, length: int, *, quoted: bool = False) -> str:
    part = text[start : start + length]
    before, after = "…" if start else "", "…" if start + length < len(text) else ""
    return before + (repr(part) if quoted else str(part)) + after
