"""Lists all that Tickreel offers to programs. `python tests/frozen/surface.py` writes the list."""

import enum
import importlib
import inspect
from pathlib import Path
from unittest.mock import Mock

import typer

from tickreel.cli import app
from tickreel.room.host.app import make_app

LIST = Path(__file__).with_name("surface.txt")
PACKAGES = ("", ".chart", ".math", ".panels", ".room", ".script", ".tiled")


def surface():
    return [*_names(), *_commands(), *_routes(make_app(Mock(), "key", Mock(), {}).routes)]


def _names():
    for package in (f"tickreel{each}" for each in PACKAGES):
        module = importlib.import_module(package)
        for name in sorted([*module.__all__, *getattr(module, "_NATIVE_ONLY", ())]):
            value = getattr(module, name)
            yield f"{package}.{name}{_parameters(value)}"
            yield from (f"{package}.{name}.{member}" for member in _members(value))


def _members(value):
    bases = value.__mro__ if isinstance(value, type) else ()
    own = {name for base in bases if base.__module__.startswith("tickreel") for name in vars(base)}
    for name in sorted(name for name in own if not name.startswith("_")):
        yield name + _parameters(getattr(value, name))


def _parameters(value):
    """Without annotations and defaults that print differently from one Python to the next."""
    if isinstance(value, type) and issubclass(value, BaseException):
        value = value.__init__
    is_protocol = getattr(value, "_is_protocol", False)
    if is_protocol or not str(getattr(value, "__module__", "")).startswith("tickreel"):
        return ""
    try:
        signature = inspect.signature(value)
    except (TypeError, ValueError):
        return ""
    plain = [
        each.replace(annotation=each.empty, default=_default(each.default))
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(plain)).replace("Ellipsis", "...")


def _default(value):
    is_plain = isinstance(value, str | int | float | None) and not isinstance(value, enum.Enum)
    return value if is_plain or value is inspect.Parameter.empty else ...


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        words = [word for parameter in command.params for word in parameter.opts]
        yield " ".join(["tickreel", name, *words])


def _routes(routes, prefix=""):
    for route in routes:
        if hasattr(route, "routes"):
            yield from _routes(route.routes, route.path)
        else:
            methods = sorted(getattr(route, "methods", {"SOCKET"}) - {"HEAD"})
            yield " ".join([*methods, prefix + route.path])


if __name__ == "__main__":
    LIST.write_text("\n".join(surface()) + "\n", "utf-8")
