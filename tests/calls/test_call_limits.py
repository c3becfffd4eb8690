"""A call near or past a limit runs as it would alone, and its reel can still be read."""

import functools
import json

import pytest
import requests
from web_server import WebServer, doing, record, verdict

import tickreel
from tickreel.reel import calls
from tickreel.sim.values import wire

MADE = []


@tickreel.recorded
def measure(value, *others):
    MADE.append(len(value))
    return len(value)


@tickreel.recorded
def fail(length):
    raise ValueError("x" * length)


@pytest.mark.parametrize("count", [1990, 2010])
def test_a_json_body_may_have_more_values_than_a_record(count, reel, monkeypatch):
    monkeypatch.setattr(wire, "MAX_VALUES", 2000)
    with WebServer() as server:

        def action():
            return requests.post(f"{server.url}/echo", json.dumps([1] * count)).status_code

        assert record(action, reel) == 200
    assert verdict(action, reel) == "verified"


def test_a_request_that_repeats_past_what_a_reader_unpacks_is_stored_whole(reel, monkeypatch):
    monkeypatch.setattr(calls, "_FREE_BYTES", 100_000)
    monkeypatch.setattr(calls, "_MOST_GROWTH", 1100)  # a little more than zlib's best

    def action():
        return measure("x" * 300_000)

    record(action, reel, ticks=40)
    assert verdict(action, reel) == "verified"
    assert reel.stat().st_size < 30_000


def test_a_request_of_many_short_lines_leaves_few_places_to_copy_from(monkeypatch):
    monkeypatch.setattr(calls, "_MOST_KEYS", 100)
    request = "".join(f"{number}\n" for number in range(10_000)).encode()
    packer, unpacker = calls.RequestPacker(), calls.RequestUnpacker()
    assert unpacker.unpack(packer.pack(request)) == request
    assert len(packer._places) <= 201
    assert packer.pack(request + b"more") == [(1, 0, len(request)), b"more"]


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_VALUES", [1] * 80_000), ("MAX_VALUE_BYTES", "x " * 40_000)], ids=len
)
def test_arguments_past_a_limit_count_by_their_digest(limit, value, reel, tmp_path, monkeypatch):
    monkeypatch.setattr(wire, limit, 70_000)
    assert record(lambda: measure(value), reel) == 80_000
    assert verdict(lambda: measure(value), reel) == "verified"
    assert verdict(lambda: measure(value[::-1] + value[:1]), reel).startswith("diverged")

    def with_unread_part():
        return measure("a", value, lambda: 0)

    record(with_unread_part, reel)
    MADE.clear()
    record(with_unread_part, tmp_path / "again.reel", answers_from=reel)
    assert MADE == [1]


@pytest.mark.parametrize(("length", "warnings"), [(100_000, 0), (100_001, 1)])
def test_the_recording_warns_of_an_exception_that_is_cut(length, warnings, reel, caplog):
    def action():
        with pytest.raises(ValueError, match="xxx") as raised:
            fail(length)
        return len(str(raised.value))

    assert record(action, reel) == length
    assert caplog.text.count("only the first 100,000 characters of this ValueError") == warnings
    assert tickreel.verify(reel, programs=[doing(action)]).verdict == (
        "diverged" if warnings else "verified"
    )


def nested(levels, wrap):
    return functools.reduce(lambda inner, _: wrap(inner), range(levels), 0)


@pytest.mark.parametrize("levels", [98, 99, 100, 101])
def test_an_exception_keeps_its_class_however_deep_its_arguments_are(levels, reel):
    @tickreel.recorded
    def refuse():
        raise KeyError(nested(levels, lambda inner: [inner]))

    def action():
        with pytest.raises(KeyError) as raised:
            refuse()
        return str(raised.value)

    record(action, reel)
    assert verdict(action, reel) == "verified"


def test_arguments_may_be_of_any_depth(reel):
    def action():
        return measure(nested(200, lambda inner: {(1, 2): inner}))

    assert (record(action, reel), verdict(action, reel)) == (1, "verified")
