"""Where a room stood when its journal ended.

It follows the stored changes and runs no program, so the code may have changed meanwhile.
"""

from collections.abc import Sequence

from tickreel.live.continuing import ResumePoint
from tickreel.live.journaling import TickRecord
from tickreel.reel.states import load_changes
from tickreel.room.host.entries import JournalDamaged, unpack
from tickreel.room.host.schema import JournalEntry
from tickreel.sim.changes import apply_changes
from tickreel.sim.hashes import Checkpoint, checkpoint_hash
from tickreel.sim.values import decode, encode


def standing_after(tail: Sequence[JournalEntry]) -> ResumePoint | None:
    """`tail` starts with a checkpoint. It is empty for a new room."""
    if not tail:
        return None
    if tail[-1].position - tail[0].position != len(tail) - 1:
        raise JournalDamaged(f"an entry after {tail[0].position:,} is missing")
    start: ResumePoint = unpack(tail[0])
    assert start.checkpoint.state is not None
    state, tick = decode(start.checkpoint.state), start.checkpoint.tick
    pending = {request.id: request for request in start.checkpoint.pending}
    answers = {answer.id: answer for answer in start.waiting}
    next_id = start.checkpoint.next_id
    for entry in tail[1:]:
        record = unpack(entry)
        if entry.kind == "changes":
            state = apply_changes(state, load_changes(record))
        elif entry.kind == "answer":
            answers[record.id] = record
        elif entry.kind == "ticks":
            each: TickRecord
            for each in record:
                pending.update((request.id, request) for request in each.requests)
                for ended in (*each.delivered, *each.cancels):
                    del pending[ended]
                tick, next_id = tick + 1, next_id + len(each.requests)
    encoded, requests = encode(state), list(pending.values())
    checkpoint = Checkpoint(
        tick, checkpoint_hash(encoded, requests, next_id), next_id, requests, encoded
    )
    return ResumePoint(checkpoint, [answer for id, answer in answers.items() if id in pending])
