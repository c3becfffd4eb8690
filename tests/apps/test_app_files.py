import contextlib
import ctypes
import os
import pickle
import shutil
import sqlite3
import sys
import zipfile
from pathlib import Path

import pytest
import shell
from fake_keys import SHAPED
from plain_apps import (
    diverged,
    edit,
    everything_in,
    first_contents,
    notices,
    plant,
    python,
    record,
    tree,
    verified,
    verify,
    write,
)

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """Moves to the game's folder on a machine with a home and a temporary folder of its own."""

    def move_to(user, folder="game"):
        home, temporary = tmp_path / "homes" / user, tmp_path / f"temp-{len(user)}"
        for each in (home / folder, temporary):
            each.mkdir(parents=True, exist_ok=True)
        for name in ("DATA", "CONFIG", "STATE", "CACHE"):
            monkeypatch.delenv(f"XDG_{name}_HOME", raising=False)
        for name, value in {"HOME": home, "USER": user, "TMPDIR": temporary}.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.chdir(home / folder)
        return home

    move_to("player7")
    return move_to


EVERY_WAY = """
    import atexit, dbm.dumb, glob, gzip, io, logging.handlers, os, pathlib, shelve, shutil
    import sqlite3, tempfile, threading, zipfile
    from os import remove
    from pathlib import Path

    def attempt(function, *arguments):
        try:
            function(*arguments)
        except OSError as error:
            print(type(error).__name__, error)

    def show():
        for folder, folders, names in os.walk("data"):
            print(folder, folders, [(name, os.path.getsize(f"{folder}/{name}")) for name in names])

    show()
    print(os.path.exists("new.txt"), Path("data/a").read_text())
    with open("new.txt", "x") as file:
        print(file.name, file.write("new"))
    with io.open("data/a", "r+") as file:
        file.write("A")
    Path("data/b").write_text("shorter")
    with io.FileIO("data/c", "a") as file:
        print(file.write(b"+"), file.tell(), isinstance(open("new.txt", "rb", 0), io.FileIO))
    os.write(os.open(b"data/d", os.O_WRONLY), b"D")
    os.truncate("data/e", 2)
    os.chmod("data/f", 0o600)
    os.utime("data/f", (5, 5))
    os.fchmod(os.open("level.txt", os.O_RDONLY), 0o644)
    os.link("data/g", "data/hard")
    os.symlink(os.path.abspath("data/h"), "data/soft")
    for name in ("hard", "soft", "old-link"):
        with open(f"data/{name}", "a") as file:
            file.write("!")
    os.replace("data/i", "data/j")
    remove("data/k")
    os.rename("data/inner", "data/renamed")
    shutil.copytree("data/renamed", "data/copy")
    shutil.move("data/l", "data/copy")
    shutil.rmtree("data/doomed")
    os.rmdir("data/empty")
    os.makedirs("data/x/y")
    os.chdir("data/x/y")
    Path("deep").write_text(os.path.relpath(os.getcwd(), os.path.dirname(__file__)))
    os.chdir("../../..")
    with tempfile.NamedTemporaryFile("w", dir="data", delete=False) as file:
        file.write("atomic")
    os.replace(file.name, "data/m")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        Path(folder, "one").touch()
        print(os.listdir(folder), file.write(b"x"))
    with gzip.open("data/z.gz", "wt") as file, zipfile.ZipFile("data/z.zip", "w") as archive:
        archive.writestr("x", str(file.write("x")))
    thread = threading.Thread(target=Path("data/n").write_text, args=["thread"])
    thread.start()
    thread.join()
    attempt(os.mkdir, "data")
    attempt(os.rmdir, "data")
    attempt(os.rename, "data/k", "data/kept")
    attempt(open, "nowhere/file", "w")
    attempt(open, "data/i")
    attempt(open, "folder/", "w")
    print([each.stat().st_mtime_ns for each in os.scandir("data") if each.is_file()])
    attempt(os.listdir, "data/doomed")
    show()
    for name in glob.glob("data/**", recursive=True):
        if os.path.isfile(name) and "z." not in name:
            print(name, Path(name).read_text())
    print(oct(os.stat("data/f").st_mode), os.path.getmtime("data/f"), os.path.getmtime("data/a"))

    database = sqlite3.connect("scores.db")
    database.execute("insert into scores values (2)")
    database.commit()
    print(database.execute("select * from scores").fetchall())
    other = sqlite3.Connection("file:new.db?mode=rwc", uri=True)
    other.execute("pragma journal_mode = wal")
    other.execute("create table once (x)")
    for shelf in shelve.open("shelf"), shelve.Shelf(dbm.dumb.open("dumb")):
        with shelf:
            shelf["runs"] = shelf.get("runs", 0) + 1
            print(shelf["runs"])
    logging.basicConfig(handlers=[logging.handlers.RotatingFileHandler("game.log", "a", 20, 1)])
    logging.error("a line that is too long for one file")
    atexit.register(Path("last.txt").write_text, "bye")
"""


