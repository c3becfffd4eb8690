"""The random generators that an environment may draw from, and their states as values."""

import contextlib
import random
import struct
import sys
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from tickreel.errors import Damaged
from tickreel.outside.random import MODULE_GENERATOR
from tickreel.programs.environments.layers import package_of

_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_KEY = struct.Struct("<624I")  # of a Mersenne Twister
_DEPTH, _MOST_ITEMS = 4, 200


class Slot(NamedTuple):
    """A place that holds a generator. A shared one belongs to the whole process."""

    holder: dict[Any, Any]
    key: Any
    is_shared: bool = False

    def get(self) -> Any:
        return self.holder.get(self.key)


def is_generator(value: object) -> bool:
    numpy = sys.modules["numpy"].random
    kinds = random.Random, numpy.Generator, numpy.RandomState
    return issubclass(type(value), kinds) and type(value) is not random.SystemRandom


def find_slots(layers: list[Any]) -> dict[str, Slot]:
    """Each by a name that it also has in another instance of the environment."""
    import numpy.random

    slots = {
        "random": Slot({"": MODULE_GENERATOR}, "", is_shared=True),
        "numpy.random": Slot(vars(numpy.random.mtrand), "_rand", is_shared=True),
    }
    seen = {id(layer) for layer in layers}
    for index, layer in enumerate(layers):
        name = f"wrapper{index}" if index else "env"
        slots |= _slots_within(vars(layer), name, seen, _DEPTH)
        names = getattr(sys.modules.get(type(layer).__module__), "__dict__", {})
        found = [key for key, value in names.items() if is_generator(value)]
        slots |= {f"{name}.module.{key}": Slot(names, key, is_shared=True) for key in found}
    slots["env._np_random"] = Slot(vars(layers[0]), "_np_random")  # it is made on first use
    return slots


def _slots_within(
    holder: dict[Any, Any], path: str, seen: set[int], depth: int
) -> Iterator[tuple[str, Slot]]:
    for key, value in holder.items():
        if key == "_np_random" or is_generator(value):
            yield f"{path}.{key}", Slot(holder, key)
        elif depth and id(value) not in seen and 0 < len(inner := _items_of(value)) <= _MOST_ITEMS:
            seen.add(id(value))
            yield from _slots_within(inner, f"{path}.{key}", seen, depth - 1)


def _items_of(value: Any) -> dict[Any, Any]:
    kind = type(value)
    if kind is dict:
        return value  # type: ignore[no-any-return]
    if kind in (list, tuple):
        return dict(enumerate(value[: _MOST_ITEMS + 1]))
    if issubclass(kind, type | ModuleType | FunctionType) or not kind.__dictoffset__:
        return {}
    return {} if package_of(kind) in sys.stdlib_module_names else vars(value)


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
