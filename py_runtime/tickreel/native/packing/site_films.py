"""Gives a site what its page needs for the reels that a browser cannot replay."""

import contextlib
import time
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import msgspec

from tickreel.errors import TickreelError
from tickreel.native.packing import local_films
from tickreel.native.packing.cache import store
from tickreel.native.packing.local_films import NoFilm, is_bundled, local_film
from tickreel.native.packing.publishing import check_file
from tickreel.native.process.child import without_timeout
from tickreel.programs.catalog import CATALOG_FILE, Catalog
from tickreel.programs.finding import find_program
from tickreel.reel.file_hash import file_hash
from tickreel.reel.reader import ReelFile
from tickreel.sim.credentials import Credentials
from tickreel.sim.program import Program
from tickreel.sim.values.text import counted

FILM_FOLDER = "films"
# For all the reels whose program the browser has, and so may well replay by itself.
SPARE_SECONDS, SPARE_BYTES = 60, 256 * 2**20
_ADVICE = "If the browser cannot replay such a reel, share it with `tickreel export --native`."


@without_timeout()
def publish_films(
    reels: Sequence[Path],
    programs: Sequence[Program],
    site: Path,
    sent_keys: Collection[str],
    *,
    unpacked: Collection[Program] = (),
    uses_packages: bool = False,
) -> list[str]:
    """Adds a film of each reel to `site` and its catalog, and gives notes on those left without.

    A film is named by its reel's contents, so the reel may lie anywhere, and a reel that is
    replaced later never gets the old verdict. The browser does not have the `unpacked` programs.
    """
    found = sorted(_with_programs(reels, programs), key=lambda pair: pair[1] not in unpacked)
    for reel, _ in found if sent_keys else ():
        check_file(reel, reel.name, Credentials(sent=sent_keys))
    spare = local_films.LIKELY_NEEDED if uses_packages else local_films.PRECAUTION
    films, problems = set[str](), list[tuple[Path, str]]()
    seconds, size = 0.0, 0
    for reel, program in found:
        is_needed = program in unpacked or local_films.needs_local_python(program, reel)
        started = time.monotonic()
        if not is_needed and (seconds > SPARE_SECONDS or size > SPARE_BYTES):
            problems.append((reel, "The other films took all the time or room that a site gives."))
            continue
        if (name := file_hash(reel)) in films:
            continue
        film = b""
        try:
            limits = local_films.NEEDED if is_needed else spare
            film = local_film(reel, program, limits, sent_keys=sent_keys)
        except NoFilm as error:
            problems.append((reel, str(error)))
        else:
            (site / FILM_FOLDER).mkdir(exist_ok=True)
            store(site / FILM_FOLDER / f"{name}.film", film)
            films.add(name)
        if not is_needed:
            seconds, size = seconds + time.monotonic() - started, size + len(film)
    catalog = msgspec.json.decode((site / CATALOG_FILE).read_bytes(), type=Catalog)
    catalog.films = sorted(films)
    store(site / CATALOG_FILE, msgspec.json.encode(catalog))
    return [_note_on(problems)] if problems else []


def reels_of(program: Program, reels: Sequence[Path]) -> list[Path]:
    return [reel for reel, found in _with_programs(reels, [program]) if found is program]


def _with_programs(
    reels: Sequence[Path], programs: Sequence[Program]
) -> Iterator[tuple[Path, Program]]:
    for path in reels:
        with contextlib.suppress(TickreelError), ReelFile(path) as reel:  # the page will say so
            program = find_program(reel.header, programs, any_revision=False)
            if not is_bundled(program, reel):
                yield path, program


def _note_on(problems: Sequence[tuple[Path, str]]) -> str:
    (reel, why), others = problems[0], len(problems) - 1
    more = f" The site also has none of {counted(others, 'other reel')}." if others else ""
    return f"The site has no film of {reel.name}. {why}{more} {_ADVICE}"
