"""Which packages a site gets, and from where."""

import functools
import hashlib
import http.server
import io
import json
import os
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

import tickreel
from tickreel.errors import ProgramWarning
from tickreel.native.packing import distribution
from tickreel.native.packing.platform import BROWSER_PLATFORM
from tickreel.native.packing.site import SiteOptions, write_additions
from tickreel.native.packing.wheels import wheel_bytes
from tickreel.programs.dependencies import DependencyTracker
from tickreel.reel.dependencies import Dependencies

WASM = f"cp314-cp314-{BROWSER_PLATFORM}"
GAME = "class Game:\n    def snapshot(self): return 0\n    def step(self, tick): pass\n"
COMPILED = {"core.so": ""}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def metadata(name, version, requires):
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    return "\n".join([*lines, *(f"Requires-Dist: {each}" for each in requires)])


def install(name, code="", *requires, files=(), origin=None):
    """Version 1, as pip would leave it."""
    info = f"{name}-1.dist-info"
    listed = {f"{name}/{each}": text for each, text in {"__init__.py": code, **dict(files)}.items()}
    listed = {} if origin and "dir_info" in origin else listed
    listed[f"{info}/METADATA"] = metadata(name, "1", requires)
    if origin:
        listed[f"{info}/direct_url.json"] = json.dumps(origin)
    listed[f"{info}/RECORD"] = "".join(f"{each},,\n" for each in listed)
    write({f"site-packages/{each}": text for each, text in listed.items()})


def publish(folder, name, version, *requires, tag=WASM):
    files = {f"{name}/__init__.py": b""}
    files[f"{name}-{version}.dist-info/METADATA"] = metadata(name, version, requires).encode()
    path = Path(folder, f"{name}-{version}-{tag}.whl")
    path.write_bytes(wheel_bytes(name, files, version, tag))
    return path


def lock(name, file, *depends, kind="package", version="2"):
    entry = {"version": version, "file_name": file.name, "depends": depends, "package_type": kind}
    locked = json.loads(distribution.LOCK_FILE.read_text())
    locked["packages"][name] = {**entry, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    distribution.LOCK_FILE.write_text(json.dumps(locked))


def pack(*additions, program="game.py:Game", reels=()):
    """The versions, the lacking packages and the catalog."""
    Path("site").mkdir(exist_ok=True)
    options = SiteOptions([program] if program else [], additions)
    packed = write_additions(options.load(reels), Path("site"))
    versions = {each.name: str(each.version) for each in packed.packages}
    return versions, packed.lacking, json.loads(Path("site/programs.json").read_text())


def files_of(wheel):
    with zipfile.ZipFile(Path("site", wheel)) as archive:
        return sorted(name for name in archive.namelist() if ".dist-info/" not in name)


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """A Python with its own packages, index, lock file and cache."""
    monkeypatch.chdir(tmp_path)
    for folder in ("site-packages", "index", "pyodide"):
        Path(folder).mkdir()
    monkeypatch.setattr(sys, "path", [str(tmp_path / "site-packages"), *sys.path])
    monkeypatch.setattr(distribution, "LOCK_FILE", tmp_path / "lock.json")
    write({"lock.json": '{"version": "1", "packages": {}}'})
    monkeypatch.setenv("TICKREEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", "index")
    yield
    for name, module in [*sys.modules.items()]:
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def forbid_pip(monkeypatch):
    return lambda: monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("pip ran"))


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """Serves the folder `pyodide` as the distribution, and lists the files that were asked for."""
    names = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            names.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path / "pyodide")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        monkeypatch.setenv("TICKREEL_PYODIDE_URL", f"http://127.0.0.1:{server.server_port}")
        yield names
        server.shutdown()
        thread.join()


def test_a_backport_of_a_standard_module_is_not_reported_as_lacking():
    install("backports_zstd", files=COMPILED)
    install("fast", files=COMPILED)
    write({"game.py": f"import backports_zstd, fast\n{GAME}"})
    assert pack()[1] == ["fast"]


def test_what_replay_imports_is_copied_from_the_installed_files(tmp_path, forbid_pip):
    forbid_pip()
    extras = {"maps/a.txt": "", "tests/test_a.py": "", "types.pyi": ""}
    code = "import undeclared\ndef plot(): import unused\ntry: import absent\nexcept ImportError: 0"
    install("pace", code, "unused", "windows_only; os_name == 'nt'", files=extras)
    for name in ("undeclared", "unused", "later", "executor", "script"):
        install(name)
    project = tmp_path / "project"
    write({"project/edited/__init__.py": "", "project/edited/.env": "", "project/setup.py": ""})
    install("edited", origin={"url": project.as_uri(), "dir_info": {"editable": True}})
    sys.path.append(str(project))
    source = f"import pace, edited, readline\n{GAME}    def rare(self): import later\n"
    write(
        {"game.py": f"{source}def ask(): import executor\nif __name__ == '__main__': import script"}
    )

    versions, lacking, catalog = pack()
    assert ([*versions], lacking) == (["edited", "later", "pace", "undeclared"], [])
    edited, _, pace, _ = catalog["packages"]
    assert files_of(pace) == ["pace/__init__.py", "pace/maps/a.txt"]
    assert files_of(edited) == ["edited/__init__.py"]
    assert sorted(catalog["needs"]["Game"]) == catalog["packages"]
    assert {"unused", "executor", "readline"} <= catalog["stand_ins"].keys()
    assert "absent" not in catalog["stand_ins"]

    write({"project/edited/__init__.py": "SPEED = 2"})
    assert pack()[2]["packages"][0] != edited  # so that no cache serves the old one


