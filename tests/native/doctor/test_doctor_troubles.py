"""Programs that are hard to examine, and divergences that no check explains."""

import linecache
import subprocess
import sys
from pathlib import Path

import pytest

import tickreel
from tickreel.programs.loading import load_program


def source_of(finding):
    return linecache.getline(finding.file, finding.line).strip() if finding.file else ""


@pytest.mark.parametrize(
    ("trouble", "kind", "words", "line"),
    [
        ("drift", "diverged", "no check explains it", ""),
        ("raise", "diverged", "raises KeyError", "raise KeyError"),
        ("exit", "died", "exit code 3", "os._exit(3)"),
    ],
)
def test_a_replay_that_goes_wrong_is_a_finding(admit, monkeypatch, trouble, kind, words, line):
    program = admit("troubled")
    monkeypatch.setenv("TROUBLE", trouble)
    diagnosis = tickreel.doctor("run.reel", programs=[program])

    [finding] = diagnosis.findings
    assert (finding.kind, finding.tick) == (kind, 9)
    assert words in finding.message
    assert source_of(finding).startswith(line)
    assert "secret" not in diagnosis.to_json()


def test_an_endless_loop_is_named_and_ended(admit, monkeypatch):
    # A local class is examined in forks, so a slow start of Python cannot use up the patience.
    class Troubled(admit("troubled")):
        pass

    monkeypatch.setenv("TROUBLE", "spin")
    monkeypatch.setenv("TICKREEL_TIMEOUT", "3")
    [finding] = tickreel.doctor("run.reel", programs=[Troubled]).findings

    assert (finding.kind, finding.tick) == ("hang", 9)
    assert source_of(finding).startswith("sum(itertools.repeat")
    assert not Path("/proc", Path("stuck.pid").read_text()).exists()


def test_runs_that_differ_for_no_visible_cause_are_not_blamed_on_a_method(admit):
    diagnosis = tickreel.doctor("run.reel", programs=[admit("unsteady")])
    assert [finding.kind for finding in diagnosis.findings] == ["unstable"]


class Countdown:
    unchecked = ("share",)

    def __init__(self):
        self.left = 20

    def step(self, tick):
        self.left -= 1
        self.share = 60 // self.left

    def snapshot(self):
        return self.left

    def restore(self, state):
        self.left = state


def test_a_reel_that_starts_midway_and_ends_in_a_crash_is_clean():
    run = tickreel.Run(Countdown)
    run.step()
    run.start_recording("run.reel")
    with pytest.raises(ZeroDivisionError), run:
        while True:
            run.step()
    diagnosis = tickreel.doctor("run.reel", programs=[Countdown])

    assert (diagnosis.findings, diagnosis.unchecked) == ([], [])
    assert diagnosis.report.crash is not None


def test_a_script_without_a_main_guard_is_examined_and_not_run_again(admit):
    admit("set_walker")
    ending = """
import tickreel
from tickreel.programs.loading import load_program
open("runs.txt", "a").write("run ")
diagnosis = tickreel.doctor("run.reel", programs=[SetWalker])
print(len(diagnosis.findings), *(each.check for each in diagnosis.unchecked))
"""
    Path("script.py").write_text(Path("set_walker.py").read_text() + ending)
    printed = subprocess.check_output([sys.executable, "script.py"], text=True)

    assert printed.split() == ["2", "import", "hash_seeds"]
    assert Path("runs.txt").read_text() == "run "


def test_importing_tickreel_does_not_load_the_doctor():
    code = "import sys, tickreel; print('tickreel.native.doctor' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(("on_start", "on_step"), [("fonts.find()", "0"), ("0", "fonts.find()")])
def test_a_librarys_process_is_a_finding_only_in_a_tick(monkeypatch, on_start, on_step):
    Path("site-packages").mkdir()
    library = "import subprocess\ndef find(): subprocess.run('true', timeout=9)\n"
    Path("site-packages/fonts.py").write_text(library)
    monkeypatch.syspath_prepend("site-packages")
    monkeypatch.delitem(sys.modules, "fonts", raising=False)
    Path("letters.py").write_text(
        "import fonts\n"
        "class Game:\n"
        f"    def __init__(self): self.n = 0; {on_start}\n"
        f"    def step(self, tick): self.n += 1; {on_step}\n"
        "    def snapshot(self): return self.n\n"
    )
    program = load_program("letters.py").definition
    with tickreel.record(program, "run.reel") as run:
        run.step()
    findings = tickreel.doctor("run.reel", programs=[program]).findings

    expected = [] if on_step == "0" else ["fonts.find() starts a process during a tick"]
    assert [finding.message.partition(";")[0] for finding in findings] == expected
