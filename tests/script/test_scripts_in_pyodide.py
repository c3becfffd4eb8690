"""Scripts give the same bits, faults and refusals on CPython and in Pyodide."""

import json
import shutil
import subprocess
from pathlib import Path

import authored_files
import generated_scripts
import pytest
import script_survey

from tickreel.native.packing.site import built_site


@pytest.mark.slow
def test_both_runtimes_agree(tmp_path):
    [stdlib] = built_site().glob("runtime/pyodide-*/python_stdlib.zip")
    [packages] = built_site().glob("runtime/tickreel-*/packages.gzip")
    for module in (authored_files, generated_scripts, script_survey):
        shutil.copy(module.__file__, tmp_path)
    runner = Path(__file__).parents[1] / "runtimes" / "pyodide.js"
    command = ["node", runner, stdlib, packages, tmp_path, "script_survey"]
    subprocess.run(command, check=True, timeout=600)

    in_pyodide = json.loads((tmp_path / "survey.json").read_text())
    assert in_pyodide.pop("platform") == "emscripten"
    native = script_survey.survey()
    for part in ("scripts", "damaged", "files"):
        assert in_pyodide[part] == native[part]
