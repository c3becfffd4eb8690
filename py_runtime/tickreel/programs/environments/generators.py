"""The random generators that an environment may draw from, and their states as values."""

import contextlib
import random
import struct
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from tickreel.errors import Damaged
from tickreel.outside.random import MODULE_GENERATOR
from tickreel.programs.environments.layers import package_of

_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_KEY = struct.Struct("<624I")  # of a Mersenne Twister
_DEPTH, _FEW_ITEMS = 4, 200


class Slot(NamedTuple):
    """A place that holds a generator. A shared one belongs to the whole process."""

    holder: dict[Any, Any]
    key: Any
    is_shared: bool = False

    def get(self) -> Any:
        return self.holder.get(self.key)


def is_generator(value: object) -> bool:
    return _is_generator_class(type(value))


def _is_generator_class(kind: type) -> bool:
    numpy = sys.modules["numpy"].random
    kinds = random.Random, numpy.Generator, numpy.RandomState
    return issubclass(kind, kinds) and kind is not random.SystemRandom


def find_slots(layers: list[Any]) -> dict[str, Slot]:
    """Each by a name that it also has in another instance of the environment."""
    import numpy.random

    slots = {
        "random": Slot({"": MODULE_GENERATOR}, "", is_shared=True),
        "numpy.random": Slot(vars(numpy.random.mtrand), "_rand", is_shared=True),
    }
    search = _Search(layers)
    for index, layer in enumerate(layers):
        name = f"wrapper{index}" if index else "env"
        slots |= search.within(vars(layer), name, _DEPTH)
        names = getattr(sys.modules.get(type(layer).__module__), "__dict__", {})
        found = [key for key, value in names.items() if is_generator(value)]
        slots |= {f"{name}.module.{key}": Slot(names, key, is_shared=True) for key in found}
    slots["env._np_random"] = Slot(vars(layers[0]), "_np_random")  # it is made on first use
    named = {id(held) for slot in slots.values() if (held := slot.get()) is not None}
    return slots | {name: slot for name, slot in search.rest() if id(slot.get()) not in named}


class _Search:
    """Goes through attributes, and leaves long or uncommon collections for `rest`.

    A generator is thus named by its way through short ones, which stays the same in every instance
    however many members of a crowd also refer to it.
    """

    def __init__(self, layers: list[Any]) -> None:
        self._seen = {id(layer) for layer in layers}
        self._later: list[tuple[Any, str, int]] = []
        self._leads_on: dict[type, bool] = {}

    def within(self, items: Any, path: str, depth: int) -> Iterator[tuple[str, Slot]]:
        is_dict = isinstance(items, dict)
        kinds = set(map(type, items.values() if is_dict else items))
        if not any(map(self._may_lead_on, kinds)) and not (is_dict and "_np_random" in items):
            return  # a table of numbers is passed at once
        holder = items if is_dict else dict(enumerate(items))
        for key, value in list(holder.items()):
            if key == "_np_random" or is_generator(value):
                yield f"{path}.{key}", Slot(holder, key)
            elif depth and id(value) not in self._seen and self._may_lead_on(type(value)):
                yield from self._enter(value, f"{path}.{key}", depth - 1)

    def _enter(self, value: Any, path: str, depth: int) -> Iterator[tuple[str, Slot]]:
        self._seen.add(id(value))
        if len(inner := _items_of(value)) > _FEW_ITEMS:
            self._later.append((inner, path, depth))
        elif inner:
            yield from self.within(inner, path, depth)
        if inner is not value and (members := _members_of(value)):
            self._later.append((members, path, depth))

    def rest(self) -> Iterator[tuple[str, Slot]]:
        for place in self._later:  # which grows meanwhile
            yield from self.within(*place)

    def _may_lead_on(self, kind: type) -> bool:
        if kind not in self._leads_on:
            is_collection = issubclass(
                kind, (dict, list, tuple, deque, sys.modules["numpy"].ndarray)
            )
            self._leads_on[kind] = is_collection or _is_generator_class(kind) or _has_fields(kind)
        return self._leads_on[kind]


def _items_of(value: Any) -> Any:
    if type(value) in (dict, list, tuple):
        return value
    return vars(value) if _has_fields(type(value)) else ()


def _members_of(value: Any) -> Any:
    """Those of another collection than a plain one, read without running code of its class."""
    kind, array = type(value), sys.modules["numpy"].ndarray
    if issubclass(kind, dict):
        return dict(dict.items(value))
    if kind is array:
        return list(value.flat) if value.dtype == object else ()
    bases: tuple[Any, ...] = list, tuple, deque
    return next((list(base.__iter__(value)) for base in bases if issubclass(kind, base)), ())


def _has_fields(kind: type) -> bool:
    if issubclass(kind, type | ModuleType | FunctionType) or not kind.__dictoffset__:
        return False
    return package_of(kind) not in sys.stdlib_module_names


def read_state(generator: Any) -> dict[str, Any]:
    if isinstance(generator, random.Random):
        _, (*key, position), gauss = generator.getstate()
        state = {"key": _KEY.pack(*key), "position": position, "gauss": gauss}
        return {"class": "Random", **state}
    is_legacy = hasattr(generator, "get_state")
    state = generator.get_state(legacy=False) if is_legacy else generator.bit_generator.state
    if state["bit_generator"] == "MT19937":
        twister = state.pop("state")
        state |= {"key": twister["key"].astype("<u4").tobytes(), "position": twister["pos"]}
    return {"class": "RandomState" if is_legacy else "Generator", **state}


def write_state(generator: Any, state: dict[str, Any]) -> None:
    if isinstance(generator, random.Random):
        key = _KEY.unpack(state["key"])
        generator.setstate((3, (*key, state["position"]), state["gauss"]))
        return
    # numpy checks neither, and would read past its buffer.
    if not 0 <= state.get("position", 0) <= 624 or not 0 <= state.get("buffer_pos", 0) <= 4:
        raise Damaged("a generator's state is out of range")
    if state["bit_generator"] == "MT19937":
        key = sys.modules["numpy"].frombuffer(state["key"], "<u4")
        state = state | {"state": {"key": key, "pos": state["position"]}}
    if hasattr(generator, "set_state"):
        generator.set_state(state)
    else:
        generator.bit_generator.state = state


def kind_of(state: dict[str, Any]) -> tuple[str, str | None]:
    return state["class"], state.get("bit_generator")


def new_generator(state: dict[str, Any]) -> Any:
    """One that can take this state."""
    numpy, (kind, bits) = sys.modules["numpy"].random, kind_of(state)
    if kind == "Random":
        return random.Random(0)
    if bits not in _BIT_GENERATORS:
        raise Damaged("it has the state of an unknown generator")
    return (numpy.Generator if kind == "Generator" else numpy.RandomState)(getattr(numpy, bits)(0))


@contextlib.contextmanager
def sparing(slots: Iterable[Slot]) -> Iterator[None]:
    """Takes back what the block draws from these."""
    held = (slot.get() for slot in slots)
    kept = [(generator, read_state(generator)) for generator in held if is_generator(generator)]
    try:
        yield
    finally:
        for generator, state in kept:
            write_state(generator, state)
