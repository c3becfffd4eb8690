"""The names and forms by which a call shows that a value is a credential."""

import base64
import contextlib
import re
from collections.abc import Iterator

from tickreel.sim.credentials import MIN_LENGTH, SHAPE_STARTS, is_ordinary
from tickreel.sim.credentials.stand_ins import SHORTEST_WITH_DIGEST, as_text

_CERTAIN = (
    r"(?:[\w.-]{0,30}(?:api[_-]?key|(?:secret|private|subscription)[_-]?key|secret[_-]?access[_-]?key"
    r"|(?:access|refresh|auth|session|security|api|bearer|private)[_-]?token"
    r"|(?:client|api|app|consumer)[_-]?secret|passw(?:or)?d)|id_?token|authorization)"
)
_SIGNING = r"(?:sig|(?:x-amz-|x-goog-|oauth_)?(?:signature|credential)|awsaccesskeyid|appid)"
_DOUBTFUL = r"(?:token|jwt|secret|auth|session_?id|(?:access|app|consumer|oauth)_?(?:key|token))"
IS_CERTAIN = re.compile(_CERTAIN, re.I)
IS_DOUBTFUL = re.compile(rf"{_DOUBTFUL}|key", re.I)
SIGNS_ADDRESS = re.compile(rf"{_CERTAIN}|{_SIGNING}", re.I)
# They change with each signing.
OF_SIGNING = re.compile(r"x-(?:amz|goog)-(?:date|expires)|oauth_(?:nonce|timestamp)", re.I)
PARAMETER = re.compile(r"(?:^|[?&;#]|\\u0026)([\w.-]{3,50})=([^&\s\"'<>\\]+)")
FIELD = re.compile(r'"([\w.-]{3,50})"\s*:\s*"((?:[^"\\]|\\.){1,4096})"')
_LONGEST_NAME = 60
_WORDS = (
    *("key", "token", "secret", "passw", "sig", "auth", "jwt", "session", "appid", "credential"),
    "bearer",
)
_FIELD_ENDINGS = [
    *('key"', 'token"', 'secret"', 'password"', 'passwd"', 'jwt"', 'auth"', 'authorization"'),
    *('session_id"', 'sessionid"'),
]
_OPAQUE = re.compile(rf"(?!0x)(?=.*\d)[\w.~+/=%-]{{{SHORTEST_WITH_DIGEST},4096}}", re.ASCII)
CERTAIN_HEADER = re.compile(r"auth|(api|subscription|access).?key|token|secret|passw")
DOUBTFUL_HEADER = re.compile(r"(?<!idempotency-)key|session")
SIGNS_IN = re.compile("passw|secret|refresh", re.I)
_STARRED = re.compile(r"(?<![\w/+-])([\w/+-]{0,40})(?:\*{3,}|\.{3}|…)([\w/+=-]{0,40})")
LAST_WORD = re.compile(r"[\w.~+/=%-]*", re.ASCII)
_BEFORE_VALUE = re.compile(
    rf'(?:(?:{_CERTAIN}|{_DOUBTFUL})"\s*:\s*"|bearer )$|[?&;](?:{_CERTAIN}|{_SIGNING}|key)=', re.I
)


def may_go_on(word: str, with_context: str) -> bool:
    if any(each in word or each.startswith(word) for each in SHAPE_STARTS):
        return True
    before = with_context.removesuffix(word)
    opening = before + word[:_LONGEST_NAME]
    return has_word(opening) and any(map(_BEFORE_VALUE.search, (before, opening)))


def has_field(text: str) -> bool:
    """Quicker than a search for `FIELD`, which finds every message of a chat."""
    lower = text.lower()
    return any(ending in lower for ending in _FIELD_ENDINGS)


def has_word(text: str) -> bool:
    lower = text.lower()
    return any(word in lower for word in _WORDS)


def is_plain(value: str) -> bool:
    """Such as `not-needed`, which a prompt could well hold."""
    return len(value) < SHORTEST_WITH_DIGEST and is_ordinary(value)


def is_opaque(value: str) -> bool:
    return _OPAQUE.fullmatch(value) is not None and not is_ordinary(value)


def basic_password(header: str) -> list[str]:
    with contextlib.suppress(ValueError):
        if header.startswith("Basic "):
            user, _, password = as_text(base64.b64decode(header[6:])).partition(":")
            return [password or user]
    return []


def parts_in(text: str, secrets: set[str]) -> Iterator[str]:
    """Eight characters in a row or more, or the ends of one around stars or dots."""
    starred = list(_STARRED.finditer(text)) if secrets else []
    for secret in secrets:
        for found in starred:
            start, end = found.groups()
            if len(start + end) >= 4 and secret.startswith(start) and secret.endswith(end):
                yield (
                    found[0] if len(found[0]) >= MIN_LENGTH else text[found.start() :][:MIN_LENGTH]
                )
        at = 0
        while at + MIN_LENGTH <= len(secret):
            size = MIN_LENGTH
            if secret[at : at + size] in text:
                while at + size < len(secret) and secret[at : at + size + 1] in text:
                    size += 1
                yield secret[at : at + size]
            at += size - MIN_LENGTH + 1
