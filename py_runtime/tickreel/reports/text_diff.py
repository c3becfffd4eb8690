"""Two texts as the lines of a diff, and those lines with the words that changed."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, islice, pairwise
from typing import Any

from msgspec import Struct

from tickreel.sim.values.text import counted, storable

_CONTEXT_LINES, _MOST_LINES = 2, 40
_LONGEST_LINE, _LEAD = 600, 120
# Matching takes quadratic time, so more than this many items are one change.
_MOST_MATCHED = 1500
_WORDS = re.compile(r"\w+|\s+|.", re.DOTALL)

Change = tuple[int, int, int, int]


class DiffLine(Struct, array_like=True):
    """`sign` is "-", "+", " ", or "@" for a remark. Every second piece has changed."""

    sign: str
    pieces: list[str]


def changes(old: Sequence[Any], new: Sequence[Any]) -> list[Change]:
    """The start and end of each stretch of `old`, and of what stands in `new` in its place."""
    start = common_start(old, new)
    kept = common_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - kept], new[start : len(new) - kept]
    if max(len(old), len(new)) > _MOST_MATCHED:
        return [(start, start + len(old), start, start + len(new))]
    found = SequenceMatcher(None, old, new).get_opcodes()
    return [
        (start + a, start + b, start + c, start + d) for tag, a, b, c, d in found if tag != "equal"
    ]


def diff_of(old: str | None, new: str | None) -> list[str]:
    """Lines that start with a sign. Only the surroundings of a change are given."""
    olds, news = ([] if each is None else each.split("\n") for each in (old, new))
    lines = list(islice(_lines(olds, news), 3 * _MOST_LINES + 1))
    if len(lines) > 3 * _MOST_LINES:
        lines[-1] = "@more lines differ"
    return [storable(line, 2 * _LONGEST_LINE) for line in lines]


def with_changed_words(diff: list[str]) -> list[DiffLine]:
    lines = [DiffLine(line[0], [line[1:]]) for line in diff]
    runs = [list(run) for _, run in groupby(lines, lambda line: line.sign)]
    for olds, news in pairwise(runs):
        if (olds[0].sign, news[0].sign) == ("-", "+"):
            for old, new in zip(olds, news, strict=False):
                _mark_words(old, new)
    return lines


def _lines(olds: list[str], news: list[str]) -> Iterator[str]:
    done = 0
    for start, end, new_start, new_end in changes(olds, news):
        yield from _context(olds[done:start], after=done > 0, before=True)
        gone, come = olds[start:end], news[new_start:new_end]
        shared = [common_start(*pair) for pair in zip(gone, come[:_MOST_LINES], strict=False)]
        for sign, lines in (("-", gone), ("+", come)):
            for index, line in enumerate(lines[:_MOST_LINES]):
                yield sign + _window(line, shared[index] if index < len(shared) else 0)
            if len(lines) > _MOST_LINES:
                yield f"@and {counted(len(lines) - _MOST_LINES, 'more line')}"
        done = end
    yield from _context(olds[done:], after=True, before=False)


def _context(lines: list[str], *, after: bool, before: bool) -> Iterator[str]:
    first, last = _CONTEXT_LINES * after, _CONTEXT_LINES * before
    hidden = len(lines) - first - last
    shown = [*lines[:first], None, *lines[len(lines) - last :]] if hidden > 1 else list(lines)
    for line in shown:
        yield f"@{counted(hidden, 'equal line')}" if line is None else " " + _window(line, 0)


def _window(line: str, differs_at: int) -> str:
    start = differs_at - _LEAD if differs_at > 2 * _LEAD else 0
    end = start + _LONGEST_LINE
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))


def _mark_words(old: DiffLine, new: DiffLine) -> None:
    words = [_WORDS.findall(line.pieces[0]) for line in (old, new)]
    found = changes(*words)
    for side, line in enumerate((old, new)):
        cuts = [0, *(cut for each in found for cut in each[2 * side : 2 * side + 2]), None]
        line.pieces = ["".join(words[side][a:b]) for a, b in pairwise(cuts)]


def common_start(one: Sequence[Any], other: Sequence[Any]) -> int:
    length, step, most = 0, 4096, min(len(one), len(other))
    while step:
        if length + step <= most and one[length : length + step] == other[length : length + step]:
            length += step
        else:
            step //= 2
    return length
