"""Whether a file is named like a credential, or holds one."""

import re
from pathlib import PurePath

from tickreel.sim.credentials import Credentials, looks_secret

_NAME = re.compile(
    r"secret|credential|passw|token|(^|[\W_]|api)(keys?|pem|auth)($|[\W_])|\.env($|\.)|^id_"
    r"|^\.(netrc|npmrc|pypirc|pgpass|\w*_history)$|cookie(s|jar)|\.(p12|pfx|kdbx|keystore)$",
    re.IGNORECASE,
)
_FOLDERS = {".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", "gcloud", "keyrings", "secrets"}
_CERTAIN_FIELD = re.compile(
    r"passw(or)?d|passphrase|api[_-]?key|(auth|access|refresh|session)[_-]?token", re.IGNORECASE
)
_FIELD = re.compile(r"""(?<![\w-])([\w-]{3,40})["']? ?[:=] ?["']?([^\s"',;]{8,200})""", re.ASCII)


def is_credential_name(path: str) -> bool:
    file = PurePath(path)
    return bool(_NAME.search(file.name)) or not _FOLDERS.isdisjoint(file.parts)


def holds_credential(data: bytes) -> bool:
    """In any format that leaves its text readable, such as JSON, a pickle or a database."""
    text = data.decode(errors="replace")
    if _CERTAIN_FIELD.search(text) or Credentials().find(text):
        return True
    return any(looks_secret(*field.groups()) for field in _FIELD.finditer(text))
