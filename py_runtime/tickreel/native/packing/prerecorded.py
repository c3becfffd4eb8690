"""What this Python would tell the page about a reel, kept for a page that has no Python."""

import datetime
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from tickreel.backend.conclusion import conclusion as conclusion_of
from tickreel.backend.messages import (
    AskScreen,
    Conclusion,
    Post,
    Progress,
    StateView,
    StudioReply,
)
from tickreel.backend.outline import Outline
from tickreel.backend.packets import DONE, message_packet
from tickreel.backend.studio import StudioBackend
from tickreel.backend.verdict import verify_and_film
from tickreel.errors import UsageError
from tickreel.film.format import Chunk, DrawProblem
from tickreel.film.screen import ScreenClip, ScreenEnd
from tickreel.native.packing.publishing import refusal
from tickreel.native.packing.sampled_states import StateSampler, sampled_variables
from tickreel.native.process import child
from tickreel.reel.reader import ReelFile
from tickreel.reports.next_step import without_next_step
from tickreel.sim.crashes import without_source_lines
from tickreel.sim.credentials import Credentials
from tickreel.sim.program import Program
from tickreel.version import __version__

_PRIVATE = "Config", "Arguments", "Files written"
_NO_VARIABLES = "This film holds none of the app's variables; tickreel studio shows them."


class PrerecordedAnswers(NamedTuple):
    """The film, some states and the verdict of a reel, with a sentence on where they come from."""

    film: bytes
    screen: bytes
    states: bytes
    conclusion: Conclusion
    provenance: str
    draw_problem: DrawProblem | None  # the first


@without_source_lines()
def prerecord(
    reel: ReelFile,
    program: Program,
    check_size: Callable[[int], None],
    credentials: Credentials,
    *,
    any_revision: bool,
    with_variables: bool = True,
) -> PrerecordedAnswers:
    """An app's states are its variables, and reading them takes a second replay."""
    film = bytearray()
    outlines: list[Outline] = []
    problems: list[DrawProblem] = []

    def keep_film(message: StudioReply, data: bytes) -> None:
        child.beat()
        if isinstance(message, Chunk):
            message.waypoints = []  # only a Python could use them
            problems.extend(filter(None, [message.problem]))
        elif isinstance(message, Outline):
            message.facts = [fact for fact in message.facts if fact.label not in _PRIVATE]
            outlines.append(message)
        if not isinstance(message, Progress | StateView):
            _checked_json(message, "the film or the verdict", credentials)
            film.extend(message_packet(message, data))
            check_size(len(film))

    def encode_state(view: StateView) -> bytes:
        return _checked_json(view, f"the state at tick {view.tick:,}", credentials)

    sampler = None if program.kind == "app" else StateSampler(reel, encode_state)
    report, warning = verify_and_film(
        reel.path,
        [program],
        keep_film,
        any_revision=any_revision,
        every_picture=True,
        on_played=None if sampler is None else sampler.add,
    )
    if problems:
        hole = f"Drawing raises, first at tick {problems[0].tick:,}, so the film lacks pictures."
        warning = " ".join(filter(None, [warning or report.warning, hole]))
    conclusion = conclusion_of(report, warning)
    conclusion.source_hash = program.fingerprint or ""
    keep_film(conclusion, b"")
    if conclusion.verdict == "interrupted":
        raise MemoryError  # within one process, nothing else interrupts a verification
    if conclusion.verdict in ("damaged", "unsupported"):
        raise UsageError(without_next_step(report))
    today = datetime.datetime.now(datetime.UTC).date()
    provenance = (
        f"Checked on {today} by Tickreel {__version__} with {conclusion.checked_on}. This file "
        "holds the film of that check and replays nothing, so its verdict is its sender's word."
    )
    screen = b""
    if outlines[0].controls is not None:
        screen = _whole_screen(
            reel, program, lambda size: check_size(len(film) + size), any_revision=any_revision
        )
    if sampler is not None:
        states = sampler.states_of(report)
    elif with_variables:
        seconds = _seconds_of(outlines[0]) if screen else None
        states = sampled_variables(
            reel, program, conclusion.diverged_at, encode_state, filmed_seconds=seconds
        )
    else:
        view = StateView(reel.baseline.tick, "none", _NO_VARIABLES, [], False, None, [], None)
        states = [msgspec.Raw(msgspec.json.encode(view))]
    return PrerecordedAnswers(
        bytes(film) + DONE,
        screen,
        msgspec.json.encode(states),
        conclusion,
        provenance,
        next(iter(problems), None),
    )


def _seconds_of(outline: Outline) -> float:
    ends = [tick for tick, _ in outline.paces[1:]] + [outline.last_tick + 1]
    return sum((end - tick) * dt for (tick, dt), end in zip(outline.paces, ends, strict=False))


def _backend(reel: ReelFile, program: Program, keep: Post, *, any_revision: bool) -> StudioBackend:
    """A backend takes the signs of life for itself, and the parent process needs them too."""

    def post(message: StudioReply, data: bytes) -> None:
        child.beat()
        keep(message, data)

    return StudioBackend(reel.path, [program], post, any_revision=any_revision)


def _whole_screen(
    reel: ReelFile, program: Program, check_size: Callable[[int], None], *, any_revision: bool
) -> bytes:
    packets = bytearray()
    first, last = reel.baseline.tick, reel.last_tick

    def keep_clip(message: StudioReply, data: bytes) -> None:
        nonlocal first
        if isinstance(message, ScreenEnd) and message.problem is not None:
            raise UsageError(message.problem)
        if isinstance(message, ScreenClip | ScreenEnd):
            first = (message.last if isinstance(message, ScreenClip) else last) + 1
            packets.extend(message_packet(message, data))
            check_size(len(packets))

    backend = _backend(reel, program, keep_clip, any_revision=any_revision)
    while first <= last:
        backend.answer(AskScreen(first, last, is_sent=True))
    return bytes(packets) + DONE


def _checked_json(message: StudioReply, place: str, credentials: Credentials) -> bytes:
    """The program may show a credential that the reel does not store."""
    encoded = msgspec.json.encode(message)
    for found in credentials.find(encoded.decode()):
        raise refusal(f"The replay shows {found.what} in {place}")
    return encoded
