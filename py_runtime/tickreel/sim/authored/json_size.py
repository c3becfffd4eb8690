"""How large and how deep a JSON text is, found without building any of its values.

No loop here runs in Python, since a file within the limit on bytes may hold 16 million values.
"""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, islice
from operator import indexOf

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_STRINGS = re.compile(_STRING)
_THROUGH_BRACKET = re.compile(rf'(?:[^"\[\]{{}}]++|{_STRING})*+.')
_AS_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # 1 and -1
_NO_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


class JsonSize:
    """The size of a JSON text. `values` counts keys too, and is exact only up to `max_values`."""

    def __init__(self, text: str, max_values: int) -> None:
        self._text = text
        bare, strings = _STRINGS.subn("0", text, count=max_values + 1)
        self._bare = bare.encode("ascii", "replace").translate(None, b" \t\r\n")
        count = self._bare.count
        filled = count(b"[") + count(b"{") - count(b"[]") - count(b"{}")
        self.values = max(strings, 1 + filled + count(b",") + count(b":"))

    def first_deeper_than(self, depth: int) -> int | None:
        """The position of the first bracket that opens one level too many."""
        steps = memoryview(self._bare.translate(_AS_STEPS, _NO_BRACKETS)).cast("b")
        try:
            number = indexOf(accumulate(steps), depth + 1)
        except ValueError:
            return None
        return next(islice(_THROUGH_BRACKET.finditer(self._text), number, None)).end() - 1


@contextmanager
def gc_paused() -> Iterator[None]:
    """Parsing makes no cycles, and looking for them takes three quarters of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
