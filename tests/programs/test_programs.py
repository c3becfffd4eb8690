"""Finding and loading the program that a reel names."""

import os
import py_compile
import sys
from pathlib import Path

import pytest
from games import Asker, Walker, outcome, record_walk, variant, verify

import tickreel
from tickreel import UsageError
from tickreel.programs.loading import load_program
from tickreel.programs.source import fingerprint

GAME = """\
{imports}
class Game:
    revision = "{revision}"
    x = 0

    def step(self, tick):
        self.x += {speed}  # café

    def snapshot(self):
        return self.x
"""


def game(imports="", revision=1, speed=1):
    return GAME.format(imports=imports, revision=revision, speed=speed)


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Writes files into a working folder, and forgets their modules after the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(sys.modules, "game", raising=False)  # that of an earlier test

    def write_file(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(file)

    yield write_file
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", "")).startswith(str(tmp_path)):
            del sys.modules[name]
    sys.modules.pop("lib", None)  # a folder without __init__.py has no file


def test_programs_are_found_by_name_and_revision(reel):
    record_walk(reel)
    newer = variant(Walker, revision=2, step=lambda self, tick: None)
    assert outcome(verify(reel, Asker, newer, Walker)) == "verified"

    missing = verify(reel, Asker)
    assert (missing.verdict, missing.ticks, missing.program.name) == ("unsupported", 25, "walker")
    assert "'walker' is not installed, and you gave 'asker';" in missing.message
    assert "set name = 'walker' in it" in missing.message
    assert "not installed; pass its class in programs" in tickreel.verify(reel).message
    assert "any_revision=True" in verify(reel, newer).message
    assert outcome(verify(reel, newer, any_revision=True)) == ("state", 1)
    assert outcome(verify(reel, newer, Walker, any_revision=True)) == "verified"
    assert outcome(verify(reel, Asker, any_revision=True)) == "unsupported"

    renamed = variant(Walker, revision="2")
    with pytest.raises(tickreel.Unsupported):
        tickreel.open(reel, programs=[renamed])
    assert tickreel.open(reel, programs=[renamed], any_revision=True).state(3)["x"] == 3


def test_a_reel_never_selects_code(reel, write):
    write("trap.py", "raise SystemExit('imported')")
    sys.path.insert(0, "")
    record_walk(reel, variant(Walker, name="trap:Game"))
    assert outcome(verify(reel)) == "unsupported"
    assert "trap" not in sys.modules


def test_a_program_may_say_that_something_is_missing(reel):
    def init(self):
        raise tickreel.Unsupported("Install the maps.")

    record_walk(reel)
    report = tickreel.verify(reel, programs=[variant(Walker, __init__=init)], details=True)
    assert (report.verdict, report.message) == ("unsupported", "Install the maps.")


def test_installed_packages_offer_programs(reel, write, tmp_path):
    write("site/offered.py", game())
    write("site/broken.py", "raise OSError")
    write("site/offered-1.dist-info/METADATA", "Name: offered\nVersion: 1\n")
    entries = "[tickreel.programs]\nbad = broken:Game\ngood = offered:Game\n"
    write("site/offered-1.dist-info/entry_points.txt", entries)
    sys.path.insert(0, str(tmp_path / "site"))
    record_walk(reel, load_program("offered:Game"))
    assert tickreel.verify(reel).verdict == "verified"

    record_walk(reel, replace=True)
    assert "failed to load: bad" in tickreel.verify(reel).message


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_a_byte_order_mark_line_endings_and_the_file_name_change_nothing(reel, write, save):
    record_walk(reel, load_program(write("a/game.py", game())))
    report = verify(reel, load_program(write("b c/my game-2.py", save(game())) + ":Game"))
    assert (report.verdict, report.program.same_source) == ("verified", True)


def test_a_file_in_another_encoding_loads(reel, write):
    program = load_program(write("game.py", game("# coding: latin-1").encode("latin-1")))
    record_walk(reel, program)
    assert verify(reel, program).program.same_source is True


def test_an_import_that_never_runs_may_be_unreadable(reel, write):
    write("old.py", b"print 'caf\xe9'")
    program = load_program(write("game.py", game("if False: import old")))
    record_walk(reel, program)
    assert outcome(verify(reel, program)) == "verified"


@pytest.mark.parametrize("package", [False, True])
def test_two_revisions_with_their_own_local_imports(tmp_path, write, package):
    imports = "from .rules import SPEED" if package else "from rules import SPEED"
    programs = []
    for revision in (1, 2):
        folder = f"v{revision}/town" if package else f"v{revision}"
        if package:
            write(f"{folder}/__init__.py", "")
        write(f"{folder}/rules.py", f"SPEED = {revision}")
        write(f"{folder}/unused.py", "")
        programs.append(load_program(write(f"{folder}/game.py", game(imports, revision, "SPEED"))))
        names = {file.name for file in programs[-1].source.files}
        assert names - {"__init__.py"} == {"game.py", "rules.py"}

    for revision, program in enumerate(programs, 1):
        reel = tmp_path / f"{revision}.reel"
        assert record_walk(reel, program)[-1] == 25 * revision
        report = verify(reel, *programs)
        assert (report.verdict, report.program.same_source) == ("verified", True)


@pytest.mark.parametrize(
    ("imports", "speed"),
    [
        ("", "__import__('rules').SPEED"),
        ("from lib import rules", "rules.SPEED"),
        (
            "import os; os.chdir(os.path.dirname(__file__)); from pathlib import Path",
            "int(Path('rules.py').read_text()[-1])",
        ),
    ],
    ids=["late import", "folder without __init__", "data file"],
)
def test_a_revision_keeps_its_own_files_after_another_has_loaded(tmp_path, write, imports, speed):
    programs = []
    for revision in (1, 2):
        for name in ("rules.py", "lib/rules.py"):
            write(f"v{revision}/{name}", f"SPEED = {revision}")
        text = game(f"{imports}\nif False: import rules", revision, speed)
        programs.append(load_program(write(f"v{revision}/game.py", text)))
        assert record_walk(tmp_path / f"{revision}.reel", programs[-1])[-1] == 25 * revision
    for revision in (1, 2, 1):
        assert outcome(verify(tmp_path / f"{revision}.reel", *programs)) == "verified"
    assert programs[1].source.main == tmp_path / "v2/game.py"


def test_a_changed_local_import_changes_the_fingerprint(reel, write):
    programs = []
    for folder, speed in [("a", 1), ("b", 2)]:
        write(f"{folder}/rules.py", f"SPEED = {speed}")
        programs.append(
            load_program(write(f"{folder}/game.py", game("import rules", 1, "rules.SPEED")))
        )
    record_walk(reel, programs[0])
    report = verify(reel, programs[1])
    assert (outcome(report), report.program.same_source) == (("state", 1), False)
    with pytest.warns(UserWarning, match=r"only \S+a.game.py:Game runs, as it has the recorded"):
        assert outcome(verify(reel, programs[1], programs[0])) == "verified"


@pytest.mark.parametrize("edited", ["game.py", "rules.py"])
def test_an_edit_is_not_hidden_by_cached_bytecode(write, edited):
    sources = {"game.py": game("import rules", 1, "7 * rules.SPEED"), "rules.py": "SPEED = 7"}
    for name, text in sources.items():
        os.utime(write(name, text), (1000.1, 1000.1))
        cache = py_compile.compile(name, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
        os.utime(cache, (1000.2, 1000.2))
    os.utime(write(edited, sources[edited].replace("7", "8")), (1000.3, 1000.3))
    run = tickreel.Run(load_program("game.py"))
    run.step()
    assert run.sim.x == 56


def test_modules_and_files_named_like_the_standard_library(write):
    write("town/__init__.py", "")
    write("town/game.py", game())
    assert load_program("town.game:Game").definition.__module__ == "town.game"
    standard = sys.modules["random"]
    assert load_program(write("random.py", game())).revision == "1"
    assert sys.modules["random"] is standard


def test_a_program_without_a_source_file_has_no_fingerprint():
    assert fingerprint(variant(Walker, __module__="nowhere")) is None


def test_an_unguarded_script_cannot_overwrite_the_reel(reel, write):
    record_walk(reel)
    data = reel.read_bytes()
    for line in (
        "tickreel.record(Game, 'run.reel', replace=True)",
        "tickreel.Run(Game).start_recording('run.reel', replace=True)",
    ):
        with pytest.raises(UsageError, match="__main__"):
            load_program(write("game.py", game("import tickreel") + line))
    assert reel.read_bytes() == data
    record_walk(reel, replace=True, ticks=1)
    assert verify(reel).ticks == 1


@pytest.mark.parametrize(
    ("source", "spec", "text"),
    [
        (game(), "gone.py:Game", "no such Python file"),
        (game(), "gone:Game", "no such module"),
        (game(), "game.py:Gaem", "has no class Gaem; write game.py:Game"),
        (game() + "class Other(Game): pass", "game.py", "game.py:Game or game.py:Other"),
        (game() + "it = Game()", "game.py:it", "not an instance"),
        ("class Game: pass", "game.py:Game", "no step"),
        ("", "game.py", "no class with a step"),
        ("def (", "game.py:Game", "SyntaxError"),
        ("import not_installed", "game:Game", "No module named 'not_installed'"),
        ("raise SystemExit(2)", "game.py:Game", "SystemExit"),
    ],
)
def test_a_program_that_cannot_be_loaded_gives_one_clear_error(write, source, spec, text):
    write("game.py", source)
    with pytest.raises(UsageError, match=text):
        load_program(spec)


def test_finding_a_bundled_program_leaves_the_working_folder(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "first")
    courier = load_program("tickreel.samples.courier.program:Courier")
    load_program("tickreel.room:Room")
    monkeypatch.chdir(tmp_path / "second")
    with tickreel.record(courier.definition, "run.reel") as run:
        run.step()
    assert tickreel.verify("run.reel").verdict == "verified"
    assert Path.cwd() == tmp_path / "second"
