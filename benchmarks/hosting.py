"""A host with 64 bots on loopback: the rate that it holds, and what a take adds to a tick."""

import asyncio
import contextlib
import json
import multiprocessing
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tickreel.room.host import server
from tickreel.room.host.live_room import LiveRoom
from tickreel.room.host.messages import NewTake
from tickreel.room.host.settings import RATE, HostSettings
from tickreel.samples import driver_of

BOTS, ROUNDS, TARGET = 64, 15, 1.1
TURN_TICKS = 60  # short, so that a change in the machine's load meets both kinds of turn alike


async def play(port, number):
    """Turns twice a second, acts every two seconds, chats twice a minute, and reads everything."""
    chance = random.Random(number)
    async with connect(f"ws://127.0.0.1:{port}/socket", proxy=None, max_queue=None) as socket:
        targets = []

        async def send(kind, **fields):
            await socket.send(json.dumps({"kind": kind, **fields}))

        async def read():
            with contextlib.suppress(ConnectionClosed):
                async for text in socket:
                    if text.startswith('{"kind":"hud"'):
                        targets[:] = [each["id"] for each in json.loads(text)["targets"]]

        await send("hello", name=f"Bot {number}")
        reading, seq = asyncio.create_task(read()), 0
        while not reading.done():
            await asyncio.sleep(chance.uniform(0.25, 0.75))
            await send("move", dx=chance.choice([-1, 0, 1]), dy=chance.choice([-1, 0, 1]))
            if chance.random() < 1 / 4:
                seq += 1
                await send("interact", seq=seq, target=chance.choice(targets or ["lantern"]))
            if chance.random() < 1 / 60:
                await send("say", text="Has anybody seen the moonflower?")


def run_bots(port):
    async def all_play():
        await asyncio.gather(*(play(port, number) for number in range(BOTS)))

    with contextlib.suppress(ConnectionClosed):
        asyncio.run(all_play())


class Turn(NamedTuple):
    """Seconds a tick: on the clock, of the whole process, and of its threads beside the loop's."""

    wall: float
    processor: float
    commits: float


class MeasuredRoom(LiveRoom):
    """It starts and ends takes by itself, and stops the host when it has measured enough."""

    turns = {False: [], True: []}
    players_at_end = 0

    async def play(self, stop):
        measuring = asyncio.create_task(self._measure())
        measuring.add_done_callback(lambda _: stop.set())
        await super().play(stop)
        measuring.result()

    async def _measure(self):
        while len(self.connected.players) < BOTS:
            await asyncio.sleep(0.1)
        await self._turn()  # the bots spread out, and their sprites are drawn
        for _ in range(ROUNDS):
            self.turns[False].append(await self._turn())
            self.turns[True].append(await self._turn(records=True))
        MeasuredRoom.players_at_end = len(self.connected.players)

    async def _turn(self, records=False):
        first, before = self.run.tick, clocks()
        take = self.takes.start(NewTake("Benchmark", chat=True)) if records else None
        while self.run.tick < first + TURN_TICKS:
            await asyncio.sleep(1 / RATE)
        if take is not None:
            self.takes.seal("finished")
            self.takes.remove(take)  # or its verification would load the next turn
        await self.committer.durable()
        ticks = self.run.tick - first
        return Turn(*((end - start) / ticks for start, end in zip(before, clocks(), strict=True)))


def clocks():
    return time.monotonic(), time.process_time(), time.process_time() - time.thread_time()


def main():
    def start_bots(port, key):
        context = multiprocessing.get_context("spawn")
        context.Process(target=run_bots, args=[port], daemon=True).start()

    with tempfile.TemporaryDirectory() as data, mock.patch.object(server, "LiveRoom", MeasuredRoom):
        setup = driver_of("garden").setup()
        server.host_room(setup, HostSettings(Path(data)), "127.0.0.1", 0, start_bots)

    print(f"\nThe garden with {BOTS} bots, the mean of {ROUNDS} turns of {TURN_TICKS} ticks each")
    print(f"{'':16}{'ticks a second':>16}{'ms a tick':>12}{'in commits':>12}")
    means = {}
    for records, turns in MeasuredRoom.turns.items():
        mean = means[records] = Turn(*map(statistics.mean, zip(*turns, strict=True)))
        name = "With a take" if records else "Without a take"
        print(
            f"{name:16}{1 / mean.wall:16.1f}{mean.processor * 1e3:12.2f}{mean.commits * 1e3:12.2f}"
        )
    holds = 1 / means[True].wall >= 0.99 * RATE and MeasuredRoom.players_at_end == BOTS
    ratio = means[True].processor / means[False].processor
    print(f"Target: {RATE} ticks a second, and no bot dropped. {'Met' if holds else 'MISSED'}.")
    print(f"Target: at most {TARGET} times. {ratio:.2f}, {'met' if ratio <= TARGET else 'MISSED'}.")


if __name__ == "__main__":
    main()
