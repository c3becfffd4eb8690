"""Turns what an app prints and what was typed into lines of plain text."""

import re

from msgspec import Struct

from tickreel.messages import Message
from tickreel.outside.readings import Input
from tickreel.sim.credentials import Credentials

MOST_LINES = 500_000
MOST_LETTERS = 32_000_000
_LONGEST_LINE = 20_000
# Colours and moves of the cursor; titles and links; other escapes.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_UNPRINTABLE = re.compile("[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class TranscriptLine(Struct, array_like=True):
    """A line that `tick` began to print. What was `typed` at its end is the next tick's input."""

    tick: int
    text: str
    typed: str | None


class TranscriptPart(Message):
    """Further lines. If the transcript `is_full`, none will follow."""

    lines: list[TranscriptLine]
    is_full: bool


class TranscriptLog:
    """The lines that have not been sent yet."""

    def __init__(self) -> None:
        self._lines: list[TranscriptLine] = []
        self._credentials = Credentials()
        self._lines_left, self._letters_left = MOST_LINES, MOST_LETTERS
        self._is_full = False
        # The line that has not ended yet, and the tick that began it.
        self._open: list[str] = []
        self._open_tick = 0

    def add(self, tick: int, inputs: list[Input], output: str) -> None:
        if self._is_full:
            return
        for each in inputs:
            if isinstance(typed := each.get("line"), str):
                self._open_tick = tick - 1
                self.end_line(typed)
        if not output:
            return
        if output[0] == "\r" or (self._open and self._open[-1][-1] == "\r"):
            self.end_line()  # a progress bar gets a line for each tick
            output = output.removeprefix("\r\n")
        if not self._open:
            self._open_tick = tick
        ended, newline, rest = output.rpartition("\n")
        if newline:
            first, *others = self._plain("".join([*self._open, ended])).split("\n")
            self._keep(self._open_tick, first)
            for text in others:
                self._keep(tick, text)
            self._open, self._open_tick = [], tick
        if rest:
            self._open.append(rest)

    def end_line(self, typed: str | None = None) -> None:
        if self._open or typed is not None:
            shown = typed and _as_shown(self._plain(typed).replace("\n", " "))
            self._keep(self._open_tick, self._plain("".join(self._open)), shown)
            self._open = []

    def take(self) -> TranscriptPart | None:
        lines, self._lines = self._lines, []
        return TranscriptPart(lines, self._is_full) if lines else None

    def _plain(self, text: str) -> str:
        """Colours go first, since one could stand within a credential."""
        text = _ESCAPE.sub("", text)
        if "\b" in text:
            text = _after_backspaces(text)
        return self._credentials.blank(_UNPRINTABLE.sub("", text))

    def _keep(self, tick: int, text: str, typed: str | None = None) -> None:
        if not self._is_full:
            self._lines.append(line := TranscriptLine(tick, _as_shown(text), typed))
            self._lines_left -= 1
            self._letters_left -= len(line.text) + len(typed or "")
            self._is_full = min(self._lines_left, self._letters_left) <= 0


def _as_shown(line: str) -> str:
    """What follows a carriage return takes the place of what came before."""
    line = line.rstrip("\r").rpartition("\r")[2].expandtabs()
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"


def _after_backspaces(text: str) -> str:
    kept: list[str] = []
    for letter in text:
        if letter != "\b":
            kept.append(letter)
        elif kept and kept[-1] != "\n":
            kept.pop()
    return "".join(kept)
