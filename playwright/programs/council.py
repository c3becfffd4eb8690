"""A class whose step calls a model, plainly and through asyncio.run."""

import asyncio
import threading

from openai import AsyncOpenAI, OpenAI


def asking(text):
    return {"model": "small", "messages": [{"role": "user", "content": text}]}


class Council:
    def __init__(self):
        self.client = OpenAI()
        self.lock = threading.Lock()
        self.minutes = []

    def step(self):
        motion = self.client.chat.completions.create(**asking("What shall we decide?"))
        asyncio.run(self.debate(motion.choices[0].message.content))

    async def debate(self, motion):
        async with AsyncOpenAI() as client:
            await asyncio.gather(*(self.speak(client, name, motion) for name in "ABC"))

    async def speak(self, client, name, motion):
        answer = await client.chat.completions.create(**asking(f"{name}, what of {motion}?"))
        with self.lock:
            self.minutes.append((name, answer.choices[0].message.content))


if __name__ == "__main__":
    import sys

    import tickreel

    with tickreel.record(Council, sys.argv[1]) as run:
        for _ in range(3):
            run.step()