def lay_out():
    for name in [*"abcdefghijklmno", "kept", "inner/p", "inner/deeper/q", "doomed/r/s"]:
        write(f"first {name}", f"data/{name}")
    Path("data/empty").mkdir()
    Path("data/old-link").symlink_to("o")
    write("level", "level.txt")
    with sqlite3.connect("scores.db") as database:
        database.executescript("create table scores (x); insert into scores values (1)")
    database.close()


def overlays():
    return list(Path(os.environ["TMPDIR"]).iterdir())


def test_replay_sees_files_as_the_recording_did_and_changes_none():
    lay_out()
    record(EVERY_WAY)
    before = tree()
    verified()
    assert tree() == before
    shell.eventually(lambda: not overlays())

    # Also where the files are still as the recording found them.
    write(EVERY_WAY, "../fresh/game.py")
    os.chdir("../fresh")
    lay_out()
    before = tree()
    verified("../game/game.reel")
    edit('file.write("A")', 'file.write("B")')
    assert "data/" not in diverged("../game/game.reel")
    edit('file.write("B")', 'file.write("A")')
    assert {**tree(), "game.py": None, ".": None} == {**before, "game.py": None, ".": None}


HOME_SAVES = """
    import glob, json, os
    from pathlib import Path

    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "snake")
    named = Path.home() / f"{os.environ['USER']}.sav"
    for file in folder / "save.json", Path.home() / ".snake", named:
        file.write_text(str(runs := int(file.read_text()) + 1))
        print(runs)
    print(f"Saved in {folder}", len(glob.glob(os.path.expanduser("~/*.sav"))) < 2)
    print(os.path.exists(folder / "settings.json"), sorted(os.listdir(folder)))
    (folder / "save.json" / "x").read_text()
"""


def test_a_players_reel_replays_elsewhere_and_tells_nothing_of_the_player(machine, monkeypatch):
    home = machine("player7", "Downloads/private-folder/game")
    for name in (".local/share/snake/save.json", ".snake", "player7.sav", "private-diary.txt"):
        write("41", home / name)
    record(HOME_SAVES, code=1)
    for word in ("player7", "private", str(home.parent)):
        assert word not in everything_in()
    game = Path.cwd()

    home = machine("developer")
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "elsewhere"))
    write("7", home / ".snake")
    write("{}", home / "elsewhere/snake/settings.json")
    shutil.copytree(game, ".", dirs_exist_ok=True)
    before = tree(home)
    assert verified().crash.type == "NotADirectoryError"
    assert tree(home) == before
    shutil.rmtree(home / "elsewhere")
    verified()


