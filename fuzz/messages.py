"""A player's messages, one a line, through the host's door into a live room. No port is opened."""

import asyncio
import json
import shutil
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from fuzz.playing import action, move
from fuzz.samples import sample_worlds
from fuzz.target import Target
from fuzz.trees import as_json, mutated
from tickreel.room.host.live_room import LiveRoom
from tickreel.room.host.names import name_key, names_to_try
from tickreel.room.host.players import Arrival
from tickreel.room.host.settings import MAX_MESSAGE_BYTES, HostSettings
from tickreel.room.host.sockets import PlayerSocket
from tickreel.room.samples.garden.operator import Garden
from tickreel.room.setup import set_up

_TOKEN, _CURSOR = "$TOKEN", "$CURSOR"


class Socket:
    """The room takes a tick before each message."""

    def __init__(self, room: LiveRoom, texts: list[str]) -> None:
        self._room, self._texts = room, iter(texts)

    async def accept(self) -> None:
        pass

    async def receive(self) -> dict[str, Any]:
        _tick(self._room)
        await asyncio.sleep(0)
        if (text := next(self._texts, None)) is None:
            return {"type": "websocket.disconnect"}
        return {"type": "websocket.receive", "text": text}

    async def send_text(self, text: str) -> None:
        text.encode()

    async def close(self, code: int, reason: str) -> None:
        assert len(reason.encode()) <= 123, "the protocol has no room for this reason"


@cache
def _room(scratch: Path) -> LiveRoom:
    """All inputs share it, as players do."""
    shutil.rmtree(scratch / "host", ignore_errors=True)
    return LiveRoom(set_up(sample_worlds()[0], Garden), HostSettings(scratch / "host"))


def _tick(room: LiveRoom) -> None:
    """Nothing is committed here, so whoever was archived joins as a newcomer."""
    for player in room.connected.players.values():
        if player.arrival is None:
            name = names_to_try(player.name)[0]
            assert name_key(name), "this name has nothing that shows"
            player.arrival = Arrival(name)
    room.tick()
    for then in room.journal.cut()[1]:
        then()


def _seeds(scratch: Path) -> list[bytes]:
    world, seeds = _room(scratch).run.sim.world, []
    for seed in range(8):
        chance = Random(seed)
        messages = [{"kind": "hello", "name": "Ada", "token": _TOKEN}, move(chance)]
        messages += [action(chance, seq, [*world.objects], [*world.items]) for seq in (1, 2, 3)]
        messages += [{"kind": "say", "text": "Hello", "id": "a1"}, {"kind": "ping"}]
        if seed % 2:
            messages[0] |= {
                "name": "Zoe\u0308 \uff12",
                "earlier_tokens": ["old"],
                "chat_cursor": _CURSOR,
            }
        seeds.append(b"\n".join(map(as_json, messages)))
    return seeds


def _mutate(data: bytes, chance: Random) -> bytes | None:
    try:
        messages = mutated([json.loads(line) for line in data.splitlines()], chance)
        return b"\n".join(map(as_json, messages))
    except (ValueError, TypeError, RecursionError):
        return None


def _check(data: bytes, scratch: Path) -> None:
    room = _room(scratch)
    identities = room.connected.identities
    # A traveler who is new to the room, since an action with an old `seq` has no effect.
    token = identities.token_of(f"t-{room.run.tick // 200}")
    lines = [line[:MAX_MESSAGE_BYTES].decode(errors="replace") for line in data.splitlines()]
    cursor = next(iter(room.chat._after), "")
    texts = [line.replace(_TOKEN, token).replace(_CURSOR, cursor) for line in lines[:20]]
    socket: Any = Socket(room, texts)
    asyncio.run(PlayerSocket(room).serve(socket))


HOST = Target(_seeds, _mutate, _check)
