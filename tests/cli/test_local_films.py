"""What `site`, `export` and `studio` keep ready for a reel that the browser cannot replay."""

import gzip
import json
import shutil
from pathlib import Path

import dice
import pytest
from served import request, studio
from shell import GAME, refusal, run
from test_export_page import contents

from tickreel.native.packing import site_films
from tickreel.native.packing.local_films import FilmLimits, NoFilm, local_film
from tickreel.programs.loading import load_program
from tickreel.reel.file_hash import file_hash

KEY = "sk" + "-" + "fake0000" * 5
NESTED = """import dice
def make():
    class Dice(dice.Dice): pass
    return Dice
Dice = make()
"""


def film_of(reel):
    return gzip.decompress(Path("public/films", f"{file_hash(reel)}.film").read_bytes())


def test_a_site_has_each_reels_own_verdict_under_the_hash_of_its_contents(record):
    good, bad = record("public/a.reel"), record("public/b.reel", trouble="cheat")
    shutil.copy(good, "public/copy.reel")
    assert run("site", "public", *GAME).returncode == 0
    assert b'"verdict":"verified"' in film_of(good)
    assert b'"verdict":"diverged"' in film_of(bad)
    assert b'"verdict":"verified"' not in film_of(bad)
    listed = json.loads(Path("public/programs.json").read_text())["films"]
    assert listed == sorted([file_hash(good), file_hash(bad)])

    bad.unlink()
    assert run("site", "public", *GAME, "--replace").returncode == 0
    assert [film.stem for film in Path("public/films").iterdir()] == [file_hash(good)]


def test_a_program_that_cannot_be_packed_goes_out_as_film(record, write):
    write("nested.py", NESTED)
    nested = ("--program", "nested.py:Dice")
    assert "name its reels with --reels" in refusal(run("site", "public", *nested))
    reel = record("public/a.reel")
    done = run("site", "public", *nested)
    assert "as this Python checked them" in done.stderr
    assert "holds the source" not in done.stdout
    assert b'"verdict":"verified"' in film_of(reel)
    assert "as this Python checked it" in run("export", reel, *nested).stderr
    assert "reel" not in contents("a.html")


def test_a_film_that_shows_a_credential_is_left_out(record, write):
    write(".key", KEY)
    draw = "def draw(self, scene): scene.actor('a', 0, 0, name=open('.key').read())"
    write("shows.py", f"import dice\nclass Dice(dice.Dice):\n    {draw}\n")
    done = run("export", record("a.reel"), "-o", "a.html", "--program", "shows.py")
    assert (done.returncode, "local-film" in contents("a.html")) == (0, False)
    assert "The replay shows" in done.stderr
    assert KEY not in done.stderr


def test_an_apps_film_has_its_transcript_and_not_its_variables(write):
    write(".private", "the cellar door")
    write("app.py", "secret = open('.private').read()\nprint('hello')\n")
    Path("public").mkdir()
    assert run("run", "-o", "public/a.reel", "app.py").returncode == 0
    assert run("site", "public", "--program", "app.py").returncode == 0
    film = film_of(Path("public/a.reel"))
    assert (b"hello" in film, b"cellar" in film) == (True, False)


@pytest.mark.parametrize(
    ("trouble", "limits", "why"),
    [("hang", FilmLimits(0.3, 2**20), "0.3 seconds"), (None, FilmLimits(60, 100), "MiB")],
)
def test_a_film_keeps_to_its_limits(record, trouble, limits, why):
    reel = record("a.reel", trouble=trouble).absolute()
    with pytest.raises(NoFilm, match=why):
        local_film(reel, load_program(f"{dice.__file__}:Dice"), limits, sent_keys=())


def test_a_site_stops_making_spare_films_but_not_needed_ones(record, write, monkeypatch):
    monkeypatch.setattr(site_films, "SPARE_BYTES", 1)
    write("public/programs.json", "{}")
    given = [record(f"{word}.reel", word=word).absolute() for word in "abc"]
    program = load_program(f"{dice.__file__}:Dice")
    [note] = site_films.publish_films(given, [program], Path("public"), ())
    assert "no film of b.reel" in note
    assert "1 other reel" in note
    assert site_films.publish_films(given, [program], Path("public"), (), unpacked=[program]) == []
    assert len(list(Path("public/films").iterdir())) == 3


def test_the_studio_offers_its_python_only_with_the_token():
    with studio("--no-open", *GAME) as url:
        token = url.partition("#token=")[2]
        for path in ("/api/workers", "/api/reels"):
            assert request(url, "POST", path, b"")[0] == 403
        assert request(url, "POST", "/api/workers", b"", Authorization=f"Bearer {token}")[0] == 200
