"""What `site` and `export` let out, and what stops them."""

import base64
import gzip
import json
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from fake_keys import SHAPED, SHAPELESS, VARIABLE
from shell import refusal, run

import tickreel
from tickreel.native.packing.publishing import check_file
from tickreel.native.packing.site import Additions, SiteOptions, write_additions, write_site
from tickreel.native.packing.wheels import write_wheel
from tickreel.programs.loading import load_program
from tickreel.programs.source import fingerprint_of_module
from tickreel.reel.reader import ReelFile
from tickreel.sim import credentials

GAME = """
import tickreel

class Game:
    jobs = [tickreel.Job("ask")]

    def __init__(self, level="", kept=""):
        self.kept, self.count = kept, 0

    def step(self, tick):
        self.count += 1
        if "ask" in tick.inputs:
            tick.request("ask")
        if "crash" in tick.inputs:
            raise KeyError(self.count)  # a remark in step

    def snapshot(self):
        return [self.kept, self.count]

    def draw(self, scene):
        scene.actor("hero", 1, 1, name=self.kept)
        if self.count == 2:
            raise ValueError  # a remark in draw
"""


@pytest.fixture
def game(write):
    write("game.py", GAME)
    return load_program("game.py")


@pytest.fixture
def leaky(game, monkeypatch):
    """Records a reel with the key in one place, as a Tickreel that blanks nothing would."""

    def record(place, name="run.reel"):
        key = SHAPED + " compressible" * 50

        def ask(_):
            if place == "error":
                raise OSError(key)
            return key if place == "answer" else None

        config = {"config": {"level": key}, "state": {"kept": key}}.get(place, {})
        with monkeypatch.context() as patch:
            patch.setattr(credentials, "_PATTERNS", [])
            with tickreel.record(game, name, config=config, executors={"ask": ask}) as live:
                live.step(["ask", key if place == "input" else "", 97])
                live.wait()
                live.step()
                live.note("chat", key if place == "note" else "hello")
        assert SHAPED.encode() not in Path(name).read_bytes()
        return name

    return record


def contents_of(page):
    parts = re.findall(r'application/gzip" data-path="[^"]*">([^<]*)', Path(page).read_text())
    return b"".join(gzip.decompress(base64.b64decode(part)) for part in parts)


PLACES = {
    "config": "its config",
    "error": "the answer or error of request 1",
    "answer": "the answer or error of request 1",
    "input": "the inputs or requests of ticks 1 to",
    "note": "a note",
}


@pytest.mark.parametrize("place", PLACES)
def test_a_reel_with_a_key_is_not_exported_as_a_page(place, game, leaky):
    with pytest.raises(tickreel.UsageError, match=f"holds an API key in {PLACES[place]}") as stop:
        tickreel.export(leaky(place), "run.html", programs=[game])
    assert "fake" not in str(stop.value)
    assert not Path("run.html").exists()


@pytest.mark.parametrize("place", ["state", "answer", "input", "note"])
def test_nor_is_a_film_that_would_show_one(place, game, leaky):
    with pytest.raises(tickreel.UsageError, match=r"holds an API key in the|in a note"):
        tickreel.export(leaky(place), "run.html", programs=[game], native=True)


@pytest.mark.parametrize("place", [*PLACES, "state"])
def test_records_and_tracks_are_blanked(place, game, leaky):
    tickreel.export(leaky(place), "run.jsonl")
    text = Path("run.jsonl").read_text()
    assert "blanked" in text
    assert "fake" not in text
    assert [json.loads(line) for line in text.splitlines()][-1]["record"] == "seal"
    if place == "state":
        game.definition.draw = lambda self, scene: scene.actor("hero", 1, 1, name=self.kept)
        tickreel.export("run.reel", "run.csv", programs=[game])
        assert "[blanked] compressible" in Path("run.csv").read_text()


@pytest.mark.parametrize("name", ["run.reel", "evening.series", "torn.reel"])
def test_a_site_stops_at_a_reel_in_its_folder(name, leaky):
    reel, published = Path(leaky("error")), Path("public/reels", name)
    published.parent.mkdir(parents=True)
    if name == "evening.series":
        with zipfile.ZipFile(published, "w") as series:
            series.write(reel, "001.reel")
    elif name == "torn.reel":
        with ReelFile(reel) as file:
            heads = [each for each in file.heads(file.body_offset) if each.size > 600]
        published.write_bytes(reel.read_bytes()[: heads[0].end - 1])
    else:
        reel.rename(published)
    with pytest.raises(tickreel.UsageError, match=f"{name} holds an API key in "):
        write_site(Path("public"), SiteOptions(), replace=False)
    assert not Path("public/index.html").exists()


def test_the_reels_of_the_release_pass():
    frozen = Path(__file__).parents[1] / "frozen" / "format1"
    files = [*frozen.rglob("*.reel"), *frozen.rglob("*.series")]
    assert files
    for file in files:
        check_file(file, file.name, credentials.Credentials())


