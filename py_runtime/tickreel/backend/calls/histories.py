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


class _Run:
    """Encoded messages that follow one another, with the end and the link of each."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.ends: list[int] = []
        self.links: list[int] = []

    def append(self, item: bytes, link: int) -> None:
        self.data += item
        self.ends.append(len(self.data))
        self.links.append(link)

    def split(self, count: int) -> "_Run":
        """Gives up all but its first `count` messages."""
        tail, size = _Run(), self.ends[count - 1]
        tail.data, tail.links = self.data[size:], self.links[count:]
        tail.ends = [end - size for end in self.ends[count:]]
        del self.data[size:], self.ends[count:], self.links[count:]
        return tail


class Histories:
    """A tree of all lists. `message_of` gives the index of an encoded message."""

    def __init__(self, message_of: Callable[[bytes], int]) -> None:
        self.links: list[tuple[int, int]] = []
        self._message_of = message_of
        self._runs: dict[tuple[int, bytes], _Run] = {}
        self._steps: dict[tuple[int, int], int] = {}
        self._tips: dict[int, int] = {}  # by their messages

    def add(self, data: bytes, start: int, length: int) -> History:
        fork, known, run, used = ROOT, 0, None, 0
        while known < length and (onward := self._runs.get((fork, encoded_item(data, start)))):
            shared = common_start(onward.data, data[start : start + len(onward.data)])
            run, used = onward, min(bisect_right(onward.ends, shared), length - known)
            fork, known, start = run.links[used - 1], known + used, start + run.ends[used - 1]
        items = list(encoded_items(data, start, length - known))
        messages, end = list(map(self._message_of, items)), start + sum(map(len, items))
        if (overlap := self._overlap(messages) if known == 0 else None) is not None:
            (fork, known), messages = overlap, messages[overlap[1] :]
        count, links = len(self.links), self._link(fork, messages)
        if items and overlap is None:
            run = self._run_after(fork, run, used, items)
            for item, link in zip(items, links, strict=True):
                run.append(item, link)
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

    def _run_after(self, fork: int, run: _Run | None, used: int, items: list[bytes]) -> _Run:
        """The longer way stays in the run, or a last message that always changes would fray it."""
        if run is None or len(run.links) - used > len(items):
            run = self._runs[fork, items[0]] = _Run()
        elif used < len(run.links):
            tail = run.split(used)
            self._runs[fork, bytes(tail.data[: tail.ends[0]])] = tail
        return run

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
