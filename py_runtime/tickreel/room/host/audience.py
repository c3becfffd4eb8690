"""The players: their intents on the way in, and all that they are told."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from tickreel.film.feed import Feed
from tickreel.room import Receipt, Room
from tickreel.room.host.access import Identities
from tickreel.room.host.journal import Journal
from tickreel.room.host.messages import FULL, REPLACED, Status, Welcome
from tickreel.room.host.player import Player, as_text
from tickreel.room.views.outfit import Ack

_TICKS_BETWEEN_OUTFITS = 3

Asked = tuple[Player | None, dict[str, Any]]


class Audience:
    """The players who are connected."""

    def __init__(self, room: Room, journal: Journal, identities: Identities) -> None:
        self.room = room
        self.identities = identities
        self.players: dict[str, Player] = {}
        self.feed = Feed()
        self._journal = journal
        # Whoever was here when the last host ended has no connection.
        self._left: list[str] = list(room.present)
        self._status = Status(paused=False, chat_recorded=False, players=0)

    def admit(self, player: Player) -> None:
        if earlier := self.players.get(player.traveler):
            earlier.drop(REPLACED, "You are playing in another tab.")
        self.players[player.traveler] = player
        player.send(self._status)

    def dismiss(self, player: Player) -> None:
        if self.players.get(player.traveler) is player:
            del self.players[player.traveler]
            self._left.append(player.traveler)

    def gather(self) -> list[Asked]:
        """The inputs of the next tick. A player's intents keep their order."""
        for player in self.players.values():
            player.check_pace()
        gone = dict.fromkeys(each for each in self._left if each not in self.players)
        present = self.room.present if gone else {}
        asked: list[Asked] = [
            (None, {"kind": "leave", "traveler": t}) for t in gone if t in present
        ]
        self._left.clear()
        for traveler, player in self.players.items():
            if not player.has_joined:
                player.has_joined = True
                asked.append((player, {"kind": "join", "traveler": traveler, "name": player.name}))
            if player.intents:
                asked += [(player, intent) for intent in player.intents]
                player.intents.clear()
        return asked

    def answer(self, asked: Sequence[Asked], receipts: Sequence[Receipt]) -> None:
        for (player, intent), receipt in zip(asked, receipts, strict=True):
            if player is None or intent["kind"] == "move":
                continue
            if intent["kind"] != "join":
                self._journal.once_durable(partial(_acknowledge, player, intent["seq"], receipt))
                player.outfit = None
            elif receipt.accepted:
                self._journal.once_durable(partial(self._welcome, player))
            else:
                player.drop(FULL, f"You cannot join: {receipt.text}.")

    def show(self, tick: int) -> None:
        """Each place's frame is encoded once, for all who are there."""
        if not self.players:
            return
        frames = {
            place: as_text(each) for place, each in self.feed.film_tick(self.room, tick).items()
        }
        for number, player in enumerate(self.players.values()):
            if player.place is None:
                continue
            place = self.room.whereabouts(player.traveler)[0]
            if place != player.place:
                player.place, player.outfit = place, None
                player.send(self.feed.whole(place))
            elif place in frames:
                player.send(frames[place])
            if player.outfit is None or (tick + number) % _TICKS_BETWEEN_OUTFITS == 0:
                outfit = self.room.outfit(player.traveler)
                if outfit != player.outfit:
                    player.outfit = outfit
                    player.send(outfit)

    def announce(self, *, paused: bool, chat_recorded: bool) -> None:
        status = Status(paused, chat_recorded, len(self.players))
        if status != self._status:
            self._status = status
            self.tell_all(as_text(status))

    def tell_all(self, text: str) -> None:
        for player in self.players.values():
            player.send(text)

    def _welcome(self, player: Player) -> None:
        traveler = player.traveler
        if self.players.get(traveler) is not player:
            return
        player.name, player.place = self.room.present[traveler], ""
        token, seq = self.identities.token_of(traveler), self.room.outfit(traveler).seq
        player.send(Welcome(traveler, player.name, token, self.room.world.file.name, seq))


def _acknowledge(player: Player, seq: int, receipt: Receipt) -> None:
    player.unacknowledged -= 1
    player.send(Ack(seq, *receipt))
