"""The reference pages say what the code does, and their test vectors never change."""

import dataclasses
import hashlib
import json
import re

import forgery
import msgpack
import numpy
import pytest
from games import Grid, record_asks
from manual import text_of

import tickreel
from tickreel.sim.calls import call_key
from tickreel.sim.hashes import checkpoint_hash, tick_digest
from tickreel.sim.jobs import Request
from tickreel.sim.random import derive_seed
from tickreel.sim.values import decode, encode
from tickreel.sim.values.json_form import to_json_form

NAMES = {"Unit": dataclasses.make_dataclass("Unit", ["hp"]), "numpy": numpy}


def section(page, heading):
    text = re.sub(r" +\|", " |", text_of(page))  # tables are padded to line up
    return re.split(r"\n#+ ", text.split(f"# {heading}\n")[1])[0]


def code_pairs(text):
    return re.findall(r"^\| `(.+?)` \| `(.+?)` \|", text, re.MULTILINE)


def blake(data, size):
    return hashlib.blake2b(data, digest_size=size).digest()


@pytest.mark.parametrize(
    ("page", "heading", "result"),
    [
        ("reference/report.md", "Keys", tickreel.Report),
        ("reference/comparing.md", "The comparison", tickreel.Comparison),
    ],
)
def test_every_key_of_a_result_is_listed(page, heading, result):
    first_cells = re.findall(r"^\| (`.+?`) \|", section(page, heading), re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(first_cells))) == set(result.__struct_fields__)


def test_value_vectors():
    vectors = code_pairs(section("reference/encoding.md", "Test vectors"))
    assert len(vectors) == 27
    for source, expected in vectors:
        value = eval(source, NAMES)
        assert encode(value).hex(" ") == expected
        assert encode(decode(bytes.fromhex(expected))).hex(" ") == expected


def test_json_vectors():
    vectors = code_pairs(section("reference/encoding.md", "The JSON form"))
    assert len(vectors) == 8
    for source, expected in vectors:
        assert to_json_form(decode(encode(eval(source, NAMES)))) == json.loads(expected)


def test_hash_vectors():
    state, request = encode({"x": 1}), Request(1, "route", "1", encode(3), 1)
    many = [Request(id, "route", "1", encode(3), 1) for id in range(1, 66)]
    assert re.findall(r"`([0-9a-f]{8,})`", section("reference/encoding.md", "Hashes")) == [
        tick_digest(state, [], []).hex(),
        tick_digest(state, [request], []).hex(),
        checkpoint_hash(state, [], 1, 2).hex(),
        checkpoint_hash(state, [request], 2, 2).hex(),
        checkpoint_hash(state, many, 66, 2).hex(),
        request.payload_hash().hex(),
        call_key("job route", request.payload).hex(),
        f"{derive_seed(7, 1):032x}",
    ]


@pytest.mark.parametrize(
    "data", [forgery.PREAMBLE[:8], forgery.PREAMBLE[8:], forgery.frame(forgery.NOTES, b"\x90")]
)
def test_frame_vectors(data):
    assert f"`{data.hex(' ')}`" in section("reference/format.md", "Frames")


def test_another_reader_can_check_a_reels_hashes(reel):
    record_asks(reel, {1: [("ask", 21)]}, ticks=1)
    frames, data = forgery.Frames.read(reel), reel.read_bytes()
    state, identity = msgpack.packb({"results": []}), [1, "double", "1", bytes([21])]
    digest = blake(state + msgpack.packb([[identity], []]), 4)
    assert frames.first(forgery.TICKS)["digests"] == digest
    assert frames.first(forgery.ANSWER)["payload_hash"] == blake(bytes([21]), 16)
    assert frames.first(forgery.CHECKPOINT)["hash"] == forgery.state_hash(state, [identity], 2)
    seal = int.from_bytes(data[-8:], "big")
    assert data[-40:-8] == blake(data[:seal] + data[seal + 17 : -40], 32)


def test_another_reader_can_check_a_digest_of_changes(reel):
    with tickreel.record(Grid, reel) as run:
        run.step(["a", "b", "b"])
    covered = encode([("cells", "b")]) + encode([("cells", "a"), 1])
    assert forgery.Frames.read(reel).first(forgery.TICKS)["digests"] == blake(covered, 4)
