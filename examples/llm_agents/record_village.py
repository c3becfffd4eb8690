"""Records village.reel against the endpoint that you name. A key is read from CHAT_API_KEY."""

import argparse
import asyncio
import os
from pathlib import Path

import httpx

import tickreel
from chat import Chat
from village import Village

REEL = Path("village.reel")


async def record(base_url: str, model: str, errands: int) -> None:
    key = os.environ.get("CHAT_API_KEY", "").strip()
    config = {"errands": errands}  # the config is stored, so the endpoint and key are not in it
    async with httpx.AsyncClient() as client:
        executors = {"chat": Chat(client, base_url, model, key).ask}
        with tickreel.record(Village, REEL, config=config, executors=executors) as run:
            while run.sim.is_busy():
                run.step()
                await run.wait_async()

    print(f"{REEL}: {run.tick} ticks, {run.executor_calls} calls")
    for name, villager in run.sim.villagers.items():
        print(f"{name} went to: {', '.join(villager.visited) or 'nowhere'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", default=os.environ.get("CHAT_BASE_URL"))
    parser.add_argument("--model", default=os.environ.get("CHAT_MODEL"))
    parser.add_argument("--errands", type=int, default=4, help="calls for each villager")
    options = parser.parse_args()
    if not options.base_url or not options.model:
        parser.error("give --base-url and --model, or set CHAT_BASE_URL and CHAT_MODEL")
    if REEL.exists():
        parser.error(f"{REEL} holds answers that you may have paid for; move it away first")
    asyncio.run(record(options.base_url, options.model, options.errands))


if __name__ == "__main__":
    main()
