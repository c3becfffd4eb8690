"""The examples of the pages on rooms and behaviors, as a reader would follow them."""

import json
import re
import shlex
import subprocess
import sys

from manual import blocks, text_of
from shell import run

from tickreel.room.art.objects import LOOKS
from tickreel.room.art.palette import FINISHES


def follow_commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    assert len(lines) >= 2
    for line in lines:
        if " studio " not in line:
            done = run(*shlex.split(line)[1:])
            assert done.returncode == 0, done.stdout + done.stderr


def test_the_page_on_rooms(write):
    write("yard.json", *blocks("room/worlds.md", "json"))
    follow_commands("room/worlds.md")
    write("play.py", *blocks("room/inputs.md", "python"))
    subprocess.run([sys.executable, "play.py"], check=True)
    assert run("verify", "played.reel").returncode == 0
    listed = re.findall(
        r"\*\*(?:Looks|Finishes):\*\* (.*?)\.",
        text_of("room/worlds.md"),
        re.DOTALL,
    )
    assert [set(re.findall(r"\w+", names)) for names in listed] == [set(LOOKS), set(FINISHES)]


def test_the_page_on_characters(write):
    write("keep.json", *blocks("room/characters.md", "json"))
    follow_commands("room/characters.md")
    travelers = json.loads(run("state", "keep.reel", "--tick", 1800).stdout)["travelers"]
    assert any(each["keepsakes"] == ["chip"] for each in travelers.values())


def test_the_page_on_scripts(write):
    write("counter.json", *blocks("room/scripts.md", "json"))
    follow_commands("room/scripts.md")


def test_the_pages_on_behaviors_and_operators(write):
    write("roof.json", blocks("room/behaviors.md", "json")[-1])
    write("roof_operator.py", *blocks("room/operators.md", "python"))
    follow_commands("room/operators.md")
    done = run("state", "roof.reel", "--tick", 1800, "--operator", "roof_operator.py")
    assert json.loads(done.stdout)["components"]["telescope"] == {
        "Label": {"text": "Constellation 7"}
    }


def test_the_page_on_graphs(write):
    write("graph.json", *blocks("room/graphs.md", "json"))
    assert json.loads(run("check", "graph.json", "--json").stdout)["kind"] == "graph"
    lines = run("try", "graph.json", "--touches", 3, "--json").stdout.splitlines()
    assert [json.loads(line)["finish"] for line in lines] == ["inactive", "inactive", "active"]


def test_the_page_on_bodies(write):
    write("quay.json", *blocks("room/bodies.md", "json"))
    assert run("record", "quay.json", "-o", "quay.reel", "--ticks", 75).returncode == 0
    assert json.loads(run("state", "quay.reel", "--tick", 75).stdout)["bodies"]["ferry"]["x"] == 6
