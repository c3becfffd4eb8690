"""Keeps credentials out of what is stored and matched of a call.

A value is a credential for certain, as under `api_key`, or only perhaps, as a long one under `key`.
The stand-in of such a doubtful one has a short digest, so that different requests stay different.
One made of plain words could be ordinary text elsewhere, so only errors lose it.
"""

import contextlib
import json
import re
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any
from urllib.parse import quote, quote_plus, unquote, urlsplit, urlunsplit

from tickreel.calls import signs
from tickreel.sim.credentials import (
    IN_ADDRESS,
    MIN_LENGTH,
    environment_credentials,
    environment_now,
    is_ordinary,
)
from tickreel.sim.credentials.stand_ins import (
    BLANK,
    MARK,
    as_bytes,
    as_text,
    hidden,
    hidden_in,
    note_seen,
    stand_in,
    without,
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
        self.has_password = False
        self._has_guess = False
        self._environment = environment_credentials()
        self._own: dict[str, str] = {}  # the doubtful ones that the program has sent
        self._only_in_errors: set[str] = set()
        self._sent: set[str] = set()

    def has_met(self, value: str) -> bool:
        return value in self.known or value in self._only_in_errors or value in self._sent

    def allows_reuse(self, answer: bytes) -> bool:
        """A password of plain words may be a guess, and an earlier answer be for another one."""
        return not self._has_guess

    def learn_from_headers(self, headers: Iterable[tuple[str, str]]) -> None:
        for name, value in headers:
            name, last = name.lower(), value.rpartition(" ")[2]
            if name == "cookie":
                for pair in value.split(";"):
                    self._learn_own(pair.partition("=")[2].strip('" '))
            elif "signature" in f"{name} {value}".lower() or value.startswith("Digest "):
                self._only_in_errors.add(last)  # each request has another
            elif signs.CERTAIN_HEADER.search(name):
                for each in (last, *signs.basic_password(value)):
                    self._learn_sent(each)
            elif signs.DOUBTFUL_HEADER.search(name):
                self._learn_own(last)
            elif signs.is_opaque(last) and name not in ("host", "user-agent", "content-type"):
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
            self._learn(self.known, value, is_doubtful=signs.is_opaque(value))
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
            text = signs.PARAMETER.sub(self._sent_parameter, text)
        elif text.lstrip()[:1] in ("{", "[") and signs.has_field(text):
            text = signs.FIELD.sub(self._sent_field, text)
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
        if type(name) is str and value and signs.IS_CERTAIN.fullmatch(name):
            self._learn_sent(value.removeprefix("Bearer "), name)
            return BLANK
        if type(name) is str and signs.IS_DOUBTFUL.fullmatch(name):
            self._learn_own(value)
        return self.request(value)

    def learn_from_field(self, name: str, value: str) -> None:
        """Of an answer, which may hand out a token."""
        if signs.IS_CERTAIN.fullmatch(name) and " " not in value and not is_ordinary(value):
            self._learn(self.known, value)
        elif name.lower() != "key" and signs.IS_DOUBTFUL.fullmatch(name):
            self._learn_doubtful(self.known, value)

    def answer(self, text: str) -> str:
        """With stand-ins, and so of the same length in bytes."""
        if signs.has_field(text):
            for found in signs.FIELD.finditer(text):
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
        quoted += signs.parts_in(text, {each for each in whole if not is_ordinary(each)})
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
        word = signs.LAST_WORD.match(text[:-_LONGEST_HELD:-1])
        size = 0 if word is None else word.end()
        last, before = text[len(text) - size :], text[-size - CONTEXT_BYTES :]
        held = size if size and signs.may_go_on(last, before) else 0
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
                if signs.is_plain(value):
                    self._only_in_errors.add(value)
                else:
                    self._learn(self.known, value)
        if "=" in text and signs.has_word(text):
            for name, raw in signs.PARAMETER.findall(text):
                if signs.SIGNS_ADDRESS.fullmatch(name) and not is_ordinary(unquote(raw)):
                    self._learn(self.known, unquote(raw), raw=raw)
                elif signs.IS_DOUBTFUL.fullmatch(name):
                    self._learn_doubtful(doubtful, unquote(raw), raw)

    def _sent_parameter(self, found: re.Match[str]) -> str:
        if signs.SIGNS_ADDRESS.fullmatch(found[1]):
            self._learn_sent(unquote(found[2]), found[1])
        elif not signs.OF_SIGNING.fullmatch(found[1]):
            return found[0]
        self.has_password |= bool(signs.SIGNS_IN.search(found[1]))
        return found[0][: found.start(2) - found.start()] + BLANK

    def _sent_field(self, found: re.Match[str]) -> str:
        if signs.IS_DOUBTFUL.fullmatch(found[1]):
            self._learn_own(found[2])
        if not signs.IS_CERTAIN.fullmatch(found[1]):
            return found[0]
        with contextlib.suppress(ValueError):
            self._learn_sent(json.loads(f'"{found[2]}"'), found[1])
        self.has_password |= bool(signs.SIGNS_IN.search(found[1]))
        return f'{found[0][: found.start(2) - found.start()]}{BLANK}"'

    def _learn_sent(self, value: str, name: str = "") -> None:
        if "passw" in name.lower() and is_ordinary(value):
            self._has_guess |= all(value != each for _, each in environment_now())
        if signs.is_plain(value):
            self._only_in_errors.add(value)
        elif MARK not in value:
            self._sent.add(value)
            self._learn(self.known, value)

    def _learn_own(self, value: str) -> None:
        if signs.is_opaque(value):
            self._learn_doubtful(self._own, value)
        elif not is_ordinary(value):
            self._only_in_errors.add(value)

    def _learn_doubtful(self, into: dict[str, str], value: str, raw: str = "") -> None:
        is_new = value not in self.known and value not in self._own
        if is_new and signs.is_opaque(value):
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
