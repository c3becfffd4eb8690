import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from tickreel.cli.common import Operator, Replace, check_output
from tickreel.cli.terminal import out, plain, warn
from tickreel.cli.worlds import load_operator
from tickreel.errors import UsageError
from tickreel.native.process import run_in_child
from tickreel.reel.drafts import write_whole
from tickreel.sim.values.text import counted

EXAMPLES = (
    "tickreel import-map town.tmx -o town-world.json",
    "tickreel import-map town.tmx cellar.tmj -o town-world.json --replace",
)
_TILED_SUFFIXES = (".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj")


def run(
    maps: Annotated[
        list[Path], typer.Argument(metavar="MAP...", help="Tiled maps; the first is the entry.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="WORLD", help="The new world.")],
    operator: Operator = None,
    replace: Replace = False,
) -> None:
    """Turn Tiled maps into a world."""
    from tickreel.room.world.format import MAX_FILE_BYTES

    is_a_map = output.exists() and any(each.exists() and output.samefile(each) for each in maps)
    if is_a_map or output.suffix.lower() in _TILED_SUFFIXES:
        raise UsageError(f"{output} is a file of Tiled's; choose another name for the world.")
    check_output(output, replace=replace)
    world, warnings = run_in_child(partial(_import, maps, operator))
    for warning in warnings:
        warn(warning)
    data = (json.dumps(world, indent=2, ensure_ascii=False) + "\n").encode()
    if len(data) > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES // 2**20} MiB"
        raise UsageError(f"{maps[0]}: its world would be larger than {limit}; use smaller images.")
    write_whole(output, data, replace=replace)
    counts = [counted(len(world[f"{noun}s"]), noun) for noun in ("place", "object", "image")]
    out.print(plain(f"Wrote {output}: {', '.join(counts)}."))


def _import(maps: list[Path], operator: str | None) -> tuple[dict[str, Any], list[str]]:
    from tickreel.room.importer import import_maps

    return import_maps(maps, load_operator(operator))
