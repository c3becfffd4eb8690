"""Verifies many reels, each whole and in a process of its own."""

import contextlib
import importlib.util
import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tickreel.errors import UsageError
from tickreel.native.folders import is_broken_link, reachable_files
from tickreel.native.verify.local import LocalPool
from tickreel.native.verify.pool import Check, VerifierPool, VerifyOptions, unread
from tickreel.reel.archives import holds_reels
from tickreel.reel.series.layout import lay_out
from tickreel.reel.slices import Slice
from tickreel.reports.report import Report
from tickreel.reports.series_report import series_report

__all__ = ["VerifyOptions", "check_reels", "find_reels"]

OnProgress = Callable[[int, float], None]


def find_reels(paths: Sequence[Path]) -> list[Path]:
    """Replaces each folder with its reels and series, zipped or not. One without any is kept.

    So does a broken link, which may have led to reels. A file with several names comes once.
    """
    found = []
    for path in paths:
        within = reachable_files(path) if path.is_dir() else ()
        reels = (file for file in within if holds_reels(file) or is_broken_link(file))
        found += sorted(reels) or [path]
    names: dict[str, Path] = {}
    for file in sorted(found, key=os.path.islink):  # a file's own name wins
        names.setdefault(os.path.realpath(file), file)
    kept = set(names.values())
    return [file for file in dict.fromkeys(found) if file in kept]


def check_reels(
    paths: Sequence[Path],
    options: VerifyOptions,
    show: OnProgress,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Generator[Report, None, None]:
    """The reports, with details, in the order of `paths`. `show` gets an index and a fraction."""
    layouts = [lay_out(path) for path in paths]
    # Each take of a series is checked like a reel of its own, so workers share a series too.
    groups: list[Sequence[Path | Slice]] = [
        [path] if layout is None else layout.slices
        for path, layout in zip(paths, layouts, strict=True)
    ]
    places = [(index, place) for index, group in enumerate(groups) for place in range(len(group))]
    fractions = [[0.0] * len(group) for group in groups]

    def show_share(reel: int, fraction: float) -> None:
        index, place = places[reel]
        fractions[index][place] = fraction
        show(index, sum(fractions[index]) / len(groups[index]))

    reels = [reel for group in groups for reel in group]
    with contextlib.closing(_check_each(reels, options, show_share, is_cancelled)) as checked:
        for layout, group in zip(layouts, groups, strict=True):
            reports = list(islice(checked, len(group)))
            yield reports[0] if layout is None else series_report(layout, reports)


def _pool_for(options: VerifyOptions) -> VerifierPool[Any]:
    if options.scheduler is None:
        return LocalPool(options)
    if importlib.util.find_spec("distributed") is None:
        raise UsageError("--scheduler needs Dask; install tickreel[dask].")
    from tickreel.native.verify.cluster import ClusterPool

    return ClusterPool(options.scheduler, options)


def _check_each(
    paths: Sequence[Path | Slice],
    options: VerifyOptions,
    show: OnProgress,
    is_cancelled: Callable[[], bool],
) -> Generator[Report, None, None]:
    waiting = deque(enumerate(paths))
    running: dict[int, Check] = {}
    done: dict[int, Report] = {}
    pool = _pool_for(options)
    try:
        for wanted, wanted_path in enumerate(paths):
            while wanted not in done and not is_cancelled():
                while waiting and pool.has_room(running.values()):
                    index, path = waiting.popleft()
                    running[index] = pool.start(path)
                pool.wait(running.values())
                for index, check in list(running.items()):
                    if (report := check.poll()) is not None:
                        done[index] = report
                        running.pop(index).stop()
                    show(index, check.fraction if report is None else 1)
            if wanted in done:
                yield done.pop(wanted)
            else:
                so_far = running[wanted].report if wanted in running else unread(wanted_path)
                yield replace(so_far, message="The verification was cancelled; run it again.")
    finally:
        for check in running.values():
            check.stop()
        pool.close()
