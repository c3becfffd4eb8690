"""Copies of a live state for an expression to read, made only as far as it reads them."""

from collections.abc import Callable, Iterator
from typing import Any

from tickreel.errors import BadValue
from tickreel.sim.values import encode, load
from tickreel.sim.values.arrays import is_numpy
from tickreel.sim.values.nodes import Standard, unwrap
from tickreel.sim.values.objects import reader_of
from tickreel.sim.values.tagging import ATOMS, PLAIN_TYPES, convert

_NUMBERS = frozenset([bool, int, float])


def as_stored(value: Any) -> Any:
    """A live snapshot as the reel would give it back, copied only as far as it is read.

    Decoding the whole state would cost more than the tick itself.
    """
    value = opened(value)
    kind = type(value)
    if kind in ATOMS or kind not in PLAIN_TYPES:
        return value
    if kind in (list, tuple):
        return kind([item if type(item) in ATOMS else as_stored(item) for item in value])
    if kind is dict and ATOMS.issuperset(map(type, value)):
        return LazyDict(value)
    try:
        if kind is dict:
            return LazyDict(zip(load(encode(dict.fromkeys(value))), value.values(), strict=True))
        return load(encode(value))
    except BadValue:  # keys or members with something that a program's state leaves out
        return as_stored(list(value.items() if kind is dict else value))


def opened(value: Any) -> Any:
    """One level of a live value: an object as a dict, and None for what cannot be read."""
    while (kind := type(value)) not in PLAIN_TYPES:
        if reader := reader_of(kind):
            return reader.attributes(value)
        if is_numpy(value):
            return (
                _unwritable(value) if value.ndim and not value.dtype.hasobject else value.tolist()
            )
        try:
            value = convert(value)
        except TypeError:
            return None
        if isinstance(value, Standard):
            return load(encode(value))
        value = unwrap(value)
    return value


def _unwritable(array: Any) -> Any:
    view = array.view()
    view.flags.writeable = False
    return view


def plain_copy(value: Any) -> Any:
    """Fills in all that `as_stored` put off."""
    if isinstance(value, dict):
        return {key: plain_copy(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(plain_copy, value))
    return value


class LazyDict(dict[Any, Any]):
    """A dict of a live snapshot, copied as it is read.

    It holds the program's own objects, so each way of getting one out gives a copy.
    """

    copy_of: Callable[[Any], Any] = staticmethod(as_stored)

    def __getitem__(self, key: Any) -> Any:
        value = super().__getitem__(key)
        return value if type(value) in _NUMBERS else self.copy_of(value)

    def __iter__(self) -> Iterator[Any]:
        return super().__iter__()  # so that dict(self) and ** go through __getitem__

    def __eq__(self, other: object) -> bool:
        return self.copy() == other

    def __ne__(self, other: object) -> bool:
        return self.copy() != other

    def __repr__(self) -> str:
        return repr(self.copy())

    def copy(self) -> dict[Any, Any]:
        return {key: self[key] for key in self}

    def get(self, key: Any, default: Any = None, /) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 (this is get)

    def pop(self, *arguments: Any) -> Any:
        return self.copy_of(super().pop(*arguments))

    def popitem(self) -> Any:
        return self.copy_of(super().popitem())

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        return self.copy_of(super().setdefault(key, default))

    def values(self) -> Any:
        return self.copy().values()

    def items(self) -> Any:
        return self.copy().items()
