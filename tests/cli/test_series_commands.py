import json
from pathlib import Path

import pytest
from series_files import member_of, pack, record_takes
from shell import refusal, reports, run

import tickreel
from tickreel.programs.loading import load_program

SOURCE = """
import os

class Tally:
    x = 0

    def step(self, tick):
        self.x += 1
        if tick.number == 15 and os.path.exists("die"):
            os._exit(3)

    def snapshot(self):
        return self.x

    def restore(self, state):
        self.x = state
"""
PROGRAM = "--program", "tally.py"


@pytest.fixture
def tally(write):
    write("tally.py", SOURCE)
    return load_program("tally.py").definition


@pytest.fixture
def takes(folder, tally):
    takes = record_takes(folder / ".takes", tally)
    pack(Path("whole.series"), *takes)
    removed = member_of(takes[1], status="removed", name="<b>\x1b[2J"), None
    pack(Path("holed.series"), takes[0], removed, takes[2])
    return takes


def test_a_folder_gives_one_report_for_each_series_and_reel(takes, tally):
    takes[0].rename("single.reel")
    Path("cut.series").write_bytes(Path("whole.series").read_bytes()[:-30])
    done = run("verify", ".", "--json", "--workers", 2, "--report", "all.json", *PROGRAM)
    found = reports(done)
    assert [(report["file"], report["verdict"]) for report in found] == [
        ("cut.series", "damaged"),
        ("holed.series", "incomplete"),
        ("single.reel", "verified"),
        ("whole.series", "verified"),
    ]
    assert (done.returncode, json.loads(Path("all.json").read_text())) == (2, found)
    assert found[-1] == tickreel.verify("whole.series", programs=[tally]).to_dict()


def test_the_text_and_the_page_list_takes_and_joins(takes):
    done = run("verify", "holed.series", "--report", "report.html", *PROGRAM)
    page = Path("report.html").read_text()
    assert done.returncode == 1
    for text in (done.stdout, page):
        assert "2 of 3 takes" in text
        assert "Part 2: verified" in text
        assert "ticks 11 to 20 are missing" in text
    assert "\x1b" not in done.stdout
    assert "&lt;b&gt;" in page


def test_a_take_whose_process_dies_interrupts_the_series(takes, write):
    write("die")
    [report] = reports(run("verify", "whole.series", "--json", *PROGRAM))
    verdicts = [take["report"]["verdict"] for take in report["takes"]]
    assert (report["verdict"], verdicts) == ("interrupted", ["verified", "interrupted", "verified"])


def test_info_lists_the_takes(takes):
    assert "Part 2: ticks 20 to 30, take-003.reel" in run("info", "holed.series").stdout
    [info] = reports(run("info", "holed.series", "--json"))
    assert [take["status"] for take in info["takes"]] == ["present", "removed", "present"]


@pytest.mark.parametrize("command", ["state", "doctor", "cut -o out.reel", "export -o out.csv"])
def test_other_commands_say_how_to_get_a_take_out(takes, command):
    assert "python -m zipfile -e" in refusal(run(*command.split(), "whole.series"))


def test_compare_says_how_to_get_a_take_out(takes):
    done = run("compare", "whole.series", takes[0])
    assert (done.returncode, "python -m zipfile -e" in done.stdout) == (2, True)
