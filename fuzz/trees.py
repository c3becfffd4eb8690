"""Mutates nested lists and dicts, mostly into something that could have been meant."""

import copy
import json
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

NUMBERS = [0, 1, -1, 2, 3, 8, 16, 60, 64, 65, 255, 1000, 4096, 86_400, 10**6, 10**12, 2**31]
NUMBERS += [2**32, 2**53, -(2**53), 2**63, 2**64 - 1]
FRACTIONS = [0.5, -0.5, 0.01, 0.45, 1.5, 1e-7, 1e-200, 5e-324, -0.0, 1e308]
TEXTS = ["", " ", "a", "a:b", "a.b", "..", "ada", "\0", "\n", "é", "😀", "²", "\ud800", "{x}", "%s"]
TEXTS += ["x" * 64, "x" * 81, "x" * 3000, "9" * 5000, "nan", "inf", "-1", "1e999", "__class__"]
ODDITIES = [None, True, False, [], {}, [[]], [None], {"": {}}, float("nan"), float("inf")]

Slot = tuple[Any, Any]  # a list or dict, and one of its indexes or keys


def slots_of(tree: Any) -> Iterator[Slot]:
    if isinstance(tree, dict | list):
        for key in list(tree) if isinstance(tree, dict) else range(len(tree)):
            yield tree, key
            yield from slots_of(tree[key])


def mutated(tree: Any, chance: Random, donors: Sequence[Any] = ()) -> Any:
    """Changes `tree` in place. Parts of the `donors` are grafted on where their keys fit."""
    root = [tree]
    for _ in range(chance.choice([1, 1, 1, 2, 2, 4])):
        if not root:
            break
        slots = list(slots_of(root))
        donor = list(slots_of([chance.choice(donors)])) if donors else []
        holder, key = chance.choice(slots[1:] or slots)
        _change(holder, key, chance, slots + donor)
    return root[0] if root else None


def json_mutator(donors: Callable[[], Sequence[Any]]) -> Callable[[bytes, Random], bytes | None]:
    def mutate(data: bytes, chance: Random) -> bytes | None:
        try:
            return as_json(mutated(json.loads(data), chance, donors()))
        except (ValueError, RecursionError):
            return None

    return mutate


def as_json(tree: Any) -> bytes:
    return json.dumps(tree, separators=(",", ":")).encode()


def _change(holder: Any, key: Any, chance: Random, known: list[Slot]) -> None:
    value, roll = holder[key], chance.random()
    if roll < 0.1:
        del holder[key]
    elif roll < 0.2 and isinstance(holder, list):
        holder[key:key] = [copy.deepcopy(value) for _ in range(chance.choice([1, 1, 2, 20]))]
    elif roll < 0.2:
        holder[_text(str(key), chance, known)] = copy.deepcopy(value)
    elif roll < 0.28:
        holder[key] = copy.deepcopy(chance.choice([*ODDITIES, *NUMBERS[:3], "a", [value]]))
    elif roll < 0.5:
        holder[key] = _graft([each for each in known if each[1] == key], chance)
    elif isinstance(value, dict):
        _borrow_key(value, chance, known)
    else:
        holder[key] = _similar(value, chance, known)


def _graft(slots: list[Slot], chance: Random) -> Any:
    holder, key = chance.choice(slots)
    return copy.deepcopy(holder[key])


def _borrow_key(taker: dict[Any, Any], chance: Random, known: list[Slot]) -> None:
    keyed = [each for each in known if isinstance(each[0], dict) and each[1] not in taker]
    akin = [each for each in keyed if each[0].get("kind") == taker.get("kind")]
    akin = [each for each in akin if each[0].keys() & taker.keys()]
    if keyed:
        holder, key = chance.choice(akin or keyed)
        taker[key] = copy.deepcopy(holder[key])


def _similar(value: Any, chance: Random, known: list[Slot]) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        near = [value + 1, value - 1, value * 2, -value, chance.randrange(20)]
        return chance.choice(chance.choice([near, near, NUMBERS, FRACTIONS]))
    if isinstance(value, str):
        return _text(value, chance, known)
    if isinstance(value, bytes) and value:
        at = chance.randrange(len(value))
        return chance.choice(
            [value[:at], value * 2, value[:at] + chance.randbytes(1) + value[at + 1 :]]
        )
    if isinstance(value, list):
        return chance.sample(value, chance.randint(0, len(value)))
    return _graft(known, chance)


def _text(text: str, chance: Random, known: list[Slot]) -> str:
    roll = chance.random()
    if roll < 0.3 and text:
        at = chance.randrange(len(text))
        return text[:at] + chance.choice(text + "#~O^.2") + text[at + 1 :]
    words = [each for holder, key in known for each in (key, holder[key]) if isinstance(each, str)]
    return chance.choice(words if words and roll < 0.7 else TEXTS)
