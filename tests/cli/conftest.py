import shutil
from contextlib import suppress
from pathlib import Path

import dice
import pytest

import tickreel


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with dice.py in it."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(dice.__file__, tmp_path)
    return tmp_path


@pytest.fixture
def write():
    def write_file(name, text=""):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")

    return write_file


@pytest.fixture
def record(monkeypatch):
    """Records 20 ticks of dice, with the given config."""

    def record_reel(name, program=dice.Dice, *, abandon=False, **config):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with monkeypatch.context() as patch, suppress(KeyError):
            patch.setattr(dice, "is_recording", True)
            executors = {"double": lambda number: 2 * number}
            with tickreel.record(program, name, config=config, seed=5, executors=executors) as run:
                for _ in range(20):
                    run.step([1])
                    run.wait()
                run.stop_recording(abandon=abandon)
        return Path(name)

    return record_reel


@pytest.fixture
def damage():
    def damage_reel(reel):
        data = bytearray(reel.read_bytes())
        data[-10] ^= 1
        reel.write_bytes(data)
        return reel

    return damage_reel
