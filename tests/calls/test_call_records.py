"""Calls as a reel stores them, and what the tools make of such a reel."""

import contextlib
import json
import os
import random

import app_reels
import forgery
import msgpack
import pytest
import requests
import shell
from web_server import WebServer, doing, record

import tickreel
from tickreel.reel.calls import RequestPacker, RequestUnpacker
from tickreel.sim.calls import call_key
from tickreel.sim.values import encode

PAID = []
CALLS, ASKED, ANSWERED = 11, 0, 1


def words(chance, count):
    return " ".join(f"{chance.getrandbits(24):x}" for _ in range(count))


def chats(chance, count, keep=None):
    histories = [[{"role": "system", "content": words(chance, 40)}] for _ in range(count)]
    while True:
        history = chance.choice(histories)
        history.append({"role": chance.choice(["user", "assistant"]), "content": words(chance, 30)})
        yield {"json": {"messages": history[:1] + history[1:][-(keep or 10**6) :], "model": "m"}}


def one_prompt(chance, separator, keep=None):
    lines = []
    while True:
        lines.append(words(chance, 30))
        yield {"prompt": f"Day {len(lines)}: {separator.join(lines[-(keep or 10**6) :])} Go on."}


GROWING = {
    "interleaved chats": lambda chance: chats(chance, 5),
    "sliding windows": lambda chance: chats(chance, 3, keep=20),
    "a prompt of lines": lambda chance: one_prompt(chance, "\n"),
    "a prompt without punctuation": lambda chance: one_prompt(chance, " "),
    "a sliding prompt": lambda chance: one_prompt(chance, " ", keep=20),
}


@pytest.mark.parametrize("kind", GROWING)
def test_requests_grow_with_their_new_text(kind):
    requests, packer, unpacker = GROWING[kind](random.Random(1)), RequestPacker(), RequestUnpacker()
    sizes = []
    for _ in range(200):
        pieces = packer.pack(request := encode(next(requests)))
        assert unpacker.unpack(pieces) == request
        sizes.append(len(msgpack.packb(pieces)))
    assert sum(sizes[100:]) / 100 < 3 * 210  # each has about 210 new bytes


@pytest.mark.parametrize("seed", range(10))
def test_any_requests_come_back_as_they_were(seed, monkeypatch):
    monkeypatch.setattr("tickreel.reel.calls._WINDOW_REQUESTS", 5)
    monkeypatch.setattr("tickreel.reel.calls._WINDOW_BYTES", 4000)
    chance, packer, unpacker = random.Random(seed), RequestPacker(), RequestUnpacker()
    earlier = [b""]
    for _ in range(200):
        parts = [chance.randbytes(chance.randrange(80)), b". ", b"\n" * chance.randrange(60)]
        parts += [each[chance.randrange(len(each) + 1) :][:1500] for each in earlier[-8:]]
        earlier.append(request := b"".join(chance.choices(parts, k=chance.randrange(5))))
        assert unpacker.unpack(packer.pack(request)) == request


@tickreel.recorded
def roll(question):
    PAID.append(question)
    return os.urandom(4).hex()


@pytest.fixture(scope="module")
def forgiving(tmp_path_factory):
    """A reel, and its program, which would go on in the same way after any exception."""

    def action():
        with contextlib.suppress(Exception):
            requests.get(f"{server.url}/status/404")
        with contextlib.suppress(Exception):
            roll("Once more, with a question that is long enough to be copied.")
        with contextlib.suppress(Exception):
            requests.get(f"{server.url}/chunked")

    with WebServer() as server:
        record(action, reel := tmp_path_factory.mktemp("calls") / "sound.reel", ticks=2)
    return reel, doing(action)


def nth(events, tag, index):
    return [each for each in events if each[0] == tag][index]


def setting(tag, index, field, value):
    return lambda events: nth(events, tag, index).__setitem__(field, value)


