"""An edit may start a behavior afresh. A restart may not, since its file could be a mistake."""

from collections.abc import Iterator, Mapping

from tickreel.errors import UsageError
from tickreel.live.continuing import ResumePoint
from tickreel.room import Room
from tickreel.room.behavior.tables import BehaviorState
from tickreel.sim.values import decode

_MOST_NAMED = 10


def refuse_losses(start: ResumePoint | None, restored: Room) -> None:
    """Raises UsageError if a behavior has lost state, unless the world retires its object."""
    if start is None or start.checkpoint.tick == 0:
        return
    assert start.checkpoint.state is not None
    before, after = decode(start.checkpoint.state)["behaviors"], restored.snapshot()["behaviors"]
    retired = set(restored.world.file.retired)
    lost = [
        f"{field!r} of {name!r}"
        for name, binding in sorted(before.items())
        if name not in retired
        for field in _lost_fields(binding, after.get(name))
    ]
    if lost:
        more = f" and {len(lost) - _MOST_NAMED:,} more" if len(lost) > _MOST_NAMED else ""
        raise UsageError(
            f"It would lose the state {', '.join(lost[:_MOST_NAMED])}{more}; undo that change, or "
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
