"""Runs a recording in a process of its own, which may fork, die or run out of space."""

import subprocess
import sys
import textwrap
from pathlib import Path

_OPENING = "import os, signal, sys, time, tickreel\nfrom games import *\nreel = sys.argv[1]\n"


def run_script(reel, script):
    command = [sys.executable, "-B", "-c", _OPENING + textwrap.dedent(script), str(reel)]
    folder = Path(__file__).parent
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
