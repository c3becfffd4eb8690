"""`tickreel site`, and what it packs."""

import csv
import json
import os
import zipfile
from pathlib import Path

import pytest
from shell import GAME, refusal, run

from tickreel.native.packing.site import built_site, site_files

NO_INDEX = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "wheels"}


@pytest.fixture(autouse=True)
def _own_downloads(tmp_path, monkeypatch):
    """Each test has an index of its own, in `wheels`."""
    monkeypatch.setenv("TICKREEL_CACHE", str(tmp_path / "downloads"))


def game(imports="", revision=1):
    return f"{imports}\nclass Game:\n    revision = {revision}\n    step = snapshot = print\n"


def catalog():
    return json.loads(Path("public/programs.json").read_text())


def packed(program):
    """The files of a program's wheel. Its RECORD must list them all."""
    with zipfile.ZipFile(Path("public", program["wheel"])) as wheel:
        files = {name: wheel.read(name).decode() for name in wheel.namelist()}
    [record] = [text for name, text in files.items() if name.endswith("/RECORD")]
    assert [row[0] for row in csv.reader(record.splitlines())] == list(files)
    folder = program["folder"] + "/"
    return {
        name.removeprefix(folder): text for name, text in files.items() if ".dist-info/" not in name
    }


def build_wheel(name, *needs, tag="py3-none-any", version="1"):
    path = Path("wheels", f"{name}-{version}-{tag}.whl")
    path.parent.mkdir(exist_ok=True)
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Dist: {need}" for need in needs]
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", "\n".join(metadata))
        wheel.writestr(f"{name}-{version}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
    return path


def test_a_site_is_the_studio_beside_the_users_files(write):
    write("public/assets/logo.txt", "mine")
    assert run("site", "public").stdout == (
        "Wrote the studio to public. To try it: python -m http.server -b 127.0.0.1 -d public\n"
    )
    assert set(site_files([Path("public")])) == {*site_files([built_site()]), "assets/logo.txt"}
    assert catalog() == {"programs": [], "packages": [], "needs": {}, "stand_ins": {}, "films": []}

    write("public/index.html", "mine")
    assert refusal(run("site", "public")).startswith("public/index.html exists;")
    assert Path("public/index.html").read_text() == "mine"


def test_bytecode_that_names_the_installs_folder_is_not_published(write):
    write("built/assets/console.py")
    write("built/assets/__pycache__/console.cpython-311.pyc")
    assert list(site_files([Path("built")])) == ["assets/console.py"]


def test_a_script_is_packed_with_its_imports_and_data_and_nothing_else(write):
    write("game.py", game("import os, rules\nfrom maps import town\nos.chdir('maps')"))
    write("rules.py", "def late():\n    import scores\n")
    wanted = ["scores.py", "maps/town.py", "floor.txt", 'levels/a, "b".txt', "levels/é/2.txt"]
    private = ["keys.py", ".env", "maps/unused.py", "levels/.token", "levels/.git/config"]
    for name in [*wanted, *private, "levels/__pycache__/a.pyc"]:
        write(name)
    data = ["--data", "floor.txt", "--data", "levels"]
    done = run("site", "public", "--program", "game.py:Game", *data, umask=0o022)
    assert "source of your programs" in done.stdout

    [program] = catalog()["programs"]
    assert (program["name"], program["target"]) == ("Game", "game.py:Game")
    assert set(packed(program)) == {"game.py", "rules.py", *wanted}
    assert set(site_files([Path("public")])) == {*site_files([built_site()]), program["wheel"]}
    assert all(path.stat().st_mode & 0o004 for path in Path("public").rglob("*"))


def test_a_package_is_packed_from_its_module_or_its_file(write):
    write("town/__init__.py")
    write("town/play/__init__.py")
    write("town/play/game.py", game("from .. import rules"))
    write("town/rules.py")
    write("town/admin.py")
    run("site", "public", "--program", "town.play.game:Game", "--program", "town/play/game.py")
    [program] = catalog()["programs"]
    assert program["target"] == "town/play/game.py:Game"
    names = ["__init__.py", "play/__init__.py", "play/game.py", "rules.py"]
    assert list(packed(program)) == [f"town/{name}" for name in names]


def test_two_revisions_keep_their_own_source_and_data(write):
    for revision in (1, 2):
        write(f"v{revision}/game.py", game("import rules", revision))
        write(f"v{revision}/rules.py", f"SPEED = {revision}")
    write("v1/floor.txt")
    programs = ["--program", "v1/game.py:Game", "--program", "v2/game.py:Game"]
    run("site", "public", *programs, "--data", "v1/floor.txt")
    assert {program["revision"]: packed(program) for program in catalog()["programs"]} == {
        "1": {"floor.txt": "", "game.py": game("import rules", 1), "rules.py": "SPEED = 1"},
        "2": {"game.py": game("import rules", 2), "rules.py": "SPEED = 2"},
    }


def test_packages_come_with_their_dependencies_and_go_with_replace(write):
    wheel = build_wheel("pace", "stride", "tickreel>=0.1", "msgpack")
    build_wheel("stride")
    build_wheel("msgpack")
    write("random.py", "raise SystemExit('pip must not import this')")
    done = run("site", "public", *GAME, "--with", wheel, env=NO_INDEX)
    packages = ["programs/pace-1-py3-none-any.whl", "programs/stride-1-py3-none-any.whl"]
    assert done.returncode == 0, done.stderr
    assert catalog()["packages"] == packages
    assert len(list(Path("public/programs").iterdir())) == 3

    mine = ["programs/mine.whl", "runtime/mine.txt", "town.reel"]
    for name in [*mine, "runtime/pyodide-0123456789ab/pyodide.js"]:
        write(f"public/{name}")
    assert run("site", "public", "--replace").returncode == 0
    assert set(site_files([Path("public")])) == {*site_files([built_site()]), *mine}


@pytest.mark.parametrize(
    ("wanted", "installed", "listed", "warned"),
    [
        ("pace", {}, "pace 2, stride 2", False),
        ("pace", {"pace": "1.0+cpu", "stride": "1"}, "pace 1, stride 1", False),
        ("pace", {"pace": "3", "stride": "1"}, "pace 2, stride 1", True),
        ("pace==2", {"pace": "1"}, "pace 2, stride 2", True),
    ],
)
def test_packages_have_the_installed_versions_if_they_can(write, wanted, installed, listed, warned):
    for version in "12":
        build_wheel("pace", "stride", version=version)
        build_wheel("stride", version=version)
    for name, version in installed.items():
        write(f"here/{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")
    search_path = os.pathsep.join(["here", os.environ.get("PYTHONPATH", "")])
    done = run("site", "public", "--with", wanted, env={**NO_INDEX, "PYTHONPATH": search_path})
    packed_line, *warnings = done.stderr.splitlines()
    assert packed_line == f"Packed {listed}."
    wheels = [f"{each.replace(' ', '-')}-py3-none-any.whl" for each in listed.split(", ")]
    assert sorted(path.name for path in Path("public/programs").iterdir()) == wheels
    warning = f"Warning: the browser gets pace 2 and this Python has {installed.get('pace')}"
    assert [line.partition(";")[0] for line in warnings] == [warning] * warned


def test_a_native_wheel_is_refused():
    wheel = build_wheel("fast", tag="cp311-cp311-manylinux2014_x86_64")
    message = refusal(run("site", "public", "--with", wheel, env=NO_INDEX))
    assert "needs pure-Python or Pyodide wheels" in message
    assert wheel.name in message
    assert not Path("public").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--program loose.game:Game", "add an empty __init__.py"),
        ("--program made.py:Game", "must be a top-level class"),
        ("--program dice.py --data levels", "its name is not UTF-8"),
    ],
)
def test_what_cannot_be_packed_is_refused(write, arguments, message):
    write("loose/game.py", game())
    write(
        "made.py",
        "def make():\n    class Game: step = snapshot = print\n    return Game\nGame = make()",
    )
    write(os.fsdecode(b"levels/caf\xe9.txt"))
    assert message in refusal(run("site", "public", *arguments.split()))
