"""The messages of all requests and answers, each kept once."""

import hashlib

import msgspec

from tickreel.backend.calls.views import MessageView
from tickreel.reports.chats.messages import ChatMessage, Part
from tickreel.reports.chats.shapes import LONGEST_TEXT
from tickreel.reports.text_diff import common_start
from tickreel.sim.values.text import storable

# Texts are whole until a reel has used this up, and a line each after that.
TEXT_BUDGET = 100_000_000
_SHORT_TEXT, _LONGEST_NAME = 200, 200
# A text this long may be an earlier one that has grown, as a transcript within one prompt does.
_LONG_TEXT, _OPENING = 2000, 200


def digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def short(name: str) -> str:
    return storable(name, _LONGEST_NAME)


class Texts:
    """The table of messages that the page gets."""

    def __init__(self) -> None:
        self.views: list[MessageView] = []
        self.is_cut = False
        self._left = TEXT_BUDGET
        self._indexes: dict[bytes, int] = {}
        self._long: dict[tuple[str, str, str], tuple[int, str]] = {}

    def add(self, message: ChatMessage) -> int:
        """A client may trim an answer before it sends that back, and it is still the same."""
        parts = [Part(x.kind, self._valid(x.text), short(x.label)) for x in message.parts]
        view = MessageView(short(message.role), parts, short(message.name))
        trimmed = [(x.kind, x.text.strip(), x.label) for x in parts]
        key = digest(msgspec.msgpack.encode([view.role, view.name, trimmed]))
        if (index := self._indexes.setdefault(key, len(self.views))) == len(self.views):
            if len(parts) == 1 and len(parts[0].text) > _LONG_TEXT:
                self._fold(view, index)
            view.parts = list(map(self._within_budget, view.parts))
            self.views.append(view)
        return index

    def _valid(self, text: str) -> str:
        self.is_cut |= len(text) > LONGEST_TEXT
        return storable(text, LONGEST_TEXT)

    def _within_budget(self, part: Part) -> Part:
        self._left -= len(part.text)
        if self._left >= 0 or len(part.text) <= _SHORT_TEXT:
            return part
        self.is_cut = True
        return Part(part.kind, storable(part.text, _SHORT_TEXT), part.label)

    def _fold(self, view: MessageView, index: int) -> None:
        [part] = view.parts
        key = view.role, part.label, part.text[:_OPENING]
        earlier, before = self._long.get(key, (0, ""))
        self._long[key] = index, part.text
        end = part.text.rfind("\n", 0, common_start(before, part.text))
        if end > _LONG_TEXT // 2:
            view.continues = earlier, part.text.count("\n", 0, end + 1)
            view.parts = [Part(part.kind, part.text[end + 1 :], part.label)]
