"""The values that come back as themselves: dates, exact numbers, generators and the like."""

import datetime as dt
import random
import struct
import sys
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any

from tickreel.errors import Damaged, PackageMissing
from tickreel.outside.random import MODULE_GENERATOR
from tickreel.sim.random import PortableRandom
from tickreel.sim.values.nodes import Standard

_TWISTER = struct.Struct("<625I")
_TWISTERS = {"Random": random.Random, "PortableRandom": PortableRandom}
_BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
_NUMPY = ("Generator", "RandomState", *_BIT_GENERATORS)
_LEGACY = "numpy.random.mtrand"
_PYGAME = ("Color", "FRect", "Rect", "Vector2", "Vector3")
GENERATORS = frozenset([*_TWISTERS, *_NUMPY])


def from_standard(value: Any) -> Standard | None:
    kind = type(value)
    if kind in (dt.date, dt.datetime, dt.time):
        return Standard(kind.__name__, value.isoformat())
    if kind is dt.timedelta:
        return Standard("timedelta", [value.days, value.seconds, value.microseconds])
    if kind is complex:
        return Standard("complex", [value.real, value.imag])
    if kind is range:
        return Standard("range", [value.start, value.stop, value.step])
    if issubclass(kind, PurePath):
        return Standard("Path", value.as_posix())
    if _is(kind, "fractions", "Fraction"):
        return Standard("Fraction", [value.numerator, value.denominator])
    if _is(kind, "decimal", "Decimal") or _is(kind, "uuid", "UUID"):
        return Standard(kind.__name__, str(value))
    return _from_generator(value) or _from_pygame(value)


def _from_generator(value: Any) -> Standard | None:
    kind, name = type(value), type(value).__name__
    # Between steps, the global generators have the caller's state and not the program's.
    if value is MODULE_GENERATOR or value is getattr(sys.modules.get(_LEGACY), "_rand", None):
        raise TypeError(kind)
    if kind in _TWISTERS.values():
        _, words, gauss_next = value.getstate()
        return Standard(name, [_TWISTER.pack(*words), gauss_next])
    if name not in _NUMPY or not _is(kind, "numpy.random", name):
        return None
    if name == "RandomState":
        return Standard(name, value.get_state(legacy=False))
    return Standard(name, getattr(value, "bit_generator", value).state)


def _from_pygame(value: Any) -> Standard | None:
    name = type(value).__name__
    is_pygame = name in _PYGAME and _is(type(value), "pygame", name)
    return Standard(name, list(value)) if is_pygame else None


def to_standard(name: str, value: Any) -> Any:
    """`name` chooses among the types that this module lists, and never names any other."""
    try:
        if name in _TWISTERS:
            twister = _TWISTERS[name](0)
            twister.setstate((3, _TWISTER.unpack(value[0]), value[1]))
            return twister
        return _to_numpy(name, value) if name in _NUMPY else _construct(name, value)
    except ModuleNotFoundError as error:
        raise PackageMissing(f"The reel holds a {name}; install {error.name}.") from None
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, struct.error):
        raise Damaged("a stored value does not fit its type") from None


def _to_numpy(name: str, state: Any) -> Any:
    from numpy import random as numpy_random

    if state["bit_generator"] not in _BIT_GENERATORS:
        raise ValueError(name)
    bits = getattr(numpy_random, state["bit_generator"])(0)
    # numpy reads past the end of its table from such a place.
    if not 0 <= state["state"].get("pos", 0) <= 624 or state.get("buffer_pos", 0) not in range(5):
        raise ValueError(name)
    if name == "RandomState":
        legacy = numpy_random.RandomState(bits)
        legacy.set_state(state)
        return legacy
    bits.state = state
    return numpy_random.Generator(bits) if name == "Generator" else bits


def _construct(name: str, value: Any) -> Any:
    # Imported here, because the browser pays for each module as it starts.
    from decimal import Decimal
    from fractions import Fraction
    from uuid import UUID

    from_text: dict[str, Any] = {
        **{kind.__name__: kind.fromisoformat for kind in (dt.date, dt.datetime, dt.time)},
        **{"Decimal": Decimal, "UUID": UUID, "Path": Path},
    }
    from_numbers = {kind.__name__: kind for kind in (dt.timedelta, complex, range, Fraction)}
    if type(value) is str:
        return from_text[name](value)
    if not all(type(number) in (int, float) for number in value):
        raise TypeError(name)
    return (getattr(import_module("pygame"), name) if name in _PYGAME else from_numbers[name])(
        *value
    )


def _is(kind: type, module: str, name: str) -> bool:
    return kind is getattr(sys.modules.get(module), name, None)
