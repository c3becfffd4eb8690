"""The lists of messages in requests, as links that the calls of one conversation share.

What a request repeats of an earlier one is matched as bytes, so only its new messages are read.
"""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from tickreel.reports.chats.prompts import encoded_item, encoded_items
from tickreel.reports.text_diff import common_start

ROOT = -1


class History(NamedTuple):
    """One list. Its first `known` messages end at the link `fork`, and its bytes at `end`."""

    tip: int
    length: int
    known: int
    fork: int
    first_new: int | None
    end: int


class _Segment:
    """Encoded messages that follow one another, with the end and the link of each."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.ends: list[int] = []
        self.links: list[int] = []

    def append(self, item: bytes, link: int) -> None:
        self.data += item
        self.ends.append(len(self.data))
        self.links.append(link)

    def split(self, count: int) -> "_Segment":
        """Gives up all but its first `count` messages."""
        tail, size = _Segment(), self.ends[count - 1]
        tail.data, tail.links = self.data[size:], self.links[count:]
        tail.ends = [end - size for end in self.ends[count:]]
        del self.data[size:], self.ends[count:], self.links[count:]
        return tail


class Histories:
    """A tree of all lists. `message_of` gives the index of an encoded message."""

    def __init__(self, message_of: Callable[[bytes], int]) -> None:
        self.links: list[tuple[int, int]] = []
        self._message_of = message_of
        self._segments: dict[tuple[int, bytes], _Segment] = {}
        self._steps: dict[tuple[int, int], int] = {}
        self._tips: dict[int, int] = {}  # by their messages

    def add(self, data: bytes, start: int, length: int) -> History:
        fork, known, segment, used = ROOT, 0, None, 0
        while known < length and (onward := self._segments.get((fork, encoded_item(data, start)))):
            shared = common_start(onward.data, data[start : start + len(onward.data)])
            segment, used = onward, min(bisect_right(onward.ends, shared), length - known)
            fork, known, start = (
                segment.links[used - 1],
                known + used,
                start + segment.ends[used - 1],
            )
        items = list(encoded_items(data, start, length - known))
        messages, end = list(map(self._message_of, items)), start + sum(map(len, items))
        if (overlap := self._overlap(messages) if known == 0 else None) is not None:
            (fork, known), messages = overlap, messages[overlap[1] :]
        count, links = len(self.links), self._link(fork, messages)
        if items and overlap is None:
            segment = self._segment_after(fork, segment, used, items)
            for item, link in zip(items, links, strict=True):
                segment.append(item, link)
        # Other bytes may hold the same message, such as one that has lost its mark for a cache.
        same = sum(link < count for link in links)
        way = [fork, *links]
        return History(
            way[-1], length, known + same, way[same], next(iter(messages[same:]), None), end
        )

    def _link(self, link: int, messages: list[int]) -> list[int]:
        links = []
        for message in messages:
            step = link, message
            if (link := self._steps.setdefault(step, len(self.links))) == len(self.links):
                self.links.append(step)
            links.append(link)
        if messages:
            self._tips[messages[-1]] = link
        return links

    def _segment_after(
        self, fork: int, segment: _Segment | None, used: int, items: list[bytes]
    ) -> _Segment:
        """The longer branch keeps the segment, so an ever-changing last message cannot split it."""
        if segment is None or len(segment.links) - used > len(items):
            segment = self._segments[fork, items[0]] = _Segment()
        elif used < len(segment.links):
            tail = segment.split(used)
            self._segments[fork, bytes(tail.data[: tail.ends[0]])] = tail
        return segment

    def _overlap(self, messages: list[int]) -> tuple[int, int] | None:
        """A list that has dropped its oldest messages starts with the end of an earlier one."""
        for count in range(len(messages) - 1, 1, -1):
            tip = link = self._tips.get(messages[count - 1], ROOT)
            left = count
            while left and link != ROOT and self.links[link][1] == messages[left - 1]:
                link, left = self.links[link][0], left - 1
            if left == 0:
                return tip, count
        return None
