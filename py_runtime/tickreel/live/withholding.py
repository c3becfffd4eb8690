"""Keeps a state out of the reel if nobody chose what is in it, and it holds a credential."""

import contextlib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from tickreel.errors import TickreelError
from tickreel.sim.credentials import MIN_LENGTH, Credentials, looks_secret
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.credentials.masks import strings_in
from tickreel.sim.values import decode
from tickreel.sim.values.nodes import Shared, Typed

_LONG_BYTES = 64 * 1024

logger = logger_named("tickreel")


class Withholder:
    """The test of each state of a program without `snapshot`, before it is stored."""

    def __init__(self) -> None:
        self._credentials = Credentials()
        self._has_warned = False

    def withholds(self, values: list[bytes]) -> bool:
        what = self._credential_in(values)
        if what and not self._has_warned:
            self._has_warned = True
            logger.warning(
                f"An attribute of the program holds {what}, so the reel stores no such state, and "
                "verifies only with that credential; list the attribute in `unchecked`."
            )
        return bool(what)

    def _credential_in(self, values: list[bytes]) -> str | None:
        data = b"".join(values)
        if len(data) < _LONG_BYTES and not (self._credentials.may_be_in(data) or _has_name(data)):
            return None
        # Searching a large array of floats would take longer than recording it.
        strings = [s for s in strings_in(data) if len(s) < _LONG_BYTES or s[:64].isascii()]
        if found := self._credentials.find(_text(b"\n".join(set(strings)))):
            return found[0].what
        # A change has its name in its path, and an object has it in its tag.
        pairs = [(_text(a), _text(b)) for a, b in pairwise(strings) if len(a) < 99 and _has_name(a)]
        has_texts = any(len(each) >= MIN_LENGTH for each in strings)
        for value in filter(_has_name, values) if has_texts else ():
            with contextlib.suppress(TickreelError):
                pairs += _named_texts(decode(value))
        return next((f"a {name}" for name, text in pairs if looks_secret(name, text)), None)


def _has_name(data: bytes) -> bool:
    return any(word in data for word in (b"oken", b"ecret", b"assw", b"_key", b"Key", b"KEY"))


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _named_texts(tree: Any) -> Iterator[tuple[str, str]]:
    waiting = [tree]
    for value in waiting:
        value = value.value if isinstance(value, Shared | Typed) else value
        if isinstance(value, dict):
            yield from ((k, v) for k, v in value.items() if type(k) is str and type(v) is str)
            waiting += value.values()
        elif isinstance(value, list | tuple):
            waiting += value
