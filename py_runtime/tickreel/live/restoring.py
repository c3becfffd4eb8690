"""Checks a restored instance against the running one, before anything relies on `restore`."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from tickreel.errors import UsageError
from tickreel.live.settings import RunSettings
from tickreel.outside.calls.live import LiveCalls
from tickreel.outside.calls.replayed import ReplayedCalls
from tickreel.outside.guard import Guard
from tickreel.programs.attributes import differing_attributes
from tickreel.programs.shared_state import SharedState
from tickreel.sim.changes import Steps
from tickreel.sim.engine import Engine
from tickreel.sim.values.paths import format_path

RECONFIGURING = "Going on with another config"
_MOST_NAMED = 3


@contextmanager
def sparing_shared_state(settings: RunSettings, attempt: str) -> Iterator[None]:
    """For a block that builds a second instance, which must leave the running one's world alone."""
    shared = SharedState(settings.program)
    yield
    if names := shared.changed():
        shared.put_back()
        raise UsageError(
            f"{attempt} needs a new instance, and building one changes "
            f"{', '.join(names[:_MOST_NAMED])}. Keep that in the instance, or in snapshot() and "
            "restore(). If no later tick depends on it, list it in its class's `unchecked`."
        )


def require_complete_restore(running: Engine, settings: RunSettings, attempt: str) -> None:
    """Raises UsageError unless a new instance that is restored from `running` is just like it."""
    with sparing_shared_state(settings, attempt):
        restored = _new_instance(running, settings)
    _refuse(_lost(running, restored), settings, attempt)
    if restored.hash() != running.hash():
        raise UsageError(
            f"{attempt} needs restore(), and {settings.program.name} gives another snapshot "
            "after it; have restore() take back all that snapshot() returns."
        )


def require_carried_over(running: Engine, settings: RunSettings, successor: Engine) -> None:
    """For a successor with another config or class, which may differ on purpose.

    What it lacks is lost only if an instance with the old `settings` cannot get it back either.
    """
    if differing := set(_lost(running, successor)):
        unrestored = _lost(running, _new_instance(running, settings))
        lost = (steps for steps in unrestored if _lies_within(steps, differing))
        _refuse(lost, settings, RECONFIGURING)


def _new_instance(running: Engine, settings: RunSettings) -> Engine:
    program, config, seed, rate, *_ = settings
    guard = Guard(program.definition, is_live=running.guard.is_live)
    if isinstance(calls := running.guard.calls, LiveCalls):
        guard.calls = again = LiveCalls()  # so that a constructor's calls are not paid for twice
        again.earlier.add(calls.at_start)
    elif calls is not None:
        guard.calls = replayed = ReplayedCalls(guard.stop_for)
        replayed.start_tick(running.first_calls)
    if guard.calls is not None and calls is not None:
        guard.calls.secrets = calls.secrets
    engine = Engine(
        program,
        config=config,
        seed=seed,
        rate=rate,
        encoder=running.encoder,
        mask=running.mask,
        guard=guard,
    )
    if settings.program.can_restore:
        engine.restore(running.checkpoint_to_go_on())
    return engine


def _lost(running: Engine, other: Engine) -> Iterator[Steps]:
    return differing_attributes(running.sim, other.sim, ignore=running.last_changes)


def _lies_within(steps: Steps, paths: set[Steps]) -> bool:
    return any(steps[:length] in paths for length in range(1, len(steps) + 1))


def _refuse(lost: Iterator[Steps], settings: RunSettings, attempt: str) -> None:
    if paths := list(dict.fromkeys(islice(lost, _MOST_NAMED))):
        name = next(step for step in reversed(paths[0]) if isinstance(step, str))
        raise UsageError(
            f"{attempt} needs restore(), and {settings.program.name} does not get back "
            f"{', '.join(format_path(steps, 'self') for steps in paths)}. Add that to snapshot() "
            f"and restore(). If no later tick depends on it, write unchecked = ({name!r},) in the "
            "class that has it."
        )
