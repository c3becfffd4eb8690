"""An app whose output depends on the order of its tasks, and on its loop's clock."""

import asyncio
import random
import time
import uuid

import tickreel


async def errand(name):
    for lap in range(4):
        try:
            await asyncio.wait_for(asyncio.sleep(random.random() / 100), 0.005)
        except TimeoutError:
            print(name, "gives up")
        print(name, lap, time.monotonic())
    return name


async def main():
    for number in range(3):
        print(await asyncio.gather(*map(errand, "abc")), uuid.uuid4())
        try:
            async with asyncio.timeout(0.01):
                await asyncio.sleep(5)
        except TimeoutError:
            print("too late")
        tickreel.tick(done=number * 3)


asyncio.run(main())
