"""Gives a replay of a format 1 reel the hashes of today's format."""

import copy

import msgspec

from tickreel.errors import BadValue
from tickreel.sim.engine import Engine
from tickreel.sim.jobs import Answer, Job, encode_payload
from tickreel.sim.values.encoding import ENCODER


class Upgrade:
    """Its `engine` shares the program's instance with the old engine, and follows that one."""

    def __init__(self, old: Engine) -> None:
        self.engine = copy.copy(old)
        self.engine.encoder, self.engine.pending = ENCODER, dict(old.pending)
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
            new.requests.append(msgspec.structs.replace(request, payload=payload))
        known = new.pending | {request.id: request for request in new.requests}
        new.pending = {id: known[id] for id in old.pending}
        new.number, new.next_id, new.last_changes = old.number, old.next_id, old.last_changes
        new.cancels, new.marks = old.cancels, old.marks
        new.forget_state()

    def answer(self, answer: Answer) -> Answer:
        request = self.engine.pending[answer.id]
        return msgspec.structs.replace(answer, payload_hash=request.payload_hash())

    def _encode_too(self, id: int, job: Job, value: object) -> None:
        try:
            self._payloads[id] = encode_payload(job, "request", value)
        except BadValue as error:  # raised here, it would pass for the program's own crash
            self._payloads[id] = error