def test_a_site_stops_at_a_key_in_source_and_names_the_line(write):
    write("game.py", "import rules" + GAME)
    write("rules.py", f"DOOR = 'key'\nKEY = {SHAPELESS!r}\n")
    done = run("site", "public", "--program", "game.py", env={VARIABLE: SHAPELESS})
    assert refusal(done).startswith(f"rules.py holds the value of {VARIABLE} on line 2, so nothing")
    assert not Path("public").exists()

    write("rules.py", "DOOR = 'key'")
    done = run("site", "public", "--program", "game.py", env={VARIABLE: SHAPELESS})
    assert (done.returncode, done.stderr) == (0, "Packed your files: game.py, rules.py\n")


def test_data_and_own_wheels_are_checked_unless_the_site_is_for_this_machine(game, write):
    write("levels/one.json", json.dumps({"key": SHAPED}))
    with_data = Additions([game], data=[Path("levels")])
    with pytest.raises(tickreel.UsageError, match=r"levels/one\.json holds an API key on line 1"):
        write_site(Path("public"), SiteOptions(["game.py"], data=with_data.data), replace=False)
    Path("local").mkdir()
    assert "levels/one.json" in write_additions(with_data, Path("local"), public=False).files

    wheel = Path("mine-1-py3-none-any.whl")
    write_wheel(wheel, "mine", {"mine.py": f"KEY = {SHAPED!r}".encode()})
    done = run("site", "public", "--with", wheel, env={"PIP_NO_INDEX": "1"})
    assert refusal(done).startswith(f"mine.py in {wheel} holds an API key")


@pytest.mark.parametrize("ending", ["crash", "error outside a step"])
def test_a_film_holds_neither_config_nor_source(ending, game):
    config = {"level": "unreleased castle"}
    with suppress(KeyError), tickreel.record(game, "run.reel", config=config) as live:
        for _ in range(3):
            live.step()
        live.step(["crash"] if ending == "crash" else [])
        raise KeyError  # a remark in the loop
    tickreel.export("run.reel", "run.html", programs=[game], native=True)
    film = contents_of("run.html")
    assert b"castle" not in film
    assert b"a remark" not in film
    assert b"in draw" in film
    if ending == "crash":
        assert b"line 15, in step" in film
        report = tickreel.verify("run.reel", programs=[game], details=True)
        assert "a remark in step" in report.crash.traceback


MAIN = 'if __name__ == "__main__":\n'
SCRIPTS = {
    "the block": (MAIN + "    from keys import KEY", False),
    "nested": (MAIN + "    try:\n        import keys\n    except OSError: pass", False),
    "turned round": ("if '__main__' == __name__ and len(''):\n    import keys", False),
    "its negation": ("if __name__ != '__main__': pass\nelse: import keys", False),
    "its functions": ("def ask(): import keys\ndef main(): ask()\n" + MAIN + "    main()", False),
    "an imported module's block": ("import rules", False),
    "its else": (MAIN + "    pass\nelse:\n    import keys", True),
    "a function for others too": ("def f(): import keys\nGame.f = f\n" + MAIN + "    f()", True),
    "a function by name": ("def f(): import keys\nF = globals()['f']\n" + MAIN + "    f()", True),
    "a module's function": ("from rules import play", True),
    "a decorated function": ("@staticmethod\ndef f(): import keys\n" + MAIN + "    f()", True),
    "a function that it does not use": ("def f(): import keys\n" + MAIN + "    pass", True),
}


@pytest.mark.parametrize("case", SCRIPTS)
def test_what_only_a_script_imports_is_left_out_and_keeps_the_fingerprint(case, write):
    script, is_needed = SCRIPTS[case]
    write("game.py", GAME + script)
    write("rules.py", "def play(): import keys\n" + MAIN + "    play()")
    write("keys.py", "import vault")
    write("vault.py")
    game = load_program("game.py")
    site = Path("public")
    site.mkdir()
    files = write_additions(Additions([game]), site).files
    assert ("keys.py" in files, "vault.py" in files) == (is_needed, is_needed)

    [wheel] = site.rglob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall("installed")
    [main] = Path("installed").resolve().rglob("game.py")
    assert sorted(file.name for file in main.parent.glob("*.py")) == files
    assert fingerprint_of_module(main.parent, ("game",)) == game.fingerprint
    main.write_text(main.read_text() + "\n# edited")
    assert fingerprint_of_module(main.parent, ("game",)) != game.fingerprint


@pytest.mark.parametrize("place", ["config", "state"])
def test_a_reel_that_holds_a_key_verifies_and_info_blanks_it(place, game, leaky):
    assert tickreel.verify(leaky(place), programs=[game]).verdict == "verified"
    for done in run("info", "run.reel"), run("info", "run.reel", "--json"):
        assert "blanked" in done.stdout
        assert "fake" not in done.stdout


def test_a_film_blanks_the_error_that_its_reel_holds(game, leaky):
    tickreel.export(leaky("error"), "run.html", programs=[game], native=True)
    assert b"OSError: [blanked]" in contents_of("run.html")
    assert b"fake" not in contents_of("run.html")
