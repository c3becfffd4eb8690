"""Reaches past its inputs in every way."""

import datetime
import os
import random
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path
from time import perf_counter

STARTED = time.time()  # clock: On import, time.time()


class Outsider:
    def __init__(self):
        self.dice = random.Random()  # random: has no seed
        self.seen = {}

    def step(self, tick):
        self.seen["started"] = STARTED
        self.seen["now"] = perf_counter()  # clock: time.perf_counter()
        self.seen["day"] = str(datetime.datetime.now())  # clock: datetime.now()
        self.seen["roll"] = random.randint(1, 6)  # random: global_random = True
        self.seen["salt"] = os.urandom(4)  # random: os.urandom()
        self.seen["id"] = uuid.uuid4().hex  # uuid: uuid.uuid4()
        if tick.number == 29:
            self.reach_out()

    def reach_out(self):
        self.seen["size"] = len(Path(__file__).read_bytes())  # file: read_bytes()
        for end in socket.socketpair():  # socket: socket.socketpair()
            end.close()
        subprocess.run([sys.executable, "-S", "-c", ""], check=True)  # subprocess: subprocess.run()

    def snapshot(self):
        return self.seen
