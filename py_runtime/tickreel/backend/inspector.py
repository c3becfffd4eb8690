"""Answers the page's questions about an open reel: a state, and an actor's panels."""

import contextlib
from typing import Any

from tickreel.backend.kept_variables import KeptVariables, Seen
from tickreel.backend.messages import AskState, StateView
from tickreel.backend.panels import panel_views
from tickreel.backend.tree import MAX_MATCHES, MAX_ROWS, matching_rows, tree_rows
from tickreel.drawing.automatic.painter import AutomaticMap
from tickreel.drawing.parts import Figure, Role
from tickreel.drawing.picture import MutationGuard, picture_of
from tickreel.drawing.scene import Scene
from tickreel.errors import Unsupported, UsageError
from tickreel.film.format import Waypoint
from tickreel.film.waypoints import checkpoint_in
from tickreel.reel.reader import ReelFile
from tickreel.reel.states import StoredStates
from tickreel.replay.playback import Playback
from tickreel.replay.seeking import RESTORE_WARNING, Seeker
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program
from tickreel.sim.values import decode
from tickreel.sim.values.labels import decode_for_reading


class Inspector:
    """The source of states and panels for one open reel.

    Without a program, it can only show the states that the reel stores.
    """

    def __init__(self, reel: ReelFile, program: Program | None) -> None:
        self._reel = reel
        self._program = program
        self._stored = StoredStates(reel)
        self._seeker: Seeker | None = None
        self._kept_variables: KeptVariables | None = None
        self._inspected = False
        # The tick of a mismatch, and whether restore is incomplete, as an unspoiled seek met them.
        self._real_doubts: set[tuple[int | None, bool]] = {(None, False)}
        self._last_states: tuple[int, bytes | None, bytes] | None = None
        self._decoded_checkpoint: tuple[int, Any] | None = None

    def state(self, ask: AskState) -> StateView:
        view = StateView(ask.tick, "none", None, [], False, ask.actor, [], None, ask.thing)
        if self._program is None:
            return self._stored_state(ask, view)

        if self._program.kind == "app":
            return self._variables(self._program, ask, view)

        before = self._before(ask.tick, ask.waypoint)
        playback = self._seek(ask.tick, via=ask.waypoint)
        view = played_state(playback, before, ask)
        if (encoded := playback.state()) is None:
            return view
        if playback.mismatch is None and self._seeker and self._seeker.restore_is_incomplete:
            view.notice = view.notice or RESTORE_WARNING
        self._last_states = ask.tick, before, encoded
        if ask.actor is not None and playback.running is not None:
            self._inspect(playback.running, "actor", ask.actor, view)
        elif ask.thing is not None and playback.running is not None:
            self._inspect(playback.running, "thing", ask.thing, view)
        return view

    def take_playback(self, tick: int) -> Playback:
        """One that goes on from `tick`. It is the caller's to draw, so no state comes from it."""
        playback = self._seek(tick, onward=True)
        self._present_seeker().forget_playback()
        self._inspected = True
        return playback

    def restores_at(self, tick: int) -> bool:
        return self._present_seeker().restores_at(tick)

    def _variables(self, app: Program, ask: AskState, view: StateView) -> StateView:
        kept = self._kept_variables = self._kept_variables or KeptVariables(self._reel, app)
        try:
            before = kept.at(ask.tick - 1) if ask.tick > self._reel.baseline.tick else None
            seen = kept.at(ask.tick)
            view.source = "variables" if seen.strays_at is None else "differs"
            view.notice = _notice_for_app(seen)
            if seen.tick > 0:
                _fill_rows(view, seen.variables, before and before.variables, ask)
        except Unsupported as error:
            view.source, view.notice = "none", f"The variables cannot be shown. {error}"
        return view

    def _before(self, tick: int, waypoint: Waypoint | None) -> bytes | None:
        """What the tick ran from, without going back for it if the last answer had it."""
        if self._last_states is not None:
            known_tick, before, state = self._last_states
            if known_tick == tick:
                return before
            if known_tick == tick - 1 and self._seeker and not self.restores_at(known_tick):
                return state
        if tick <= self._reel.baseline.tick:
            return None
        return self._seek(tick - 1, onward=True, via=waypoint).state()

    def _present_seeker(self) -> Seeker:
        assert self._program is not None
        self._seeker = self._seeker or Seeker(self._reel, self._program)
        return self._seeker

    def _seek(self, tick: int, *, onward: bool = False, via: Waypoint | None = None) -> Playback:
        seeker = self._present_seeker()
        if via is not None and seeker.gains_by(via.tick, tick):
            seeker.go_on_from(checkpoint_in(via))
        playback = seeker.seek_anyway(tick, onward=onward)
        mismatch_tick = None if playback.mismatch is None else playback.mismatch.tick
        doubt = mismatch_tick, seeker.restore_is_incomplete
        if self._inspected and doubt not in self._real_doubts:
            # `draw` or `inspect` may have changed the simulation, so ask one that has met neither.
            self._seeker, self._inspected = None, False
            return self._seek(tick, onward=onward)
        self._real_doubts.add(doubt)
        return playback

    def _inspect(self, engine: Engine, role: Role, name: str, view: StateView) -> None:
        inspect = engine.program.optional(
            engine.sim, "inspect" if role == "actor" else "inspect_thing"
        )
        if inspect is None and engine.draw is not None:
            return
        self._inspected = True
        guard = MutationGuard(engine)
        figure = _figure_of(engine, role, name)
        try:
            if engine.draw is None:
                view.panels = panel_views(AutomaticMap(engine).panels((role, name)), lambda: None)
            if inspect is not None:
                returned = engine.guard.look(inspect, name if figure is None else figure.id)
                view.panels += panel_views(returned, lambda: self._last_stored(view.tick))
        except (Exception, SystemExit) as error:
            is_away = figure is None and isinstance(error, LookupError | StopIteration)
            view.inspect_problem = None if is_away else crash_traceback(error)
        if guard.state_has_changed() or guard.attributes_have_changed():
            self._seeker, self._inspected = None, False

    def _last_stored(self, tick: int) -> tuple[int, Any] | None:
        """While the reel plays, every tick asks for the same checkpoint."""
        if (stored_tick := self._stored.stored_tick_up_to(tick)) is None:
            return None
        if self._decoded_checkpoint is None or self._decoded_checkpoint[0] != stored_tick:
            encoded = self._stored.at(stored_tick)
            self._decoded_checkpoint = None if encoded is None else (stored_tick, decode(encoded))
        return self._decoded_checkpoint

    def _stored_state(self, ask: AskState, view: StateView) -> StateView:
        if self._reel.header.kind == "app":
            view.notice = "An app's variables come from running it, so add its program."
            return view
        stored = self._stored
        before = stored.at(ask.tick - 1) if ask.tick > self._reel.baseline.tick else None
        encoded = stored.at(ask.tick)
        if encoded is None and (tick := stored.stored_tick_up_to(ask.tick)) is not None:
            view.tick, before, encoded = tick, None, stored.at(tick)
        if encoded is None:
            view.notice = "The reel stores no state at or before this tick."
            return view
        view.source = "stored"
        view.notice = (
            f"Not verified: this is the state that the reel stores for tick {view.tick:,}."
        )
        _fill_rows(view, encoded, before, ask)
        return view