def test_contents_that_the_app_never_saw_and_credentials_stay_out():
    names = ["game.log", "replaced.txt", "table.txt", "token.txt", "settings.json", "login.ini"]
    for name in names:
        write(f"old {name}\n", name)
    write(f'{{"service": "{SHAPED}"}}', "settings.json")
    write("password = old-words", "login.ini")
    done = record("""
        for name in "game.log", "table.txt":
            with open(name, "a") as file:
                print(file.tell(), file.write("more"))
        open("replaced.txt", "w").close()
        print(open("table.txt").read())
        for name in "token.txt", "settings.json", "login.ini":
            text = open(name).read()
            print(len(text), open(name, "w").write(text))
    """)
    assert [data for data in first_contents().values() if not data.isdigit()] == [
        b"old table.txt\n"
    ]
    assert [line.split()[1] for line in notices(done)] == names[3:]
    verified()


def test_a_divergence_names_the_file_that_changed_and_no_other():
    for name in ("levels/1.txt", "levels/2.txt", "title.txt", "best.txt", "late.txt"):
        write("7", name)
    write("SPEED = 1", "rules_one.py")
    database = sqlite3.connect("words.db")
    database.execute("create table words (x)")
    database.close()
    record(
        """
        import importlib, os, sqlite3, msgpack, tickreel
        print(open("title.txt").read(), importlib.import_module("rules_" + "one").SPEED)
        print(sqlite3.connect("words.db").execute("select * from words").fetchall())
        print([open(f"levels/{name}").read() for name in os.listdir("levels")], os.listdir())
        print(open("best.txt").read(), open("best.txt", "w").write("8"), os.environ.get("MOOD"))
        tickreel.tick()
        print(open("late.txt").read())
        """,
    )
    assert list(first_contents()) == ["app/best.txt|work/best.txt"]
    write("new", "levels/3.txt")
    [package] = [each for each in verified().packages if each.name == "msgpack"]
    assert package.recorded == package.replayed is not None

    for name, text in [("levels/2.txt", "8"), ("rules_one.py", "SPEED = 2")]:
        before = Path(name).read_text()
        write(text, name)
        assert f"; {name}, which the program uses, has changed" in diverged()
        write(before, name)
    Path("levels/2.txt").rename("away")
    assert "; levels/*, which the program uses, has changed" in diverged()
    Path("away").rename("levels/2.txt")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOOD", "other")
        message = diverged()
    assert "no change was found" in message
    assert "not compared" not in message
    Path("title.txt").unlink()
    assert "title.txt, which the program read, is not here" in diverged()


