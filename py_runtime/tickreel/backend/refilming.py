"""Film from a replay that gives no verdict: a chunk that the page lacks, or all of them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from tickreel.backend.inspector import Inspector
from tickreel.backend.messages import AskChunk, ChunkPaused, Post
from tickreel.film.filmer import PICTURE_BUDGET, Filmer
from tickreel.film.format import ChunkLayout
from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback
from tickreel.sim.progress import Interval

# How long a state may have to wait for a chunk that is being filmed.
_TURN_SECONDS = 0.025


class _UnfinishedChunk(NamedTuple):
    """A chunk in the making. Each of `ticks` is filmed as it is taken."""

    number: int
    filmer: Filmer
    ticks: Iterator[int]


class Refilmer:
    """The maker of film outside a verification. It compares every tick with the reel all the same.

    Like the verifier, it goes on from the next stored state after a mismatch.
    """

    def __init__(self, reel: ReelFile, inspector: Inspector, post: Post) -> None:
        self._reel = reel
        self._inspector = inspector
        self._post = post
        self._layout = ChunkLayout.of(reel)
        self._playback: Playback | None = None
        self._paused: _UnfinishedChunk | None = None

    def send_all(self) -> None:
        if (chunk := self._begin(0, math.inf, PICTURE_BUDGET)) is not None:
            for _ in chunk.ticks:
                pass

    def send_chunk(self, ask: AskChunk) -> None:
        """Films one chunk, or as much of it as the program gets through."""
        chunk, self._paused = self._paused, None
        if chunk is None or chunk.number != ask.index:
            chunk = self._begin(ask.index, self._layout.last_of(ask.index), math.inf)
        if chunk is None:
            return
        turn = Interval(_TURN_SECONDS)
        for tick in chunk.ticks:
            if ask.may_pause and chunk.filmer.has_unfinished_chunk and turn.due():
                if ask.awaited is not None and ask.awaited <= tick:
                    chunk.filmer.send(complete=False)
                self._paused = chunk
                self._post(ChunkPaused(), b"")
                return

    def _begin(self, index: int, end: float, picture_budget: float) -> _UnfinishedChunk | None:
        start = max(self._layout.first_of(index) - 1, self._layout.first_tick)
        playback = self._playback
        if playback is None or playback.tick != start or not playback.is_sound:
            playback = self._inspector.take_playback(start)
        if (engine := playback.running) is None:
            return None
        filmer = Filmer(engine, self._layout, self._post, picture_budget=picture_budget, draws=True)
        if index == 0:
            _film_tick(filmer, playback)
        return _UnfinishedChunk(index, filmer, self._film(filmer, playback, end))

    def _film(self, filmer: Filmer, playback: Playback, end: float) -> Iterator[int]:
        self._playback, tick = None, playback.tick
        while tick < min(end, self._reel.last_tick):
            if not playback.is_sound and self._inspector.restores_at(tick):
                playback = self._inspector.take_playback(tick)
            tick += 1
            if playback.running is not None:
                playback.advance()
                _film_tick(filmer, playback)
                yield tick
        filmer.send(complete=True)
        self._playback = playback  # playing on asks for the next chunk


def _film_tick(filmer: Filmer, playback: Playback) -> None:
    mismatch = None if playback.mismatch is None else playback.mismatch.tick
    if (engine := playback.running) is not None:
        filmer.follow(engine)
        filmer.film_tick(has_matched=mismatch is None, mismatch=mismatch)
    else:
        filmer.cut_short(mismatch)
