"""Reads a git repository. Nothing here writes to it, or runs one of its hooks."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import UsageError
from tickreel.programs.commit import COMMIT_HASH

# A hook inherits these, and they would lead to another repository or to the user's index.
_INHERITED = re.compile(
    r"GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|CONFIG"
    r"|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|\w+_PATHSPECS)"
)
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "log.showSignature=false",
    # Git LFS would download files, and install its hooks.
    *(f"filter.lfs.{each}" for each in ("process=", "smudge=", "clean=", "required=false")),
)
_SUBMODULE_MODE = "160000"


class GitFailed(UsageError):
    """A git command has ended with an error."""


class Commit(NamedTuple):
    """A commit. With an empty `hash`, it stands for the uncommitted work."""

    hash: str
    subject: str
    parents: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.hash[:10] or "the uncommitted work"

    @property
    def title(self) -> str:
        return f"{self.name} {self.subject}".strip()


class Repository:
    """The repository whose checkout is the folder `top`."""

    def __init__(self, folder: Path) -> None:
        """Raises GitFailed if `folder` is in none."""
        self.top = folder
        self.top = Path(self._text("rev-parse", "--show-toplevel")).resolve()
        self._git_folder = self._text("rev-parse", "--absolute-git-dir")
        self.common_folder = self.top / self._text("rev-parse", "--git-common-dir")

    def commit(self, name: str) -> Commit:
        """Takes any name that git does. It is never read as an option."""
        found = self._hash_of(name)
        if not (found := found and self._hash_of(f"{found}^{{commit}}")):
            advice = self.shallow_advice() or "`git log --oneline` lists them"
            raise UsageError(f"There is no commit {name!r} in {self.top}; {advice}.")
        return self._commits("--max-count=1", found)[0]

    def between(self, first: Commit, last: Commit) -> list[Commit]:
        """Those that come after `first` and lead to `last`, with parents before their children."""
        order = "--ancestry-path", "--topo-order", "--reverse"
        return self._commits(*order, last.hash, f"^{first.hash}")

    def common_ancestor(self, one: Commit, other: Commit) -> Commit | None:
        try:
            return self.commit(self._text("merge-base", one.hash, other.hash))
        except GitFailed:
            return None

    def shallow_advice(self) -> str | None:
        if self._text("rev-parse", "--is-shallow-repository") == "true":
            return "this clone is shallow, so run `git fetch --unshallow`"
        return None

    def has_uncommitted_work(self) -> bool:
        return bool(self._text("status", "--porcelain", "--untracked-files=normal"))

    def tracked(self) -> list[str]:
        return self._names("ls-files", "-z", "--cached")

    def untracked(self) -> list[str]:
        return self._names("ls-files", "-z", "--others", "--exclude-standard")

    def ignored(self) -> list[str]:
        """A folder that is ignored as a whole stands for its files."""
        entries = self._names("status", "--porcelain", "-z", "--ignored=matching", "-unormal")
        return [each[3:] for each in entries if each.startswith("!! ")]

    def former_names(self, file: str) -> list[str]:
        """What the file was called in the history of HEAD, the latest first."""
        names = self._names("log", "--follow", "--name-only", "--format=", "-z", "HEAD", "--", file)
        return list(dict.fromkeys(each.strip("\n") for each in names))

    def latest_to_change(self, files: list[str], most: int) -> list[str]:
        """The hashes of such commits in the history of HEAD, the latest first."""
        return self._text("rev-list", f"--max-count={most}", "HEAD", "--", *files).split()

    def changed_since(self, commit: str) -> list[str]:
        """The tracked files that the checkout has in another version."""
        return self._names("diff-index", "--name-only", "-z", commit, "--")

    def contents(self, commit: str, file: str) -> bytes | None:
        try:
            return _output(["cat-file", "blob", f"{commit}:{file}"], self.top)
        except GitFailed:
            return None

    def submodules(self, commit: str) -> dict[str, str]:
        """The commit of each, by its path."""
        entries = (each.partition("\t") for each in self._names("ls-tree", "-r", "-z", commit))
        return {
            path: facts.split()[2] for facts, _, path in entries if facts[:6] == _SUBMODULE_MODE
        }

    def write_files(self, commit: str, folder: Path, index: Path) -> None:
        """Unlike `git worktree add`, this leaves no entry in the repository to be cleaned up."""
        places = f"--git-dir={self._git_folder}", f"--work-tree={folder}"
        command = "read-tree", "--reset", "-u", "--no-recurse-submodules", commit
        try:
            _run([*places, *command], folder, GIT_INDEX_FILE=str(index))
        finally:
            index.unlink(missing_ok=True)

    def _hash_of(self, name: str) -> str | None:
        try:
            found = self._text("rev-parse", "--verify", "--quiet", "--end-of-options", name)
        except GitFailed:
            return None
        return found if COMMIT_HASH.fullmatch(found) else None

    def _commits(self, *arguments: str) -> list[Commit]:
        listed = self._text("rev-list", "--encoding=UTF-8", "--format=%x00%H %P%x00%s", *arguments)
        rows = [line.split("\0", 2) for line in listed.split("\n") if line.startswith("\0")]
        return [
            Commit(hashes.split()[0], subject, tuple(hashes.split()[1:]))
            for _, hashes, subject in rows
        ]

    def _names(self, *arguments: str) -> list[str]:
        return list(filter(None, self._text(*arguments).split("\0")))

    def _text(self, *arguments: str) -> str:
        return _run(list(arguments), self.top)


def _run(arguments: list[str], folder: Path, **more: str) -> str:
    return _output(arguments, folder, **more).decode(errors="surrogateescape").removesuffix("\n")


def _output(arguments: list[str], folder: Path, **more: str) -> bytes:
    variables = {
        name: value for name, value in os.environ.items() if not _INHERITED.fullmatch(name)
    }
    settings = [part for each in _SETTINGS for part in ("-c", each)]
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "--literal-pathspecs", *settings, *arguments],
            cwd=folder,
            env=variables | more,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise UsageError("This needs git; install it, and put it on the PATH.") from None
    if done.returncode != 0:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise GitFailed(f"git says: {said}")
    return done.stdout
