"""What a watch over a whole courier reel costs, beside a verification that draws nothing."""

import tempfile
import time
from functools import partial
from pathlib import Path

import tickreel
from tickreel.backend.messages import AskCurve
from tickreel.backend.watches import send_curve
from tickreel.samples.courier import driver
from tickreel.samples.courier.program import Courier

ROUNDS, TARGET = 15, 1.5
EXPRESSIONS = ["state.couriers.ada.x", "sum(c.earned for c in state.couriers.values())"]


def watch(reel, expression):
    parts = []
    ask = AskCurve(expression, None, as_truth=False)
    send_curve(ask, reel, [Courier], lambda part, _: parts.append(part), any_revision=False)
    assert (parts[-1].reached, parts[-1].problem, parts[-1].gap) == (driver.TICKS, None, None)


def verify(reel):
    assert tickreel.verify(reel, programs=[Courier]).verdict == "verified"


def seconds_of(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        reel = Path(folder, "courier.reel")
        driver.record(reel)
        works = {"tickreel.verify": partial(verify, reel)}
        works |= {expression: partial(watch, reel, expression) for expression in EXPRESSIONS}
        rounds = [[seconds_of(work) for work in works.values()] for _ in range(ROUNDS)]
    least = [min(times) for times in zip(*rounds, strict=True)]
    print(f"\nA whole courier reel in CPython, the least of {ROUNDS} runs each, in turn")
    for name, seconds in zip(works, least, strict=True):
        print(f"{name:50} {seconds * 1000:6.0f} ms {seconds / least[0]:6.2f}")
    outcome = "Met" if max(least) <= TARGET * least[0] else "MISSED"
    print(f"Target: at most {TARGET} times the verification. {outcome}.")


if __name__ == "__main__":
    main()
