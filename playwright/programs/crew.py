"""An app whose output depends on the order of its threads."""

import asyncio
import contextvars
import json
import os
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor, as_completed

URL = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
heard, lock, mine = [], threading.Lock(), threading.local()
role = contextvars.ContextVar("role")


def ask(prompt):
    body = {"model": "small", "messages": [{"role": "user", "content": prompt}]}
    with urllib.request.urlopen(URL, json.dumps(body).encode()) as answer:
        return json.load(answer)["choices"][0]["message"]["content"]


def work(name):
    assert not vars(mine)
    mine.name = name
    role.set(name.upper())
    for _ in range(3):
        answer = ask("What now?")
        time.sleep(0.003)
        with lock:
            heard.append((mine.name, role.get(), answer))


async def ask_all():
    for answer in asyncio.as_completed(asyncio.to_thread(ask, name) for name in "abcd"):
        print(await answer)


for shift in ("abc", "def"):
    threads = [threading.Thread(target=work, args=[name]) for name in shift]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
print(heard, threading.Event().wait(0.01))
asyncio.run(ask_all())
with ThreadPoolExecutor(3) as pool:
    for done in as_completed([pool.submit(ask, "The same for all.") for _ in range(6)]):
        print(done.result())
