"""One player, as the room sees them: what they have asked for, and what they are yet to be sent."""

import asyncio
from typing import Any

import msgspec

from tickreel.room.host.access import TokenBucket
from tickreel.room.host.messages import TOO_SLOW, PlayerReply
from tickreel.room.host.settings import CHAT_BURST, CHATS_A_SECOND, MAX_TICKS_BEHIND
from tickreel.room.views.outfit import Outfit


def as_text(message: PlayerReply) -> str:
    return msgspec.json.encode(message).decode()


class Player:
    """One player's queues. Nothing here blocks a tick. `place` is None until the welcome."""

    def __init__(self, traveler: str, name: str | None) -> None:
        self.traveler = traveler
        self.name = name
        self.has_joined = False
        self.place: str | None = None
        self.outfit: Outfit | None = None
        self.intents: list[dict[str, Any]] = []
        self.unacknowledged = 0
        self.chat_rate = TokenBucket(CHATS_A_SECOND, CHAT_BURST)
        self._unsent: asyncio.Queue[str] = asyncio.Queue()
        self.dropped: asyncio.Future[tuple[int, str]] = asyncio.get_running_loop().create_future()
        self._ticks_behind = 0

    def send(self, message: PlayerReply | str) -> None:
        self._unsent.put_nowait(message if isinstance(message, str) else as_text(message))

    async def next_unsent(self) -> str:
        if self._unsent.empty():
            self._ticks_behind = 0
        return await self._unsent.get()

    def check_pace(self) -> None:
        """Once a tick. It counts no messages, or a burst from others would drop this player."""
        if not self._unsent.empty():
            self._ticks_behind += 1
        if self._ticks_behind > MAX_TICKS_BEHIND:
            self.drop(TOO_SLOW, "The connection is too slow.")

    def drop(self, code: int, reason: str) -> None:
        if not self.dropped.done():
            self.dropped.set_result((code, reason))

    def ask(self, intent: dict[str, Any]) -> None:
        """Of moves that follow each other within a tick, only the last has any effect."""
        if intent["kind"] != "move":
            self.unacknowledged += 1
        elif self.intents and self.intents[-1]["kind"] == "move":
            self.intents.pop()
        self.intents.append(intent)
