"""Streams an app's transcript while it is verified."""

from tickreel.backend.messages import Post
from tickreel.film.transcript import TranscriptLog
from tickreel.programs.apps.program import RemoteApp
from tickreel.sim.progress import Interval

_SECONDS_BETWEEN_PARTS = 0.4


class TranscriptSender:
    """The follower of one replay. It does nothing for a program that is no app."""

    def __init__(self, post: Post) -> None:
        self._post = post
        self._log = TranscriptLog()
        self._interval = Interval(_SECONDS_BETWEEN_PARTS)
        self._app: RemoteApp | None = None
        self._tick = 0

    def follow(self, sim: object) -> None:
        if not isinstance(sim, RemoteApp):
            return
        self._app = sim
        if sim.tick > self._tick:
            self._tick = sim.tick
            self._log.add(sim.tick, sim.inputs, sim.output)
        if self._interval.due():
            self.send()

    def finish(self) -> None:
        """No observer sees a tick that crashes, so this adds what that one printed."""
        self.follow(self._app)
        self._log.end_line()
        self.send()

    def send(self) -> None:
        if (part := self._log.take()) is not None:
            self._post(part, b"")
