"""What the workshop's worker calls. It is apart so that the studio does not import it."""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from tickreel.room.workshop.backend import WorkshopBackend
from tickreel.room.workshop.messages import Order, Refusal, Reply
from tickreel.sim.simulation import Program

_ORDERS: "msgspec.json.Decoder[Order]" = msgspec.json.Decoder(Order)


class OpenWorkshop:
    """`reel` and `programs` are those of an open reel, for "Play from here"."""

    def __init__(
        self,
        send: Callable[[bytes, bytes], None],
        reel: Path | None = None,
        programs: Iterable[Program] = (),
    ) -> None:
        self._send = send
        self._counter = WorkshopBackend(reel, programs)

    def answer(self, order: str, data: bytes | memoryview = b"") -> None:
        replies: list[tuple[Reply, bytes]]
        try:
            replies = self._counter.answer(_ORDERS.decode(order), bytes(data))
        except (msgspec.DecodeError, UnicodeError):
            replies = [(Refusal("Something in the form is neither text nor a number."), b"")]
        for reply, attached in replies:
            self._send(msgspec.json.encode(reply), attached)
