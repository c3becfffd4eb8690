"""Reels of format 2, one of each kind of program. Nothing in format2/ is made anew."""

import datetime
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from rooms import Table

import tickreel
from tickreel.reel.reader import ReelFile
from tickreel.reel.states import StoredStates
from tickreel.room import editions
from tickreel.sim.values import decode

FROZEN = Path(__file__).with_name("format2")
# Each reel's ticks, its program's name in the file, and an edit that changes the run.
REELS = {
    "ferry": (23, "Ferry", "randrange(1, 9)", "randrange(2, 10)"),
    "ferry-cut": (8, "Ferry", "append(name)", "insert(0, name)"),
    "ferry-killed": (11, "Ferry", "append(name)", "insert(0, name)"),
    "orchard": (12, "Orchard", "share /= 2", "share /= 3"),
    "orchard-cut": (4, "Orchard", "float32(0.25)", "float32(0.5)"),
    "surveyor": (5, "Surveyor", "sounding(tick.number)", "sounding(-tick.number)"),
    "corridor": (14, "make_corridor", "-0.5", "-1.5"),
    "pennies": (4, "make_pennies", '"odd": -won', '"odd": won'),
    "market": (8, "Market", "other.coins += 1", "other.coins += 2"),
    "riddle": (5, None, "tries += 1", "tries += 2"),
    "paddle": (60, None, "(255, 0, 0)", "(0, 255, 0)"),
    "concierge": (4, None, "bridge", "gate"),
}


@pytest.fixture
def program_of(tmp_path, monkeypatch):
    """Copies a reel's program to a folder of its own, with an edit if there is one."""
    monkeypatch.chdir(tmp_path)

    def load(reel, old="", new=""):
        file, name = tmp_path / f"{reel.partition('-')[0]}.py", REELS[reel][1]
        source = (FROZEN / file.name).read_text(encoding="utf-8")
        assert old in source
        file.write_text(source.replace(old, new), encoding="utf-8")
        if name is None:
            return file
        module = type(sys)(file.stem)
        module.__file__ = str(file)
        monkeypatch.setitem(sys.modules, file.stem, module)
        exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
        return getattr(module, name)

    return load


@pytest.fixture
def opened(program_of):
    return lambda reel: tickreel.open(FROZEN / f"{reel}.reel", programs=[program_of(reel)])


@pytest.mark.parametrize("reel", REELS)
def test_it_verifies_and_a_changed_program_diverges(reel, program_of):
    path, (ticks, _, *edit) = FROZEN / f"{reel}.reel", REELS[reel]
    report = tickreel.verify(path, programs=[program_of(reel)])
    expected = "incomplete" if reel == "ferry-killed" else "verified"
    assert (report.verdict, report.ticks_checked) == (expected, ticks), report.message
    assert report.program.same_source is not False
    assert tickreel.verify(path, programs=[program_of(reel, *edit)]).verdict == "diverged"


def test_every_reel_is_listed_and_has_format_2():
    assert {path.stem for path in FROZEN.glob("*.reel")} == {*REELS, "quay"}
    for name in (*REELS, "quay"):
        with ReelFile(FROZEN / f"{name}.reel") as reel:
            assert (reel.header.format, reel.header.commit) == (2, None)


def test_jobs_marks_and_a_crash_come_back(opened, program_of):
    with opened("ferry") as replay:
        assert replay.inputs(8) == ["guest 2"]
        assert replay.state(21)["aboard"] == [f"guest {number}" for number in range(1, 6)]
        assert replay.marks()[0].text == "guest 1 boards"
        outcomes = [job.outcome for job in replay.jobs()]
    assert set(outcomes) == {"ok", "failed", "cancelled", "pending"}
    assert outcomes.count("pending") == 69
    report = tickreel.verify(FROZEN / "ferry.reel", programs=[program_of("ferry")])
    assert (report.crash.tick, report.crash.type) == (24, "OverflowError")


def test_objects_arrays_and_other_values_come_back(opened):
    with opened("orchard-cut") as replay:
        state = replay.state(8)
    assert (state["day"], state["price"]) == (datetime.date(2001, 3, 7), Decimal("0.50"))
    assert (state["rain"].dtype, state["rain"].tolist()) == ("float32", [[2, 2, 2]] * 2)
    assert (state["counts"].dtype, state["counts"].sum()) == ("int32", 8006)
    assert state["rows"] is state["trees"] and state["trees"][0]["orchard"] is state
    assert (len(state["bees"]), state["picked"]) == (3, {-300, -1, 5, 70_000})


def test_answers_of_calls_come_back(opened):
    with opened("surveyor") as replay:
        chart = replay.state(3)
    assert chart == {"harbour": 0, "buoy 1": 7, "buoy 2": 14, "buoy 3": "no bottom"}
    with ReelFile(FROZEN / "surveyor.reel") as reel:  # from its changes, without the program
        assert decode(StoredStates(reel).at(3)) == chart
    with opened("concierge") as replay:
        assert replay.state(4)["messages"][1]["content"] == "Until dusk."


def test_an_apps_lines_and_variables_come_back(opened):
    with opened("riddle") as replay:
        assert replay.inputs(2) == [{"line": "8"}]
        assert replay.state(5)["tries"] == 4
    assert not Path("riddle-scores.txt").exists()


def test_episodes_and_agents_come_back(opened):
    with opened("corridor") as replay:
        assert replay.episodes()[0].numbers == {"length": 4, "return": -2}
    with opened("pennies") as replay:
        assert replay.episodes()[0].numbers["return even"] == 1
    with opened("market") as replay:
        assert sum(agent["coins"] for agent in replay.state(8)["agents"]) == 8


def test_the_room_verifies_by_its_second_edition():
    report = tickreel.verify(FROZEN / "quay.reel")
    assert (report.verdict, report.ticks_checked) == ("verified", 180)
    assert [job.outcome for job in report.jobs] == ["ok"]
    with tickreel.open(FROZEN / "quay.reel") as replay:
        towed, last = replay.state(40), replay.state(180)
    assert towed["bodies"]["barrel"]["x"] > 1 and not towed["bodies"]["barrel"].get("ride")
    assert (last["room"]["rules"], last["archived"]) == (2, {"travelers": 1})
    assert last["components"]["telescope"]["Label"] == {"text": "Constellation 7"}
    assert len(last["characters"]["statue"]["ragdoll"]["joints"]) == 12


@pytest.mark.parametrize("rule", ["archives_travelers", "ragdolls", "stores_routines"])
def test_the_room_diverges_without_a_rule_of_that_edition(rule, monkeypatch):
    monkeypatch.setattr(editions, "EDITIONS", [editions.rules_of(2)._replace(**{rule: False})])
    assert tickreel.verify(FROZEN / "quay.reel").verdict == "diverged"


def test_the_rooms_world_plays():
    table = Table(FROZEN / "quay.json", executors={"catalog": str})
    table.touch("telescope")
    table.idle(2)
    assert table.state["components"]["telescope"]["Label"] == {"text": "7"}
