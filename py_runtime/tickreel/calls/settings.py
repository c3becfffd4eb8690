"""The environment variables without which a replay's clients would not start."""

import functools
import re
import sys
from collections.abc import Mapping

from tickreel.calls.secrets import Secrets
from tickreel.sim.credentials import environment_now, is_credential_name
from tickreel.sim.credentials.stand_ins import is_stand_in, stand_in

_BASE_ADDRESS = re.compile(r"[A-Z][A-Z0-9_]*_(URL|BASE|ENDPOINT|HOST)")
_CLIENTS_KEY = re.compile(r"([A-Z0-9]+)_(?:[A-Z0-9_]+_)?(?:API_KEY|AUTH_TOKEN)")
# These choose where traffic goes or code comes from, and no client needs them to start.
_STEERING = re.compile(
    r"PROXY|INDEX|MIRROR|REGISTRY|^(TICKREEL|PYTHON|PYODIDE|PIP|UV|NPM|LD|DYLD|GIT|SSL|SSH|DOCKER)"
)
_LONGEST_VALUE = 8192


def settings_of(secrets: Secrets, url: str = "") -> dict[str, str | None]:
    """Those that a client may have needed for this call, with a stand-in for each credential."""
    found: dict[str, str | None] = {}
    for name, value in _candidates(environment_now()):
        if not _BASE_ADDRESS.fullmatch(name):
            client = _CLIENTS_KEY.fullmatch(name)
            if secrets.has_met(value.strip()) or (client and client[1].lower() in sys.modules):
                found[name] = stand_in(value.strip()[:_LONGEST_VALUE])
        elif url.startswith(value.rstrip("/")) or url.startswith(re.sub("//.*@", "//", value)):
            found[name] = secrets.address(value)
    return found


@functools.lru_cache(1)
def _candidates(environment: tuple[tuple[str, str], ...]) -> list[tuple[str, str]]:
    return [(k, v) for k, v in environment if v and (is_setting(k, v) or is_setting(k, None))]


def is_setting(name: str, value: str | None) -> bool:
    """Whether a reel may set this variable for its replay."""
    if not (name.isascii() and name.isidentifier()) or _STEERING.search(name.upper()):
        return False
    if len(name) + len(value or "") > 2 * _LONGEST_VALUE:
        return False
    if value is None or is_stand_in(value):
        return is_credential_name(name)
    is_address = value.startswith(("http://", "https://")) and value.isprintable()
    return is_address and _BASE_ADDRESS.fullmatch(name) is not None


def variables_for(settings: Mapping[str, str | None]) -> dict[str, str]:
    """A reel can give only a stand-in for a credential, or a base address."""
    return {
        name: value or stand_in("") for name, value in settings.items() if is_setting(name, value)
    }
