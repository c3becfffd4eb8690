"""What the page asks, and what Python tells it. The TypeScript types are generated from these."""

import time
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from tickreel.backend.outline import Outline
from tickreel.backend.panels import AnyPanel
from tickreel.backend.tree import Row
from tickreel.film.format import Chunk, Waypoint
from tickreel.reports.comparison import Outcome
from tickreel.reports.facts import Fact, FieldView
from tickreel.reports.report import Reason, Status, Verdict
from tickreel.reports.takes import TakeView

PULSE_SECONDS = 0.15


class Tagged(Struct, tag_field="kind"):
    pass


class AskVerdict(Tagged, tag="verdict"):
    pass


class AskState(Tagged, tag="state"):
    """`waypoint` is the film's last one before `tick`."""

    tick: int
    shown: dict[str, int]
    query: str
    actor: str | None
    thing: str | None = None
    waypoint: Waypoint | None = None


class AskChunk(Tagged, tag="chunk"):
    index: int


class AskInterrupted(Tagged, tag="interrupted"):
    """The report of a verification whose worker was stopped."""

    message: str
    ticks_checked: int
    checkpoints_checked: int


class AskCurve(Tagged, tag="curve"):
    """A value over the whole run: of an expression that the user typed, or else of a field.

    A field comes from the reel, so it is given by its row's `address` and never evaluated.
    """

    expression: str | None
    address: str | None
    as_truth: bool


class AskLastChange(Tagged, tag="last-change"):
    address: str
    before: int


class AskComparison(Tagged, tag="comparison"):
    pass


class AskConsole(Tagged, tag="console"):
    tick: int
    source: str


class Progress(Tagged, tag="progress"):
    """A sign of life. `tick` is how far the reading, checking or seeking has come."""

    phase: Literal["reading", "checking", "rechecking", "seeking"]
    tick: int
    ticks_checked: int = 0
    checkpoints_checked: int = 0


class Started(Tagged, tag="started"):
    """The program has been found and constructed. The workshop can play on if it is `playable`."""

    draws: bool
    playable: bool = False


class Download(Struct):
    json: str
    html: str


class StretchView(Struct):
    first: int
    last: int
    status: Status
    reason: Reason | None
    fields: list[FieldView]


class Conclusion(Tagged, tag="conclusion"):
    """A program is missing even if `other_revision` says that a namesake is installed."""

    verdict: Verdict
    summary: str
    message: str
    ticks_checked: int
    diverged_at: int | None
    crashed_at: int | None
    error_after: int | None
    fields: list[FieldView]
    more_fields: bool
    traceback: str | None
    stretches: list[StretchView]
    checked_on: str | None
    facts: list[Fact]
    warning: str | None
    program_missing: bool
    other_revision: bool
    shareable: Download
    detailed: Download


class SeriesView(Tagged, tag="series"):
    """The file is a series. `flaws` names what will keep it from being verified."""

    takes: list[TakeView]
    joins: str
    flaws: str
    is_damaged: bool


class TakeChecked(Tagged, tag="take-checked"):
    number: int
    verdict: Verdict


class StateView(Tagged, tag="state"):
    """`source` says whether the state matched its digest, did not, or was read from the file."""

    tick: int
    source: Literal["matched", "differs", "stored", "none"]
    notice: str | None
    rows: list[Row]
    more_rows: bool
    actor: str | None
    panels: list[AnyPanel]
    inspect_problem: str | None
    thing: str | None = None


class CurvePart(Tagged, tag="curve"):
    """More of a curve, up to tick `reached`. Its bytes hold three doubles for each change.

    They are the tick, the number (NaN for none) and the index of its text (-1 for none) among the
    `texts` of all parts. `gap` says why some ticks have neither, and `problem` why it has ended.
    """

    reached: int
    texts: list[str]
    gap: str | None
    problem: str | None


class LastChange(Tagged, tag="last-change"):
    """Without a tick, `problem` says why there is none."""

    tick: int | None
    problem: str | None


class ComparisonView(Tagged, tag="comparison"):
    verdict: Outcome
    message: str
    differs_at: int | None
    fields: list[FieldView]
    more_fields: bool
    facts: list[Fact]
    shareable: Download
    detailed: Download


class ConsoleOutput(Tagged, tag="console"):
    text: str
    failed: bool


Question = (
    AskVerdict
    | AskState
    | AskChunk
    | AskInterrupted
    | AskCurve
    | AskLastChange
    | AskComparison
    | AskConsole
)
Message = (
    Progress
    | Outline
    | Started
    | Chunk
    | Conclusion
    | SeriesView
    | TakeChecked
    | StateView
    | CurvePart
    | LastChange
    | ComparisonView
    | ConsoleOutput
)
Post = Callable[[Message, bytes], None]


class Pulse:
    """Says when it is time for the next sign of life."""

    def __init__(self, seconds: float = PULSE_SECONDS) -> None:
        self._seconds = seconds
        self._next = time.monotonic() + seconds

    def due(self) -> bool:
        now = time.monotonic()
        if now < self._next:
            return False
        self._next = now + self._seconds
        return True


def heartbeat(post: Post) -> Callable[[], None]:
    """A function to call often during long work. It tells the page that Python is alive."""
    pulse = Pulse()

    def beat() -> None:
        if pulse.due():
            post(Progress("seeking", 0), b"")

    return beat
