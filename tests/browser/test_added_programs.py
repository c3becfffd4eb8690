"""Which program the page runs, when the user has added files."""

import sys
import sysconfig
import zipfile

import pytest
from ponds import like, record
from viewer import WorkerViewer

from tickreel.programs import importing
from tickreel.samples.courier import driver
from tickreel.samples.courier.program import Courier

POND = """
class Pond:
    name = "pond"
    x = 0

    def step(self, tick):
        self.x += 1

    def snapshot(self):
        return {"x": self.x}
"""
HASTY = POND.replace("+= 1", "+= 2")


@pytest.fixture(autouse=True)
def fresh_worker(tmp_path, monkeypatch):
    """Loading a program changes the folder and the modules."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(importing, "_import_states", {})
    yield
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", "")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def site_packages(tmp_path, monkeypatch):
    folder, get_path = tmp_path / "site", sysconfig.get_path
    monkeypatch.setattr(
        sysconfig, "get_path", lambda name: str(folder) if name == "purelib" else get_path(name)
    )
    return folder


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [str(folder / name) for name in files]


def conclude(reel, *additions, **catalog):
    if not reel.exists():
        record(reel, 3)
    added = [write(reel.parent / f"added{nth}", files) for nth, files in enumerate(additions)]
    return WorkerViewer(reel, added, **catalog).verify().conclusion


@pytest.mark.parametrize(
    ("additions", "verdict"),
    [
        ([{"game.py": POND}], "verified"),
        ([{"game.py": HASTY}], "diverged"),
        ([{"game.py": POND}, {"game.py": HASTY}], "diverged"),
        ([{"game.py": HASTY}, {"game.py": POND}], "verified"),
        ([{"game.py": POND}, {"other.py": "import missing_here"}], "verified"),
        ([{"play.py": "import missing_here", "game.py": POND}], "verified"),
        ([{"game.py": POND + "class Rapids(Pond):\n    x = 5\n"}], "verified"),
        ([{"game.py": POND.replace("+= 1", "+= int(open('n').read())"), "n": "1"}], "verified"),
    ],
)
def test_the_latest_copy_of_the_reels_program_is_run(reel, additions, verdict):
    assert conclude(reel, *additions).verdict == verdict


def test_a_later_addition_gets_its_own_modules(reel):
    game = "import pond_rules\n" + POND.replace("+= 1", "+= pond_rules.SPEED")
    old, new = ({"game.py": game, "pond_rules.py": f"SPEED = {speed}"} for speed in (1, 2))
    assert conclude(reel, old).verdict == "verified"
    assert conclude(reel, old, new).verdict == "diverged"


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("import missing_here", "it imports missing_here; add its wheel or file too"),
        ("import missing_here", "outside the browser with --native"),
        ("open('secret.txt')", "it opens a file that was not packed"),
        ("secret = (", "game.py has a syntax error on line 1"),
        ("raise ValueError('secret')", "it raises ValueError"),
        ("import tickreel; tickreel.record(None, 'a.reel')", "__main__"),
    ],
)
def test_a_copy_that_does_not_load_is_not_replaced_by_an_older_one(reel, start, cause):
    seen = conclude(reel, {"game.py": POND}, {"game.py": start + POND})
    assert (seen.verdict, cause in seen.message) == ("unsupported", True)
    assert "secret" not in seen.shareable.json


def test_files_without_the_program_leave_it_missing(reel):
    seen = conclude(reel, {"game.py": POND.replace("pond", "lake")})
    assert (seen.program_missing, seen.other_revision) == (True, False)
    assert "No added file has a program called 'pond'" in seen.message


def test_another_revision_is_offered_and_not_run(reel):
    seen = conclude(record(reel, 3, like(revision="2")), {"game.py": POND})
    assert (seen.verdict, seen.other_revision) == ("unsupported", True)


def test_an_added_program_stands_in_for_a_sample(reel):
    driver.record(reel, ticks=2)
    game = POND.replace('"pond"', f'"courier"\n    revision = {Courier.revision!r}')
    assert conclude(reel, {"game.py": game}).verdict == "diverged"


def test_an_added_program_stands_in_for_the_sites(reel, site_packages):
    write(site_packages / "packed", {"game.py": POND})
    packed = {"name": "pond", "revision": "1", "wheel": "a.whl", "folder": "packed"}
    programs = [{**packed, "target": "game.py:Pond"}]
    assert conclude(reel, programs=programs).verdict == "verified"
    assert conclude(reel, {"game.py": HASTY}, programs=programs).verdict == "diverged"


def test_only_the_modules_of_a_wheel_that_mention_the_program_are_imported(reel, site_packages):
    loud = f"open({str(reel.with_name('imported'))!r}, 'w').close()"
    files = {"lake/__init__.py": "", "lake/game.py": POND, "lake/window.py": loud}
    files["lake/__main__.py"] = f"{loud}  # 'pond'"
    write(site_packages, files)
    with zipfile.ZipFile(reel.with_name("lake.whl"), "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    viewer = WorkerViewer(record(reel, 3), [[str(reel.with_name("lake.whl"))]])
    assert viewer.verify().conclusion.verdict == "verified"
    assert not reel.with_name("imported").exists()


def test_a_file_that_is_no_wheel_gives_a_message(reel):
    seen = conclude(reel, {"pond.whl": "half a download"})
    assert (seen.verdict, "pond.whl" in seen.message) == ("unsupported", True)


def test_nothing_is_imported_for_a_damaged_reel(reel):
    data = record(reel, 3).read_bytes()
    reel.write_bytes(data[:-10] + bytes(10))
    assert conclude(reel, {"game.py": "open('imported', 'w').close()" + POND}).verdict == "damaged"
    assert not list(reel.parent.rglob("imported"))
