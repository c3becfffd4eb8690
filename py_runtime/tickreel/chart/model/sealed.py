"""Values that nobody can change in place, because each reader gets a copy."""

from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from tickreel.sim.values import decode
from tickreel.sim.values.plain import encode_plain

_SCALARS = frozenset({type(None), bool, int, float, str, bytes})


class _SealedBytes(bytes):
    __slots__ = ()


def seal(value: object, root: str = "value") -> object:
    """Raises BadValue for what a reel cannot hold."""
    return value if type(value) in _SCALARS else _SealedBytes(encode_plain(value, root))


def unseal(sealed: object) -> Any:
    return decode(sealed) if type(sealed) is _SealedBytes else sealed


def seal_each(values: Mapping[str, object]) -> dict[str, object]:
    return {name: seal(values[name], name) for name in sorted(values)}


def unseal_each(sealed: Mapping[str, object]) -> dict[str, Any]:
    return {name: unseal(value) for name, value in sealed.items()}


class Sealed(Mapping[str, Any]):
    """A read-only view of sealed values."""

    __slots__ = ("_values",)

    def __init__(self, values: Mapping[str, object]) -> None:
        self._values = values

    def __getitem__(self, name: str) -> Any:
        return unseal(self._values[name])

    def __setitem__(self, name: str, value: object) -> NoReturn:
        raise TypeError(
            f"{name!r} is read-only; keep memory in self, and let operators write slots"
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))
