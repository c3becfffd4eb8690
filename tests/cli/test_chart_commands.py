"""`tickreel check` on charts, and the examples of the docs as a reader would follow them."""

import json
import shlex
from pathlib import Path

import pytest
from manual import blocks
from shell import refusal, run

from tickreel.chart import Chart

STATES = [{"name": "off", "transitions": [{"name": "flip", "to": "on"}]}, {"name": "on"}]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(*options, **keys):
    chart = {"format": 1, "name": "lamp", "states": STATES, **keys}
    Path("chart.json").write_text(json.dumps(chart))
    return run("check", "chart.json", *options)


def test_tickreel_check_validates_a_json_chart():
    done = check(states=[*STATES, {"name": "broken"}])
    assert done.returncode == 0
    assert f"valid chart, revision {Chart.load('chart.json').fingerprint}" in done.stdout
    assert 'No transition leads to "broken".' in done.stderr


def test_check_gives_the_path_of_a_mistake_as_json():
    done = check("--json", states=STATES[:1])
    result = json.loads(done.stdout)
    assert (done.returncode, result["kind"], result["valid"]) == (1, "chart", False)
    assert [error["path"] for error in result["errors"]] == ["states[0].transitions[0].to"]


def test_check_prints_a_diagram():
    assert check("--mermaid").stdout == Chart.load("chart.json").to_mermaid()
    assert "s0 --> s1: flip" in json.loads(check("--mermaid", "--json").stdout)["mermaid"]


def test_check_asks_for_an_update_for_a_newer_format():
    assert "update Tickreel" in refusal(check(format=2))


def test_the_commands_of_the_page_on_charts_run():
    [chart], [commands] = blocks("charts/charts.md", "json"), blocks("charts/charts.md", "sh")
    Path("lamp.json").write_text(chart, "utf-8")
    results = [run(*shlex.split(line)[1:]) for line in commands.splitlines()]
    assert [(done.returncode, done.stderr) for done in results] == [(0, "")] * 2