def played_state(playback: Playback, before: bytes | None, ask: AskState) -> StateView:
    """The state of a playback that was run to the tick asked for. `before` is what it ran from."""
    view = StateView(ask.tick, "none", None, [], False, ask.actor, [], None, ask.thing)
    if (encoded := playback.state()) is None:
        assert playback.raised is not None
        raised = crash_type(playback.raised)
        view.notice = (
            f"The program raises {raised} at tick {playback.tick:,}, so it has no state here."
        )
        return view
    view.source = "matched" if playback.mismatch is None else "differs"
    if playback.mismatch is not None:
        view.notice = (
            "This is what the program does now. It stops matching the reel at tick "
            f"{playback.mismatch.tick:,}."
        )
    elif uncovered := _why_uncovered(playback):
        view.source, view.notice = "differs", f"Not verified. {uncovered}"
    try:
        _fill_rows(view, encoded, before, ask)
    except Unsupported as error:
        view.source, view.notice = "none", f"This state is too large to show. {error}"
    return view


def _notice_for_app(seen: Seen) -> str:
    if seen.tick == 0:
        return "The app has not started yet, so it has no variables."
    when = f"as it raises {seen.raised} at tick {seen.tick:,}" if seen.raised else "in this replay"
    if seen.strays_at is None:
        return f"The app's variables {when}. The reel holds no hash of them."
    return f"The app's variables {when}. It stops matching the reel at tick {seen.strays_at:,}."


def _why_uncovered(playback: Playback) -> str | None:
    try:
        playback.require_covered()
    except (UsageError, Unsupported) as error:
        return str(error)
    return None


def _figure_of(engine: Engine, role: Role, name: str) -> Figure | None:
    figure = None
    with contextlib.suppress(Exception, SystemExit):  # the map says that draw() raises
        for part in picture_of(engine, Scene()):
            figure = part.figures.get((role, name), figure)
    return figure


def first_state(tick: int, encoded: bytes) -> StateView:
    """A baseline that has matched, as it shows before anything is unfolded or searched for."""
    state = decode_for_reading(encoded)
    return StateView(tick, "matched", None, tree_rows(state, state, {}), False, None, [], None)


def _fill_rows(view: StateView, encoded: bytes, earlier: bytes | None, ask: AskState) -> None:
    state, before = decode_for_reading(encoded), decode_for_reading(earlier or encoded)
    if query := ask.query.strip():
        view.rows = matching_rows(state, before, query)
        view.more_rows = len(view.rows) == MAX_MATCHES
    else:
        view.rows = tree_rows(state, before, ask.shown)
        view.more_rows = len(view.rows) == MAX_ROWS
