"""The bundled programs. Only their names are here, so that listing them imports none."""

from typing import NamedTuple


class Sample(NamedTuple):
    """`driver` is a module with `record(path, *, ticks, bots, seed)`, which only runs natively."""

    program: str
    driver: str


SAMPLES = {
    "courier": Sample("tickreel.samples.courier.program:Courier", "tickreel.samples.courier.driver")
}
