"""What a program says in an Unsupported is shown to the person, and is in no shareable report."""

from pathlib import Path

import pytest
from shell import run

import tickreel
from tickreel.backend.conclusion import conclusion
from tickreel.programs.loading import load_program
from tickreel.reel.series import Member, write_series

NEEDY = """
import dice, tickreel
class Needy(dice.Dice):
    name = getattr(dice.Dice, "name", "Dice")
    def __init__(self):
        raise tickreel.Unsupported("Install the castle.")
"""
PROGRAM = ("--program", "needy.py:Needy")


@pytest.fixture(autouse=True)
def needy(write, record):
    write("needy.py", NEEDY)
    record("run.reel")
    take = Member(name="one", status="present", first_tick=0, last_tick=20, recovered=False)
    write_series(Path("all.series"), "all", [(take, Path("run.reel"))])


@pytest.mark.parametrize(
    "command",
    [
        ("verify", "run.reel", "all.series", "--report", "out.xml"),
        ("verify", "run.reel", "all.series", "--report", "out.json"),
        ("compare", "run.reel", "--against", "dice.py:Dice", "--report", "out.html"),
    ],
)
def test_the_terminal_has_the_text_and_a_report_only_with_details(command):
    assert "Install the castle." in run(*command, *PROGRAM).stdout
    report = Path(command[-1])
    assert "castle" not in report.read_text()
    assert "ask for details" in report.read_text()
    run(*command, *PROGRAM, "--details", "--replace")
    assert "Install the castle." in report.read_text()


def test_the_library_and_the_page_do_the_same():
    program = load_program("needy.py:Needy")
    assert "castle" not in repr(tickreel.verify("all.series", programs=[program]))
    assert "castle" not in repr(tickreel.compare_programs("run.reel", program, program))
    shown = conclusion(tickreel.verify("run.reel", programs=[program], details=True))
    assert shown.message == "Install the castle."
    assert "castle" not in repr(shown.shareable)
