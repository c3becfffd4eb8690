"""Finds a program in a commit's worktree, and keeps it away from the user's checkout."""

import contextlib
import difflib
import filecmp
import importlib.machinery
import os
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from tickreel.errors import UsageError
from tickreel.native.compare.checkouts import Checkout, is_common
from tickreel.native.compare.version_process import VersionProcess
from tickreel.native.compare.worktrees import Worktree
from tickreel.native.git import GitFailed, Repository
from tickreel.programs.loading import is_file_name, split_spec
from tickreel.programs.source import PACKAGE_FOLDER, import_root, roots_of
from tickreel.reports.comparison import Comparison
from tickreel.sim.values.text import first_few

_MOST_NAMED = 5
_LEAST_LIKENESS = 0.5  # as for git's own renames
_USUAL_FINDERS = (
    importlib.machinery.BuiltinImporter,
    importlib.machinery.FrozenImporter,
    importlib.machinery.PathFinder,
)


class Project:
    """The programs that `--program` names, and the repository that they or the user are in."""

    def __init__(self, specs: Sequence[str]) -> None:
        self.specs = list(specs)
        self.files = {spec: _file_of(split_spec(spec)[0]) for spec in specs}
        homes = [file.parent for file in self.files.values() if file and file.is_file()]
        homes = [home for home in homes if not is_common(home, Path.cwd())]
        for folder in [*homes, Path.cwd()]:
            try:
                self.repository = Repository(folder)
                break
            except GitFailed as error:
                problem = error
        else:
            raise UsageError(f"Run this in the program's git repository; {problem}")
        self._former_names: dict[Path, list[str]] = {}

    @cached_property
    def editable_roots(self) -> list[Path]:
        """The checkout's folders that editable installs reach without `sys.path`."""
        top = self.repository.top
        files = [Path(name) for name in self.repository.tracked() if name.endswith(".py")]
        names = {top.name, *(part for file in files for part in file.with_suffix("").parts)}
        finders = [finder for finder in sys.meta_path if finder not in _USUAL_FINDERS]
        roots = []
        for name in sorted(filter(str.isidentifier, names - {"tickreel", "distutils", "pip"})):
            for finder in finders:
                with contextlib.suppress(Exception):
                    if (found := finder.find_spec(name, None)) is not None:
                        places = found.submodule_search_locations or [str(found.origin)]
                        roots += [Path(each).resolve().parent for each in places]
        return [root for root in dict.fromkeys(roots) if root.is_relative_to(top)]

    def file_in(self, worktree: Worktree, file: Path) -> Path:
        """The commit's own copy of a program's file, which may have had another name."""
        name = file.relative_to(self.repository.top)
        if (worktree.top / name).exists():
            return worktree.top / name
        if name not in self._former_names:
            self._former_names[name] = self.repository.former_names(name.as_posix())
        former = (worktree.top / each for each in self._former_names[name])
        found = next(filter(Path.is_file, former), None) or self._most_like(worktree, file)
        return found or worktree.top / name

    def _most_like(self, worktree: Worktree, file: Path) -> Path | None:
        """Among the files that the checkout no longer has, for a rename that is not committed."""
        if not file.is_file():
            return None
        lines = file.read_bytes().splitlines()
        likeness = {
            each: difflib.SequenceMatcher(None, each.read_bytes().splitlines(), lines).ratio()
            for each in sorted(worktree.top.rglob("*.py"))
            if each.is_file()
            and not (self.repository.top / each.relative_to(worktree.top)).exists()
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best if best and likeness[best] >= _LEAST_LIKENESS else None


class CommitCheckout(Checkout):
    """A version that has only its worktree. The other checkout is the user's."""

    def __init__(self, project: Project, worktree: Worktree) -> None:
        super().__init__(
            [], worktree.top, project.repository.top, [], is_commit=True, any_shape=True
        )
        self.worktree, self.links = worktree, worktree.links
        self._first: list[Path] = []
        self._last = [*filter(None, map(self.counterpart, project.editable_roots))]
        homes: list[Path] = []
        for spec, file in project.files.items():
            target, class_name = split_spec(spec)
            if file is not None and self._is_users(file):
                own = project.file_in(worktree, file)
                homes += [import_root(own), *import_root(own).parents]
                if is_file_name(target) or own != self.counterpart(file):
                    target = str(own)
                else:
                    depth = target.count(".") + (own.stem in ("__init__", "__main__"))
                    self._first.append(own.parents[depth - target.endswith("__main__")])
            elif is_file_name(target):
                target = str(file)
            self.specs.append(f"{target}:{class_name}" if class_name else target)
        here = Path.cwd()
        if (like_here := self.counterpart(here)) is not None:
            with contextlib.suppress(OSError):
                like_here.mkdir(parents=True, exist_ok=True)  # the commit may be older than it
        folders = [like_here or here, *(each for each in homes if each.is_relative_to(self.top))]
        self.folders = [each for each in dict.fromkeys(folders) if each.is_dir()] or [self.top]

    def search_path(self, entries: Iterable[str]) -> list[str]:
        """The user's folders are replaced with the commit's, even with those that it lacks."""
        paths = [Path(entry).resolve() for entry in entries]
        own = [
            self.counterpart(path)
            if self._is_users(path) and path != PACKAGE_FOLDER.parent
            else path
            for path in paths
        ]
        return [str(each) for each in (*self._first, *own, *self._last, self.folders[0])]

    def why_unusable(self, version: VersionProcess) -> str | None:
        """If it did not load, or ran on files that are not the commit's. It ends a sentence."""
        doubt = self._doubt(version.files_read)
        problem, raised = version.load_problem(), version.last and version.last.raised
        if doubt is None and (problem or (raised and raised.type == "FileNotFoundError")):
            doubt = next(iter(self.worktree.lacking.values()), None)
        if problem is not None:
            problem = self.without_folder(problem).rstrip(".")
            return f"it does not load ({problem}){f', and {doubt}' if doubt else ''}."
        return doubt and f"{doubt}."

    def require_used(self, files_read: Iterable[Path]) -> None:
        if not any(file.is_relative_to(self.top) and file.is_file() for file in files_read):
            raise UsageError(
                f"The program uses no file of the repository {self.other_top}, so every commit "
                "would run the same code; name its file there with --program."
            )

    def borrowed_among(self, files_read: Iterable[Path]) -> set[str]:
        """The names of those that no commit has."""
        owns = (self.counterpart(file) if self._is_users(file) else file for file in files_read)
        return {
            own.relative_to(self.top).as_posix()
            for own in filter(None, owns)
            if any(map(own.is_relative_to, self.worktree.borrowed)) and own.is_file()
        }

    def without_folder(self, text: str) -> str:
        """The worktree is gone by the time that anybody reads of it."""
        return text.replace(f"{self.top}{os.sep}", "")

    def without_folder_in(self, found: Comparison) -> Comparison:
        found.message = self.without_folder(found.message)
        if found.divergence is not None and found.divergence.traceback:
            found.divergence.traceback = self.without_folder(found.divergence.traceback)
        return found

    def _doubt(self, files_read: Iterable[Path]) -> str | None:
        for file in sorted(files_read):
            if file in self.worktree.lacking:
                return self.worktree.lacking[file]
            own = self.counterpart(file)
            if own is None or not self._is_users(file) or not file.is_file():
                continue
            if any(map(own.is_relative_to, self.links)):
                continue  # it differs only if the program has since changed its copy
            if not (own.is_file() and filecmp.cmp(file, own, shallow=False)):
                return (
                    f"it read {file} from your checkout and not from the commit; have the program "
                    "find that file from __file__"
                )
        return None

    def _is_users(self, path: Path) -> bool:
        return self.counterpart(path) is not None and not is_common(path, self.other_top)


def borrowed_in_words(names: Collection[str]) -> str:
    listed = first_few(sorted(names), _MOST_NAMED)
    return f"Git does not track {listed}, so every version read today's copy."


def _file_of(target: str) -> Path | None:
    """Nothing is imported. A module's is None if the user has no such module."""
    if is_file_name(target) or Path(target, "__main__.py").is_file():
        file = Path(target).resolve()
        return file / "__main__.py" if file.is_dir() else file
    for root in roots_of(target) if target else ():
        base = root.joinpath(*target.split("."))
        for file in (base / "__init__.py", base / "__main__.py", Path(f"{base}.py")):
            if file.is_file():
                return file
    return None
