"""What `pip install` gives someone who has no checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hatchling.builders.sdist import SdistBuilder

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
BUILD_OUTPUTS = (
    "build/",
    "dist/",
    "node_modules/",
    ".venv/",
    *(f"py_runtime/tickreel/{name}/" for name in ("_site", "_single", "_host")),
    "py_runtime/tickreel/_pyodide-lock.json",
)


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tracked_files():
    names = call("git", "ls-files", "-z", cwd=ROOT).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def commit_working_tree(repository):
    """With the checkout's compiled standard library and micropip, to save the build that work."""
    compiled = [path.relative_to(ROOT) for path in ROOT.glob("build/*-*zip")]
    for name in [*tracked_files(), *compiled]:
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, repository / name)
    # A git hook that runs the tests sets variables that would lead back to the checkout.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    commit = [*author, "commit", "--no-gpg-sign", "-m", "Test"]
    for command in (["init"], ["add", "--force", "."], commit):
        call("git", "-c", "core.compression=0", *command, cwd=repository, env=env)


def npm_with_the_checkouts_packages(folder):
    """An `npm ci` that does a dry run, and links what the same lock file gave the checkout."""
    npm, packages = shlex.quote(shutil.which("npm")), shlex.quote(str(ROOT / "node_modules"))
    folder.mkdir()
    script = f'#!/bin/sh\n[ "$1" = ci ] && {npm} "$@" --dry-run && ln -s {packages} node_modules\n'
    (folder / "npm").write_text(script)
    (folder / "npm").chmod(0o755)
    return str(folder)


def get(url, path):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", f"/{path}")
        return connection.getresponse().read()


def test_a_wheel_from_a_git_url_works_without_node_or_the_checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", npm_with_the_checkouts_packages(tmp_path / "bin"), os.pathsep)
    monkeypatch.setenv("PIP_COMPILE", "false")  # this also reaches the build's own environment
    commit_working_tree(tmp_path / "repository")
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    call(*pip, "wheel", "--no-deps", f"git+{(tmp_path / 'repository').as_uri()}", cwd=tmp_path)
    [wheel] = tmp_path.glob("tickreel-*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = [name.removeprefix("tickreel/_site/") for name in archive.namelist()]
    assert {"tickreel/py.typed", "tickreel/_pyodide-lock.json", "notices.txt"} <= set(names)
    assert {"tickreel/_host/index.html", "tickreel/_host/owner.html"} <= set(names)

    commands = tmp_path / "env" / "bin"
    call(sys.executable, "-m", "venv", "--without-pip", commands.parent)
    call(*pip, "--python", commands / "python", "install", wheel)
    alone = {"cwd": tmp_path, "env": {"PATH": str(commands), "PYTHONUTF8": "1"}}
    alone["env"]["TICKREEL_PYODIDE_URL"] = os.environ["TICKREEL_PYODIDE_URL"]
    recorded = call("tickreel", "record", "courier", "-o", "town.reel", **alone)
    assert recorded.startswith("✓ verified")

    assert call("tickreel", "record", "garden", "-o", "a.reel", "--ticks", "30", **alone)
    assert call("tickreel", "export", "a.reel", "-o", "a.html", **alone).startswith("Wrote")

    command = ["tickreel", "studio", "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **alone) as studio:
        try:
            url = studio.stdout.readline().split()[-1]
            [wasm] = [name for name in names if name.endswith(".wasm")]
            [sample] = [name for name in names if name.endswith("/courier.reel")]
            assert b"<title>Tickreel" in get(url, "")
            assert get(url, wasm).startswith(b"\0asm")
            (tmp_path / "sample.reel").write_bytes(get(url, sample))
        finally:
            studio.terminate()
    report = json.loads(call("tickreel", "verify", "sample.reel", "--json", **alone))
    assert (report["verdict"], report["program"]["same_source"]) == ("verified", True)


def test_build_outputs_are_not_committed():
    assert [name for name in tracked_files() if name.startswith(BUILD_OUTPUTS)] == []


def test_an_sdist_holds_what_the_build_needs_and_nothing_that_it_makes(tmp_path):
    [sdist] = SdistBuilder(str(ROOT)).build(directory=str(tmp_path))
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {"package-lock.json", "scripts/build_site.py", "static/index.html", "NOTICE"} <= names
    assert [name for name in names if name.startswith(BUILD_OUTPUTS)] == []