def with_request(request):
    def change(events):
        asked = nth(events, ASKED, -1)
        asked[4], asked[6] = call_key(asked[3], request), [request]

    return change


HEAD = {"status": 404, "reason": "", "headers": [], "body": b""}
TAMPERING = {
    "another key": setting(ASKED, 0, 4, bytes(16)),
    "another name": setting(ASKED, 0, 3, "function roll"),
    "another request": setting(ASKED, 0, 6, [encode({})]),
    "another request with its key": with_request(encode({})),
    "a request that is no value": with_request(b"\xc1"),
    "a copy from nowhere": setting(ASKED, 0, 6, [[1, 0, 1]]),
    "a copy that is too long": setting(ASKED, 3, 6, [[1, 0, 2**40]]),
    "a negative tick": setting(ASKED, 0, 1, -1),
    "a late tick": setting(ANSWERED, -1, 1, 99),
    "an answer to nobody": setting(ANSWERED, 0, 2, 99),
    "no value": setting(ANSWERED, 1, 4, b"\xc1"),
    "no head": setting(ANSWERED, 0, 4, encode(7)),
    "a status of text": setting(ANSWERED, 0, 4, encode(HEAD | {"status": "404"})),
    "a header of two lines": setting(ANSWERED, 0, 4, encode(HEAD | {"headers": [["a", "\n"]]})),
    "an error without a class": setting(ANSWERED, 0, 4, encode({"error": []})),
    "a result as an error": setting(ANSWERED, 1, 3, "failed"),
    "a whole answer as a part": setting(ANSWERED, 0, 3, "part"),
    "a chunk of text": setting(ANSWERED, 3, 4, encode("one")),
    "a dropped call": lambda events: events.remove(nth(events, ASKED, -1)),
    "a dropped answer": lambda events: events.remove(nth(events, ANSWERED, 1)),
    "a doubled call": lambda events: events.insert(0, nth(events, ASKED, 0)),
    "a doubled answer": lambda events: events.append(nth(events, ANSWERED, -1)),
    "the reverse order": list.reverse,
    "nothing": list.clear,
    "an unknown event": lambda events: events.append([9, 2]),
}


def tampered(source, reel, change):
    frames = forgery.Frames.read(source)
    events = [event for [block] in frames.all(CALLS) for event in block]
    change(events)
    frames[frames.position(CALLS)] = CALLS, [events]
    others = [at for at, (kind, _) in enumerate(frames) if kind == CALLS][1:]
    forgery.Frames(each for at, each in enumerate(frames) if at not in others).write(reel)
    return reel


def test_a_reel_that_is_only_written_again_verifies(forgiving, reel):
    tampered(forgiving[0], reel, lambda events: None)
    assert tickreel.verify(reel, programs=[forgiving[1]]).verdict == "verified"


@pytest.mark.parametrize("how", TAMPERING)
def test_tampering_never_verifies(how, forgiving, reel):
    tampered(forgiving[0], reel, TAMPERING[how])
    report = tickreel.verify(reel, programs=[forgiving[1]], details=True)
    assert json.loads(report.to_json())["verdict"] in ("damaged", "diverged")


class Tripwire(Exception):
    ran = []

    def __init__(self):
        self.ran.append("init")


class Finalized(Exception):
    def __del__(self):
        Tripwire.ran.append("del")


@pytest.mark.parametrize(
    "name", ["Tripwire", "Finalized", "tickreel.Damaged", "builtins.SystemExit", "os.system"]
)
def test_a_stored_error_runs_no_code_and_gives_no_verdict(name, reel, tmp_path):
    got = []

    def action():
        try:
            roll(1)
        except Exception as error:
            got.append(error.with_traceback(None))

    attributes = {"with_traceback": 1, "__class__": 1}
    error = encode({"error": [name], "text": "", "arguments": [], "attributes": attributes})
    record(action, reel)
    tampered(
        reel,
        reel,
        lambda events: nth(events, ANSWERED, 0).__setitem__(slice(3, 5), ["failed", error]),
    )
    tickreel.verify(reel, programs=[doing(action)])
    assert not isinstance(got.pop(), tickreel.TickreelError | Finalized)
    assert Tripwire.ran == []


