"""Tickreel with the oldest version that it declares of each package, and the newest of the rest."""

import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
EXERCISE = """
import pkgutil, subprocess, sys
from importlib import import_module
from pathlib import Path

import pytest
from distributed import LocalCluster
from hatchling.builders.wheel import WheelBuilder
from typer.main import get_command
from typer.testing import CliRunner
from websockets.sync.client import connect

import tickreel
from tickreel.cli import make_app

TICKREEL = [sys.executable, "-m", "tickreel"]

for module in pkgutil.walk_packages(tickreel.__path__, "tickreel."):
    needs_pygame = module.name.startswith("tickreel.outside.pygame.")  # a game brings its own
    if not needs_pygame and not module.name.endswith(("__main__", "migrations.env")):
        import_module(module.name)
import_module("psycopg")
assert WheelBuilder(sys.argv[1]).metadata.version == tickreel.__version__

app = make_app()
for name in get_command(app).commands:
    result = CliRunner().invoke(app, [name, "--help"], catch_exceptions=False)
    assert (result.exit_code, "Usage" in result.output) == (0, True), name

Path("reels").mkdir()
subprocess.run([*TICKREEL, "record", "courier", "-o", "reels/a.reel"], check=True)
assert pytest.main(["-o", "tickreel_reels=reels"]) == 0

with LocalCluster(n_workers=1, processes=False, protocol="tcp", host="127.0.0.1",
                  dashboard_address="127.0.0.1:0") as cluster:
    address = cluster.scheduler_address
    subprocess.run([*TICKREEL, "verify", "reels", "--scheduler", address], check=True)

command = [*TICKREEL, "host", "garden", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
    try:
        url = next(line for line in host.stdout if "Play:" in line).split()[-1]
        with connect(url.replace("http", "ws") + "socket", proxy=None) as player:
            player.send('{"kind": "hello", "name": "Ada"}')
            assert any('"kind":"welcome"' in str(message) for message in player)
    finally:
        host.terminate()
assert host.returncode == 0
"""


def lower_bounds():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    extras = declared["project"]["optional-dependencies"]
    lists = [declared["build-system"]["requires"], declared["project"]["dependencies"]]
    lists += [listed for name, listed in extras.items() if name not in ("bench", "dev")]
    for text in {text for listed in lists for text in listed if not text.startswith("tickreel")}:
        assert ">=" in str(Requirement(text).specifier), f"{text} has no lower bound"
        yield text.replace(">=", "==", 1)
    [plugin] = re.findall(
        r"pytest ([\d.]+) or later", (ROOT / "docs/reference/pytest.md").read_text("utf-8")
    )
    yield f"pytest=={plugin}"


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_commands_the_plugin_dask_and_the_host_work_at_the_lower_bounds(tmp_path):
    python = tmp_path / "env/bin/python"
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    install = [sys.executable, "-m", "uv", "pip", "install", "--system-certs", "--python", python]
    call(*install, *lower_bounds())

    # An editable install, without the minute that building the site takes.
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "tickreel.pth").write_text(str(ROOT / "py_runtime"))
    (info := packages / "tickreel.dist-info").mkdir()
    for name in ("METADATA", "entry_points.txt"):
        (info / name).write_text(distribution("tickreel").read_text(name), "utf-8")

    (work := tmp_path / "work").mkdir()
    call(python, "-c", EXERCISE, ROOT, cwd=work, env={"PATH": os.defpath, "TMPDIR": str(tmp_path)})
