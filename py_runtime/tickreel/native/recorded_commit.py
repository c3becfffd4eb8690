"""Finds the commit that has the source with which a reel was recorded."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from tickreel.errors import UsageError
from tickreel.native.git import Repository
from tickreel.programs.commit import COMMIT_DIGITS
from tickreel.programs.reads import checksum_of_bytes

_HASH = re.compile(r"[0-9a-f]{12,64}")
_MOST_TRIED = 20


def commit_with(
    root: Path, checksums: Mapping[str, int], changed: Collection[str], named: str | None
) -> str | None:
    """One whose files below `root` have these checksums. Those that are `changed` differ today.

    The commit that a reel has `named` was only checked out, and the work may have gone into a
    later one, or into none.
    """
    if not all(map(_is_plain, checksums)):
        return None
    try:
        repository = Repository(root)
        folder = root.resolve().relative_to(repository.top)
        wanted = {(folder / name).as_posix(): summed for name, summed in checksums.items()}
        known = [(folder / name).as_posix() for name in changed if name in checksums]
        first = [named] if named and _HASH.fullmatch(named) else []

        def holds(commit: str, names: Collection[str]) -> bool:
            found = ((name, repository.contents(commit, name)) for name in names)
            return all(
                data is not None and checksum_of_bytes(data) == wanted[name] for name, data in found
            )

        for commit in [*first, *repository.latest_to_change(list(wanted), _MOST_TRIED)]:
            is_likely = bool(known) and holds(commit, known)
            if is_likely and holds(commit, wanted.keys() & repository.changed_since(commit)):
                return commit[:COMMIT_DIGITS]
    except (UsageError, OSError, ValueError):
        pass
    return None


def _is_plain(name: str) -> bool:
    """The names are the reel's."""
    path = PurePosixPath(name)
    return name.isprintable() and not path.is_absolute() and ".." not in path.parts
