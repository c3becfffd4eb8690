"""The texts in an app's variables, without credentials and without what tells of this machine."""

import re
from pathlib import Path
from typing import Any

from tickreel.sim.credentials import BLANK, looks_secret
from tickreel.sim.values.conversion import Box
from tickreel.sim.values.objects import CREDENTIAL_NAME

_ADDRESS = re.compile(r" at 0x[0-9A-Fa-f]{6,}")
# A credential's name, and then the start of a string in MessagePack.
_MAY_NAME_SECRET = re.compile(
    rb"(pass|key|token|secret|auth|credential)\w{0,20}[\xa1-\xbf\xd9\xda]"
)
_HOLD_TEXT = frozenset([str, list, tuple, dict, Box])


class Texts:
    """The rules for one app. A path near its `folder` starts from there, as in `./data/a.png`."""

    def __init__(self, folder: Path) -> None:
        near = zip((folder, *folder.parents), (".", "..", "../.."), strict=False)
        self._folders = {
            str(path): short for path, short in near if len(path.parts) > (1 if short == "." else 2)
        }
        self._folder = re.compile(rf"({'|'.join(map(re.escape, self._folders))})(?![\w.-])")
        self._signs = [b" at 0x", *(each.encode(errors="replace") for each in self._folders)]

    def tidy(self, text: str) -> str:
        text = _ADDRESS.sub("", text)
        return self._folder.sub(lambda m: self._folders[m[1]], text) if self._folders else text

    def may_be_untidy(self, data: bytes) -> bool:
        return any(sign in data for sign in self._signs) or bool(
            _MAY_NAME_SECRET.search(data.lower())
        )

    def tidy_all(self, value: Any) -> Any:
        """A copy of what a walk has converted, which may hold the app's own lists and dicts."""
        kind = type(value)
        if kind is str:
            return self.tidy(value)
        if kind is Box:
            return Box(self.tidy_all(value.content))
        if kind is dict:
            tidied: dict[Any, Any] = {}
            for key, item in without_secrets(dict(value)).items():
                shorter = self.tidy_all(key)
                while shorter in tidied:
                    shorter = f"{shorter}'"
                tidied[shorter] = self.tidy_all(item)
            return tidied
        if kind in (list, tuple) and not _HOLD_TEXT.isdisjoint(map(type, value)):
            return kind(map(self.tidy_all, value))
        return value


def without_secrets(names: dict[Any, Any]) -> dict[Any, Any]:
    """Blanks, in place, the texts that stand under a credential's name."""
    for name, value in names.items():
        is_text = type(value) is str and type(name) is str and value
        if is_text and (CREDENTIAL_NAME.search(name) or looks_secret(name, value)):
            names[name] = BLANK
    return names
