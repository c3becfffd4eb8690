"""A patient marks each line that the doctor must name: `# kind: words of the message`."""

import inspect
import re
from pathlib import Path
from typing import get_args

import pytest

import tickreel
from tickreel.samples.courier import driver
from tickreel.tools.doctor.findings import Kind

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


def test_the_courier_sample_is_clean():
    driver.record(Path("town.reel"), ticks=200, bots=None, seed=0)
    diagnosis = tickreel.doctor("town.reel")
    assert (diagnosis.findings, diagnosis.unchecked) == ([], [])
    assert {"draw", "restore"} <= set(diagnosis.checked)
    assert diagnosis.report.verdict == "verified"
