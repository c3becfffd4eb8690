"""Lets a program import modules that were there when it was packed, and are not here."""

import importlib
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType

from msgspec import Struct

from tickreel.outside.stand_ins import Kind, Origin, is_importing, stand_in, use

# The standard library does without its other missing modules, and must go on doing so.
_NEEDED_BY_STANDARD_LIBRARY = ("_multiprocessing", "_posixshmem")

Constant = bool | int | float | str | None


class ModuleOutline(Struct, omit_defaults=True):
    """The names that a module had where it was packed.

    One that is `lazy` may have further names. `exported` is its `__all__`.
    """

    classes: list[str] = []
    values: list[str] = []
    constants: dict[str, Constant] = {}
    submodules: list[str] = []
    exported: list[str] | None = None
    lazy: bool = False


class MissingModule(Struct, omit_defaults=True):
    """A top-level module that may need a stand-in. `outlines` go by dotted names."""

    can_be_packed: bool = False
    outlines: dict[str, ModuleOutline] = {}


class StandInFinder:
    """The finder and loader of stand-in modules. It goes last in `sys.meta_path`."""

    def __init__(self, missing: Mapping[str, MissingModule]) -> None:
        self._missing = {**dict.fromkeys(_NEEDED_BY_STANDARD_LIBRARY, MissingModule()), **missing}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        parent, _, leaf = name.rpartition(".")
        if not parent:
            is_optional = name not in _NEEDED_BY_STANDARD_LIBRARY and _is_standard_importing()
            is_found = name in self._missing and not is_optional
        elif getattr(sys.modules.get(parent), "__loader__", None) is self:
            outline = self._outline(parent)
            is_found = outline is None or leaf in outline.submodules
        else:
            is_found = False
        return ModuleSpec(name, self, is_package=True) if is_found else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        members: dict[str, object] = {}

        def __getattr__(name: str) -> object:
            member = self._member(module, name)
            if not isinstance(member, Origin):
                return member
            # A step could go on to ask `is None` of it, which no stand-in would notice.
            if member.kind != "class" and not is_importing():
                use(member)
            return members.setdefault(name, stand_in(member))

        outline = self._outline(module.__name__) or ModuleOutline()
        vars(module).update(outline.constants, __getattr__=__getattr__)

    def _outline(self, module: str) -> ModuleOutline | None:
        return self._missing[module.partition(".")[0]].outlines.get(module)

    def _member(self, module: ModuleType, name: str) -> object:
        """Its value, or the origin of its stand-in."""
        dotted, outline = f"{module.__name__}.{name}", self._outline(module.__name__)
        can_be_packed = self._missing[dotted.partition(".")[0]].can_be_packed
        kind: Kind = "unknown"
        if name == "__all__":
            if outline is None:
                use(Origin(module.__name__, kind, can_be_packed))
            known = [*outline.classes, *outline.values, *outline.constants]
            public = [each for each in known if not each.startswith("_")]
            return public if outline.exported is None else outline.exported
        if outline is not None and name in outline.classes:
            kind = "class"
        elif outline is not None and name in outline.values:
            kind = "value"
        elif outline is not None and name in outline.submodules:
            return importlib.import_module(dotted)
        elif (outline and not outline.lazy) or (name.startswith("__") and name != "__version__"):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return Origin(dotted, kind, can_be_packed)


def _is_standard_importing() -> bool:
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and "importlib" in str(frame.f_globals.get("__name__")):
        frame = frame.f_back
    module = "" if frame is None else str(frame.f_globals.get("__name__"))
    return module.partition(".")[0] in sys.stdlib_module_names