def test_a_divergence_names_a_packages_version(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    write("SIDES = 6", packages / "dice.py")
    write("Name: dice", packages / "dice-1.0.dist-info/METADATA")
    record("import dice; print(dice.SIDES)", env={"PYTHONPATH": str(packages)})
    monkeypatch.syspath_prepend(packages)
    verified()
    write("SIDES = 20", packages / "dice.py")
    (packages / "dice-1.0.dist-info").rename(packages / "dice-2.0.dist-info")
    assert "recorded with dice 1.0 and this replay has dice 2.0" in diverged()


def test_adding_the_file_that_a_crash_lacked_mends_the_replay():
    record("import os; print(os.path.exists('best.txt')); open('sound.wav')", code=1)
    write("9", "best.txt")
    assert verified().crash.type == "FileNotFoundError"
    write("", "sound.wav")
    diverged()


def test_the_overlay_goes_when_the_replay_is_killed():
    record("""
        import os, time
        open("save.txt", "w").close()
        while os.environ.get("STUCK"):
            pass
    """)
    process = shell.start("verify", "game.reel", "--program", "game.py", env={"STUCK": "1"})
    shell.eventually(overlays)
    process.kill()
    shell.finish(process)
    shell.eventually(lambda: not overlays())


def test_stored_names_neither_leave_the_overlay_nor_supply_source(tmp_path):
    write("VALUE = 1", "rules.py")
    write("VALUE = 1", "level.dat")
    with zipfile.ZipFile("mods.zip", "w") as archive:
        archive.writestr("mod.py", "VALUE = 1")
    with zipfile.ZipFile(other := tmp_path / "other.zip", "w") as archive:
        archive.writestr("mod.py", "VALUE = 2")
    record("""
        import os, runpy, sys, rules
        sys.path.append("mods.zip")
        print(rules.VALUE, __import__("mod").VALUE, runpy.run_path("level.dat")["VALUE"])
        print(os.listdir("."))
        exec(open("rules.py").read())
        print(VALUE)
    """)
    planted = [f"{start}/planted" for start in (tmp_path, "app/../..", f"root{tmp_path}", "..")]
    names = [*planted, "app/rules.py", "app/..", "app", "app/\0", "", "|", "size of app/x"]
    plant({**dict.fromkeys(names, b"VALUE = 2"), "app/game.py": None, "home": None, "up1": b"x"})
    plant({"app/mods.zip": other.read_bytes(), "app/level.dat": b"VALUE = 2"})
    before = tree(tmp_path / "homes")
    verified()
    assert tree(tmp_path / "homes") == before
    assert not (tmp_path / "planted").exists()


class _Calls:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


PICKLES = """
    import collections, dataclasses, datetime, enum, os, pickle, sys

    class Mood(enum.Enum):
        CALM = 1

    @dataclasses.dataclass
    class Hero:
        things: list

    def wipe():
        pass

    hero = Hero([Mood.CALM, {1}, datetime.date(2020, 1, 2), collections.deque([1])])
    try:
        print(pickle.load(open("save.bin", "rb")), eval(open("best.txt").read()))
    except Exception:
        print("a new game")
    pickle.dump(hero, open("save.bin", "wb"))
    open("best.txt", "w").write(str({"best": -1}))
"""


def test_a_stored_save_cannot_run_code():
    write(PICKLES)
    python("game.py")
    assert "Hero(" in record().stdout
    verified()
    sound = Path("game.reel").read_bytes()
    name = next(name for name in first_contents() if "save.bin" in name)
    for contents, words in [
        ({name: pickle.dumps(_Calls(os.getpid, ()))}, "unpickles 'posix.getpid'"),
        ({name: pickle.dumps(_Calls(getattr, (1, "real")))}, "unpickles 'builtins.getattr'"),
        ({name: b"c__main__\nwipe\n)R."}, "unpickles '__main__.wipe'"),
        ({name: b"\x80\x04c__main__\nos.getpid\n)R."}, "unpickles '__main__.os.getpid'"),
        ({name.replace("save.bin", "best.txt"): b"os.getpid()"}, "gives code to eval"),
    ]:
        Path("game.reel").write_bytes(sound)
        plant(contents)
        report = verify()
        assert (report.verdict, words in report.message) == ("unsupported", True), report.message


def test_a_library_does_not_run_a_stored_file():
    write("1", "task.txt")
    record("import code; print(code.InteractiveInterpreter().runsource(open('task.txt').read()))")
    verified()
    plant({"app/task.txt": b"__import__('os').getpid()"})
    assert "has a library run its text" in verify().message


def test_a_typed_line_cannot_run_code():
    source = "import os\nwhile True: print(eval(input()))"
    record(source, typed="(1 + 2) * 3\nos.getuid()\n", code=1)
    report = verify()
    assert (report.verdict, report.ticks_checked) == ("unsupported", 2)


def test_pygames_own_writes_go_to_the_overlay(machine):
    record(
        """
        import os, threading, pygame
        folder = pygame.system.get_pref_path("studio", "snake")
        print(folder, os.listdir(folder))
        arguments = pygame.Surface((3, 2)), folder + "shot.png"
        thread = threading.Thread(target=pygame.image.save, args=arguments)
        thread.start()
        thread.join()
        print(pygame.image.load(folder + "shot.png").get_size())
        """,
        bot=True,
    )
    game, home = Path.cwd(), machine("developer")
    before = tree(home)
    verified(game / "game.reel", game / "game.py")
    assert tree(home) == before


def test_capture_replays_saves_that_were_used_before_it():
    write("3", "starts.txt")
    write("10", "best.txt")
    write("""
        from pathlib import Path
        best = int(Path("best.txt").read_text())
        starts = Path("starts.txt")
        starts.write_text(str(int(starts.read_text()) + 1))
        Path("early.txt").write_text("written before the capture")
        import tickreel
        with tickreel.capture("game.reel"):
            print(best, starts.read_text())
            starts.write_text("0")
            Path("best.txt").write_text(str(best + 1))
    """)
    assert python("game.py").stdout == "10 4\n"
    Path("early.txt").unlink()
    before = tree()
    verified()
    assert tree() == before


@pytest.mark.skipif(
    sys.platform != "linux" or ctypes.CDLL(None).syscall(444, None, 0, 1) < 2,
    reason="it takes Linux with Landlock",
)
def test_compiled_code_cannot_write_a_file_in_replay():
    record("""
        import ctypes
        libc = ctypes.CDLL(None)
        libc.remove(b"old.dat")
        print("saved" if libc.creat(b"save.dat", 0o600) >= 0 else "refused")
    """)
    write("later progress", "save.dat")
    write("still wanted", "old.dat")
    before = tree()
    diverged()
    assert tree() == before


def test_a_bot_changes_no_file_and_opens_no_page(monkeypatch):
    monkeypatch.setenv("BROWSER", "touch opened %s")
    write("10", "best.txt")
    write("one", "slot.sav")
    with contextlib.closing(sqlite3.connect("scores.db")) as scores, scores:
        scores.execute("create table score as select 1")
    write("""
        import os, sqlite3, webbrowser
        from pathlib import Path
        best = Path("best.txt")
        best.write_text(str(int(best.read_text()) + 1))
        os.rename("slot.sav", "slot.old")
        Path("shots").mkdir()
        Path("shots/1.txt").write_text("new")
        with sqlite3.connect("scores.db") as scores:
            scores.execute("insert into score select 2")
            print(scores.execute("select count(*) from score").fetchone())
        print(best.read_text(), Path("slot.old").read_text(), sorted(os.listdir()))
        print(webbrowser.open("page"))
    """)
    before = tree()
    done = record(bot=True)
    assert done.stdout.startswith("(2,)\n11 one [")
    assert "'shots'" in done.stdout
    assert {name: data for name, data in tree().items() if ".reel" not in str(name)} == before
    for name in ("best.txt", "slot.sav", "scores.db"):
        Path(name).unlink()
    verified()


def test_replay_writes_nothing_through_the_copy_function_of_windows(monkeypatch):
    """The stand-in, like `_winapi.CopyFile2`, opens its files where Python cannot see it."""
    stand_in = """
        import ctypes, sys, types

        def CopyFile2(source, target, flags):
            libc = ctypes.CDLL(None)
            data = ctypes.create_string_buffer(100)
            size = libc.read(libc.open(source.encode(), 0), data, 100)
            libc.write(libc.creat(target.encode(), 0o644), data, size)

        sys.modules["_winapi"] = types.ModuleType("_winapi")
        sys.modules["_winapi"].CopyFile2 = CopyFile2
    """
    write(stand_in, "../startup/sitecustomize.py")
    monkeypatch.setenv("PYTHONPATH", str(Path("../startup").resolve()), prepend=os.pathsep)
    write("first", "save.txt")
    record("import _winapi; _winapi.CopyFile2('save.txt', 'old.txt', 0); print(*open('old.txt'))")
    write("later", "old.txt")
    verified()
    assert Path("old.txt").read_text() == "later"


@pytest.mark.parametrize("more", [0, 1])
def test_the_recording_says_when_it_keeps_no_more_missing_or_moved_files(more):
    for number in range(3 + more):
        write("x", f"old/{number}.txt")
    source = f"""
        import os
        from tickreel.outside.files import saves
        saves._MOST_MOVED = 3
        print(sum(os.path.exists(f"level{{number}}.txt") for number in range(256 + {more})))
        os.rename("old", "new")
    """
    said = "".join(notices(record(source)))
    assert (said.count("over 256 files that"), said.count("folder of over 3 files")) == (more, more)
