"""A run that holds a credential stores none, and its reel verifies without it."""

import logging
from contextlib import suppress

import pytest
from fake_keys import SHAPED, SHAPELESS, VARIABLE

import tickreel
from tickreel.live.executors import MAX_ERROR_LENGTH
from tickreel.reel import frames
from tickreel.reel.reader import ReelFile


class Client:
    """Copies its key everywhere."""

    jobs = (tickreel.Job("ask"),)

    def __init__(self, key="", door="brass key"):
        self.state = {"key": key, "door": door, "heard": []}

    def step(self, tick):
        if "crash" in tick.inputs:
            raise OSError(self.state["key"])
        self.state["heard"] += [*tick.inputs, *(each.value or each.error for each in tick.results)]
        tick.request("ask", {"header": f"Key {self.state['key']}"})

    def snapshot(self):
        return self.state

    def restore(self, state):
        self.state = state


class Tracked(Client):
    def changes(self):
        return {("heard",): self.state["heard"]}


def unpacked(path):
    with ReelFile(path) as reel:
        heads = reel.heads(frames.PREAMBLE_SIZE)
        return b"".join(frames.unpack(head, reel.stored_bytes(head)) for head in heads)


def play(run, *inputs):
    for _ in range(3):
        run.step(inputs)
        run.wait()


@pytest.mark.parametrize("program", [Client, Tracked])
@pytest.mark.parametrize("key", [SHAPED, SHAPELESS], ids=["shape", "variable"])
def test_the_live_run_has_the_key_and_the_reel_verifies_without_it(program, key, reel, monkeypatch):
    monkeypatch.setenv(VARIABLE, SHAPELESS)
    options = {"executors": {"ask": lambda request: request["header"]}, "detail": "full"}
    with tickreel.record(program, reel, config={"key": key, "door": "gold key"}, **options) as run:
        play(run, key)
        assert run.sim.state["heard"][:3] == [key, key, f"Key {key}"]
        with suppress(OSError):
            run.step(["crash"])
    monkeypatch.delenv(VARIABLE)
    assert b"fake" not in unpacked(reel)
    assert b"gold key" in unpacked(reel)
    assert tickreel.verify(reel, programs=[program]).verdict == "verified"

    class Changed(program):
        name = program.__name__

        def __init__(self, key, door):
            super().__init__(key[:-1], door)

    assert tickreel.verify(reel, programs=[Changed]).verdict == "diverged"


def test_a_reconfigured_run_keeps_its_keys_and_stores_neither(reel):
    asked = []
    with tickreel.Run(Client, config={"key": SHAPED}, executors={"ask": asked.append}) as run:
        play(run)
        run.reconfigure({"key": SHAPED + "2"})
        run.start_recording(reel)
        play(run)
    assert asked == [{"header": f"Key {SHAPED}"}] * 6  # it is the restored state's
    assert b"fake" not in unpacked(reel)
    assert tickreel.verify(reel, programs=[Client]).verdict == "verified"


def test_a_program_that_computes_with_its_key_is_told_why_it_diverges(reel):
    class Slicer(Client):
        def __init__(self, key):
            super().__init__(key[-4:])

    with tickreel.record(Slicer, reel, config={"key": SHAPED}, executors={"ask": str}) as run:
        play(run)
    report = tickreel.verify(reel, programs=[Slicer])
    assert report.verdict == "diverged"
    assert "stand-in for a credential" in report.message


def test_an_executors_error_is_blanked_before_it_is_cut_and_in_the_log(reel, monkeypatch, caplog):
    def ask(_):
        raise OSError("." * (MAX_ERROR_LENGTH - 22) + SHAPELESS)

    monkeypatch.setenv(VARIABLE, SHAPELESS)
    with (
        caplog.at_level(logging.INFO),
        tickreel.record(Client, reel, executors={"ask": ask}) as run,
    ):
        play(run)
    assert run.sim.state["heard"][0].endswith("..[blanked]")
    assert b"fake" not in unpacked(reel)
    assert "[blanked]" in caplog.text
    assert SHAPELESS not in caplog.text
    assert tickreel.verify(reel, programs=[Client]).verdict == "verified"
