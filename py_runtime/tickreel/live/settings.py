"""How a run is set up, and the header that says so."""

import operator
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple, get_args

from tickreel.errors import UsageError
from tickreel.outside.calls.live import LiveCalls
from tickreel.outside.guard import Guard
from tickreel.programs import runtime
from tickreel.programs.dependencies import DependencyTracker
from tickreel.reel.frames import FORMAT
from tickreel.reel.records import MAX_RATE, MIN_RATE, Detail, Header
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program
from tickreel.sim.values import encode, encode_for_storage
from tickreel.version import __version__


class RunSettings(NamedTuple):
    """All that a run is started with. `config` is encoded."""

    program: Program
    config: bytes
    seed: int
    rate: float
    checkpoint_every: int
    detail: Detail

    def start(self, earlier: Mask | None = None, calls: LiveCalls | None = None) -> Engine:
        """A live instance, whose config's credentials stay out of all that it stores."""
        build = partial(Engine, self.program, seed=self.seed, rate=self.rate)
        mask = Mask(self.config, earlier)
        hidden = mask.hide(self.config)
        # Any other program might sign in somewhere as it is built.
        if hidden != self.config and getattr(self.program.definition, "_hashes_its_config", False):
            mask.add_derived(build(config=self.config).state(), build(config=hidden).state())
        guard = Guard(self.program.definition, is_live=True)
        guard.calls = calls
        return build(config=self.config, mask=mask, guard=guard)

    def header(self, engine: Engine) -> Header:
        tracker = DependencyTracker(self.program)
        return Header(
            format=FORMAT,
            program=self.program.name,
            revision=self.program.revision,
            source=self.program.fingerprint,
            config=engine.mask.hide(self.config),
            seed=encode(self.seed),
            rate=self.rate,
            checkpoint_every=self.checkpoint_every,
            digests="changes" if engine.has_changes else "state",
            python=runtime.PYTHON,
            platform=runtime.PLATFORM,
            tickreel=__version__,
            detail=self.detail,
            dependencies=tracker.so_far(engine),
            commit=tracker.commit,
            kind=self.program.kind,
        )


def checked_settings(
    program: Program,
    config: Mapping[str, Any] | None,
    seed: int,
    rate: float,
    checkpoint_every: int,
    detail: Detail,
) -> RunSettings:
    if program.kind == "app":
        raise UsageError("An app owns its loop; record it with `tickreel run`, or with capture().")
    if config is not None and not isinstance(config, Mapping):
        raise UsageError("config must be a dict of the keyword arguments of the program's class.")
    if not hasattr(seed, "__index__"):
        raise UsageError(f"seed must be a whole number, not {seed!r}.")
    if not isinstance(rate, int | float) or not MIN_RATE <= rate <= MAX_RATE:
        raise UsageError(f"rate must be a number of ticks a second above 0, not {rate!r}.")
    if type(checkpoint_every) is not int or not 1 <= checkpoint_every < 2**53:
        raise UsageError(f"checkpoint_every must be 1 tick or more, not {checkpoint_every!r}.")
    if detail not in get_args(Detail):
        raise UsageError(f'detail must be "digests" or "full", not {detail!r}.')
    encoded, _ = encode_for_storage(dict(config or {}), "config")
    program.check_config(config or {}, encoded)
    return RunSettings(
        program, encoded, operator.index(seed), float(rate), checkpoint_every, detail
    )
