"""What a program gets for a name in a module that is not here, as in the browser.

A stand-in may appear in declarations: annotations, base classes, decorators and default arguments.
Whatever would need the real thing is a use, which stops the program with ModuleUnavailable.
"""

import ast
import contextlib
import functools
import inspect
import opcode
import sys
import traceback
import warnings
from abc import ABCMeta
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any, Literal, NamedTuple, NoReturn

from tickreel.errors import ModuleUnavailable
from tickreel.outside.guard import USED_ON_IMPORT
from tickreel.outside.guard_scope import GUARD

# A "class" is one whose instances only its own package makes. A "value" is known to be no such.
Kind = Literal["class", "value", "unknown"]

# These look at annotations, bases and decorated functions, without acting on their values.
_INTROSPECTION = {"_weakrefset", "abc", "annotationlib", "dataclasses", "functools", "inspect"}
_INTROSPECTION |= {"types", "typing", "typing_extensions", "warnings", __name__}
_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor"
_ALWAYS_USES = [
    *(f"__{side}{name}__" for name in _ARITHMETIC.split() for side in ("", "r")),
    *("__lt__", "__le__", "__gt__", "__ge__", "__neg__", "__pos__", "__abs__", "__invert__"),
    *("__int__", "__float__", "__complex__", "__index__", "__round__", "__trunc__", "__floor__"),
    *("__ceil__", "__bytes__", "__buffer__", "__fspath__", "__len__", "__iter__", "__next__"),
    *("__reversed__", "__contains__", "__delitem__", "__enter__", "__exit__", "__aenter__"),
    *("__aexit__", "__aiter__", "__await__", "__dir__"),
]
_PROBED_BY_NUMPY = {"__array__", "__array_interface__", "__array_struct__"}

# The modules whose stand-ins have cost a picture.
USED_FOR_DRAWING: set[str] = set()


class Origin(NamedTuple):
    """The dotted name that a stand-in stands for, and whether `--with` could bring its package."""

    name: str
    kind: Kind
    can_be_packed: bool


def stand_in(origin: Origin) -> Any:
    """It is an exception class, so that even `except pygame.error` is valid."""
    namespace = {"__origin_of_stand_in__": origin, "__module__": origin.name.rpartition(".")[0]}
    return type.__new__(_StandIn, origin.name.rpartition(".")[2], (Exception,), namespace)


def is_stand_in(value: object) -> bool:
    """Also for a class that is made from one. Unlike `hasattr`, asking this is no use of it."""
    return issubclass(type(value), _Subclass)


def refuse_in_state(value: Any) -> None:
    """A stand-in looks like a class, which a state leaves out. The real value may be data."""
    if type(value) is _StandIn:
        _require_identity(value)


def use(origin: Origin) -> NoReturn:
    error = ModuleUnavailable(origin.name, can_be_packed=origin.can_be_packed)
    guard = GUARD.get()
    if is_importing() and (guard is None or not guard.only_looks):
        USED_ON_IMPORT.append(error)  # the module may catch it, and is not run a second time
    if guard is not None:
        if guard.only_looks:
            USED_FOR_DRAWING.add(error.module)
        guard.stop_for(error)
    raise error


def is_importing() -> bool:
    """Whether a module is being imported, or an import statement is taking a name from one."""
    first = next(frame for frame in _frames() if frame.f_code.co_name != "__getattr__")
    if first.f_code.co_code[first.f_lasti] == opcode.opmap["IMPORT_FROM"]:
        return True
    return any("importlib._bootstrap" in each.f_code.co_filename for each in _frames())


def blamed_for(error: BaseException) -> ModuleUnavailable | None:
    """Compiled code raises TypeError for a stand-in without asking it, as `str.join` does."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not isinstance(error, TypeError) or not frames:
        return None
    frame = frames[-1]
    names = frame.f_code.co_names
    values: list[Any] = [*frame.f_locals.values(), *map(frame.f_globals.get, names)]
    for holder in values.copy():
        if type(holder) in (list, tuple):
            values += holder
        elif not is_stand_in(holder):
            values += [inspect.getattr_static(holder, name, None) for name in names]
    for origin in (_origin_of(each) for each in values if is_stand_in(each)):
        if origin.kind != "class" or not frame.f_code.co_flags & inspect.CO_OPTIMIZED:
            return ModuleUnavailable(origin.name, can_be_packed=origin.can_be_packed)
    return None


def _origin_of(subject: type) -> Origin:
    origin: Origin = type.__getattribute__(subject, "__origin_of_stand_in__")
    return origin


def _derived(subject: type, suffix: str = "") -> Any:
    """What a declaration makes of a stand-in. Anywhere else, that is a use."""
    origin = _origin_of(subject)
    origin = origin._replace(name=origin.name + suffix, kind="unknown")
    return stand_in(origin) if _importing_frame() else use(origin)


def _is_special(name: str) -> bool:
    return name.startswith(("__", "_abc_", "_is_protocol")) and name not in _PROBED_BY_NUMPY


class _Subclass(ABCMeta):
    """The type of a program's own class that has a stand-in as a base. It cannot have instances."""

    def __new__(
        mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **_: Any
    ) -> Any:
        missing = next(base for base in bases if isinstance(base, _Subclass))
        real = tuple(base for base in bases if type(base) is not _StandIn) or (Exception,)
        namespace = {**namespace, "__origin_of_stand_in__": _origin_of(missing)}
        return super().__new__(_Subclass, name, real, namespace)

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        use(_origin_of(cls))

    def __getattr__(cls, name: str) -> Any:
        if _is_special(name):
            raise AttributeError(name)
        return _derived(cls, f".{name}")


