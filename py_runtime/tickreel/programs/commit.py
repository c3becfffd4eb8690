"""The git commit that is checked out around a folder, read without starting git."""

import re
from pathlib import Path

COMMIT_HASH = re.compile(r"[0-9a-f]{40,64}")
COMMIT_DIGITS = 12


def commit_of(folder: Path) -> str | None:
    """The first digits of its hash, or None outside a repository and before the first commit."""
    try:
        git = next(filter(Path.exists, (each / ".git" for each in (folder, *folder.parents))), None)
        found = None if git is None else COMMIT_HASH.match(_head(git))
    except (OSError, ValueError):
        return None
    return found[0][:COMMIT_DIGITS] if found else None


def _head(git: Path) -> str:
    if git.is_file():  # a worktree or a submodule
        git = git.parent / _text(git).removeprefix("gitdir: ")
    head = _text(git / "HEAD")
    if not head.startswith("ref: "):
        return head
    branch = head.removeprefix("ref: ")
    if (git / "commondir").is_file():
        git /= _text(git / "commondir")
    if (git / branch).is_file():
        return _text(git / branch)
    packed = _text(git / "packed-refs").splitlines()
    return next((line for line in packed if line.endswith(f" {branch}")), "")


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8").strip()
