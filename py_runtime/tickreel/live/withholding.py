"""Keeps a state out of the reel if nobody chose what is in it, and it holds a credential."""

from tickreel.sim.credentials import Credentials
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.credentials.masks import strings_in

_LONG_BYTES = 64 * 1024

logger = logger_named("tickreel")


class Withholder:
    """The test of each state of a program without `snapshot`, before it is stored."""

    def __init__(self) -> None:
        self._credentials = Credentials()
        self._has_warned = False

    def withholds(self, data: bytes) -> bool:
        if len(data) < _LONG_BYTES and not self._credentials.may_be_in(data):
            return False
        # Searching a large array of floats would take longer than recording it.
        strings = {s for s in strings_in(data) if len(s) < _LONG_BYTES or s[:64].isascii()}
        found = self._credentials.find(b"\n".join(strings).decode(errors="surrogateescape"))
        if found and not self._has_warned:
            self._has_warned = True
            logger.warning(
                f"An attribute of the program holds {found[0].what}, so the reel stores no such "
                "state, and verifies only with that credential; list the attribute in `unchecked`."
            )
        return bool(found)
