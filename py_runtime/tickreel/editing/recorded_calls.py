"""A reel's calls, beside those that other code or other inputs lead to."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NoReturn

from msgspec.structs import replace

from tickreel.calls.records import FUNCTION, HTTP
from tickreel.editing.recorded_jobs import IsAlike
from tickreel.errors import OtherCall, Unanswered
from tickreel.outside.calls.events import Answered, Arrived, Asked, Event, Settings, Woke
from tickreel.outside.calls.rerun import RerunCalls, StandsFor
from tickreel.outside.calls.turns import checksum_with
from tickreel.programs.apps.program import RemoteApp
from tickreel.programs.apps.replaying import take_call_events
from tickreel.replay.calls import call_title, name_and_request, request_of
from tickreel.reports.fields import call_fields
from tickreel.reports.report import Field
from tickreel.sim.values import decode

# Where the APIs of models take a prompt beside the messages.
_PROMPTS = "system", "instructions", "systemInstruction", "system_instruction"


class RecordedCalls:
    """Pairs today's calls with a reel's, and says how each tick's differ from the recorded ones.

    `renamed` has today's name of each recorded function that has another, by the recorded name.
    `checksum` is what an app's would be, if its calls had their recorded keys.
    """

    def __init__(self, events: Sequence[Event], is_alike: IsAlike | None) -> None:
        self.renamed: dict[str, str] = {}
        self.checksum = 0
        self._events, self._is_alike = events, is_alike
        self._asked = {each.id: each for each in events if isinstance(each, Asked)}
        self._names = {each.name for each in self._asked.values()}
        self._new_ids: dict[int, int] = {}
        self._take: Callable[[], list[Event]] = list
        self._recorded: Sequence[Event] = ()
        self._happened: Sequence[Event] = ()
        self._tick, self._may_be_cut_short = 0, False
        self._has_kept_order = True

    def for_class(self, stop: Callable[[OtherCall], NoReturn]) -> RerunCalls:
        calls = RerunCalls(stop, self._events, self._pairing)
        self._take = calls.take_events
        return calls

    def give_to(self, app: RemoteApp) -> None:
        """Before it starts. The requests stay in this process."""
        if any(not isinstance(each, Settings) for each in self._events):
            events = [replace(e, request=[]) if isinstance(e, Asked) else e for e in self._events]
            app.rerun_with(events, self._pairing)
            self._take = lambda: app.ask(take_call_events)

    def end_tick(
        self, number: int, recorded: Sequence[Event], *, may_be_cut_short: bool = False
    ) -> list[Event]:
        """The tick's events, as a new reel stores them. A crash `may_be_cut_short`."""
        self._recorded, self._happened = recorded, self._take()
        self._tick, self._may_be_cut_short = number, may_be_cut_short
        self._has_kept_order &= self._order(recorded) == self._order(self._happened)
        return [self._renumbered(each) for each in self._happened]

    def left_after(self, last: int) -> list[Event]:
        """The answers that a tick which never finished has paid for, with their new ids."""
        later = [e for e in self._events if e.tick > last and not isinstance(e, Settings | Woke)]
        asked_later = {each.id for each in later if isinstance(each, Asked)}
        # After other behaviour, a call may have been used or never made.
        kept = (self._new_ids.keys() - asked_later if self._has_kept_order else set()) | (
            asked_later - self._new_ids.keys()
        )
        self._tick = last + 1
        return [self._renumbered(each) for each in later if each.id in kept]

    def fields(self) -> list[Field]:
        """How the last tick's calls differ from the recorded ones. None do if they are alike."""
        if not (self._recorded or self._happened):
            return []
        before, after = (
            {each.id: each for each in events if isinstance(each, Asked)}
            for events in (self._recorded, self._happened)
        )
        dropped = [] if self._may_be_cut_short else [before[id] for id in before if id not in after]
        added = [after[id] for id in after if id not in before]
        fields = []
        for old, new in zip_longest(dropped, added):
            title = call_title(old)
            sides = name_and_request(old), name_and_request(new)
            fields += call_fields(*sides, self._tick, title) or [
                Field(title, self._tick, "made in its turn", "made out of turn")
            ]
        old_order, new_order = self._order(self._recorded), self._order(self._happened)
        if self._may_be_cut_short:
            old_order = old_order[: len(new_order)]
        if not fields and old_order != new_order:
            fields.append(Field("the calls that get answers", self._tick, old_order, new_order))
        return fields

    def unanswered(self, error: OtherCall, tick: int, *, is_app: bool) -> Unanswered:
        recorded = None if error.recorded is None else self._asked.get(error.recorded)
        if error.request is not None:
            title = call_title(recorded)
            sides = name_and_request(recorded), (error.name, error.request)
            fields = call_fields(*sides, tick, title)
            what = f"this {_described(error.name, error.request)}"
            return Unanswered(tick, what, is_app=is_app, fields=fields)
        if recorded is None:
            return Unanswered(tick, "its calls", is_app=is_app)
        what = f"call {recorded.id:,}, a {_described(recorded.name, request_of(recorded))}"
        return Unanswered(tick, f"the rest of {what}", is_app=is_app)

    @property
    def _pairing(self) -> StandsFor | None:
        return None if self._is_alike is None else self._stands_for

    def _stands_for(self, id: int, name: str, request: bytes) -> bool:
        assert self._is_alike is not None
        recorded = self._asked[id]
        before = request_of(recorded)
        if recorded.name != name and not self._may_be_renamed(recorded.name, name):
            return False
        if name == HTTP and (_target(before) != _target(request) or _adds_prompt(before, request)):
            return False
        if before != request and not self._is_alike(name, before, request):
            return False
        if recorded.name != name:
            self.renamed[recorded.name] = name
        return True

    def _may_be_renamed(self, old: str, new: str) -> bool:
        """A function has one new name, which is no other's."""
        if old in self.renamed:
            return self.renamed[old] == new
        is_free = new not in self._names and new not in self.renamed.values()
        is_gone = all(self._asked[id].name != old for id in self._new_ids)
        return old.startswith(FUNCTION) and new.startswith(FUNCTION) and is_free and is_gone

    def _renumbered(self, event: Event) -> Event:
        if not isinstance(event, Asked | Answered | Arrived):
            return replace(event, tick=self._tick)
        if isinstance(event, Answered) and event.outcome in ("ok", "failed"):
            self.checksum = checksum_with(self.checksum, self._asked[event.id].key)
        id = self._new_ids.setdefault(event.id, len(self._new_ids) + 1)
        return replace(event, tick=self._tick, id=id)

    def _order(self, events: Sequence[Event]) -> list[int]:
        """A call's id stands once for each part of its answer."""
        return [
            each.id for each in events if isinstance(each, Answered) and each.outcome != "closed"
        ]


def _target(request: bytes) -> tuple[object, object]:
    """The method and the address."""
    value = decode(request)
    return (value.get("method"), value.get("url")) if type(value) is dict else (None, None)


def _adds_prompt(recorded: bytes, today: bytes) -> bool:
    """As a new field, it would pass for a change of shape."""

    def prompts(request: bytes) -> set[str]:
        body = value.get("json") if type(value := decode(request)) is dict else None
        return {name for name in _PROMPTS if type(body) is dict and body.get(name)}

    return bool(prompts(today) - prompts(recorded))


def _described(name: str, request: bytes) -> str:
    if name != HTTP:
        return f"call of the {name}"
    method, address = _target(request)
    return f"{method} request to {address}"