class _StandIn(_Subclass):
    """The type of a stand-in."""

    def __getattribute__(cls, name: str) -> Any:
        if name == "__class__":  # as `isinstance` asks
            _require_identity(cls)
        if _is_special(name):
            return type.__getattribute__(cls, name)
        return _derived(cls, f".{name}")

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        frame = _importing_frame()
        return _derived(cls) if frame and _is_in_header(frame) else use(_origin_of(cls))

    def __getitem__(cls, _: object) -> Any:
        return _derived(cls)

    def __or__(cls, other: Any) -> Any:
        is_type = _origin_of(cls).kind == "class" and issubclass(type(other), type)
        is_known = is_type and (type(other) is not _StandIn or _origin_of(other).kind == "class")
        return type.__or__(cls, other) if is_known else _derived(cls)

    __ror__ = __or__

    def __setattr__(cls, *_: object) -> None:
        _derived(cls)  # a setting of the package, which only a use could tell

    def __setitem__(cls, *_: object) -> None:
        _derived(cls)

    def __instancecheck__(cls, value: object) -> bool:
        return cls.__subclasscheck__(type(value))

    def __subclasscheck__(cls, other: type) -> bool:
        origin = _origin_of(cls)
        is_asked_early = origin.kind == "unknown" and _importing_frame() is not None
        if other is cls:
            return True
        # It may be the stand-in for an instance or a subclass.
        is_foreign = not isinstance(other, _Subclass) and not issubclass(other, _StandIn)
        return False if is_foreign and (origin.kind == "class" or is_asked_early) else use(origin)

    def __hash__(cls) -> int:
        _require_identity(cls)
        return id(cls) >> 4

    def __eq__(cls, other: object) -> bool:
        _require_identity(cls)
        if type(other) is _StandIn:
            _require_identity(other)
        return cls is other

    def __bool__(cls) -> bool:
        _require_identity(cls)
        return True

    def __repr__(cls) -> str:
        return _origin_of(cls).name if _is_introspected() else use(_origin_of(cls))


def _refusing(name: str) -> Callable[..., NoReturn]:
    def refuse(subject: type, *_: object) -> NoReturn:
        use(_origin_of(subject))

    refuse.__name__ = name
    return refuse


for _name in _ALWAYS_USES:
    setattr(_StandIn, _name, _refusing(_name))


def _require_identity(subject: type) -> None:
    """A class equals only itself, and is true. Of any other value, nothing is known."""
    origin = _origin_of(subject)
    if origin.kind != "class" and not _is_introspected():
        use(origin)


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_globals is not globals():
            yield frame
        frame = frame.f_back


def _introspects(frame: FrameType) -> bool:
    is_annotation = frame.f_code.co_name == "__annotate__"
    return is_annotation or frame.f_globals.get("__name__") in _INTROSPECTION


def _importing_frame() -> FrameType | None:
    """The frame that handles a stand-in, if it is the body of a module or of a class."""
    frame = next((each for each in _frames() if not _introspects(each)), None)
    if frame is None or frame.f_code.co_flags & inspect.CO_OPTIMIZED:
        return None
    return None if frame.f_code.co_filename.startswith("<") else frame


def _is_introspected() -> bool:
    frame = _importing_frame()
    return frame is not None and (frame is not next(_frames()) or _is_in_header(frame))


def _is_in_header(frame: FrameType) -> bool:
    return frame.f_lineno in _header_lines(frame.f_code.co_filename)


@functools.cache
def _header_lines(file: str) -> set[int]:
    """The lines of decorators, parameters and base classes."""
    lines: set[int] = set()
    with contextlib.suppress(OSError, SyntaxError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(Path(file).read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                lines.update(range(_first_line(node), _first_line(node.body[0])), [node.lineno])
    return lines


def _first_line(statement: ast.stmt) -> int:
    return min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])
