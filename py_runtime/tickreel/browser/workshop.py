"""What the workshop's worker calls. It is apart so that the studio does not import it."""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from tickreel.room.workshop.backend import WorkshopBackend
from tickreel.room.workshop.messages import Refusal, WorkshopReply, WorkshopRequest
from tickreel.sim.program import Program

_REQUESTS: "msgspec.json.Decoder[WorkshopRequest]" = msgspec.json.Decoder(WorkshopRequest)


class OpenWorkshop:
    """The workshop in its worker.

    `reel` and `programs` are those of an open reel, for "Play from here".
    """

    def __init__(
        self,
        send: Callable[[bytes, bytes], None],
        reel: Path | None = None,
        programs: Iterable[Program] = (),
    ) -> None:
        self._send = send
        self._backend = WorkshopBackend(reel, programs)

    def answer(self, request: str, data: bytes | memoryview = b"") -> None:
        replies: list[tuple[WorkshopReply, bytes]]
        try:
            replies = self._backend.answer(_REQUESTS.decode(request), bytes(data))
        except (msgspec.DecodeError, UnicodeError):
            replies = [(Refusal("Something in the form is neither text nor a number."), b"")]
        for reply, attached in replies:
            self._send(msgspec.json.encode(reply), attached)
