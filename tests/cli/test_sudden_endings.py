"""What the commands say of a reel whose process died, or raised outside a step."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from shell import reports, run
from test_publishing import contents_of

from tickreel.native.verify import VerifyOptions, check_reels

GAME = """
import os, resource, time, tickreel
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

class Game:
    jobs = [tickreel.Job("ask")]
    x = 0
    def step(self, tick):
        self.x += 1
        tick.request("ask")
        if "fatal" in tick.inputs and tick.results:
            os.abort()
    def snapshot(self):
        return self.x

def render():
    raise OSError("no <display>")

if __name__ == "__main__":
    with tickreel.record(Game, "a.reel", executors={"ask": str}) as run:
        for _ in range(5):
            run.step()
            run.wait()
        LAST
"""
PROGRAM = ("--program", "game.py")


def record(last):
    Path("game.py").write_text(GAME.replace("LAST", last))
    subprocess.run([sys.executable, "-B", "game.py"], capture_output=True, timeout=60)


def exported():
    run("export", "a.reel", "-o", "a.jsonl")
    return [json.loads(line) for line in Path("a.jsonl").read_text().splitlines()]


def test_replay_says_that_the_process_dies_where_it_did():
    record("run.step(['fatal'])")
    done = run("verify", "a.reel", *PROGRAM, "--json", "--allow-incomplete", "--fail-on-crash")
    [report] = reports(done)
    assert (done.returncode, report["verdict"], report["ticks_checked"]) == (1, "incomplete", 5)
    assert report["crash"] == {"tick": 6, "type": "SIGABRT"}
    assert "the process dies at tick 6 from signal 6" in report["message"]
    last = {"record": "unfinished", "tick": 6, "inputs": ["fatal"], "dt": None, "delivered": [5]}
    assert exported()[-1] == last


@pytest.mark.parametrize(
    ("instead", "text"),
    [
        ("pass", "gets through that tick"),
        ("raise KeyError", "replay raises KeyError there"),
        ("time.sleep(60)", "stuck for 2 seconds at tick 6"),
    ],
)
def test_replay_claims_no_death_that_does_not_come_again(instead, text):
    record("run.step(['fatal'])")
    Path("game.py").write_text(GAME.replace("os.abort()", instead))
    settings = VerifyOptions(["game.py"], timeout=2 if "sleep" in instead else 60)
    [report] = check_reels([Path("a.reel")], settings, lambda *_: None)
    assert (report.verdict, report.ticks_checked, report.crash) == ("incomplete", 5, None)
    assert text in report.message


def test_the_library_stops_before_the_tick_that_would_end_its_caller():
    record("run.step(['fatal'])")
    check = "import game, tickreel; print(tickreel.verify('a.reel', programs=[game.Game]).message)"
    done = subprocess.run([sys.executable, "-B", "-c", check], capture_output=True, text=True)
    assert "tick 6. That tick was not run here" in done.stdout


def test_an_exception_outside_a_step_is_shown_and_its_text_is_a_detail():
    record("render()")
    shown = run("verify", "a.reel", *PROGRAM, "--report", "plain.html").stdout
    for text in shown, run("info", "a.reel").stdout:
        assert "OSError after tick 5" in text
        assert "in render" in text
    plain = Path("plain.html").read_text()
    assert ("OSError after tick 5" in plain, "display&gt;" in plain) == (True, False)
    run("verify", "a.reel", *PROGRAM, "--details", "--report", "details.html")
    assert "OSError: no &lt;display&gt;" in Path("details.html").read_text()
    assert [line["type"] for line in exported() if line["record"] == "error"] == ["OSError"]


def test_a_native_export_quotes_no_source_of_that_exception():
    record("render()")
    run("export", "a.reel", *PROGRAM, "--native", "-o", "a.html")
    film = contents_of("a.html")
    assert (b"in render" in film, b"raise OSError" in film) == (True, False)
