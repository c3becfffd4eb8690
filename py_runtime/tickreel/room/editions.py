"""The editions of the room's rules. A reel names its edition, so none of these ever changes.

To change a rule, add a field whose default is the old behavior, and an edition with the new one.
"""

from typing import NamedTuple

from tickreel.errors import Unsupported


class Rules(NamedTuple):
    """One edition of the rules: each value that differs between editions, or may come to."""

    edition: int
    walking_speed: float = 4.2  # tiles a second
    satchel_size: int = 12
    archives_travelers: bool = False  # whether a host can take the absent out of the state
    ragdolls: bool = False
    stores_routines: bool = False  # in place of each chart's snapshot on every tick


EDITIONS = [
    Rules(edition=1),
    Rules(edition=2, archives_travelers=True, ragdolls=True, stores_routines=True),
]


def newest_edition() -> int:
    return EDITIONS[-1].edition


def rules_of(edition: object) -> Rules:
    for rules in EDITIONS:
        if rules.edition == edition:
            return rules
    raise Unsupported(f"The room runs by edition {edition!r} of its rules; update Tickreel.")
