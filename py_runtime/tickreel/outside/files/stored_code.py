"""Keeps a reel's save files and typed text from running code, as through `pickle` or `eval`.

The rules hold from the moment that the app gets one, for all that it loads afterwards, since it may
have decoded it in any way. An audit hook sees every unpickler, and is added only then.
"""

import ast
import contextlib
import enum
import functools
import io
import pickle
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from tickreel.errors import Unsupported
from tickreel.outside.files.access import Files, active_files
from tickreel.outside.rebinding import rebind
from tickreel.outside.surroundings import OWN, Surroundings

_WATCHED = {"pickle.find_class", "compile", "marshal.load", "marshal.loads"}
_MAY_BE_CODE = re.compile(r"[(@]|import")
_BUILT_IN = "bool bytearray bytes complex dict float frozenset int list object range set slice str"
_PLAIN = {
    "builtins": f"{_BUILT_IN} tuple",
    "__builtin__": f"{_BUILT_IN} tuple long unicode xrange",
    "_codecs": "encode",
    "array": "array _array_reconstructor",
    "collections": "Counter OrderedDict defaultdict deque",
    "copy_reg": "_reconstructor",
    "copyreg": "_reconstructor __newobj__ __newobj_ex__",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "numpy": "dtype ndarray",
    **dict.fromkeys(["numpy.core.multiarray", "numpy._core.multiarray"], "_reconstruct scalar"),
    **dict.fromkeys(["numpy.core.numeric", "numpy._core.numeric"], "_frombuffer"),
    **dict.fromkeys(["pathlib", "pathlib._local"], "Path PosixPath PurePosixPath WindowsPath"),
    "pygame": "Color Rect FRect __color_constructor __rect_constructor __frect_constructor",
    "pygame.color": "Color",
    "pygame.math": "Vector2 Vector3",
    "pygame.rect": "Rect FRect",
    "pygame.sprite": "Group Sprite",
    "random": "Random",
    "types": "SimpleNamespace",
    "uuid": "UUID",
}
_INERT = (
    *(ast.Module, ast.Expr, ast.Assign, ast.Constant, ast.Name, ast.Attribute, ast.Subscript),
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare),
    *(ast.expr_context, ast.unaryop, ast.operator, ast.boolop, ast.cmpop),
)


def restrict(files: Files) -> None:
    """The app is about to read a save file from the reel."""
    files.app.kept[restrict] = _WATCHED
    _install()


def restrict_for_texts(app: Surroundings, texts: Iterable[str]) -> None:
    """The app is about to get these inputs or arguments."""
    if restrict not in app.kept and any(_MAY_BE_CODE.search(text) for text in texts):
        app.kept[restrict] = {"compile"}
        _install()


@functools.cache
def _install() -> None:
    sys.addaudithook(_audit)


def _restricted() -> Files | None:
    files = active_files()
    return files if files is not None and restrict in files.app.kept else None


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _WATCHED or (files := _restricted()) is None:
        return
    if event not in files.app.kept[restrict]:
        return
    caller = sys._getframe(1)
    with files.unwatched():
        if event == "pickle.find_class":
            if not _may_unpickle(files, *arguments):
                name = ascii(".".join(map(str, arguments))[:100])
                _refuse(files, f"unpickles {name}", "save only plain data and the app's classes")
        elif files.app.reader_of(caller) == OWN:
            if event != "compile":
                _refuse(files, "uses marshal", "save with json or pickle")
            elif not _is_inert(arguments[0]) and not _is_own_source(files, arguments[0], caller):
                _refuse(files, "gives code to eval or exec", "read it with ast.literal_eval")
        elif event == "compile" and _is_stored_code(files, arguments[0], caller):
            _refuse(files, "has a library run its text", "keep that file apart from the saves")


def _refuse(files: Files, does: str, remedy: str) -> NoReturn:
    files.app.refusal = Unsupported(
        f"The app {does} after it has got a save file or typed text from the reel. A reel must not "
        f"choose what code runs, so replay stopped that; {remedy}."
    )
    raise PermissionError(str(files.app.refusal))


def _may_unpickle(files: Files, module: str, name: str) -> bool:
    if name in _PLAIN.get(module, "").split():
        return True
    found: Any = sys.modules.get(module)
    if not _is_own_module(files, module):
        return False
    for part in name.split("."):
        if not isinstance(found := vars(found).get(part), type):
            return False
    return _is_own_module(files, found.__module__)


def _is_own_module(files: Files, name: str) -> bool:
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return isinstance(file, str) and files.app.is_own_file(file)


def _is_inert(source: Any) -> bool:
    """Whether it only names values and computes with them, and so calls nothing."""
    try:
        tree = ast.parse(source.strip())
    except (SyntaxError, ValueError):
        return True  # it raises for the app too
    except AttributeError:
        return False
    for node in ast.walk(tree):
        is_private = getattr(node, "attr", getattr(node, "id", "")).startswith("_")
        is_setting = isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is ast.Store
        if is_private or is_setting or not isinstance(node, _INERT):
            return False
    return True


def _is_stored_code(files: Files, source: Any, caller: FrameType) -> bool:
    """Libraries compile code of their own too, so only the reel's text counts."""
    if not isinstance(source, bytes) or caller.f_globals.get("__name__") == "ast":
        return False
    stored = filter(None, files.app.first_contents.values())
    return any(source.strip() in data for data in stored) and not _is_inert(source)


def _is_own_source(files: Files, source: Any, caller: FrameType) -> bool:
    """Whether it is a text in the caller's code, or a whole Python file that the app has read."""
    if not isinstance(source, bytes):
        return False
    if source.decode(errors="replace") in caller.f_code.co_consts:
        return True
    for path in [each for each in files.app.files_read if each.endswith(".py")]:
        with contextlib.suppress(OSError):
            if Path(path).read_bytes().splitlines() == source.splitlines():
                return True
    return False


def _member(kind: Any, name: Any) -> Any:
    return kind[name] if isinstance(kind, enum.EnumType) else _audit_getattr()


def _audit_getattr() -> None:
    sys.audit("pickle.find_class", "builtins", "getattr")


class _Unpickler(pickle.Unpickler):
    """Early releases of Python 3.11 pickle a member of an enum as a call of `getattr`."""

    def find_class(self, module: str, name: str, /) -> Any:
        is_getattr = module in ("builtins", "__builtin__") and name == "getattr"
        return _member if is_getattr and _restricted() else super().find_class(module, name)


@functools.cache
def allow_enums() -> None:
    if "getattr" not in enum.Enum.__reduce_ex__.__code__.co_names:
        return

    def load(file: Any, **options: Any) -> Any:
        return _Unpickler(file, **options).load()

    def loads(data: bytes, /, **options: Any) -> Any:
        return load(io.BytesIO(data), **options)

    rebind([pickle.load, pickle.loads], lambda real: load if real.__name__ == "load" else loads)
    for module in (pickle, sys.modules.get("shelve")):
        if module is not None:
            vars(module)["Unpickler"] = _Unpickler
