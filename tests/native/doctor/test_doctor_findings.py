"""A patient marks each line that the doctor must name: `# kind: words of the message`."""

import inspect
import os
import re
from pathlib import Path
from typing import get_args

import pytest

import tickreel
from tickreel.native.doctor.findings import Kind
from tickreel.samples.courier import driver

MARK = re.compile(rf"  # ({'|'.join(get_args(Kind))}): (.*)")


def marks(file):
    lines = enumerate(Path(file).read_text(encoding="utf-8").splitlines(), 1)
    return {(number, mark[1]): mark[2] for number, line in lines if (mark := MARK.search(line))}


@pytest.mark.parametrize(
    "name",
    [
        "outsider",
        "unportable",
        "set_walker",
        "hidden_set",
        "early_set",
        "forgetful",
        "global_keeper",
        "numberer",
        "busy_painter",
        "busy_snapshot",
        "silent_changer",
        "narrow",
        "numeric",
        "unsaved",
        "blank",
        "as_it_is",
    ],
)
def test_the_faulty_lines_are_named_and_no_others(admit, name):
    program = admit(name)
    file = inspect.getfile(program)
    expected = marks(file)
    diagnosis = tickreel.doctor("run.reel", programs=[program])

    assert sorted((each.line, each.kind) for each in diagnosis.findings) == sorted(expected)
    for finding in diagnosis.findings:
        assert finding.file == file
        assert expected[finding.line, finding.kind] in finding.message
    assert diagnosis.exit_code() == 1


@pytest.mark.usefixtures("probing_this_file")
def test_faults_of_one_late_snapshot_are_found():
    class Late:
        def __init__(self):
            self.ticks, self.queue = 0, [2, 1]

        def step(self, tick):
            self.ticks += self.queue[0] if tick.number == 118 else 1

        def snapshot(self):
            if self.ticks == 115:
                self.queue.sort()
            return [self.ticks, self.ticks == 116 and "LOUD" in os.environ]

    with tickreel.record(Late, "run.reel") as run:
        for _ in range(125):
            run.step()
    findings = tickreel.doctor("run.reel", programs=[Late]).findings
    assert [(each.kind, each.tick) for each in findings] == [
        ("environment", 116),
        ("snapshot", 115),
    ]


def test_what_no_later_tick_needs_is_noted_if_the_program_can_restore(admit):
    [note] = tickreel.doctor("run.reel", programs=[admit("forgetful")]).notes
    assert note.startswith("Replay does not check Forgetful.frames, which")


@pytest.mark.usefixtures("probing_this_file")
def test_maths_within_a_library_is_blamed_on_the_line_that_calls_it():
    gymnasium = pytest.importorskip("gymnasium")

    class Swing:
        def __init__(self):
            self.env = gymnasium.make("Acrobot-v1")
            self.env.reset(seed=1)

        def step(self, tick):
            self.env.step(1)

        def snapshot(self):
            return self.env.unwrapped.state.tolist()

    with tickreel.record(Swing, "run.reel") as run:
        run.step()
    findings = tickreel.doctor("run.reel", programs=[Swing]).findings

    line = Swing.step.__code__.co_firstlineno + 1
    [finding] = [each for each in findings if (each.line, each.kind) == (line, "not_portable")]
    assert re.match(r"Within gymnasium.*, numpy's (cos|sin)\(\) rounds", finding.message)


def test_the_courier_sample_is_clean():
    driver.record(Path("town.reel"), ticks=200, bots=None, seed=0)
    diagnosis = tickreel.doctor("town.reel")
    assert (diagnosis.findings, diagnosis.unchecked) == ([], [])
    assert {"draw", "restore"} <= set(diagnosis.checked)
    assert diagnosis.report.verdict == "verified"
