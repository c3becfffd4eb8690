"""Prints the processor seconds that this Python takes to verify and film a reel of a room."""

import sys
import time
from pathlib import Path

import msgspec

from tickreel.backend.verdict import verify_and_film
from tickreel.room import Room

if __name__ == "__main__":
    start = time.process_time()
    report, _ = verify_and_film(
        Path(sys.argv[1]), [Room], lambda message, _: msgspec.json.encode(message)
    )
    assert report.verdict == "verified", report.message
    print(time.process_time() - start)
