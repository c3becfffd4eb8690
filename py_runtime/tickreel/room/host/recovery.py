"""The world and the state that a restarted room goes on from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from tickreel.errors import UsageError
from tickreel.live.continuing import ResumePoint
from tickreel.live.journaling import TickRecord
from tickreel.reel.frames import FORMAT
from tickreel.reel.states import load_changes
from tickreel.room import Room
from tickreel.room.behavior.tables import BehaviorState
from tickreel.room.host.holdings import holdings_in
from tickreel.room.host.schema import JournalDamaged, JournalEntry, unpack
from tickreel.room.host.store import RoomDatabase
from tickreel.room.setup import RoomSetup
from tickreel.sim.authored import content_hash
from tickreel.sim.changes import apply_changes
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.hashes import Checkpoint, checkpoint_hash
from tickreel.sim.values import decode, encode
from tickreel.sim.values.text import first_few

_MOST_NAMED = 10


def world_to_run(file: RoomSetup, store: RoomDatabase, *, replace: bool) -> RoomSetup:
    """The file's world, or a revision from the workshop, which lasts while the file is the same."""
    if (applied := store.applied()) is None:
        return file
    over, header = applied
    world = decode(Mask(encode(file.config)).reveal(unpack(header).config))["world"]
    if replace or content_hash(world) == file.revision:
        return file
    if over != file.revision:
        raise UsageError(
            "The room runs a revision from the workshop, and the world file has changed too. To "
            "keep that revision, host the earlier file and download the world in the workshop; "
            "to give it up, pass --replace."
        )
    return file.with_world(world)


def resume_point_after(tail: Sequence[JournalEntry]) -> ResumePoint | None:
    """Where the journal ended. `tail` starts with a checkpoint, and is empty for a new room.

    It follows the stored changes and runs no program, so the code may have changed meanwhile.
    """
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
        tick, checkpoint_hash(encoded, requests, next_id, FORMAT), next_id, requests, encoded
    )
    return ResumePoint(checkpoint, [answer for id, answer in answers.items() if id in pending])


def refuse_losses(
    start: ResumePoint | None, restored: Room, store: RoomDatabase, take_away: Collection[str]
) -> None:
    """Raises UsageError if the restored room lacks something that the owner has not given up."""
    if start is None or start.checkpoint.tick == 0:
        return
    assert start.checkpoint.state is not None
    stored = decode(start.checkpoint.state)
    _refuse_lost_state(stored["behaviors"], restored)
    _refuse_lost_items(stored, restored, store, take_away)


def _refuse_lost_items(
    stored: Mapping[str, Any], restored: Room, store: RoomDatabase, take_away: Collection[str]
) -> None:
    """The world's `retired` is no consent, since the workshop lists every removed item there."""
    carriers = store.names_of(stored.get("carried_off", {}).values())
    gone = [
        each
        for each in holdings_in(stored, restored.world, carriers)
        if each.item not in restored.world.items
    ]
    if any(each.item not in take_away for each in gone):
        holders = ", ".join(
            f"{item!r} from {f'the chest {holder!r}' if kind == 'chest' else holder}"
            for item, holder, kind in gone
        )
        options = " ".join(f"--take-away {each.item}" for each in gone)
        raise UsageError(
            f"It would take {holders}; undo that change, or confirm it with {options}."
        )


def _refuse_lost_state(before: Mapping[str, BehaviorState], restored: Room) -> None:
    """A behavior may lose state only if the world retires its object.

    An edit may start a behavior afresh. A restart may not, since its file could be a mistake.
    """
    after = restored.snapshot()["behaviors"]
    retired = set(restored.world.file.retired)
    lost = [
        f"{field!r} of {name!r}"
        for name, binding in sorted(before.items())
        if name not in retired
        for field in _lost_fields(binding, after.get(name))
    ]
    if lost:
        raise UsageError(
            f"It would lose the state {first_few(lost, _MOST_NAMED)}; undo that change, or "
            'list the object under "retired" to let its state go.'
        )


def _lost_fields(before: BehaviorState, after: BehaviorState | None) -> Iterator[str]:
    """False, zero and empty values are no loss."""
    kept: Mapping[str, object] = {}
    if after is not None and after["kind"] == before["kind"]:
        if after.get("version") != before.get("version"):
            return  # the module's own migration has decided
        kept = after["state"]
    yield from (
        name for name, value in before["state"].items() if value and kept.get(name) != value
    )
