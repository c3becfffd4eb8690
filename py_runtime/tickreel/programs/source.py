"""A program's own source files, and their fingerprint."""

import ast
import codecs
import contextlib
import functools
import hashlib
import importlib.machinery
import importlib.util
import json
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from tickreel.outside.callers import LIBRARY_FOLDERS as LIBRARY_FOLDERS
from tickreel.sim.program import SourceFiles as SourceFiles

Import = tuple[int, list[str]]  # the number of leading dots, and the parts of the name

PACKAGE_FOLDER = Path(__file__).resolve().parents[1]
# In a packed program's folder: the hashes of the source files that were not packed, by name.
LEFT_OUT_FILE = ".tickreel-left-out.json"
_MAIN_TESTS = ("__name__ == '__main__'", "'__main__' == __name__")
_NOT_REPLAYED = {"driver.py", "host", "importer", "samples", "workshop"}
_fingerprints: WeakKeyDictionary[type, str | None] = WeakKeyDictionary()
_sources: WeakKeyDictionary[type, SourceFiles] = WeakKeyDictionary()


def fingerprint(program: type) -> str | None:
    """A hash of the program's module and local imports, or None if it has no source file.

    File names and line endings are left out, so a moved or checked-out copy has the same one.
    """
    if program not in _fingerprints:
        source = source_of(program)
        _fingerprints[program] = None if source is None else _hash_source(source)
    return _fingerprints[program]


def fingerprint_of_module(root: Path, parts: tuple[str, ...]) -> str | None:
    """The fingerprint of the programs in a module that is not imported."""
    files = list(_module_files(root, parts))
    return _hash_source(find_source(files[-1])) if files else None


def source_of(program: type) -> SourceFiles | None:
    """It is remembered, since another revision's module may take the name of this one's."""
    if program not in _sources:
        file = getattr(sys.modules.get(program.__module__), "__file__", None)
        if file is None or not file.endswith(".py") or not Path(file).is_file():
            return None
        _sources[program] = find_source(Path(file).resolve())
    return _sources[program]


def remember_source(program: type, source: SourceFiles) -> None:
    """For a class that stands for an app, which is never imported."""
    _sources[program] = source


def import_root(file: Path) -> Path:
    """The folder above the outermost package that holds `file`."""
    root = file.parent
    while (root / "__init__.py").is_file():
        root = root.parent
    return root


def roots_of(module: str) -> list[Path]:
    """The folders that hold its outermost package. A namespace package may have several."""
    top = module.partition(".")[0]
    found = importlib.machinery.PathFinder.find_spec(top, [*sys.path, str(Path.cwd())])
    if found is None:
        with contextlib.suppress(ImportError, ValueError):
            found = importlib.util.find_spec(top)  # an editable install has a finder of its own
    if found is None:
        return []
    files = [found.origin] if found.has_location and found.origin else []
    return [Path(place).resolve().parent for place in found.submodule_search_locations or files]


def module_file(root: Path, parts: Sequence[str]) -> Path | None:
    """The file of a module that is no package."""
    file = root.joinpath(*parts[:-1], f"{parts[-1]}.py")
    return file if os.path.isfile(file) else None  # noqa: PTH113 - which never raises


def find_source(main: Path) -> SourceFiles:
    root = import_root(main)
    if main.is_relative_to(PACKAGE_FOLDER):
        return SourceFiles(main, root, sorted({main, *replayed_files(main.parent)}))
    scope = _local_scope(main, root)
    found: set[Path] = set()
    waiting = first_files(main)
    while waiting:
        file = waiting.pop()
        if file not in found and file.is_relative_to(scope):
            found.add(file)
            waiting += files_imported(imports_of(file, nested=True), file, main)
    return SourceFiles(main, root, sorted(found))


def replayed_files(folder: Path) -> list[Path]:
    """The modules in one of Tickreel's own folders that a replay may run."""
    files = sorted(folder.rglob("*.py"), key=Path.as_posix)
    return [file for file in files if _NOT_REPLAYED.isdisjoint(file.relative_to(folder).parts)]


def _local_scope(main: Path, root: Path) -> Path:
    """The folder whose modules count as the program's own."""
    top = root / main.relative_to(root).parts[0]
    return top if root.name in LIBRARY_FOLDERS else root


def imports_of(file: Path, *, nested: bool) -> list[Import]:
    """`nested` ones stand within a block."""
    return _imports_in(_read(file), nested)


def main_block_lines(file: Path) -> set[int]:
    """The lines under `if __name__ == "__main__":`, which replay does not run."""
    return {
        line
        for node in parse_leniently(_read(file)).body
        if isinstance(node, ast.If) and ast.unparse(node.test) in _MAIN_TESTS
        for line in range(node.lineno, (node.body[-1].end_lineno or 0) + 1)
    }


def parse_leniently(code: bytes) -> ast.Module:
    """Source that does not parse counts as empty."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


@functools.lru_cache(maxsize=256)
def _imports_in(code: bytes, nested: bool) -> list[Import]:
    tree = parse_leniently(code)
    nodes = ast.walk(tree) if nested else tree.body
    return [each for node in nodes for each in imports_at(node)]


def imports_at(node: ast.AST) -> list[Import]:
    if isinstance(node, ast.Import):
        return [(0, alias.name.split(".")) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        parts = node.module.split(".") if node.module else []
        return [(node.level, [*parts, alias.name]) for alias in node.names]
    return []


def files_imported(imports: Iterable[Import], file: Path, main: Path) -> Iterator[Path]:
    """The local files that these imports in `file` run, for the program that is in `main`."""
    for level, parts in imports:
        if parts[0] != "tickreel":
            bases = file.parents[level - 1 : level] if level else (import_root(main), main.parent)
            yield from (each for base in bases for each in _module_files(base, parts))


def first_files(main: Path) -> list[Path]:
    """Those that run when it is imported: its packages and itself."""
    root = import_root(main)
    return [*_module_files(root, main.relative_to(root).parts[:-1]), main]


def _module_files(base: Path, parts: Iterable[str]) -> Iterator[Path]:
    """The files that importing `parts` from `base` runs: its packages, then the module."""
    for part in parts:
        package, module = base / part / "__init__.py", base / f"{part}.py"
        if package.is_file():
            yield package
        elif module.is_file():
            yield module
            return
        base /= part


def file_hash(file: Path) -> bytes:
    return hashlib.blake2b(_read(file)).digest()


def _hash_source(source: SourceFiles) -> str:
    listing = source.root / LEFT_OUT_FILE
    left_out = json.loads(_read(listing)) if listing.is_file() else {}
    hashes = {source.root / name: bytes.fromhex(each) for name, each in left_out.items()}
    hashes |= {file: file_hash(file) for file in source.files}
    return hashlib.blake2b(b"".join(sorted(hashes.values())), digest_size=16).hexdigest()


def _read(file: Path) -> bytes:
    """A file that is named in an import may never be run, so it need not be valid or readable."""
    try:
        return with_plain_lines(file.read_bytes())
    except OSError:
        return b""


def with_plain_lines(data: bytes) -> bytes:
    """Without what a checkout or an editor may change: line endings and a byte-order mark."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
