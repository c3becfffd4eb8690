"""Records agents against a loopback server, and writes a site with their reels and programs."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from council import Council

import tickreel

HERE = Path(__file__).resolve().parent
TESTS = HERE.parents[1] / "tests"
sys.path.append(str(TESTS / "support"))

from model_server import KEY, ModelServer  # noqa: E402

APPS = [TESTS / "calls/agents/market.py", TESTS / "calls/agents/town.py", HERE / "crew.py"]
COMMAND = [sys.executable, "-m", "tickreel"]


def record_council(reel):
    with tickreel.record(Council, reel) as run:
        for _ in range(3):
            run.step()


site = Path(sys.argv[1])
site.mkdir(parents=True)
record_council(site / "council.reel")
Council.question = "What shall we put off?"
record_council(site / "council-before.reel")
with ModelServer(delay=0.002) as server:
    os.environ.update(server.variables)
    for app in APPS:
        subprocess.run(
            [*COMMAND, "run", "-o", site / f"{app.stem}.reel", app], check=True, capture_output=True
        )

# The key is still set, and the server has stopped.
programs = [f"--program={each}" for each in (*APPS, f"{HERE / 'council.py'}:Council")]
subprocess.run([*COMMAND, "site", site, *programs], check=True)
for wheel in site.rglob("*.whl"):
    with zipfile.ZipFile(wheel) as archive:
        assert not any(KEY.encode() in archive.read(name) for name in archive.namelist()), wheel
for file in site.rglob("*"):
    assert file.is_dir() or KEY.encode() not in file.read_bytes(), file
