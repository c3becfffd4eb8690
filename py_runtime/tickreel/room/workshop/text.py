"""JSON as a creator reads it, and where in such a text a path leads."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tickreel.sim.authored import Invalid
from tickreel.sim.values.paths import json_path
from tickreel.sim.values.text import joined

_WIDTH = 76
_MOST_NAMED = 5
# A world keeps its keys sorted, which would put `else` before `if`.
_LEADING = (
    *("format", "kind", "name", "type", "entry", "place", "at", "places", "objects"),
    *("onSpawn", "onInteract", "let", "if", "forEach", "write", "emit", "requestJob", "op"),
    *("left", "is", "right", "then", "memory", "value", "as"),
)
_RANKS = {key: rank for rank, key in enumerate(_LEADING)}
_TOKEN = re.compile(r'"(?:[^"\\]+|\\.)*+"|[\[\]{}]|[^\s\[\]{},:"\ufeff]+')
_OPENING = re.compile(r"[\s\[{]*.*")

Span = tuple[int, int]


def as_text(value: Any) -> str:
    """What fits on a line stands on one."""
    return _laid_out(_in_order(value), "", 0) + "\n"


def span_of(error: Invalid, text: str) -> Span:
    """What to underline. Of a long value, that is the first line that says something."""
    if error.line is not None and error.column is not None:
        lines = text.split("\n")[: error.line - 1]
        start = min(sum(len(line) + 1 for line in lines) + error.column - 1, max(0, len(text) - 1))
        end = start + 1
    else:
        found = [(path, span) for path, span in _spans(text) if is_within(error.path, path)]
        _, (start, end) = max(found, key=lambda each: len(each[0]), default=("", (0, 0)))
        opening = _OPENING.match(text, start, end)
        end = opening.end() if opening else end
    return _units(text[:start]), _units(text[:end])


def listed(names: list[str]) -> str:
    """As in a sentence. Of a long list, only the first few are named."""
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} others"]
    return joined(names)


def is_within(path: str, outer: str) -> bool:
    return not outer or f"{path}.".startswith((f"{outer}.", f"{outer}["))


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _spans(text: str) -> Iterator[tuple[str, Span]]:
    """Each value's path, and its stretch of the text together with its key."""
    tokens = _TOKEN.finditer(text)

    def walk(first: re.Match[str], path: str, start: int) -> Iterator[tuple[str, Span]]:
        last = first
        for index, last in enumerate(tokens if first[0] in ("{", "[") else ()):
            if last[0] in ("}", "]"):
                break
            if first[0] == "[":
                yield from walk(last, json_path(path, index), last.start())
            else:
                yield from walk(next(tokens), json_path(path, json.loads(last[0])), last.start())
        yield path, (start, last.end())

    try:
        json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return
    first = next(tokens)
    yield from walk(first, "", first.start())


def _in_order(value: Any) -> Any:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: (_RANKS.get(key, len(_RANKS)), key))
        return {key: _in_order(value[key]) for key in keys}
    return [_in_order(item) for item in value] if isinstance(value, list) else value


def _laid_out(value: Any, indent: str, used: int) -> str:
    line = json.dumps(value, ensure_ascii=False)
    if not value or not isinstance(value, dict | list) or len(indent) + used + len(line) < _WIDTH:
        return line
    inner = indent + "  "
    if isinstance(value, list):
        parts = [_laid_out(item, inner, 0) for item in value]
    else:
        keys = [f"{json.dumps(key, ensure_ascii=False)}: " for key in value]
        pairs = zip(keys, value.values(), strict=True)
        parts = [key + _laid_out(item, inner, len(key)) for key, item in pairs]
    body = ",\n".join(inner + part for part in parts)
    return f"{line[0]}\n{body}\n{indent}{line[-1]}"
