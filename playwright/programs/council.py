"""A class whose step makes calls, plainly and from tasks and threads."""

import asyncio
import os
import threading

import tickreel


@tickreel.recorded
def ask(prompt):
    return os.urandom(4).hex()


class Council:
    question = "What shall we decide?"

    def __init__(self):
        self.lock = threading.Lock()
        self.minutes = []

    def step(self):
        asyncio.run(self.debate(ask(self.question)))

    async def debate(self, motion):
        await asyncio.gather(*(self.speak(name, motion) for name in "ABC"))

    async def speak(self, name, motion):
        answer = await asyncio.to_thread(ask, f"{name}, what of {motion}?")
        with self.lock:
            self.minutes.append((name, answer))
