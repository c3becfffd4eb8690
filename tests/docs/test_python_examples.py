"""The Python on each page runs, in the order in which it stands there."""

import subprocess
import sys

import pytest
from manual import blocks, pages_in

PROGRAMS = "reference/programs.md"
PAGES = ["guides/simulation.md", *pages_in("reference", "charts")]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_examples_of_a_page_run(page, tmp_path):
    code = "\n".join(blocks(page, "python"))
    (tmp_path / "courier.py").write_text(blocks(PROGRAMS, "python")[0], "utf-8")
    (tmp_path / "examples.py").write_text(code, "utf-8")
    if '"run.reel"' in code and page != PROGRAMS:
        subprocess.run([sys.executable, "courier.py"], cwd=tmp_path, check=True)
    subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, check=True)
