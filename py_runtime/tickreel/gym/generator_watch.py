"""Notices which random generators a call draws from, and whether replay would know their states."""

import ctypes
import random
from operator import attrgetter
from typing import Any

from tickreel.programs.environments.generators import (
    find_slots,
    is_generator,
    read_state,
    write_state,
)

_TWISTER_BYTES, _END_BYTES = 624 * 4, 64
_SPARE_NORMAL = attrgetter("gauss_next")


def _views_of(instance: object) -> list[memoryview]:
    """Live views of a generator's fields, which are only ever compared.

    Asking the two global generators for their states around each call would cost five times as
    much as a step of CartPole. Of a Mersenne Twister the two ends are enough: its position is at
    one of them, and all of its key changes at once.
    """
    start, end = object.__basicsize__, type(instance).__basicsize__
    fields = (ctypes.c_char * (end - start)).from_address(id(instance) + start)
    view = memoryview(fields).cast("B")
    return [view[:_END_BYTES], view[-_END_BYTES:]] if len(view) > _TWISTER_BYTES else [view]


class _Watched:
    """One generator, under all its names. `state` is the one that it had at `seen`."""

    def __init__(self, generator: Any) -> None:
        self.generator = generator
        self.names: list[str] = []
        self.is_shared = False
        self._bits = getattr(generator, "_bit_generator", None)  # kept, as its memory is viewed
        self.views = _views_of(generator) + ([] if self._bits is None else _views_of(self._bits))
        self.seen: object = None
        self.state: dict[str, Any] = {}
        self.in_replay: object = None

    def look(self) -> object:
        return b"".join(self.views), getattr(self.generator, "gauss_next", None)


class GeneratorWatch:
    """The watch over one environment's generators, and the process's global ones.

    A state is stored for a call that draws from it, unless replay has that state already. Each
    episode stores anew, so that replay can begin with any of them.
    """

    def __init__(self, layers: list[Any]) -> None:
        self._layers = layers
        self._watched: list[_Watched] = []
        self._keys: dict[str, bytes] = {}
        self._views: list[Any] = []
        self._with_gauss: list[Any] = []
        self.find()

    def find(self) -> None:
        self._slots = find_slots(self._layers)
        self._holders = [slot.holder for slot in self._slots.values()]
        self._holder_keys = [slot.key for slot in self._slots.values()]
        self._held: list[Any] = []
        self._seen: object = None

    def forget(self) -> None:
        self._keys.clear()
        for watched in self._watched:
            watched.in_replay = None

    def before_call(self) -> None:
        if self._look() == self._seen:
            return
        self._follow_slots(by_call=False)
        self._seen = self._look()
        for watched in self._watched:
            if (now := watched.look()) != watched.seen:
                watched.seen, watched.state = now, read_state(watched.generator)

    def after_call(self) -> list[Any]:
        """The names and the earlier state of each generator that replay has to set."""
        if self._look() == self._seen:
            return []
        stored = []
        for watched in self._watched:
            if (now := watched.look()) != watched.seen:
                if watched.in_replay != watched.seen or watched.is_shared:
                    stored.append([watched.names, self._shortened(watched)])
                watched.in_replay = now
        self._follow_slots(by_call=True)
        return stored

    def _look(self) -> object:
        """At all of them at once, since most calls draw from none."""
        held = map(dict.get, self._holders, self._holder_keys)
        return b"".join(self._views), *held, *map(_SPARE_NORMAL, self._with_gauss)

    def _follow_slots(self, *, by_call: bool) -> None:
        """Replay knows a new generator that a call has made, and not one of the caller's."""
        held = [*map(dict.get, self._holders, self._holder_keys)]
        if held == self._held:
            return
        self._held = held
        earlier = {id(watched.generator): watched for watched in self._watched}
        names: dict[int, list[str]] = {}
        for name, generator in zip(self._slots, held, strict=True):
            if is_generator(generator):
                names.setdefault(id(generator), []).append(name)
                if id(generator) not in earlier:
                    earlier[id(generator)] = watched = _Watched(generator)
                    watched.in_replay = watched.look() if by_call else None
        self._watched = [earlier[key] for key in names]
        self._views = [view for watched in self._watched for view in watched.views]
        self._with_gauss = [each for each in held if isinstance(each, random.Random)]
        self._seen = None
        for watched, present in zip(self._watched, names.values(), strict=True):
            if watched.names != present and not by_call:
                watched.in_replay = None
            watched.names = present
            watched.is_shared = any(self._slots[name].is_shared for name in present)

    def _shortened(self, watched: _Watched) -> dict[str, Any]:
        state, name = watched.state, watched.names[0]
        if "key" in state and self._keys.get(name) == state["key"]:
            return {field: value for field, value in state.items() if field != "key"}
        self._keys[name] = state.get("key", b"")
        return state

    def present_states(self) -> list[tuple[_Watched, object, dict[str, Any]]]:
        """For `rewind`."""
        return [
            (each, now, each.state if now == each.seen else read_state(each.generator))
            for each in self._watched
            for now in [each.look()]
        ]

    def rewind(self, states: list[tuple[_Watched, object, dict[str, Any]]]) -> None:
        """Takes back what was drawn since `present_states`."""
        for watched, then, state in states:
            if watched.look() != then:
                write_state(watched.generator, state)
