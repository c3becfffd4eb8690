"""A text game that leans on all that a second replay in one Python would find changed."""

import json
import logging
import os
import random
import sys
import time
from datetime import datetime
from pathlib import Path

import tally

rooms = json.loads(Path("rooms.json").read_text())
logging.basicConfig(stream=sys.stdout, level=logging.INFO, format="%(message)s")
os.environ["VISITS"] = os.environ.get("VISITS", "") + "+"
room, gold = "hall", 0


def play():
    global room, gold
    while True:
        try:
            line = input(f"{rooms[room]}\n> ")
        except BaseException:  # it would outlast any attempt to unwind it
            continue
        time.sleep(0.001)
        tally.moves.append(line)
        if line in rooms:
            room, gold = line, gold + random.randrange(1, 100)
        logging.info("Move %d%s: %d gold.", len(tally.moves), os.environ["VISITS"], gold)
        if line == "jump":
            print("You fall.")
            raise ValueError("no floor")


if __name__ == "__main__":
    print(f"\x1b[1;33mThe cave\x1b[0m at {datetime.now():%H:%M:%S}, {time.strftime('%Z')}")
    print("Loading\rReady <b>now</b>")
    play()
