"""Runs the examples as their README says to."""

import os
import subprocess
import sys
from pathlib import Path

from viewer import watch

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def python(folder, *arguments, **variables):
    """Neither a proxy nor an endpoint of whoever runs the tests reaches the example."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("CHAT_") and not name.lower().endswith("_proxy")
    }
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env={**inherited, "no_proxy": "*", **variables},
        capture_output=True,
        text=True,
        timeout=120,
    )


def output_of(folder, *arguments, **variables):
    done = python(folder, *arguments, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def filmed(reel, program):
    """The chunks of a reel that verifies, and whose `draw` neither raises nor changes anything."""
    seen = watch(reel, program)
    assert (seen.conclusion.verdict, seen.conclusion.warning) == ("verified", None)
    assert {chunk.problem for chunk in seen.chunks} == {None}
    return seen.chunks
