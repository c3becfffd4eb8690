"""Keeps credentials out of what is stored and matched of a call.

A value is a credential for certain, as under `api_key`, or only perhaps, as a long one under `key`.
The stand-in of such a doubtful one has a short digest, so that different requests stay different.
One made of plain words could be ordinary text elsewhere, so only errors lose it.
"""

import base64
import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any
from urllib.parse import quote, quote_plus, unquote, urlsplit, urlunsplit

from tickreel.sim.credentials import (
    IN_ADDRESS,
    MIN_LENGTH,
    SHAPE_STARTS,
    environment_credentials,
    is_ordinary,
)
from tickreel.sim.credentials.stand_ins import (
    BLANK,
    MARK,
    SHORTEST_WITH_DIGEST,
    as_bytes,
    as_text,
    hidden,
    hidden_in,
    note_seen,
    stand_in,
    without,
)

_CERTAIN = (
    r"(?:[\w.-]{0,30}(?:api[_-]?key|(?:secret|private|subscription)[_-]?key|secret[_-]?access[_-]?key"
    r"|(?:access|refresh|auth|session|security|api|bearer|private)[_-]?token"
    r"|(?:client|api|app|consumer)[_-]?secret|passw(?:or)?d)|id_?token|authorization)"
)
_SIGNING = r"(?:sig|(?:x-amz-|x-goog-|oauth_)?(?:signature|credential)|awsaccesskeyid|appid)"
_DOUBTFUL = r"(?:token|jwt|secret|auth|session_?id|(?:access|app|consumer|oauth)_?(?:key|token))"
_IS_CERTAIN = re.compile(_CERTAIN, re.I)
_IS_DOUBTFUL = re.compile(rf"{_DOUBTFUL}|key", re.I)
_SIGNS_ADDRESS = re.compile(rf"{_CERTAIN}|{_SIGNING}", re.I)
# They change with each signing.
_OF_SIGNING = re.compile(r"x-(?:amz|goog)-(?:date|expires)|oauth_(?:nonce|timestamp)", re.I)
_PARAMETER = re.compile(r"(?:^|[?&;#]|\\u0026)([\w.-]{3,50})=([^&\s\"'<>\\]+)")
_FIELD = re.compile(r'"([\w.-]{3,50})"\s*:\s*"((?:[^"\\]|\\.){1,4096})"')
_WORDS = "key", "token", "secret", "passw", "sig", "auth", "jwt", "session", "appid", "credential"
_OPAQUE = re.compile(rf"(?!0x)(?=.*\d)[\w.~+/=%-]{{{SHORTEST_WITH_DIGEST},4096}}", re.ASCII)
_CERTAIN_HEADER = re.compile(r"auth|(api|subscription|access).?key|token|secret|signature|passw")
_DOUBTFUL_HEADER = re.compile(r"(?<!idempotency-)key|session")
_STARRED = re.compile(r"(?<![\w/+-])([\w/+-]{0,40})(?:\*{3,}|\.{3}|…)([\w/+=-]{0,40})")
_LAST_WORD = re.compile(r"[\w.~+/=%-]*", re.ASCII)
_BEFORE_VALUE = re.compile(
    rf'(?:(?:{_CERTAIN}|{_DOUBTFUL})"\s*:\s*"|bearer )$|[?&;](?:{_CERTAIN}|{_SIGNING}|key)=', re.I
)
_LONGEST_HELD = 4096
CONTEXT_BYTES = 100

# Those of the recorded function that is running, whose own requests are not recorded.
RUNNING: ContextVar["Secrets | None"] = ContextVar("tickreel.secrets", default=None)


