"""The messages between the studio's page and Python. See `tickreel.messages` for the rules."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from tickreel.backend.library.messages import AskLibraryReport, AskRow, LibraryReport, LibraryRow
from tickreel.backend.outline import Outline, OutlineGrowth
from tickreel.backend.panels import AnyPanel
from tickreel.backend.tree import Row
from tickreel.film.format import Chunk, Waypoint
from tickreel.film.screen import ScreenClip, ScreenEnd, ScreenStill
from tickreel.film.transcript import TranscriptPart
from tickreel.messages import Message
from tickreel.reports.comparison import Outcome
from tickreel.reports.facts import Fact, FieldView
from tickreel.reports.reasons import Reason
from tickreel.reports.report import Status, Verdict
from tickreel.reports.takes import TakeView


class AskVerdict(Message):
    """A verification with its film, of which a long reel's is drawn only at the start."""


class AskFilm(Message):
    """The whole film, from a replay that gives no verdict."""


class AskState(Message):
    """A request for the state at a tick. `waypoint` is the film's last one before it."""

    tick: int
    shown: dict[str, int]
    query: str
    actor: str | None
    thing: str | None = None
    waypoint: Waypoint | None = None


class AskChunk(Message):
    """One chunk of film. If it `may_pause`, the answer can end early, with `ChunkPaused`.

    The chunk then comes unfinished too, provided that it has reached the tick that is `awaited`.
    """

    index: int
    may_pause: bool = False
    awaited: int | None = None


class AskScreen(Message):
    """A clip of an app's screen, from tick `first` to no further than `last`.

    One that `is_awaited` comes sooner if the app is slow, at the price of more key frames.
    One that `is_sent` in a file keeps within a budget of bytes, at the price of detail.
    """

    first: int
    last: int
    is_awaited: bool = False
    is_sent: bool = False


class AskStill(Message):
    tick: int


class AskInterrupted(Message):
    """The report of a verification whose worker was stopped."""

    message: str
    ticks_checked: int
    checkpoints_checked: int


class AskCurve(Message):
    """A value over the whole run: of an expression that the user typed, or else of a field.

    A field comes from the reel, so it is given by its row's `address` and never evaluated.
    """

    expression: str | None
    address: str | None
    as_truth: bool


class AskLastChange(Message):
    address: str
    before: int


class AskComparison(Message):
    pass


class AskConsole(Message):
    """An entry. The playhead may have moved since the last one, and be back at the same tick."""

    tick: int
    source: str
    has_moved: bool = False


class Progress(Message):
    """A sign of life. `tick` is how far the reading, checking or seeking has come."""

    phase: Literal["reading", "checking", "rechecking", "seeking"]
    tick: int
    ticks_checked: int = 0
    checkpoints_checked: int = 0


class ChunkPaused(Message):
    """Filming has made way for other questions. It goes on if the same chunk is asked for next."""


class ProgramStatus(Message):
    """The program has been found and constructed. The workshop can play on if it is `playable`.

    It comes again if a program without `draw` has something for the map only later.
    `source_hash` is as in a `Conclusion`.
    """

    draws: bool
    playable: bool = False
    source_hash: str = ""


class Download(Struct):
    json: str
    html: str


class StretchView(Struct):
    first: int
    last: int
    status: Status
    reason: Reason | None
    fields: list[FieldView]


class LiveStatus(Message):
    """How a followed reel stands. A `recorder` that is gone has left it without a seal.

    The film is there up to the tick that is `reached`. `message` explains a divergence.
    """

    recorder: Literal["running", "closed", "gone"]
    reached: int
    stretches: list[StretchView]
    message: str | None


class StartAnew(Message):
    """A followed reel has to be opened again. No conclusion follows."""


class Conclusion(Message):
    """A report as the page shows it. `other_revision` says that a namesake is installed.

    `source_hash` names the code that diverged or matched. If another Python might get further,
    `file_hash` names the reel. So it does if the run matched, but `drawing_lacks` some modules.

    An exported file shows the sentences for a recipient, who has no code and no terminal.
    """

    verdict: Verdict
    reason: Reason | None
    summary: str
    unchecked: str | None
    message: str
    recipient_message: str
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
    recipient_warning: str | None
    program_missing: bool
    other_revision: bool
    shareable: Download
    detailed: Download
    source_hash: str | None = None
    file_hash: str | None = None
    drawing_lacks: str | None = None


class SeriesView(Message):
    """The file is a series. `flaws` names what will keep it from being verified."""

    takes: list[TakeView]
    joins: str
    flaws: str
    is_damaged: bool


class TakeVerdict(Message):
    number: int
    verdict: Verdict


class StateView(Message):
    """A state as rows. `source` says whether it matched, differed, or was read from the file.

    An app that has matched shows its `variables`, which no hash covers.
    """

    tick: int
    source: Literal["matched", "variables", "differs", "stored", "none"]
    notice: str | None
    rows: list[Row]
    more_rows: bool
    actor: str | None
    panels: list[AnyPanel]
    inspect_problem: str | None
    thing: str | None = None


class CurvePart(Message):
    """More of a curve, up to tick `reached`. Its bytes hold three doubles for each change.

    They are the tick, the number (NaN for none) and the index of its text (-1 for none) among the
    `texts` of all parts. `gap` says why some ticks have neither, and `problem` why it has ended.
    The last part is `partial` unless it covers a whole run, and says where the replay `differs_at`.
    """

    reached: int
    texts: list[str]
    gap: str | None
    problem: str | None
    partial: str | None = None
    differs_at: int | None = None


class LastChange(Message):
    """The tick that last changed a field, or else the `problem` in finding one."""

    tick: int | None
    problem: str | None


class ComparisonView(Message):
    verdict: Outcome
    message: str
    recipient_message: str
    differs_at: int | None
    fields: list[FieldView]
    more_fields: bool
    facts: list[Fact]
    shareable: Download
    detailed: Download


class ConsoleOutput(Message):
    text: str
    failed: bool


StudioRequest = (
    AskVerdict
    | AskState
    | AskFilm
    | AskChunk
    | AskScreen
    | AskStill
    | AskInterrupted
    | AskCurve
    | AskLastChange
    | AskComparison
    | AskConsole
    | AskRow
    | AskLibraryReport
)
StudioReply = (
    Progress
    | Outline
    | OutlineGrowth
    | LiveStatus
    | StartAnew
    | ProgramStatus
    | Chunk
    | ChunkPaused
    | TranscriptPart
    | ScreenClip
    | ScreenEnd
    | ScreenStill
    | Conclusion
    | SeriesView
    | TakeVerdict
    | StateView
    | CurvePart
    | LastChange
    | ComparisonView
    | ConsoleOutput
    | LibraryRow
    | LibraryReport
)
Post = Callable[[StudioReply, bytes], None]
