"""Finds and blanks credentials: well-known shapes of keys, and values of environment variables."""

import functools
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from tickreel.sim.credentials.stand_ins import BLANK as BLANK
from tickreel.sim.credentials.stand_ins import MARK, SEEN, without

MIN_LENGTH = 8
IN_ADDRESS = "a key in an address"
_SENT = "a credential that the program sends"

_HAS_DIGIT = r"(?=[\w.~+/-]{0,200}\d)"
_OPAQUE = _HAS_DIGIT + r"(?=[\w-]{0,200}[A-Za-z0-9]{16})[\w-]{20,}"
_NOT_IN_BASE64 = r"(?![\w+/=])"
# What each is called, the ways that it starts, and what follows. A group is the secret part.
_SHAPES = [
    ("an API key", "sk- xai- pplx- gsk_ r8_ hf_ sk_live_ sk_test_ rk_live_", _OPAQUE),
    ("a Hugging Face token", "hf_", r"[A-Za-z]{34}\b"),
    ("an AWS access key", "AKIA ASIA", _HAS_DIGIT + r"[A-Z0-9]{16}" + _NOT_IN_BASE64),
    ("an AWS access key", "AKIA", r"[A-Z]{16}" + _NOT_IN_BASE64),
    ("a Google key", "AIza", r"[\w-]{35}" + _NOT_IN_BASE64),
    ("a Google token", "ya29.", r"[\w.-]{30,}"),
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"[A-Za-z0-9]{20}\w{10,}"),
    ("a GitLab token", "glpat-", r"[\w-]{20,}"),
    ("a Slack token", "xoxa- xoxb- xoxp- xoxs- xapp-", r"\d[\w-]{20,}"),
    ("a package registry's token", "npm_ pypi-", _OPAQUE),
    ("a web token", "eyJ", r"[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{16,}"),
    ("a bearer token", "Bearer bearer", rf" {_HAS_DIGIT}([\w.~+/-]{{20,}}=*)"),
    (IN_ADDRESS, "?key= &key= api_key= apikey= access_token=", f"({_OPAQUE})"),
    ("a password in an address", "://", r"[\w.%+-]{0,100}:([\w.~!*+,;=&^-][\w.~!*+,;=&^%$-]*)@"),
    (
        "a private key",
        "-----BEGIN",
        r"[A-Z ]{1,20}PRIVATE KEY-----(?:\s|\\[nr])+(?:[\w+/=]{16}[\w+/=]*(?:\s|\\[nr])*)+"
        r"(?:[\w+/=]*(?:\s|\\[nr])*-----END[A-Z ]{1,20}PRIVATE KEY-----)?",
    ),
]
_PATTERNS = [
    (what, start, re.escape(start) + rest)
    for what, starts, rest in _SHAPES
    for start in starts.split()
]
SHAPE_STARTS = [start for _, start, _ in _PATTERNS if start[0].isalpha() and "earer" not in start]
_ESCAPE = re.compile(r"(\\[nrt]|%[0-9A-Fa-f]{2})$")

_CREDENTIAL_NAME = re.compile(
    r"(?:(?<![A-Z])(?:PASS|PAT|AUTH|AUTHORIZATION)|KEYS?|_PWD"
    r"|TOKENS?|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)(?![A-Z])"
)
_OTHER_NAME = re.compile(
    r"PUBLIC|PUBLISHABLE|MONKEY|HOTKEY"
    r"|_(FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|NAME|USER|MODEL)$"
)
# Under such a name, only a short number or a single word is too ordinary to be a credential.
_CERTAIN_NAME = re.compile(r"(PASSWORD|PASSWD|PASSPHRASE|SECRET|(API|AUTH|ACCESS)_?(KEY|TOKEN))$")
_NO_PASSWORD = re.compile(r".{0,5}|\d{1,15}|[A-Za-z]{1,15}")
_WORD = re.compile(r"([A-Z]?[a-z]{1,15}|[A-Z]{1,15}|([A-Z][a-z]{2,12}){2,3})\d{0,2}|\d{0,12}")


class Found(NamedTuple):
    """Where a credential stands in a text. `what` describes it without giving it away."""

    start: int
    end: int
    what: str


