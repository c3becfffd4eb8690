"""A verification that streams its film, and makes sure that drawing has not decided its verdict."""

import math
from collections.abc import Iterable
from pathlib import Path

from tickreel.backend.filming import Filming, Forwarding, OnPlayed
from tickreel.backend.messages import Post, Progress
from tickreel.backend.outline import Outliner
from tickreel.film.filmer import PICTURE_BUDGET
from tickreel.replay.verification import observe
from tickreel.reports.report import Report
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program
from tickreel.sim.progress import listening


def verify_and_film(
    path: Path,
    programs: Iterable[Program],
    post: Post,
    *,
    any_revision: bool = False,
    every_picture: bool = False,
    on_played: OnPlayed | None = None,
) -> tuple[Report, str | None]:
    """The report, and a warning if there is one. `programs` may be iterated twice.

    The later chunks of a long reel are not drawn, unless `every_picture` is asked for. Such a
    film is kept and not awaited, so each chunk is sent only when complete.
    `on_played` may read the state on each tick of each replay, which it tells apart by the report.
    """
    budget = math.inf if every_picture else PICTURE_BUDGET
    filming = Filming(post, budget, Outliner(), on_played, may_stop_drawing=not every_picture)
    return verify_with(filming, path, programs, post, any_revision=any_revision)


def verify_with(
    filming: Filming, path: Path, programs: Iterable[Program], post: Post, *, any_revision: bool
) -> tuple[Report, str | None]:
    with listening(lambda: post(filming.progress, b"")):
        report = observe(path, programs, filming, any_revision=any_revision)
    if filming.filmer is not None:
        filming.filmer.send(complete=True)
        filming.transcript.finish()
    # The account of a failure draws on the whole file, which a follower did not have yet.
    is_provisional = filming.follows and report.verdict in ("diverged", "damaged")
    may_be_swayed = filming.draw_may_have_acted or (filming.has_looked and report.divergence)
    if not (is_provisional or may_be_swayed):
        return report, None

    def again(observer: "Filming | _Rechecking") -> Report:
        if filming.modules is not None:
            filming.modules.put_back()
        with listening(lambda: post(Progress("rechecking", observer.progress.tick), b"")):
            return observe(path, programs, observer, any_revision=any_revision)

    # Drawing must never decide a verdict, so a replay without it has the last word.
    undrawn = again(_Rechecking(filming.on_played))
    # The cause may instead be what a replay leaves behind, in a library or a closure. So the new
    # result has to come twice, and drawing is to blame only if it then brings the first one back.
    is_overruled = (
        may_be_swayed and report.divergence and _diverges_at(undrawn) != _diverges_at(report)
    )
    if is_overruled and _diverges_at(again(_Rechecking(None))) != _diverges_at(undrawn):
        return report, None
    if filming.draw_changed_state:
        return undrawn, filming.warning
    if not may_be_swayed or _course(undrawn) == _course(report):
        return undrawn if is_provisional else report, None
    if is_overruled:
        redrawn = again(Filming(lambda *_: None, 0, Outliner(), draws_until=filming.draws_until))
        if _diverges_at(redrawn) != _diverges_at(report):
            return report, None
    return undrawn, filming.warning


def _diverges_at(report: Report) -> int | None:
    return None if report.divergence is None else report.divergence.tick


def _course(report: Report) -> list[tuple[int, str]]:
    return [(stretch.last, stretch.status) for stretch in report.stretches]


class _Rechecking(Forwarding):
    """The observer of a second replay, which draws nothing."""

    progress = Progress("rechecking", 0)

    def stepped(self, engine: Engine, report: Report) -> None:
        self.progress = Progress("rechecking", engine.number)
