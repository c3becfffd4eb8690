"""Makes large packages bearable in the page, which has to compile all that it imports."""

import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from tickreel.sim.progress import beat

# Libraries import these for a few of their functions. Importing one takes seconds, and changes
# nothing outside of it.
_LOADED_ON_USE = ("networkx", "pandas")


class LargeImports:
    """The first finder. It gives a sign of life at each import, and puts off the largest."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        beat()
        spec = PathFinder.find_spec(name) if name in _LOADED_ON_USE else None
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return None
        spec.loader = _LoaderOnUse(name, spec.loader.path)
        return spec


class _LoaderOnUse(SourceFileLoader):
    """Unlike importlib's LazyLoader, it is not set off by a second `import` statement."""

    def exec_module(self, module: ModuleType) -> None:
        names, run = vars(module), super().exec_module
        path = names.pop("__path__", None)  # so that importing a submodule is a use

        def load(name: str) -> object:
            del names["__getattr__"]
            names["__path__"] = path
            try:
                run(module)
            except BaseException:
                sys.modules.pop(module.__name__, None)
                raise
            return getattr(module, name)

        names["__getattr__"] = load