class Credentials:
    """The credentials of the environment as it is now, and with `shapes` those of any other.

    `sent` are those that a program's calls have shown.
    """

    def __init__(self, *, shapes: bool = True, sent: Iterable[str] = ()) -> None:
        self.values = {**dict.fromkeys(sent, ""), **_values_of(environment_now())}
        self._patterns = _PATTERNS if shapes else []
        self._starts = [
            *(start.encode() for _, start, _ in self._patterns),
            *(value.encode(errors="surrogatepass") for value in self.values),
        ]

    def may_be_in(self, data: bytes) -> bool:
        """A quick test, which misses none in UTF-8 whatever stands around it."""
        return any(start in data for start in self._starts)

    def find(self, text: str) -> list[Found]:
        """In order. Those that overlap are joined."""
        joined: list[Found] = []
        for found in sorted([*self._find_values(text), *self._find_shapes(text)]):
            if joined and found.start < joined[-1].end:
                joined[-1] = joined[-1]._replace(end=max(found.end, joined[-1].end))
            else:
                joined.append(found)
        return joined

    def blank(self, text: str) -> str:
        parts: list[str] = []
        position = 0
        for found in self.find(text):
            parts += text[position : found.start], BLANK
            position = found.end
        return "".join(parts) + text[position:]

    def _find_values(self, text: str) -> Iterator[Found]:
        for value, name in self.values.items():
            for match in re.finditer(re.escape(value), text) if value in text else ():
                yield Found(*match.span(), f"the value of {name}" if name else _SENT)

    def _find_shapes(self, text: str) -> Iterator[Found]:
        for what, start, pattern in self._patterns:
            for match in re.finditer(pattern, text, re.ASCII) if start in text else ():
                if _is_within_word(text, match.start()):
                    continue  # as in "task-" and an id
                if match[match.lastindex or 0].startswith(MARK):
                    continue
                if start != "://" or not is_ordinary(match[1]):
                    yield Found(*match.span(match.lastindex or 0), what)


def blank(text: str) -> str:
    """`text` without its credentials. Call it before cutting a text, which could halve one."""
    return environment_credentials().blank(without(SEEN, text))


def environment_credentials() -> Credentials:
    return _credentials_of(environment_now())


@functools.lru_cache(1)
def _credentials_of(environment: tuple[tuple[str, str], ...]) -> Credentials:
    return Credentials()


def environment_now() -> tuple[tuple[str, str], ...]:
    """The process's own variables. They are decoded again only after a change."""
    return _decoded(tuple(getattr(os.environ, "_data", os.environ).copy().items()))


@functools.lru_cache(1)
def _decoded(pairs: tuple[tuple[str | bytes, str | bytes], ...]) -> tuple[tuple[str, str], ...]:
    return tuple((os.fsdecode(name), os.fsdecode(value)) for name, value in pairs)


@functools.lru_cache(1)
def _values_of(environment: tuple[tuple[str, str], ...]) -> Mapping[str, str]:
    return dict(_values_in(dict(environment)))


def is_credential_name(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name.upper())) and not _OTHER_NAME.search(name.upper())


def looks_secret(name: str, text: str) -> bool:
    """Whether a field has a name and a value as a credential's variable would."""
    if not is_credential_name(name) or not name.isprintable():
        return False
    return text.isprintable() and not is_ordinary(text)


def _is_within_word(text: str, position: int) -> bool:
    pair = text[position - 1 : position + 1] if position else ""
    before = text[max(0, position - 3) : position]
    return pair.isascii() and pair.isalnum() and not _ESCAPE.search(before)


def _values_in(environment: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each credential, also as an address, `repr` and JSON write it, with its variable's name."""
    for name in list(environment):
        if not is_credential_name(name):
            continue
        value = environment.get(name, "").strip()
        is_certain = _CERTAIN_NAME.search(name.upper()) and not _NO_PASSWORD.fullmatch(value)
        if (is_certain or not is_ordinary(value)) and not _is_path(value) and MARK not in value:
            raw = os.fsencode(value)
            quoted = quote(raw), quote(raw, safe=""), quote_plus(raw)
            for form in (value, *quoted, repr(value)[1:-1], json.dumps(value)[1:-1]):
                yield form, name


def is_ordinary(value: str) -> bool:
    """Short, or made of words and numbers, so that a game could well hold it by chance."""
    words = re.split(r"[\s_.,:/+-]", value)
    return len(value) < MIN_LENGTH or all(map(_WORD.fullmatch, words))


def _is_path(value: str) -> bool:
    return value.startswith(os.sep) and os.access(value, os.F_OK)
