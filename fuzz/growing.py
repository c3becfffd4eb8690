"""Reels that are followed as they are written. The last verdict is that of a fresh verification."""

import itertools
import zlib
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

import forgery

import tickreel
from fuzz.reels import PROGRAMS, class_seeds, mutate_reel
from fuzz.target import Target
from tickreel.backend.following import follow_and_film
from tickreel.live.pacing import PacedScheduler
from tickreel.programs.classes import described
from tickreel.reel import growing
from tickreel.reel.locks import open_locked


def _seeds(scratch: Path) -> list[bytes]:
    """Also reels that are still open, which end in a tail."""
    seeds, path = class_seeds(scratch), scratch / "open.reel"
    for program in PROGRAMS:
        options: dict[str, Any] = {"executors": {"double": abs}, "scheduler": PacedScheduler()}
        with tickreel.record(program, path, replace=True, checkpoint_every=4, **options) as run:
            for tick in range(7):
                run.step([tick])
            seeds.append(path.read_bytes())
    return seeds


def _mutate(data: bytes, chance: Random) -> bytes | None:
    changed = mutate_reel(data, chance) if chance.random() < 0.8 else data
    is_cut = changed and chance.random() < 0.2
    return changed[: chance.randrange(len(changed))] if is_cut and changed else changed


def _check(data: bytes, scratch: Path) -> None:
    path, chance = scratch / "input.reel", Random(zlib.crc32(data))
    opening = min(len(data), len(forgery.PREAMBLE) + chance.choice([600, 1000, 2000]))
    cuts = sorted(chance.randint(opening, len(data)) for _ in range(4))
    pieces = (data[start:end] for start, end in itertools.pairwise([opening, *cuts, len(data)]))
    path.write_bytes(data[:opening])

    def write_more(seconds: float) -> None:
        if (piece := next(pieces, None)) is None:
            recorder.close()
        else:
            recorder.write(piece)

    with (
        open_locked(path, "a") as recorder,
        mock.patch.object(growing, "sleep", write_more),
        described(PROGRAMS) as programs,
    ):
        followed = follow_and_film(path, programs, lambda *_: None)
    if followed is not None and recorder.closed and next(pieces, None) is None:
        fresh = tickreel.verify(path, programs=PROGRAMS)
        found, wanted = ((each.verdict, each.ticks_checked) for each in (followed[0], fresh))
        assert found[0] == wanted[0], f"followed, it is {found}, and fresh {wanted}"


GROWING = Target(_seeds, _mutate, _check)