class Talker:
    def __init__(self):
        self.said = [roll("Hello. " * 20)]

    def step(self, tick):
        self.said.append(roll(". ".join(self.said * 4)))
        if tick.number == 6:
            raise KeyError(self.said[-1])

    def snapshot(self):
        return self.said


class RestorableTalker(Talker):
    def restore(self, state):
        self.said = state


def exported(reel):
    tickreel.export(reel, path := reel.with_suffix(".jsonl"), replace=True)
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("program", [Talker, RestorableTalker])
@pytest.mark.parametrize("end", [4, None])
def test_a_cut_and_its_export_keep_the_calls(program, end, reel, tmp_path):
    with pytest.raises(KeyError), tickreel.record(program, reel) as run:
        for _ in range(6):
            run.step()
    PAID.clear()
    tickreel.cut(reel, cut := tmp_path / "cut.reel", 2, end, programs=[program])
    report = tickreel.verify(cut, programs=[program])
    assert (report.verdict, report.crash is None) == ("verified", end is not None)
    has_lead_in = bool(forgery.Frames.read(cut).all(9))
    assert (PAID, has_lead_in) == ([], program is Talker)
    lines = [each for each in exported(cut) if each.get("tick", 0) > 2]
    said = run.sim.said[: (end or 6) + 1]
    assert [each["value"] for each in lines if each["record"] == "reply"] == said[3:]
    asked = [each["request"]["question"] for each in lines if each["record"] == "call"]
    assert asked[-1] == ". ".join(said[:-1] * 4)


ASKING = """
    import json, os, urllib.request
    from concurrent.futures import ThreadPoolExecutor
    import tickreel

    @tickreel.recorded
    def roll():
        return os.urandom(2).hex()

    def ask(text):
        headers = {"Authorization": "Bearer " + os.environ["MILL_API_KEY"]}
        request = urllib.request.Request(os.environ["MILL_URL"] + "/echo", text.encode(), headers)
        with urllib.request.urlopen(request) as got:
            return json.load(got)["body"]
"""
APP = """
    with ThreadPoolExecutor(2) as pool:
        print(list(pool.map(ask, "ab")))
    for _ in range(3):
        print(ask(roll()))
    raise KeyError(roll())
"""
CLASS = """
    KEY = os.environ["MILL_API_KEY"]

    class Asker:
        def step(self):
            self.heard = ask(roll())

    if __name__ == "__main__":
        with tickreel.record(Asker, "run.reel") as run:
            for _ in range(3):
                run.step()
"""


@pytest.mark.slow
@pytest.mark.parametrize("source", [APP, CLASS], ids=["app", "class"])
def test_the_doctor_makes_no_call_and_raises_no_alarm(source, tmp_path):
    main = app_reels.write(tmp_path / "asker.py", ASKING + source)
    with WebServer() as server:
        env = {"MILL_URL": server.url, "MILL_API_KEY": "q7Zx41LmPa9Rt5Vb2NcW8d"}
        app_reels.record(main, name="app.reel", env=env)
        reel, asked = tmp_path / ("app.reel" if source is APP else "run.reel"), len(server.requests)
        done = shell.run("doctor", reel, "--program", main, "--json")
        assert len(server.requests) == asked > 0
    assert done.returncode == 0, done.stdout + done.stderr
    [diagnosis] = shell.reports(done)
    assert (diagnosis["findings"], diagnosis["notes"]) == ([], [])
    if source is APP:
        done = shell.run("cut", reel, "--from", 3, "-o", tmp_path / "c.reel", "--program", main)
        assert done.returncode == 0, done.stderr
        done = shell.run("verify", tmp_path / "c.reel", "--program", main)
        assert (done.returncode, "KeyError" in done.stdout) == (0, True), done.stderr
