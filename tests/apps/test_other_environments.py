"""A reel is verified where other packages are installed than where it was recorded."""

import random
import sys
from pathlib import Path

import numpy
import pytest
from plain_apps import diverged, edit, python, record, verified, verify, write

import tickreel

pytestmark = pytest.mark.slow

DRAWS = "import random, numpy.random as legacy\nDRAWN = random.random(), legacy.rand()\n"
LIBRARY = "env/site-packages"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_what_a_library_draws_on_import_does_not_sway_an_app():
    write(f"try: import extra\nexcept ImportError: pass\n{DRAWS}", f"{LIBRARY}/client.py")
    write(DRAWS, f"{LIBRARY}/extra.py")
    write(DRAWS, f"{LIBRARY}/late.py")
    write("import random; random.random()", f"{LIBRARY}/threaded.py")
    write(DRAWS, "level.py")
    done = record(f"""
        import random, sys, threading
        sys.path.append({LIBRARY!r})
        import client, level, late, numpy
        print(*level.DRAWN, client.DRAWN, numpy.random.rand())
        thread = threading.Thread(target=__import__, args=["threaded"])
        thread.start(), thread.join()
        print(random.random())
    """)
    plain = random.Random(1), numpy.random.RandomState(1)
    assert done.stdout.split()[:2] == [str(each.random()) for each in plain]
    Path(f"{LIBRARY}/extra.py").unlink()
    write("", f"{LIBRARY}/late.py")
    write("", f"{LIBRARY}/threaded.py")
    verified()
    edit("DRAWN", "random.random(); DRAWN", "level.py")
    diverged()


def test_what_a_step_imports_does_not_sway_a_class(monkeypatch):
    write(DRAWS + "random.Random()", "drawing_library.py")
    monkeypatch.syspath_prepend(Path.cwd())

    class Walk:
        def step(self):
            from drawing_library import DRAWN

            self.drawn = random.random(), numpy.random.rand(), random.Random().random(), DRAWN

    class Stumble(Walk):
        name = "Walk"

        def step(self):
            random.random()
            super().step()

    with tickreel.record(Walk, "walk.reel", seed=1) as run:
        run.step()
    assert run.sim.drawn[0] == random.Random(1).random()
    for _ in ("imported before", "imported anew"):
        assert tickreel.verify("walk.reel", programs=[Walk]).verdict == "verified"
        del sys.modules["drawing_library"]
    assert tickreel.verify("walk.reel", programs=[Stumble]).verdict == "diverged"
    del sys.modules["drawing_library"]


def test_a_class_that_is_the_first_to_import_numpy_has_it_seeded():
    write("""
        import sys, tickreel
        class Late:
            def step(self):
                import numpy
                self.drawn = numpy.random.rand(), numpy.random.default_rng().random()
        assert "numpy" not in sys.modules
        with tickreel.record(Late, "late.reel", seed=1) as run:
            run.step()
        print(run.sim.drawn[0], tickreel.verify("late.reel", programs=[Late]).verdict)
    """)
    assert python("game.py").stdout == f"{numpy.random.RandomState(1).rand()} verified\n"


def test_a_package_that_tickreel_lacks_is_not_the_apps_fault():
    hide = "import sys; sys.modules[{!r}] = None".format
    write("", f"{LIBRARY}/installed.py")
    record(f"import sys; sys.path.append({LIBRARY!r}); import installed, pygame")
    write(hide("xxhash"), f"{LIBRARY}/installed.py")
    report = verify()
    assert report.verdict == "unsupported"
    assert "pip install xxhash" in report.message
    write(hide("pygame"), f"{LIBRARY}/installed.py")
    assert "a module that is not here, so install it" in diverged()


@pytest.mark.parametrize("way", ["input", "call"])
def test_an_array_without_numpy_is_not_the_programs_fault(way, monkeypatch):
    array = numpy.ones(2)
    sense = tickreel.recorded(lambda: array)

    class Counter:
        def step(self, tick):
            self.count = len(tick.inputs[0] if way == "input" else sense())

    with tickreel.record(Counter, "count.reel") as run:
        run.step([array] if way == "input" else [])
    monkeypatch.setitem(sys.modules, "numpy", None)
    report = tickreel.verify("count.reel", programs=[Counter])
    assert report.verdict == "unsupported"
    assert "install numpy" in report.message
