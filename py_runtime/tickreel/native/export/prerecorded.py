"""What this Python would tell the page about a reel, kept for a page that has no Python."""

import datetime
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from tickreel.backend.messages import (
    AskScreen,
    AskState,
    AskVerdict,
    Conclusion,
    Post,
    Progress,
    StateView,
    StudioReply,
)
from tickreel.backend.outline import Outline
from tickreel.backend.packets import DONE, message_packet
from tickreel.backend.studio import StudioBackend
from tickreel.backend.tree import MAX_ROWS
from tickreel.errors import UsageError
from tickreel.film.format import Chunk
from tickreel.film.screen import ScreenClip, ScreenEnd
from tickreel.native.packing.publishing import refusal
from tickreel.native.process import child
from tickreel.reel.reader import ReelFile
from tickreel.sim.crashes import without_source_lines
from tickreel.sim.credentials import Credentials
from tickreel.sim.program import Program
from tickreel.version import __version__

_PRIVATE = "Config", "Arguments", "Files written"
MAX_STATES = 200
MAX_STATE_BYTES = 32 * 2**20


class PrerecordedAnswers(NamedTuple):
    """The film, some states and the verdict of a reel, with a sentence on where they come from."""

    film: bytes
    screen: bytes
    states: bytes
    conclusion: Conclusion
    provenance: str


@without_source_lines()
def prerecord(
    reel: ReelFile,
    program: Program,
    check_size: Callable[[int], None],
    credentials: Credentials,
    *,
    any_revision: bool,
) -> PrerecordedAnswers:
    film = bytearray()
    last: list[StudioReply] = []
    outlines: list[Outline] = []

    def keep_film(message: StudioReply, data: bytes) -> None:
        if isinstance(message, Chunk):
            message.waypoints = []  # only a Python could use them
        elif isinstance(message, Outline):
            message.facts = [fact for fact in message.facts if fact.label not in _PRIVATE]
            outlines.append(message)
        if not isinstance(message, Progress | StateView):
            _checked_json(message, "the film or the verdict", credentials)
            film.extend(message_packet(message, data))
            last[:] = [message]
            check_size(len(film))

    backend = _backend(reel, program, keep_film, any_revision=any_revision)
    backend.answer(AskVerdict(every_picture=True))
    [conclusion] = last
    assert isinstance(conclusion, Conclusion)
    if conclusion.verdict == "interrupted":
        raise MemoryError  # within one process, nothing else interrupts a verification
    if conclusion.verdict in ("damaged", "unsupported"):
        raise UsageError(conclusion.message)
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
    states = _some_states(reel, program, conclusion, credentials, any_revision=any_revision)
    return PrerecordedAnswers(
        bytes(film) + DONE, screen, msgspec.json.encode(states), conclusion, provenance
    )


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
        backend.answer(AskScreen(first, last))
    return bytes(packets) + DONE


def _checked_json(message: StudioReply, place: str, credentials: Credentials) -> bytes:
    """The program may show a credential that the reel does not store."""
    encoded = msgspec.json.encode(message)
    for found in credentials.find(encoded.decode()):
        raise refusal(f"The replay shows {found.what} in {place}")
    return encoded


def _some_states(
    reel: ReelFile,
    program: Program,
    conclusion: Conclusion,
    credentials: Credentials,
    *,
    any_revision: bool,
) -> list[msgspec.Raw]:
    """Evenly spread, as closely as their sizes allow, with the ends and where the run diverged."""
    states: list[msgspec.Raw] = []

    def keep_state(message: StudioReply, data: bytes) -> None:
        if isinstance(message, StateView):
            place = f"the state at tick {message.tick:,}"
            states.append(msgspec.Raw(_checked_json(message, place, credentials)))

    backend = _backend(reel, program, keep_state, any_revision=any_revision)
    tick, last = reel.baseline.tick, reel.last_tick
    span = last - tick
    landmarks = [last, *filter(None, [conclusion.diverged_at])]
    while True:
        backend.answer(AskState(tick, _AllUnfolded(), "", None))
        if tick == last:
            return states
        affordable = min(MAX_STATES, max(1, MAX_STATE_BYTES // len(states[-1])))
        stride = -(-span // affordable)
        tick = min(tick + stride, *(each for each in landmarks if each > tick))


class _AllUnfolded(dict[str, int]):
    """A table of unfolded paths that has every path."""

    def get(self, path: str, default: Any = None, /) -> int:
        return MAX_ROWS
