"""Who may do what: the owner's key, travelers' tokens, origins and rates."""

import hmac
import ipaddress
import os
import secrets
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from tickreel.errors import UsageError

KEY_FILE = "owner.key"
KEY_SETTING = "TICKREEL_OWNER_KEY"
_SHORTEST_KEY = 16


def owner_key(data: Path) -> str:
    """From the environment, or else from a file that only its owner can read."""
    if KEY_SETTING in os.environ:
        source, key = KEY_SETTING, os.environ[KEY_SETTING].strip()
    else:
        source, key = str(data / KEY_FILE), _stored_key(data / KEY_FILE).strip()
    if len(key) < _SHORTEST_KEY or not all("!" <= letter <= "~" for letter in key):
        raise UsageError(
            f"The key in {source} needs {_SHORTEST_KEY} ASCII letters or more, and no space."
        )
    return key


def _stored_key(path: Path) -> str:
    if not path.exists():
        draft = path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(24) + "\n")
        draft.replace(path)
    return path.read_text("utf-8-sig", "replace")


class Identities:
    """The maker of travelers' tokens: signed ids, which need no row and outlast any crash."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def new_traveler(self) -> str:
        return f"t-{secrets.token_hex(6)}"

    def token_of(self, traveler: str) -> str:
        return f"{traveler}.{hmac.digest(self._secret, traveler.encode(), 'sha256').hex()}"

    def traveler_of(self, token: str) -> str | None:
        traveler = token.rpartition(".")[0]
        is_signed = hmac.compare_digest(token.encode(), self.token_of(traveler).encode())
        return traveler if is_signed else None


class Origins:
    """The pages that may connect: the host's own, and those whose origin the owner has named."""

    def __init__(self, named: Sequence[str]) -> None:
        self._named = {_checked_origin(each) for each in named}

    def admit(self, origin: str | None, host: str) -> bool:
        """A program sends no origin. A mere name could be a stranger's, pointed at this address."""
        if origin is None or origin.lower() in self._named:
            return True
        try:
            parts = urlsplit(origin.lower())
            if parts.hostname != "localhost":
                ipaddress.ip_address(parts.hostname or "")
        except ValueError:
            return False
        return parts.netloc == host.lower()


class TokenBucket:
    """A rate limit that allows `burst` at once, and `rate` a second after that."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._left, self._at = burst, time.monotonic()

    def take(self, amount: int = 1) -> bool:
        now = time.monotonic()
        self._left = min(self._burst, self._left + (now - self._at) * self._rate)
        self._at = now
        if self._left < amount:
            return False
        self._left -= amount
        return True


def _checked_origin(text: str) -> str:
    scheme, _, host = text.lower().rstrip("/").partition("://")
    if scheme not in ("http", "https") or not host or "/" in host:
        raise UsageError(f"--origin is written like https://room.example.org, not {text!r}.")
    return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}"
