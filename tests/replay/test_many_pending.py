"""Checkpoints with so many pending jobs that they are hashed as a tree."""

import asyncio
import random

import forgery
import numpy
import pytest
from msgspec.structs import replace

import tickreel
from tickreel.sim.hashes import checkpoint_hash, hash_with
from tickreel.sim.jobs import Request
from tickreel.sim.pending import PendingHasher
from tickreel.sim.values import encode


class Asking:
    jobs = (tickreel.Job("think", concurrency=1),)

    def __init__(self, each_tick):
        self.each_tick, self.ticks = each_tick, 0

    def step(self, tick):
        self.ticks += 1
        asked = [tick.request("think", [tick.number, each]) for each in range(self.each_tick)]
        tick.cancel(tick.random.randrange(2, asked[-1] + 1))

    def snapshot(self):
        return self.ticks

    def restore(self, state):
        self.ticks = state


async def never(_):
    await asyncio.Event().wait()


def record(reel, each_tick, ticks):
    settings = {"config": {"each_tick": each_tick}, "executors": {"think": never}}
    with tickreel.record(Asking, reel, checkpoint_every=5, **settings) as run:
        for _ in range(ticks):
            run.step()
        run.stop_recording()


def verdict(reel):
    return tickreel.verify(reel, programs=[Asking]).verdict


def test_a_kept_tree_gives_the_hash_that_the_docs_describe():
    rng, hasher, pending, next_id = random.Random(1), PendingHasher(), {}, 1
    for turn in range(120):
        gone = rng.sample(sorted(pending), int(len(pending) * rng.choice([0, 0.02, 0.02, 0.3, 1])))
        next_id += rng.choice([0, 0, 60, 4000, 300_000])
        made = range(next_id, next_id := next_id + rng.randrange(70))
        pending = {id: each for id, each in pending.items() if id not in gone}
        pending |= {id: Request(id, "ask", "1", encode(turn), turn) for id in made}
        hasher.note([*gone, *made])
        expected = forgery.state_hash(b"1", [each.identity() for each in pending.values()], next_id)
        assert hash_with(b"1", hasher.covered(pending, next_id, 2)) == expected
        assert checkpoint_hash(b"1", [*pending.values()], next_id, 2) == expected


@pytest.mark.parametrize("count", [3, 64, 65, 200])
def test_the_hash_covers_each_identity_and_neither_labels_nor_widths(count):
    def hash_of(requests):
        return checkpoint_hash(b"1", requests, 999, 2)

    narrow, wide = (encode(numpy.array([1], kind)) for kind in ("int32", "int64"))
    *rest, last = pending = [Request(2 * id, "ask", "1", narrow, 0) for id in range(count)]
    edits = [{"id": last.id + 1}, {"job": "other"}, {"revision": "2"}, {"payload": b"1"}]
    others = [[*rest, replace(last, **edit)] for edit in edits]
    others += [rest, [*pending, last], [last, *rest], pending]
    assert len({*map(hash_of, others)}) == len(others)
    assert hash_of([*rest, replace(last, payload=wide, actor="a", tick=1)]) == hash_of(pending)


def test_format_1_lists_them_however_many_they_are():
    pending = [Request(id, "ask", "1", encode(id), 0) for id in range(100)]
    listed = encode([[each.identity() for each in pending], 100])
    assert checkpoint_hash(b"1", pending, 100, 1) == hash_with(b"1", listed)


@pytest.mark.parametrize(("is_rehashed", "expected"), [(False, "damaged"), (True, "diverged")])
def test_one_other_request_in_a_stored_state_fails(reel, is_rehashed, expected):
    record(reel, each_tick=30, ticks=20)
    assert verdict(reel) == "verified"
    with forgery.forged(reel) as frames:
        stored = frames.all(forgery.CHECKPOINT)[2]
        stored["pending"][100][3] = encode("another")
        if is_rehashed:
            parts = stored["state"], stored["pending"], stored["next_id"]
            stored["hash"] = forgery.state_hash(*parts)
    assert verdict(reel) == expected


def test_states_that_list_many_requests_are_stored_less_often(reel):
    record(reel, each_tick=100, ticks=30)
    checkpoints = forgery.Frames.read(reel).all(forgery.CHECKPOINT)
    assert [each["tick"] for each in checkpoints if each["state"]] == [5, 10, 15, 30]
    assert verdict(reel) == "verified"
    with tickreel.open(reel, programs=[Asking]) as replay:
        assert replay.state(27) == 27
