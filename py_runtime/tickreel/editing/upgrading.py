"""Gives a replay of a format 1 reel the hashes of today's format."""

import copy
from pathlib import Path

import msgspec

from tickreel.editing.recorded_jobs import hidden_answer
from tickreel.errors import BadValue, UsageError
from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback
from tickreel.reports.diff import differences
from tickreel.sim.changes import Steps, child
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.engine import Engine
from tickreel.sim.jobs import Answer, Job, Request, encode_payload
from tickreel.sim.values import decode, encode
from tickreel.sim.values.encoding import ENCODER
from tickreel.sim.values.nodes import Instance
from tickreel.sim.values.paths import format_path


class Upgrade:
    """A format 2 view of a format 1 replay.

    Its `engine` shares the program's instance with the old engine, and follows that one.
    """

    def __init__(self, old: Engine, mask: Mask) -> None:
        """`mask` hides the credentials that the old reel holds."""
        self.engine = copy.copy(old)
        self.engine.encoder, self.engine.mask = ENCODER, mask
        self.engine.set_pending(self._with(each, each.payload) for each in old.pending.values())
        self.engine.forget_state()
        self._old = old
        self._payloads: dict[int, bytes | BadValue] = {}
        old.on_request = self._encode_too

    def follow(self) -> None:
        """Call it after each tick of the old engine."""
        old, new = self._old, self.engine
        new.requests = []
        for request in old.requests:
            if isinstance(payload := self._payloads.pop(request.id), BadValue):
                raise payload
            new.requests.append(self._with(request, payload))
        if new.requests or len(new.pending) != len(old.pending):
            known = {**new.pending, **{request.id: request for request in new.requests}}
            new.set_pending(known[id] for id in old.pending)
        new.number, new.next_id = old.number, old.next_id
        new.last_changes = (
            new.mask.hide_in_changes(old.last_changes) if new.mask else old.last_changes
        )
        new.cancels, new.marks, new.episode = old.cancels, old.marks, old.episode
        new.has_effects = old.has_effects
        new.forget_state()

    def answer(self, answer: Answer) -> Answer:
        mask, payload_hash = self.engine.mask, self.engine.pending[answer.id].payload_hash()
        return msgspec.structs.replace(hidden_answer(answer, mask), payload_hash=payload_hash)

    def _with(self, request: Request, payload: bytes) -> Request:
        return msgspec.structs.replace(request, payload=self.engine.mask.hide(payload))

    def _encode_too(self, id: int, job: Job, value: object) -> None:
        try:
            self._payloads[id] = encode_payload(job, "request", value)
        except BadValue as error:  # raised here, it would pass for the program's own crash
            self._payloads[id] = error


def require_repeatable(path: Path, recorded: Engine) -> None:
    """Replays an upgraded reel, whose hashes cover what the old ones could not vouch for."""
    with ReelFile(path) as reel:
        playback = Playback(reel, recorded.program)
        while playback.running and playback.walk.upcoming:
            playback.advance()
    if playback.mismatch is not None:
        first, second = decode(recorded.state()), decode(playback.state() or encode(None))
        paths = [
            each.steps for each in differences(first, second) if _is_no_field(first, each.steps)
        ]
        name = format_path(paths[0]) if paths else "one"
        raise UsageError(
            "The old reel verifies, but a new one would not: it hashes every attribute of an "
            f"object, and {name} differs from run to run. List that "
            "in the `unchecked` of its class."
        )


def _is_no_field(state: object, steps: Steps) -> bool:
    """Whether the path leads through an attribute that a dataclass has besides its fields."""
    for step in steps:
        if isinstance(state, Instance) and step in state.shape.names[state.shape.fields :]:
            return True
        state = child(state, step)
    return False
