"""Stand-ins for the credentials that calls have shown.

The live program has a credential where a replayed one has its stand-in. Both are equally long, and
neither JSON nor an address escapes a stand-in, so swapping them gives both sides the same bytes.
"""

import hashlib
import re
from collections.abc import Mapping

BLANK = "[blanked]"
MARK = "blanked~"
SHORTEST_WITH_DIGEST = 16
_STAND_IN = re.compile(rf"{MARK}(?:([0-9a-f]{{7}})~)?~*")
_MOST_SEEN = 1024

# Those of every run in this process, for what is only shown: tracebacks, logs and variables.
SEEN: dict[str, str] = {}


def stand_in(text: str, digest_of: str | None = None) -> str:
    """With a digest, values that may be no secrets after all stay distinct."""
    opening = MARK
    if digest_of is not None:
        opening += hashlib.blake2b(as_bytes(digest_of)).hexdigest()[:7] + "~"
    return opening.ljust(len(as_bytes(text)), "~")


def note_seen(secret: str, stand_in: str) -> None:
    SEEN.pop(secret, None)
    SEEN[secret] = stand_in
    for oldest in [*SEEN][:-_MOST_SEEN] if len(SEEN) > _MOST_SEEN else ():
        SEEN.pop(oldest, None)


def hidden(stand_ins: Mapping[str, str], text: str) -> str:
    """The longest goes first, since it may hold another."""
    present = [pair for pair in [*stand_ins.items()] if pair[0] in text]
    for secret, other in sorted(present, key=lambda pair: -len(pair[0])):
        text = text.replace(secret, other)
    return text


def hidden_in(stand_ins: Mapping[str, str], data: bytes) -> bytes:
    """An encoded value stays valid."""
    if not any(as_bytes(each) in data for each in [*stand_ins]):
        return data
    return as_bytes(hidden(stand_ins, as_text(data)))


def without(stand_ins: Mapping[str, str], text: str) -> str:
    """The same text for a credential, its stand-in, and one of another length."""
    text = hidden(stand_ins, text) if stand_ins else text
    if MARK not in text:
        return text
    return _STAND_IN.sub(lambda found: f"[blanked {found[1]}]" if found[1] else BLANK, text)


def is_stand_in(text: str) -> bool:
    return _STAND_IN.fullmatch(text) is not None


def as_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="surrogatepass")