class Secrets:
    """The credentials of one call. `known` has those of the whole run, with their stand-ins.

    Only a value goes into `known` that a replay meets too, or else has the stand-in of.
    """

    def __init__(self, known: dict[str, str]) -> None:
        self.known = known
        self.has_certain_in_request = False
        self._environment = environment_credentials()
        self._own: dict[str, str] = {}  # the doubtful ones that the program has sent
        self._only_in_errors: set[str] = set()
        self._sent: set[str] = set()

    def has_met(self, value: str) -> bool:
        return value in self.known or value in self._only_in_errors or value in self._sent

    def learn_from_headers(self, headers: Iterable[tuple[str, str]]) -> None:
        for name, value in headers:
            name, last = name.lower(), value.rpartition(" ")[2]
            if name == "cookie":
                for pair in value.split(";"):
                    self._learn_own(pair.partition("=")[2].strip('" '))
            elif _CERTAIN_HEADER.search(name):
                for each in (last, *_basic_password(value)):
                    self._learn_sent(each)
            elif _DOUBTFUL_HEADER.search(name):
                self._learn_own(last)
            elif _is_opaque(last) and name not in ("host", "user-agent", "content-type"):
                self._only_in_errors.add(last)

    def learn_from_inner(self, url: str, headers: Iterable[tuple[str, str]]) -> None:
        """From a request within a recorded function, which no replay makes."""
        inner = Secrets({})
        inner.learn_from_headers(headers)
        inner.address(url)
        self._only_in_errors |= inner._only_in_errors | inner._own.keys()
        self._sent |= inner._sent

    def cookie(self, header: str, request: bytes) -> str:
        """A `Set-Cookie` without its value."""
        pair, _, attributes = header.partition(";")
        name, _, value = pair.partition("=")
        value = value.strip('" ')
        # What the request shows is the program's own, and a replay would not hide it.
        if not is_ordinary(value) and as_bytes(value) not in request:
            self._learn(self.known, value, is_doubtful=_is_opaque(value))
        return (
            f"{name}={self.known.get(value, value and BLANK)}{';' * bool(attributes)}{attributes}"
        )

    def address(self, url: str) -> str:
        """Without a user, a password, and the values of parameters that sign it."""
        parts = urlsplit(url)
        self._learn_sent(unquote(parts.password or ""))
        url = urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2]))
        return self.request(url, has_parameters=True)

    def request(self, text: str, *, has_parameters: bool = False) -> str:
        """It gives the same for any credential, and for its stand-in."""
        if has_parameters:
            text = _PARAMETER.sub(self._sent_parameter, text)
        elif text.lstrip()[:1] in ("{", "[") and _has_word(text):
            text = _FIELD.sub(self._sent_field, text)
        self._learn_from(text, self._own)
        return without(self._own, hidden(self.known, text))

    def argument(self, value: Any, name: object = None) -> Any:
        """`request` for plain data."""
        if type(value) is dict:
            return {key: self.argument(item, key) for key, item in value.items()}
        if type(value) is list:
            return [self.argument(item, name) for item in value]
        if type(value) is bytes:
            return as_bytes(self.request(as_text(value)))
        if type(value) is not str:
            return value
        if type(name) is str and value and _IS_CERTAIN.fullmatch(name):
            self._learn_sent(value.removeprefix("Bearer "))
            return BLANK
        if type(name) is str and _IS_DOUBTFUL.fullmatch(name):
            self._learn_own(value)
        return self.request(value)

    def learn_from_field(self, name: str, value: str) -> None:
        """Of an answer, which may hand out a token."""
        if _IS_CERTAIN.fullmatch(name) and " " not in value and not is_ordinary(value):
            self._learn(self.known, value)
        elif name.lower() != "key" and _IS_DOUBTFUL.fullmatch(name):
            self._learn_doubtful(self.known, value)

    def answer(self, text: str) -> str:
        """With stand-ins, and so of the same length in bytes."""
        if _has_word(text):
            for found in _FIELD.finditer(text):
                self.learn_from_field(found[1], found[2].replace("\\/", "/"))
        self._learn_from(text, self.known)
        for each in self._sent:
            if each in text:
                self._learn(self.known, each)
        return hidden(self._own, hidden(self.known, text))

    def error(self, text: str, *, is_shown: bool = False) -> str:
        """`answer`, and also without the parts of a credential that it quotes.

        `is_shown` says that the live program gets the text as it is, and may print it.
        """
        self.known |= {value: other for value, other in self._own.items() if value in text}
        text = self.answer(text)
        whole = {*self._sent, *self._own, *self._environment.values}
        quoted = [each for each in self._only_in_errors if each in text]
        quoted += _parts_in(text, {each for each in whole if not is_ordinary(each)})
        stand_ins = {each: stand_in(each) for each in quoted if len(each) >= MIN_LENGTH}
        if is_shown:
            self.known |= stand_ins
        return hidden(stand_ins, text)

    def hidden_in(self, data: bytes) -> bytes:
        return hidden_in(self._own, hidden_in(self.known, data))

    def revealed(self, data: bytes, *, is_error: bool = False) -> bytes:
        """A stored answer, with the doubtful values that the program has sent itself."""
        for value, other in self._own.items():
            if is_error and as_bytes(other) in data:  # as in `error`, for a state that keeps it
                self.known[value] = other
            data = re.sub(re.escape(as_bytes(other)) + b"(?!~)", lambda _: as_bytes(value), data)  # noqa: B023
        return data

    def unfinished(self, text: str) -> int:
        """How many of its last characters may be the start of a credential."""
        word = _LAST_WORD.match(text[:-_LONGEST_HELD:-1])
        size = 0 if word is None else word.end()
        last, before = text[len(text) - size :], text[-size - CONTEXT_BYTES :]
        is_shaped = any(each in last or each.startswith(last) for each in SHAPE_STARTS)
        is_value = _BEFORE_VALUE.search(before) or _BEFORE_VALUE.search(before.removesuffix(last))
        held = size if size and (is_shaped or is_value) else 0
        for each in (*self.known, *self._own, *self._sent, *self._environment.values):
            at = text.find(each[0], max(len(text) - len(each) + 1, 0))
            while at >= 0 and not each.startswith(text[at:]):
                at = text.find(each[0], at + 1)
            held = held if at < 0 else max(held, len(text) - at)
        return held

    def _learn_from(self, text: str, doubtful: dict[str, str]) -> None:
        for found in self._environment.find(text):
            if found.what != IN_ADDRESS:
                value = text[found.start : found.end]
                if _is_plain(value):
                    self._only_in_errors.add(value)
                else:
                    self._learn(self.known, value)
        if "=" in text and _has_word(text):
            for name, raw in _PARAMETER.findall(text):
                if _SIGNS_ADDRESS.fullmatch(name) and not is_ordinary(unquote(raw)):
                    self._learn(self.known, unquote(raw), raw=raw)
                elif _IS_DOUBTFUL.fullmatch(name):
                    self._learn_doubtful(doubtful, unquote(raw), raw)

    def _sent_parameter(self, found: re.Match[str]) -> str:
        if _SIGNS_ADDRESS.fullmatch(found[1]):
            self._learn_sent(unquote(found[2]))
        elif not _OF_SIGNING.fullmatch(found[1]):
            return found[0]
        self.has_certain_in_request = True
        return found[0][: found.start(2) - found.start()] + BLANK

    def _sent_field(self, found: re.Match[str]) -> str:
        if _IS_DOUBTFUL.fullmatch(found[1]):
            self._learn_own(found[2])
        if not _IS_CERTAIN.fullmatch(found[1]):
            return found[0]
        with contextlib.suppress(ValueError):
            self._learn_sent(json.loads(f'"{found[2]}"'))
        self.has_certain_in_request = True
        return f'{found[0][: found.start(2) - found.start()]}{BLANK}"'

    def _learn_sent(self, value: str) -> None:
        if _is_plain(value):
            self._only_in_errors.add(value)
        elif MARK not in value:
            self._sent.add(value)
            self._learn(self.known, value)

    def _learn_own(self, value: str) -> None:
        if _is_opaque(value):
            self._learn_doubtful(self._own, value)
        elif not is_ordinary(value):
            self._only_in_errors.add(value)

    def _learn_doubtful(self, into: dict[str, str], value: str, raw: str = "") -> None:
        is_new = value not in self.known and value not in self._own
        if is_new and _is_opaque(value):
            found = self._environment.find(value)
            is_certain = any(each.end - each.start == len(value) for each in found)
            self._learn(self.known if is_certain else into, value, not is_certain, raw)

    def _learn(
        self, into: dict[str, str], value: str, is_doubtful: bool = False, raw: str = ""
    ) -> None:
        if value in into or MARK in value or "[blanked" in value:
            return
        data = as_bytes(value)
        escaped = json.dumps(value)[1:-1]
        forms = value, raw, quote(data), quote(data, safe=""), quote_plus(data), escaped
        for form in {*forms, escaped.replace("/", "\\/")}:
            if len(form) >= MIN_LENGTH:
                note_seen(
                    form, into.setdefault(form, stand_in(form, value if is_doubtful else None))
                )


def learn_from_inner(url: object, headers: Iterable[tuple[Any, Any]]) -> None:
    """For a request that passes unrecorded."""
    if (secrets := RUNNING.get()) is not None:
        secrets.learn_from_inner(str(url), [(header_text(k), header_text(v)) for k, v in headers])


def header_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _has_word(text: str) -> bool:
    lower = text.lower()
    return any(word in lower for word in _WORDS)


def _is_plain(value: str) -> bool:
    """Such as `not-needed`, which a prompt could well hold."""
    return len(value) < SHORTEST_WITH_DIGEST and is_ordinary(value)


def _is_opaque(value: str) -> bool:
    return _OPAQUE.fullmatch(value) is not None and not is_ordinary(value)


def _basic_password(header: str) -> list[str]:
    with contextlib.suppress(ValueError):
        if header.startswith("Basic "):
            user, _, password = as_text(base64.b64decode(header[6:])).partition(":")
            return [password or user]
    return []


def _parts_in(text: str, secrets: set[str]) -> Iterator[str]:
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
