"""Help, mistakes, and whatever stands in for a terminal."""

import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import typer
from dice import Dice
from manual import pages_in, text_of
from shell import GAME, finish, refusal, run, start, without_privileges

import tickreel
from tickreel.cli import make_app

COMMANDS = typer.main.get_command(make_app()).commands
MANUAL = "".join(map(text_of, pages_in("guides", "reference", "room", "charts")))


def test_the_version_is_the_librarys():
    command = [sys.executable, "-m", "tickreel", "--version"]
    assert subprocess.check_output(command, text=True) == f"tickreel {tickreel.__version__}\n"


def test_help_lists_the_commands():
    text = run("--help").stdout
    assert re.findall(r"^  (\w[\w-]+)  ", text, re.MULTILINE) == list(COMMANDS)
    assert "Record and replay:\n  run  " in text
    assert "The built-in room:\n  record  " in text
    assert "..." not in text.partition("Options:")[2]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["verify", "a.reel", "dice.py"], "write --program dice.py."),
        (["studio", "a.reel", "dice.py:Dice"], "write --program dice.py:Dice."),
        (["export", "dice.py"], "write --program dice.py."),
        (["run", "a.reel"], "`tickreel studio`"),
        (["record", "dice.py"], "`tickreel run dice.py`"),
    ],
)
def test_a_file_in_the_wrong_place_is_pointed_to_the_right_one(words, advice):
    assert advice in refusal(run(*words))


def words_of(command):
    return " ".join(run(command, "--help").stdout.split())


def test_help_names_arguments_and_defaults_in_plain_words():
    words = words_of("verify")
    assert words.startswith("Usage: tickreel verify [OPTIONS] REEL_OR_DIR... ")
    assert "Arguments: REEL_OR_DIR Reels, series or folders. Options:" in words
    assert "--seed N Another seed gives another run. The default is 0." in words_of("record")


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_parse(name):
    done = run(name, "--help")
    examples = done.stdout.partition("Examples:\n")[2].splitlines()
    assert done.returncode == 0
    assert len(examples) >= 2
    assert not re.search(r"[<>{}]|\[\[", done.stdout)
    for example in examples + re.findall(rf"^tickreel {name}\b.*", MANUAL, re.MULTILINE):
        words = shlex.split(example, comments=True)
        assert words[:2] == ["tickreel", name]
        COMMANDS[name].make_context(name, words[2:])


def test_the_manual_has_every_option():
    options = {flag for command in COMMANDS.values() for one in command.params for flag in one.opts}
    flags = [flag for flag in options if flag.startswith("-")]
    assert [flag for flag in flags if f"`{flag}" not in MANUAL] == []


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("verify good.reel --program gone.py:Dice", "Cannot load gone.py. There is no such"),
        ("verify good.reel --program dice.py:Dise", "has no class Dise; write dice.py:Dice."),
        ("verify good.reel --program dice.py:Path", "Path is not a program"),
        ("verify good.reel --program :Dice", "Name the program's file"),
        ("verify good.reel --report out.txt", "end it in .json, .html or .xml"),
        ("verify good.reel --report gone/out.json", "There is no folder gone."),
        ("verify good.reel --report locked/out.json", "no permission to write locked/out.json"),
        ("verify good.reel --report link.json", "link.json exists"),
        ("info gone.reel", "There is no such file"),
        ("info locked", "This is a folder"),
        ("state good.reel", "'Dice' is not installed"),
        ("state good.reel --program dice:Dice --tick 21", "it goes from 0 to 20"),
        ("record curier -o new.reel", "one of: garden, lantern, sentinel, passage, courier"),
        ("record courier -o locked", "locked is a folder"),
        ("record courier -o pipe --replace", "pipe is a pipe or device"),
        ("record courier -o new.reel --bots 65", "room for 1 to 64"),
        ("site good.reel", "good.reel is a file"),
        ("site locked/public", "locked/public: Permission denied."),
        ("site public --with gone.whl", "There is no wheel gone.whl."),
        ("site public --data good.reel", "not in the folder of a --program"),
        ("studio gone.reel", "gone.reel does not exist."),
    ],
)
def test_a_mistake_gives_one_message_and_writes_nothing(record, folder, command, message):
    record("good.reel")
    Path("locked").mkdir(mode=0o555)
    Path("link.json").symlink_to("elsewhere.json")
    os.mkfifo("pipe")
    Path("__pycache__").touch()  # a file in its place keeps Python from writing bytecode
    before = set(folder.rglob("*"))
    options = {"preexec_fn": without_privileges} if "locked" in command else {}
    assert message in refusal(run(*command.split(), **options))
    assert set(folder.rglob("*")) == before


def test_an_error_in_a_program_shows_only_its_own_lines(record, write):
    write("broken.py", "import dice\ndice.Dise\n")
    done = run("verify", record("good.reel"), "--program", "broken.py:Game")
    assert (done.returncode, done.stderr.splitlines()[0]) == (2, "Error: Cannot load broken.py:")
    assert re.findall(r'File "(.*)"', done.stderr) == ["broken.py"]


@pytest.mark.parametrize("command", ["verify", "verify --json", "state"])
def test_a_reader_that_has_gone_ends_the_command_quietly(record, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(*command.split(), record("good.reel"), *GAME, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_closed_streams_leave_the_exit_code(record):
    reel = record("chatty.reel", trouble="chatter")
    assert run("verify", reel, *GAME, preexec_fn=lambda: os.closerange(0, 3)).returncode == 0


def test_a_full_disk_gives_one_message(record):
    with Path("/dev/full").open("w") as full:
        done = run("info", record("good.reel"), "--json", stdout=full)
    assert refusal(done) == "No space left on device."


def test_a_reel_cannot_steer_the_terminal(record):
    text = "\x1b[2J\x9b\r\u202e[red]\nforged"
    record(f"all/{text}.reel", trouble="rewrite", key=text, word=text)
    record("all/crash.reel", crash=True, word=text)
    stranger = record("all/stranger.reel", type("Dice", (Dice,), {"name": text, "revision": text}))
    for done in (run("verify", "all", *GAME, "--details"), run("info", stranger)):
        assert r"\x1b[2J\x9b\r\u202e[red]\nforged" in done.stdout
        assert done.stdout.replace("\n", "").isprintable()
        assert "\nforged" not in done.stdout


def test_a_terminal_gets_a_progress_bar_and_its_cursor_back(record):
    near, far = pty.openpty()
    process = start(
        "verify", record("good.reel"), *GAME, "--json", stderr=far, env={"TERM": "xterm"}
    )
    os.close(far)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while chunk := os.read(near, 4096):
            shown += chunk
    os.close(near)
    assert finish(process).stdout.startswith('{"format": 1')
    assert re.search(rb"Verifying.*100%", shown)
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")


def test_a_log_in_colour_gets_no_progress_bar():
    env = {"FORCE_COLOR": "1", "TERM": "xterm"}
    done = run("record", "courier", "-o", "town.reel", "--ticks", 5, env=env)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_long_text_is_shown_where_it_differs(record, write):
    source = Path("dice.py").read_text()
    write("new.py", source.replace("self.key: self.total", "'tale': 'la ' * 900 + 'bear'"))
    old = type("Dice", (Dice,), {"snapshot": lambda self: {"tale": "la " * 900 + "wolf"}})
    lines = run("verify", record("a.reel", old), "--program", "new.py:Dice").stdout.splitlines()
    assert f"    recorded  …' {'la ' * 13}wolf'" in lines
    assert f"    replayed  …' {'la ' * 13}bear'" in lines
