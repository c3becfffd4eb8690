"""The studio and a reel as one HTML file, which opens from a disk. See studio/single/main.ts."""

import base64
import gzip
import html
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tickreel.errors import UsageError
from tickreel.native.export.request import Exported, ExportRequest, warning_if_incomplete
from tickreel.native.packing.local_films import (
    LIKELY_NEEDED,
    NEEDED,
    PRECAUTION,
    NoFilm,
    is_bundled,
    local_film,
)
from tickreel.native.packing.prerecorded import prerecord
from tickreel.native.packing.publishing import check_reel
from tickreel.native.packing.sent_keys import keys_in_calls
from tickreel.native.packing.site import (
    BUILT_SITE,
    Additions,
    built_site,
    site_files,
    write_additions,
)
from tickreel.native.packing.wheels import why_not_packed
from tickreel.native.process import Environment
from tickreel.native.process.child import without_timeout
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.replay.playback import Playback
from tickreel.sim.credentials import Credentials
from tickreel.sim.program import Program
from tickreel.sim.values.text import joined

# A browser holds such a file as one string, and then the unpacked bytes beside it.
MAX_CONTENT_BYTES = 256 * 2**20
_SINGLE = BUILT_SITE.with_name("_single")
_RENAMED = {"pyodide.js", "pyodide.asm.js"}
# Nothing may be fetched from any network.
_POLICY = (
    "default-src data:; script-src data: 'wasm-unsafe-eval'; base-uri 'none'; form-action 'none'"
)

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="color-scheme" content="light dark">
<title>Tickreel</title>
<link rel="icon" href="{icon}">
<link rel="stylesheet" href="{style}">
<div id="app"><p class="unstarted">Tickreel is loading. If this stays, the file has been cut
short or JavaScript is off.</p></div>
<template id="licences">{notices}</template>
<script type="application/json" id="settings">{settings}</script>
"""


def write(request: ExportRequest, path: Path) -> Exported:
    program, options = request.program(), request.options
    if options.native:
        return _write_film_page(request, program, path)
    if _is_in_every_page(program) or not (why := why_not_packed(program, [request.reel.path])):
        return _write_verifying_page(request, program, path)
    if options.packages or options.data:
        raise UsageError(f"{why} It replays in this Python, so drop --with and --data.")
    note = f"{why} The page shows the reel as this Python checked it."
    return _write_film_page(request, program, path)._replace(notes=[note])


def _is_in_every_page(program: Program) -> bool:
    return program.definition.__module__.startswith("tickreel.")


def _write_verifying_page(request: ExportRequest, program: Program, path: Path) -> Exported:
    """The file verifies the reel wherever it is opened."""
    reel, _, options = request
    _check_size(reel.size)
    found = survey(reel)
    check_reel(reel, reel.path.name, Credentials())
    Playback(reel.with_lead_in(), program)  # it may raise Unsupported
    site = built_site()
    files = {"worker.js": next(site.glob("assets/worker-*.js"))}
    for file in site.glob("runtime/*/*"):
        if file.suffix != ".reel":
            files[file.name if file.name in _RENAMED else file.relative_to(site).as_posix()] = file
    own = [] if _is_in_every_page(program) else [program]
    has_film = not is_bundled(program, reel)
    sent = keys_in_calls([program] if has_film else own, [reel.path])
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        additions = Additions(own, options.packages, options.data, [reel.path])
        packed = write_additions(additions, Path(scratch), sent_keys=sent)
        files |= site_files([Path(scratch)])
        _check_size(reel.size + sum(file.stat().st_size for file in files.values()))
        contents = {name: file.read_bytes() for name, file in files.items()}
    contents = {"reel": reel.bytes_from(0)} | contents  # never the other files of its archive
    held = ["the reel", *["its program's source"] * bool(own)]
    if has_film:
        try:
            room = MAX_CONTENT_BYTES - sum(map(len, contents.values()))
            contents["local-film"] = _spare_film(request, program, room, sent, packed.uses_packages)
            held.append("its film")
        except NoFilm as error:
            advice = "If the browser cannot replay the reel, export it with --native."
            packed = packed._replace(notes=[f"The page has no film of its own. {error} {advice}"])
    _write(path, contents, reel, any_revision=options.any_revision, provenance=None)
    return Exported(joined([*held, "the studio"]), warning_if_incomplete(found), *packed)


def _spare_film(
    request: ExportRequest, program: Program, room: int, sent: set[str], is_likely: bool
) -> bytes:
    """For a browser that cannot run the program, or in which it diverges."""
    limits = LIKELY_NEEDED if is_likely else PRECAUTION
    if program.packages_in(request.reel.header.config):
        limits = NEEDED
    return local_film(
        request.reel.path,
        program,
        limits._replace(stored_bytes=min(room, limits.stored_bytes)),
        sent_keys=sent,
        any_revision=request.options.any_revision,
        environment=Environment.current(),
    )


def _write_film_page(request: ExportRequest, program: Program, path: Path) -> Exported:
    """The file shows what this Python found, and holds no reel, config or source."""
    reel, _, options = request
    credentials = Credentials(sent=keys_in_calls([program], [reel.path]))
    check_reel(reel, reel.path.name, credentials, whole=False)
    answers = prerecord(reel, program, _check_size, credentials, any_revision=options.any_revision)
    contents = {"film": answers.film, "states": answers.states}
    if answers.screen:
        contents["screen"] = answers.screen
    _write(path, contents, reel, any_revision=False, provenance=answers.provenance)
    conclusion = answers.conclusion
    warning = conclusion.warning if conclusion.verdict == "verified" else conclusion.message
    if (problem := answers.draw_problem) is not None:
        held = f"a film that lacks pictures, because drawing raises at tick {problem.tick:,}"
        advice = f"Mend draw(), and export again.\n{problem.traceback}"
        return Exported(held, f"{warning} {advice}", is_flawed=True)
    film = "the screen as this Python replayed it," if answers.screen else "the film"
    return Exported(f"{film} and its verdict, {conclusion.verdict}", warning)


def _check_size(size: int) -> None:
    if size > MAX_CONTENT_BYTES:
        raise UsageError(
            f"One HTML file holds at most {MAX_CONTENT_BYTES // 2**20} MiB; shorten the reel with "
            "tickreel cut, or publish it beside a tickreel site."
        )


@without_timeout()
def _write(
    path: Path,
    contents: Mapping[str, bytes],
    reel: ReelFile,
    *,
    any_revision: bool,
    provenance: str | None,
) -> None:
    site = built_site()
    name = reel.path.name.encode(errors="replace").decode()
    settings = {"name": name, "any_revision": any_revision, "provenance": provenance}
    head = _PAGE.format(
        policy=_POLICY,
        icon=_address("image/svg+xml", site / "icon.svg"),
        style=_address("text/css", _SINGLE / "page.css"),
        notices=html.escape((site / "notices.txt").read_text("utf-8"), quote=False),
        settings=json.dumps(settings).replace("<", "\\u003c"),
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(head)
        for place, data in contents.items():
            file.write(f'<script type="application/gzip" data-path="{html.escape(place)}">')
            file.write(_base64(gzip.compress(data, compresslevel=6, mtime=0)))
            file.write("</script>\n")
        script = _address("text/javascript", _SINGLE / "page.js")
        file.write(f'<script src="{script}"></script>\n')


def _address(kind: str, file: Path) -> str:
    """Unlike inline text, this passes the HTML parser unchanged."""
    return f"data:{kind};charset=utf-8;base64,{_base64(file.read_bytes())}"


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
