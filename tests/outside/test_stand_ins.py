"""A module that was there at the recording, and has only a stand-in at the replay."""

import importlib
import sys
import textwrap

import msgspec
import pytest

import tickreel
from tickreel.backend.verdict import verify_and_film
from tickreel.browser.programs import SitePrograms
from tickreel.film.format import Chunk
from tickreel.native.packing.outlines import outlines_of
from tickreel.outside.guard import USED_ON_IMPORT
from tickreel.outside.missing_modules import MissingModule, StandInFinder
from tickreel.programs.catalog import Catalog
from tickreel.reports.causes import Causes

LIBRARY = """
import enum
from turbo import parts
__version__ = "2.0"
LEFT, SCALE, nothing, name, table = 7, 0.5, None, "turbo", {"a": 1}
Number = float
class Failure(Exception): pass
class Body:
    mass = 2
class Color(enum.Enum):
    RED = 1
def double(value=1): return 2 * value
def compiled(function=None, **options): return function or compiled
def fill(items): items.append(1)
"""
DECLARATIONS = """
import abc, dataclasses, functools, typing
import turbo.parts.deep
from turbo import *
from turbo.parts import Wheel
try:
    import turbo.gone
    BONUS = 100
except ImportError:
    BONUS = 1
try:
    from turbo import gone
    BONUS += 100
except ImportError:
    pass
try:
    import never_installed
    BONUS += 100
except ImportError:
    pass
try:
    import turbo.parts.deep
except ImportError:
    BONUS += 100
BONUS += hasattr(turbo, "gone") + isinstance(3, Wheel) + (turbo.nothing is None)
BONUS += turbo.__version__ == "2.0"
Either = typing.Optional[turbo.Body] | Wheel | turbo.parts.deep.Axle
T = typing.TypeVar("T", bound=turbo.Color)

class Car(turbo.Body, abc.ABC):
    def __init__(self): super().__init__()
class Crash(turbo.Failure): pass
class Garage(Wheel, dict): pass

@turbo.compiled(cache=True)
def fast(x: turbo.Body | None, y: list[turbo.Number] = turbo.double(2)) -> typing.List[Wheel]:
    return 1

@functools.cache
@turbo.compiled
def plain(color=turbo.Color.RED, text=turbo.name):
    return text

@dataclasses.dataclass
class Settings:
    color: turbo.Color = turbo.Color.RED
    name: str = turbo.name
"""
GAME = """
{top}
class Game:
    total = 0
    def step(self, tick):
        self.total += BONUS + turbo.LEFT * turbo.SCALE + isinstance(self.total, turbo.Body)
        from turbo import double
        try:
            raise KeyError
        except (turbo.Failure, Crash, KeyError):
            pass
        if tick.number == 3:
            try:
                self.total += {step}
            except BaseException:
                self.total += {caught}
        self.kept = {state}
    def snapshot(self):
        return [self.total, getattr(self, "kept", 0)]
    def draw(self, scene):
        {draw}
"""