def test_a_program_in_a_package_runs_from_that_package():
    install("pace", files={"model.py": GAME, "map.txt": ""})
    _, _, catalog = pack(program="pace.model:Game")
    [program], [wheel] = catalog["programs"], catalog["packages"]
    assert (program["wheel"], program["target"]) == (wheel, "pace/model.py:Game")
    assert "pace/map.txt" in files_of(wheel)


def test_a_reel_only_selects_among_installed_packages(monkeypatch, forbid_pip):
    forbid_pip()
    install("pace", "open('imported', 'w')")
    publish("index", "stranger", "1")
    listed = dict.fromkeys(["pace", "stranger", "--pre", "../pace", "", "tickreel"], "9")
    monkeypatch.setattr(DependencyTracker, "so_far", lambda *_: Dependencies(packages=listed))
    exec(GAME, names := {"__name__": "typed"})
    with tickreel.record(names["Game"], "run.reel") as run:
        run.step()
    versions, lacking, catalog = pack(program=None, reels=[Path("run.reel").absolute()])
    assert (versions, lacking, [*catalog["needs"]]) == ({"pace": "1"}, [], ["Game"])
    assert not Path("imported").exists()


def test_dependencies_go_by_the_browsers_markers_and_are_cached(forbid_pip):
    here = f"native_only; sys_platform == '{sys.platform}'"
    install("pace", "", here, "jsfetch<3; sys_platform == 'emscripten'")
    publish("index", "jsfetch", "2")
    publish("index", "jsfetch", "3")
    write({"game.py": f"import pace\n{GAME}"})
    assert pack()[:2] == ({"jsfetch": "2", "pace": "1"}, [])
    forbid_pip()
    assert pack()[:2] == ({"jsfetch": "2", "pace": "1"}, [])


def test_a_package_gives_way_if_its_compiled_part_has_only_another_version():
    install("pace", "import core", "core==1")
    install("core", files=COMPILED)
    publish("index", "core", "2")
    publish("index", "pace", "2", "core==2", tag="py3-none-any")
    write({"game.py": f"import pace\n{GAME}"})
    assert pack()[:2] == ({"core": "2", "pace": "2"}, [])


def test_a_local_package_is_never_replaced_by_a_namesake(forbid_pip):
    forbid_pip()
    install("mine", "import helper\nLEFT = 4", files=COMPILED, origin={"url": "file:///mine.whl"})
    install("helper")
    write({"game.py": f"import mine\n{GAME}"})
    versions, lacking, catalog = pack()
    assert (versions, lacking) == ({}, ["mine"])
    assert catalog["stand_ins"]["mine"]["outlines"]["mine"]["constants"] == {"LEFT": 4}


@pytest.fixture
def locked():
    """A compiled package that only the distribution has, with a dependency and a library."""
    install("fast", files=COMPILED)
    install("dates")
    write({"game.py": f"import fast\n{GAME}"})
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("libfast.so", "")
    (library := Path("pyodide/libfast-1.zip")).write_bytes(data.getvalue())
    lock("libfast", library, kind="shared_library")
    lock("fast", wheel := publish("pyodide", "fast", "2"), "libfast", "dates")
    return wheel, library


def test_the_distribution_gives_what_the_index_lacks(locked, asked, forbid_pip):
    versions, lacking, catalog = pack()
    assert (versions, lacking) == ({"dates": "1", "fast": "2"}, [])
    library, wheel, _ = catalog["needs"]["Game"]
    assert files_of(library) == ["libfast.so"]
    assert Path("site", wheel).read_bytes() == locked[0].read_bytes()

    forbid_pip()
    assert pack()[2] == catalog
    assert asked == [f"/{file.name}" for file in reversed(locked)]

    for file in locked:
        cached = Path("cache", BROWSER_PLATFORM, "pyodide", file.name)
        whole = file.read_bytes()
        for copy in (file, cached):
            copy.write_bytes(whole + b"!")
        with pytest.warns(ProgramWarning, match=f"{file.name} does not have the hash"):
            assert pack()[:2] == ({}, ["fast"])
        file.write_bytes(whole)


def test_being_offline_is_no_error_and_is_found_out_once(locked, monkeypatch, forbid_pip):
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", "http://127.0.0.1:9/simple")
    versions, lacking, catalog = pack("fast")
    assert (versions, lacking, catalog["stand_ins"]["fast"]["can_be_packed"]) == (
        {},
        ["fast"],
        True,
    )

    forbid_pip()
    monkeypatch.setattr("urllib.request.urlopen", lambda *_, **__: pytest.fail("it asked again"))
    assert pack("fast")[2] == catalog
    with pytest.raises(tickreel.UsageError, match="typo is not installed"):
        pack("typo")
