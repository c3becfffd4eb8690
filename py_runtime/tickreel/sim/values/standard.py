"""The standard library's values that a reel holds, such as dates, exact numbers and paths."""

import datetime as dt
import sys
from pathlib import Path, PurePath
from typing import Any

from tickreel.errors import Damaged
from tickreel.sim.values.nodes import Standard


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
    if isinstance(value, PurePath):
        return Standard("Path", value.as_posix())
    if _is(kind, "fractions", "Fraction"):
        return Standard("Fraction", [value.numerator, value.denominator])
    if _is(kind, "decimal", "Decimal") or _is(kind, "uuid", "UUID"):
        return Standard(kind.__name__, str(value))
    return None


def to_standard(node: Standard) -> Any:
    # Imported here, because the browser pays for each module as it starts.
    from decimal import Decimal
    from fractions import Fraction
    from uuid import UUID

    from_text: dict[str, Any] = {
        **{kind.__name__: kind.fromisoformat for kind in (dt.date, dt.datetime, dt.time)},
        **{"Decimal": Decimal, "UUID": UUID, "Path": Path},
    }
    from_numbers = {kind.__name__: kind for kind in (dt.timedelta, complex, range, Fraction)}
    try:
        if type(node.value) is str:
            return from_text[node.class_name](node.value)
        if not all(type(number) in (int, float) for number in node.value):
            raise TypeError(node.class_name)
        return from_numbers[node.class_name](*node.value)
    except (KeyError, TypeError, ValueError, ArithmeticError):
        raise Damaged("a stored value does not fit its type") from None


def _is(kind: type, module: str, name: str) -> bool:
    return kind is getattr(sys.modules.get(module), name, None)
