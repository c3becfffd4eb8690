"""The result of a comparison: the same JSON from the library, the command line and the page."""

import json
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tickreel.errors import Damaged, Unsupported
from tickreel.reports.report import Divergence, refusal_in, with_tagged_fields, without_refusal

Aspect = Literal[
    "inputs",
    "readings",
    "results",
    "crash",
    "requests",
    "variables",
    "output",
    "state",
    "picture",
    "constants",
    "length",
]
Outcome = Literal["equal", "different", "incomplete", "damaged", "unsupported", "interrupted"]

_EXIT_CODES = {"equal": 0, "different": 1, "incomplete": 1}


class Comparison(Struct, kw_only=True):
    """The result of a comparison.

    A field's `recorded` value is that of the first of `sides`, and `replayed` the second's.
    `firsts` has the first tick at which each aspect differs, and `reason` is the earliest. An
    app's `constants` are the reason only if nothing else differs.
    `refusal` is as in a Report.
    """

    format: int = 1
    sides: tuple[str, str]
    verdict: Outcome = "equal"
    reason: Aspect | None = None
    message: str = ""
    ticks_compared: int = 0
    firsts: dict[Aspect, int] = {}
    divergence: Divergence | None = None
    refusal: str | None = None

    def without_details(self) -> "Comparison":
        divergence = self.divergence and Divergence(self.divergence.tick)
        message = without_refusal(self.message, self.refusal)
        return replace(self, divergence=divergence, message=message, refusal=None)

    def to_dict(self) -> dict[str, Any]:
        divergence = self.divergence and with_tagged_fields(self.divergence)
        data: dict[str, Any] = msgspec.to_builtins(replace(self, divergence=divergence))
        del data["refusal"]
        return {**data, "sides": list(self.sides)}

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), indent=indent)

    def exit_code(self) -> int:
        return _EXIT_CODES.get(self.verdict, 2)


def refused(sides: tuple[str, str], file: str, error: Damaged | Unsupported) -> Comparison:
    verdict: Outcome = "damaged" if isinstance(error, Damaged) else "unsupported"
    return Comparison(
        sides=sides, verdict=verdict, message=f"{file}: {error}", refusal=refusal_in(error)
    )
