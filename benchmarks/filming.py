"""Prints the processor seconds that this Python takes to verify a room's reel, and with film."""

import sys
import time
from pathlib import Path

import msgspec

import tickreel
from tickreel.backend.verdict import verify_and_film
from tickreel.programs.classes import ClassProgram
from tickreel.room import Room

if __name__ == "__main__":
    reel, start = Path(sys.argv[1]), time.process_time()
    plain = tickreel.verify(reel, programs=[Room])
    middle = time.process_time()
    filmed, _ = verify_and_film(
        reel,
        [ClassProgram(Room)],
        lambda message, _: msgspec.json.encode(message),
        every_picture=True,
    )
    assert plain.verdict == filmed.verdict == "verified", filmed.message
    print([middle - start, time.process_time() - middle])
