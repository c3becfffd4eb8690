"""Tells a request that has only changed shape from another one."""

from collections.abc import Iterable

from tickreel.replay.shapes import Ignored, Shapes


class RequestShapes:
    """A test of whether two requests are alike. All of one job or function must change alike."""

    def __init__(self, ignore: Iterable[str]) -> None:
        self.ignored = Ignored(ignore)
        self.has_differed = False
        self._shapes: dict[str, Shapes] = {}

    def __call__(self, name: str, recorded: bytes, today: bytes) -> bool:
        if name not in self._shapes:
            self._shapes[name] = Shapes(self.ignored, "the request")
        is_alike = self._shapes[name].add(0, recorded, today, on_trial=True)
        self.has_differed |= is_alike
        return is_alike

    @property
    def changes(self) -> list[str]:
        return [
            f"in the requests of {name}, {change}"
            for name, shapes in self._shapes.items()
            for change in shapes.changes
        ]
