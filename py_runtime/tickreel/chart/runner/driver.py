"""Steps a host from a game loop."""

from collections.abc import Iterable

from tickreel.chart.runner.host import Host


class Driver:
    """A host's clock: at most one tick a frame, however often it is called. It never catches up."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self._last_frame: int | None = None

    def update(self, frame: int, dt: float, inputs: Iterable[object] = ()) -> bool:
        """Says whether it ticked. A host that cannot step does not, nor one whose `dt` is 0."""
        if frame == self._last_frame or dt == 0 or not self.host.can_step:
            return False
        self._last_frame = frame
        self.host.step(dt, inputs)
        return True
