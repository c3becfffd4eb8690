"""Lists the names, signatures and options that the user docs show.

`python tests/frozen/surface.py` writes that list to surface.txt. Nothing writes released.txt.
"""

import ast
import enum
import importlib
import inspect
import pkgutil
import re
import textwrap
from pathlib import Path

import typer

from tickreel.cli import make_app

ROOT = Path(__file__).parents[2]
LIST = Path(__file__).with_name("surface.txt")
RELEASED = Path(__file__).with_name("released.txt")
PACKAGES = ("", ".chart", ".math", ".panels", ".room", ".script", ".tiled")
SINGLE_NAMES = ("tickreel.sim.authored.read_json",)
FOR_CONTRIBUTORS = ("architecture.md", "benchmarks.md", "contributing.md")

# Objects that Tickreel hands to a user's code. The docs show their members and not their class,
# so they are listed under the word that the docs use, and the class may be renamed.
HANDED_OVER = {
    "tick": "tickreel.Tick",
    "now": "tickreel.chart.Now",
    "work": "tickreel.chart.Work",
    "projection": "tickreel.chart.Projection",
    "fault": "tickreel.chart.Fault",
    "hook": "tickreel.room.Hook",
    "receipt": "tickreel.room.Receipt",
    "script": "tickreel.script.Script",
    "map": "tickreel.tiled.TiledMap",
}
ON_A_PROGRAM = "changes draw global_random inspect inspect_thing jobs restore revision unchecked"
# A class's constructor is listed if the docs call it, or if it is one of these.
BUILT_BY_USERS = ("tickreel.chart.Packet",)
# Names that are spelt like something else in the docs, and are not shown themselves.
LOOKALIKES = re.compile(
    r"map\.(backdrop|background|images|kind|origin|path|rows|warnings)\b"
    r"|tickreel\.room\.Room\.(health|jobs|present|unchecked|world)\b"
    r"|tickreel\.chart\.(Chart\.unchecked|Driver\.host|Invalid)\b"
)


def surface(root=ROOT):
    code = _code_in_docs(root)
    words = set(re.findall(r"(?<![\w-])\w+", code))
    found = [*_names(code, words), *_handed_over(words), *_commands(), *_settings(words)]
    return [line for line in found if not LOOKALIKES.match(line)]


def _code_in_docs(root):
    pages = [root / "README.md", *root.glob("docs/**/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages if page.name not in FOR_CONTRIBUTORS)
    pieces = re.findall(r"```(\w+)\n(.*?)```|`([^`]+)`", text, re.DOTALL)
    return "\n".join(block if language == "python" else span for language, block, span in pieces)


def _names(code, words):
    handed_over = [pkgutil.resolve_name(path) for path in HANDED_OVER.values()]
    for path in [*_exported(), *SINGLE_NAMES]:
        name, value = path.rpartition(".")[2], pkgutil.resolve_name(path)
        # The docs promise all of tickreel.math without naming each function.
        if value in handed_over or not (name in words or path.startswith("tickreel.math.")):
            continue
        is_called = path in BUILT_BY_USERS or re.search(rf"(?<!class )\b{name}\(", code)
        is_internal = isinstance(value, type) and not is_called
        yield path + ("" if is_internal else _parameters(value, words))
        yield from (f"{path}.{member}" for member in _members(value, words))


def _exported():
    for package in (f"tickreel{each}" for each in PACKAGES):
        module = importlib.import_module(package)
        for name in sorted([*module.__all__, *getattr(module, "_NATIVE_ONLY", ())]):
            yield f"{package}.{name}"


def _handed_over(words):
    for word, path in HANDED_OVER.items():
        yield from (f"{word}.{member}" for member in _members(pkgutil.resolve_name(path), words))


def _members(value, words):
    bases = value.__mro__ if isinstance(value, type) else ()
    own = {name for base in bases if _is_ours(base) for name in _attributes(base)}
    for name in sorted(name for name in own & words if not name.startswith("_")):
        member = getattr(value, name, None)
        yield name + (_parameters(member, words) if inspect.isroutine(member) else "")


def _attributes(cls):
    """What the class defines, declares, or assigns to `self`."""
    nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls))))
    stored = [n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
    assigned = [node.attr for node in stored if ast.unparse(node.value) == "self"]
    return {*vars(cls), *inspect.get_annotations(cls), *assigned}


def _is_ours(value):
    return str(getattr(value, "__module__", "")).startswith("tickreel")


def _parameters(value, words):
    """Without annotations and defaults that print differently from one Python to the next."""
    if isinstance(value, type) and issubclass(value, BaseException):
        value = value.__init__
    if not (callable(value) and _is_ours(value)):
        return ""
    parameters = [
        each.replace(annotation=each.empty, default=_default(each.default))
        for each in inspect.signature(value).parameters.values()
        if each.name != "self" and (each.kind != each.KEYWORD_ONLY or each.name in words)
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _default(value):
    is_plain = isinstance(value, str | int | float | None) and not isinstance(value, enum.Enum)
    return value if is_plain or value is inspect.Parameter.empty else ...


def _settings(words):
    """pytest's settings, environment variables, and the attributes that a program may have."""
    sources = [file.read_text("utf-8") for file in sorted(ROOT.glob("py_runtime/**/*.py"))]
    quoted = set(re.findall(r'"(\w+)"', "\n".join(sources)))
    named = {word for word in words if word.lower().startswith("tickreel_")}
    yield from (f"setting {name}" for name in sorted(quoted & named))
    yield from (f"program.{name}" for name in sorted(quoted & words & set(ON_A_PROGRAM.split())))


def _commands():
    for name, command in typer.main.get_command(make_app()).commands.items():
        yield f"tickreel {name}"
        flags = [flag for each in command.params for flag in each.opts if flag.startswith("-")]
        yield from (f"tickreel {name} {flag}" for flag in flags)


if __name__ == "__main__":
    LIST.write_text("\n".join(surface()) + "\n", "utf-8")
