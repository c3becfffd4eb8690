"""Names the actor of a call without a label, by its request or else by its conversation."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tickreel.backend.calls.views import ActorSource
from tickreel.sim.values.text import storable

_LONGEST_NAME = 48
_LINES_TRIED = 200


@dataclass(eq=False)
class Asker:
    """Who makes a call. `text` is a name or an identifying message. A nameless one is no actor."""

    source: ActorSource
    text: str
    is_nameless: bool = False


def names_of(askers: Iterable[Asker]) -> dict[Asker, str]:
    """A message gives its first line that no other has. No two messages give one name."""
    askers = [each for each in dict.fromkeys(askers) if not each.is_nameless]
    names = {each: each.text for each in askers if each.source in ("label", "name", "user")}
    lines = {each: _lines(each.text) for each in askers if each not in names}
    holders = Counter(line for own in lines.values() for line in set(own))
    taken = Counter(set(names.values()))
    for asker, own in lines.items():
        name = next((line for line in own if holders[line] == 1), own[0] if own else "(empty)")
        taken[name] += 1
        names[asker] = name if taken[name] == 1 else f"{name} ({taken[name]:,})"
    return names


def _lines(text: str) -> list[str]:
    """Sentences count too, as prompts often share their opening."""
    lines = text.replace(". ", ".\n").split("\n", _LINES_TRIED)[:_LINES_TRIED]
    return [storable(words, _LONGEST_NAME) for line in lines if (words := line.strip(" \t\r.#"))]
