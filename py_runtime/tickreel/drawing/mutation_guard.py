"""A quick way to notice that `draw` or `inspect` has written to what the snapshot leaves out."""

from collections import deque

_CONTAINERS = (list, dict, set, deque)


class MutationGuard:
    """A program's own attributes and their lengths. It does not look any deeper."""

    def __init__(self, sim: object) -> None:
        self._attributes: dict[str, object] = getattr(sim, "__dict__", {})
        self._values = list(self._attributes.values())
        self._lengths = self._present_lengths()

    def still_fits(self) -> bool:
        values = self._attributes.values()
        return (
            len(values) == len(self._values)
            and all(now is before for now, before in zip(values, self._values, strict=True))
            and self._present_lengths() == self._lengths
        )

    def _present_lengths(self) -> list[int]:
        return [len(value) for value in self._values if isinstance(value, _CONTAINERS)]
