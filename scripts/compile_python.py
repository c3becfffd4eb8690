"""Runs in Pyodide: compiles a zip of sources to bytecode, which halves the start-up time."""

import importlib.util
import marshal
import sys
import sysconfig
import zipfile
from collections.abc import Iterator

_UNCHECKED_HASH = (1).to_bytes(4, "little")
_ZIP_DATE = (2020, 1, 1, 0, 0, 0)


def compile_archive(kind: str, source: str, target: str) -> None:
    """The standard library is imported from its zip; packages are unpacked, with their sources."""
    entries = _stdlib_entries if kind == "stdlib" else _package_entries
    compression = zipfile.ZIP_DEFLATED if kind == "stdlib" else zipfile.ZIP_STORED
    with zipfile.ZipFile(source) as given, zipfile.ZipFile(target, "w") as compiled:
        for name in sorted(given.namelist()):
            if not name.endswith("/"):
                for new_name, data in entries(name, given.read(name)):
                    entry = zipfile.ZipInfo(new_name, _ZIP_DATE)
                    compiled.writestr(entry, data, compression)


def _stdlib_entries(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    if name.endswith(".py"):
        archive = "/lib/python{}{}.zip".format(*sys.version_info)
        yield name + "c", _bytecode(data, f"{archive}/{name}")
    else:
        yield name, data


def _package_entries(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    if name.endswith(".py"):
        path = f"{sysconfig.get_path('purelib')}/{name}"
        yield importlib.util.cache_from_source(name), _bytecode(data, path)
    if not name.endswith((".pyi", ".pyx", ".c", ".h", ".cpp")):
        yield name, data


def _bytecode(source: bytes, path: str) -> bytes:
    head = importlib.util.MAGIC_NUMBER + _UNCHECKED_HASH + importlib.util.source_hash(source)
    return head + marshal.dumps(compile(source, path, "exec", dont_inherit=True))