@pytest.fixture
def replayed(tmp_path, monkeypatch, reel):
    """Records with the library, and gives the report and the film's problems without it."""
    library = tmp_path / "library"
    (library / "turbo/parts").mkdir(parents=True)
    (library / "turbo/__init__.py").write_text(LIBRARY)
    (library / "turbo/parts/__init__.py").write_text("class Wheel: pass")
    (library / "turbo/parts/deep.py").write_text("class Axle: pass")
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path])
    monkeypatch.setattr(sys, "path", [str(library), str(tmp_path), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.chdir(tmp_path)

    def forget():
        for name in [name for name in sys.modules if name.startswith(("turbo", "racing"))]:
            del sys.modules[name]

    def replay(
        top="", step="0", caught="0", state="0", draw="pass", edit=("", ""), has_snapshot=True
    ):
        top = DECLARATIONS + textwrap.dedent(top)
        source = GAME.format(top=top, step=step, caught=caught, state=state, draw=draw)
        source = source if has_snapshot else source.replace("snapshot", "unused")
        (tmp_path / "racing.py").write_text(source)
        with tickreel.record(importlib.import_module("racing").Game, reel) as run:
            for _ in range(5):
                run.step()
        missing = MissingModule(outlines=outlines_of(["turbo.parts.deep"], ()))
        missing = msgspec.json.decode(msgspec.json.encode(missing), type=MissingModule)
        forget()
        sys.path.remove(str(library))
        sys.meta_path.append(StandInFinder({"turbo": missing}))
        (tmp_path / "racing.py").write_text(source.replace(*edit))

        programs, sent = SitePrograms([reel], Catalog(), [[tmp_path / "racing.py"]]), []
        report, _ = verify_and_film(reel, programs, lambda message, _: sent.append(message))
        return report, [each.problem for each in sent if type(each) is Chunk and each.problem]

    yield replay
    forget()
    USED_ON_IMPORT.clear()


@pytest.mark.parametrize("parts", [{}, {"state": "[turbo, turbo.Body]", "has_snapshot": False}])
def test_declarations_and_optional_imports_go_as_they_did(replayed, parts):
    report, problems = replayed(**parts)
    assert (report.verdict, problems) == ("verified", []), report.message


def test_a_changed_rule_is_still_caught_on_its_tick(replayed):
    report, _ = replayed(step="1", edit=("self.total += 1", "self.total += 2"))
    assert (report.verdict, report.divergence.tick) == ("diverged", 3)


@pytest.mark.parametrize(
    ("step", "name"),
    [
        ("turbo.double()", "turbo.double"),
        ("fast(None)", "turbo.compiled"),
        ("Car() is None", "turbo.Body"),
        ("Car.mass", "turbo.Body.mass"),
        ("len(Garage())", "turbo.parts.Wheel"),
        ("table['a']", "turbo.table"),
        ("('a' in table)", "turbo.table"),
        ("(Settings().name == 'turbo')", "turbo.name"),
        ("{'turbo': 1}.get(name, 0)", "turbo.name"),
        ("len(f'{name}')", "turbo.name"),
        ("isinstance(name, str)", "turbo.name"),
        ("isinstance(0.5, Number)", "turbo.Number"),
        ("bool(table)", "turbo.table"),
        ("(turbo.table is None)", "turbo.table"),
    ],
)
def test_a_use_is_unsupported_even_if_it_is_caught(replayed, step, name):
    report, _ = replayed(step=step)
    assert (report.verdict, report.ticks_checked, report.divergence) == ("unsupported", 2, None)
    assert report.without_details().message.startswith(f"The program uses {name}, and the browser")


@pytest.mark.parametrize(
    "parts",
    [
        {"step": "turbo.double()", "caught": "2"},  # which would match
        {"state": "'turbo'.startswith(name)"},
        {"state": "name"},
        {"state": "name", "has_snapshot": False},
        {"state": "[{1: (table,)}]", "has_snapshot": False},
        {"top": "ITEMS = []\nturbo.fill(ITEMS)\nBONUS += len(ITEMS)"},
        {"top": "try: BONUS = turbo.double()\nexcept BaseException: pass"},
        {"top": "NAMES = {turbo.name: 1}", "step": "NAMES.get('turbo', 0)"},
    ],
)
def test_a_use_never_gives_a_verdict(replayed, parts):
    report, _ = replayed(**parts)
    assert (report.verdict, report.message[:23]) == ("unsupported", "The program uses turbo.")


def test_a_use_after_a_difference_in_last_digits_is_no_divergence(replayed, monkeypatch):
    monkeypatch.setattr(Causes, "only_surroundings_differ", lambda *_: True)
    report, _ = replayed(top="BONUS += 1e-14 * hasattr(turbo, '__file__')", step="turbo.double()")
    assert (report.verdict, report.ticks_checked, report.reason) == ("unsupported", 0, None)


def test_a_use_in_draw_costs_only_the_picture(replayed):
    report, problems = replayed(draw="turbo.double()")
    assert (report.verdict, report.ticks_checked) == ("verified", 5)
    assert problems[0].note == "draw() needs turbo, which the browser does not have"


def test_the_standard_library_goes_on_without_its_optional_modules(monkeypatch):
    monkeypatch.setattr(
        sys, "meta_path", [*sys.meta_path, StandInFinder({"gone": MissingModule()})]
    )
    with pytest.raises(ModuleNotFoundError):
        exec("import gone", {"__name__": "tarfile"})
    exec("import gone", {"__name__": "game"})
    assert sys.modules.pop("gone").__name__ == "gone"
