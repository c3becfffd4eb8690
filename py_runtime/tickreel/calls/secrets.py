"""Keeps credentials out of what is stored and matched of a call."""

import os
import re
import sys
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote, urlsplit, urlunsplit

from tickreel.sim.credentials import BLANK, MIN_LENGTH, Credentials, is_credential_name

PLACEHOLDER = "tickreel-replays-without-a-key"
_SECRET_HEADER = re.compile(r"auth|key|token|secret|cookie|signature|session|password", re.I)
_SECRET_PARAMETER = (
    r"(?:[\w.-]*(?:api[_-]?key|token|secret|signature|passw(?:or)?d|credential|session_?id)"
    r"|key|sig|auth|jwt|appid|x-(?:amz|goog)-[\w-]+|awsaccesskeyid|key-pair-id)"
)
_IN_ADDRESS = re.compile(rf"(?:[?&;]|\\u0026){_SECRET_PARAMETER}=([^&\s\"'<>\\]+)", re.I)
_FIELD = r"(?:(?:access|refresh|id|auth|session)_?token|(?:client|api)_?secret|api_?key|password)"
_CREDENTIAL_FIELD = re.compile(rf"_*{_FIELD}", re.I)
_IN_JSON = re.compile(rf'"{_FIELD}"\s*:\s*"([^"\\]{{8,}})"', re.I)
_BASE_ADDRESS = re.compile(r"[A-Z][A-Z0-9_]*_(URL|BASE|ENDPOINT|HOST)")
_CLIENTS_KEY = re.compile(r"([A-Z0-9]+)_(?:[A-Z0-9_]+_)?(?:API_KEY|AUTH_TOKEN)")


class Secrets:
    """The credentials that one call could show. `known` gathers those of the whole run."""

    def __init__(self, known: set[str]) -> None:
        self.known = known
        self._credentials = Credentials()

    def learn_from_headers(self, headers: Iterable[tuple[str, str]]) -> None:
        for name, value in headers:
            if name.lower().endswith("cookie"):
                pairs = value.split(";")[: 1 if name.lower() == "set-cookie" else None]
                self._learn(pair.partition("=")[2] for pair in pairs if len(pair) > 2 * MIN_LENGTH)
            elif _SECRET_HEADER.search(name) and not re.search("idempot|ratelimit", name, re.I):
                self._learn([value.rpartition(" ")[2]])

    def address(self, url: str) -> str:
        """Without a user, a password, and the values of parameters that sign it."""
        parts = urlsplit(url)
        self._learn([unquote(parts.password or "")])
        return self.text(urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2])))

    def text(self, text: str) -> str:
        text = text.replace(PLACEHOLDER, BLANK)
        for pattern in (_IN_ADDRESS, _IN_JSON):
            text = pattern.sub(self._blanked, text)
        self._learn(text[each.start : each.end] for each in self._credentials.find(text))
        return without(self.known, self._credentials.blank(text))

    def data(self, data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        return self.text(text).encode(errors="surrogateescape")

    def value(self, value: Any, name: object = None, outer: tuple[int, ...] = ()) -> Any:
        """Plain data, in which a field that is named like a credential counts as one too."""
        if type(value) is str:
            if type(name) is str and _CREDENTIAL_FIELD.fullmatch(name):
                self._learn([value])
            return self.text(value)
        if type(value) not in (dict, list, tuple) or id(value) in outer:
            return value
        outer = (*outer, id(value))
        if type(value) is dict:
            return {key: self.value(item, key, outer) for key, item in value.items()}
        return type(value)(self.value(item, None, outer) for item in value)

    def may_begin_one(self, data: bytes) -> int:
        """How many of the last bytes are the start of a known credential."""
        starts = (each.encode()[:n] for each in [*self.known] for n in range(2, len(each)))
        return max((len(start) for start in starts if data.endswith(start)), default=0)

    def settings(self, url: str) -> dict[str, str | None]:
        """The variables that a client may have needed for this call, with no credential's value."""
        found: dict[str, str | None] = {}
        for name, value in list(os.environ.items()):
            if value and is_credential_name(name):
                client = _CLIENTS_KEY.fullmatch(name)
                if value.strip() in self.known or (client and client[1].lower() in sys.modules):
                    found[name] = None
            elif is_setting(name, value) and url.startswith(value.rstrip("/")):
                found[name] = self.address(value)
        return found

    def _blanked(self, found: re.Match[str]) -> str:
        if len(found[1]) >= 2 * MIN_LENGTH and not found[1].startswith(("%5B", "[")):
            self._learn([found[1]])
        return (
            found[0][: found.start(1) - found.start()]
            + BLANK
            + found[0][found.end(1) - found.start() :]
        )

    def _learn(self, values: Iterable[str]) -> None:
        self.known.update(each for each in values if len(each) >= MIN_LENGTH and each != BLANK)


def without(secrets: set[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, BLANK)
    return text


def is_setting(name: str, value: str | None) -> bool:
    """Whether a reel may set this variable for its replay."""
    if value is None:
        return name.isidentifier() and is_credential_name(name)
    is_address = value.startswith(("http://", "https://")) and value.isprintable()
    return is_address and _BASE_ADDRESS.fullmatch(name) is not None
