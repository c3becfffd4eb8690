"""The files and packages that an app has used so far. Only the app's own process can tell."""

import sys
from collections.abc import Collection
from pathlib import Path

from tickreel.outside import files
from tickreel.programs.apps.running import RunningApp
from tickreel.programs.packages import Packages
from tickreel.programs.reads import checksum
from tickreel.programs.source import imports_of
from tickreel.sim.program import Usage


def usage_of(app: RunningApp, imported: Collection[str]) -> Usage:
    """`imported` are the top-level modules that the source names."""
    stamp = len(app.files_read), len(sys.modules)
    usage: Usage | None
    last_stamp, usage, own = app.kept.get(usage_of, (None, None, {}))
    if stamp != last_stamp:
        with files.unwatched(app):
            _add_own_modules(app, own)
            modules = {*imported, *(name for _, names in own.values() for name in names)}
            read = {path: summed for path, (summed, _) in own.items()}
            for path, summed in app.files_read.copy().items():
                read[files.without_user(app, path)] = summed
            usage = Usage(read, Packages(app.main.root).versions(modules - {"tickreel"}))
        app.kept[usage_of] = stamp, usage, own
    assert usage is not None
    return usage


def _add_own_modules(app: RunningApp, own: dict[str, tuple[int | None, set[str]]]) -> None:
    """Each with its checksum and its imports. The source fingerprint misses those found by name."""
    for module in list(sys.modules.values()):
        if type(module) is not type(sys):
            continue
        file = str(vars(module).get("__file__"))
        is_new = file.endswith(".py") and file not in own
        if is_new and file.startswith(str(app.main.root)) and app.is_own_file(file):
            found = imports_of(Path(file), nested=True) if Path(file).is_file() else ()
            own[file] = checksum(file), {parts[0] for level, parts in found if not level}
