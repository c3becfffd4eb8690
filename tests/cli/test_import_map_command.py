"""`tickreel import-map`, and the examples of its page."""

import json
import re
import shlex
from pathlib import Path

from manual import text_of
from maps import tiles, write_map
from shell import refusal, run

import tickreel
from tickreel.programs.loading import load_program

PAGE = text_of("room/tiled.md").replace(".tmx", ".tmj")


def test_a_map_becomes_a_reel_that_needs_no_other_file():
    write_map("town.tmj", tiles("....", ".r..", "...."))
    for line in re.search("```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()[:2]:
        assert run(*shlex.split(line)[1:]).returncode == 0
    for name in ("town.tmj", "sheet.png", "world.json"):
        Path(name).unlink()
    assert run("export", "town.reel", "-o", "tracks.csv").returncode == 0


def test_importing_again_takes_replace_and_a_failure_keeps_the_world():
    command = ("import-map", write_map("town.tmj", tiles("..")), "-o", "world.json")
    assert run(*command).stdout == "Wrote world.json: 1 place, 0 objects, 1 image.\n"
    write_map("town.tmj", tiles("..r"))
    assert "add --replace" in refusal(run(*command))
    Path("sheet.png").unlink()
    assert re.match(r"Warning: .*sheet\.png", run(*command, "--replace").stderr)

    write_map("town.tmj", tiles(".."), orientation="isometric")
    assert re.match(r"town\.tmj.*isometric", refusal(run(*command, "--replace")))
    assert "is a file of Tiled's" in refusal(run(*command[:3], "town.tmj", "--replace"))
    assert json.loads(Path("world.json").read_bytes())["places"]["town"]["tiles"] == ["..#"]


def test_a_program_of_ones_own_draws_a_map(write):
    write_map("town.tmj", tiles("....", ".r.."))
    write("stroll.py", re.search("```python\n(.*?)```", PAGE, re.DOTALL)[1])
    with tickreel.record(load_program("stroll.py"), "a.reel") as live:
        live.step()
    assert run("export", "a.reel", "-o", "a.csv", "--program", "stroll.py").returncode == 0
    assert "walker,walker,town,0.1,1" in Path("a.csv").read_text()
