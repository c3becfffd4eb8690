"""The ways to have calls under way at once. Each notes what it saw, in order."""

import asyncio
import concurrent.futures
import inspect
import queue
import threading
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, as_completed
from multiprocessing.pool import ThreadPool

import anthropic
import openai

WAYS = {}


def way(function):
    is_async = inspect.iscoroutinefunction(function)
    WAYS[function.__name__] = lambda talk: (
        asyncio.run(talk.on_loop(function)) if is_async else function(talk)
    )
    return function


def chat(prompt, **more):
    return {"model": "m", "messages": [{"role": "user", "content": prompt}], **more}


class Talk:
    """The clients, and the `log` of all that was heard."""

    def __init__(self, gpt, claude, topic="Well?"):
        self.gpt, self.claude, self.topic, self.log = gpt, claude, topic, []

    async def on_loop(self, function):
        async with openai.AsyncOpenAI() as self.async_gpt:
            await function(self)

    def ask(self, who, prompt=None, **options):
        try:
            client = self.gpt.with_options(**options) if options else self.gpt
            return self._heard(who, client.chat.completions.create(**chat(prompt or self.topic)))
        except openai.APIError as error:
            self.log.append((who, type(error).__name__, str(error)))

    async def ask_async(self, who, prompt=None, **options):
        try:
            client = self.async_gpt.with_options(**options) if options else self.async_gpt
            answer = await client.chat.completions.create(**chat(prompt or self.topic))
            return self._heard(who, answer)
        except openai.APIError as error:
            self.log.append((who, type(error).__name__, str(error)))
        except asyncio.CancelledError:
            self.log.append((who, "cancelled"))
            raise

    def _heard(self, who, answer):
        self.log.append((who, answer.id))
        return who, answer.choices[0].message.content


@way
def plain(talk):
    talk.ask(0)
    talk.ask(1, "FAIL")
    talk.ask(2, "SLOW", timeout=0.01, max_retries=0)
    talk.log += [each.id for each in talk.gpt.chat.completions.create(**chat("?", stream=True))]
    tools = [{"name": "look", "input_schema": {"type": "object"}}]
    for more in ({}, {"tools": tools}):
        with talk.claude.messages.stream(**chat("?", max_tokens=9, **more)) as stream:
            talk.log.append(stream.get_final_message().content[0].to_dict())


@way
def pool_map(talk):
    with ThreadPoolExecutor(3) as pool:
        talk.log += list(pool.map(talk.ask, range(7)))


@way
def older_pool(talk):
    with ThreadPool(3) as pool:
        talk.log += pool.starmap(talk.ask, zip(range(4)))
        talk.log += list(pool.imap_unordered(talk.ask, range(4)))


@way
def pool_as_completed(talk):
    with ThreadPoolExecutor(4) as pool:
        for done in as_completed([pool.submit(talk.ask, who) for who in range(6)]):
            talk.log.append(done.result())


@way
def pool_wait(talk):
    with ThreadPoolExecutor(6) as pool:
        work = [pool.submit(talk.ask, who) for who in range(6)]
        _, rest = concurrent.futures.wait(work, return_when=FIRST_COMPLETED)
        talk.log += [each.result() for each in concurrent.futures.wait(rest).done]


@way
def pool_timeouts(talk):
    with ThreadPoolExecutor(2) as pool:
        work = [pool.submit(talk.ask, who) for who in range(4)]
        while concurrent.futures.wait(work[:2], timeout=0.003).not_done:
            talk.log.append("waiting")
        while True:
            try:
                return talk.log.append(work[3].result(timeout=0.002))
            except TimeoutError:
                talk.log.append("not yet")


@way
def polling(talk):
    with ThreadPoolExecutor(2) as pool:
        work = [pool.submit(talk.ask, who) for who in range(3)]
        while not all(each.done() for each in work):
            time.sleep(0.002)
            talk.log.append("slept")


def _guarded(talk, lock):
    def work(who):
        for _ in range(2):
            with lock:
                talk.ask(who, f"{talk.topic} {who}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


@way
def semaphore(talk):
    _guarded(talk, threading.BoundedSemaphore(2))


@way
def lock(talk):
    _guarded(talk, threading.Lock())


@way
def queues(talk):
    todo, done = queue.Queue(), queue.SimpleQueue()

    def work(worker):
        while (who := todo.get()) is not None:
            done.put((worker, talk.ask(who)))

    workers = [threading.Thread(target=work, args=[number]) for number in range(3)]
    for each in workers:
        each.start()
    for who in [*range(6), None, None, None]:
        todo.put(who)
    for _ in range(6):
        while True:
            try:
                talk.log.append(done.get(timeout=0.004))
                break
            except queue.Empty:
                talk.log.append("empty")
    for each in workers:
        each.join()


@way
def loop_on_a_thread(talk):
    loop = asyncio.new_event_loop()
    (thread := threading.Thread(target=loop.run_forever)).start()
    talk.async_gpt = openai.AsyncOpenAI()
    try:
        work = [asyncio.run_coroutine_threadsafe(talk.ask_async(who), loop) for who in range(4)]
        talk.ask("own")
        talk.log += [each.result() for each in work]
        asyncio.run_coroutine_threadsafe(talk.async_gpt.close(), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@way
async def gather(talk):
    async def stream(who):
        claude = anthropic.AsyncAnthropic()
        async with claude, claude.messages.stream(**chat("?", max_tokens=9)) as parts:
            async for text in parts.text_stream:
                talk.log.append((who, text))

    failing = talk.ask_async(7, "FAIL"), talk.ask_async(8, "SLOW", timeout=0.01, max_retries=0)
    await asyncio.gather(*map(talk.ask_async, range(4)), stream(5), *failing)


@way
async def task_group(talk):
    async def fail():
        await talk.ask_async("last")
        raise LookupError

    try:
        async with asyncio.TaskGroup() as group:
            for who in range(4):
                group.create_task(talk.ask_async(who, "SLOW"))
            group.create_task(fail())
    except* LookupError:
        talk.log.append("failed")


@way
async def timeouts(talk):
    async def within(who):
        try:
            if who % 2:
                await asyncio.wait_for(talk.ask_async(who), 0.01 * who)
            else:
                async with asyncio.timeout(0.01 * who):
                    await talk.ask_async(who)
        except TimeoutError:
            talk.log.append((who, "late"))

    await asyncio.gather(talk.ask_async("sure"), *map(within, range(6)))


@way
async def first_wins(talk):
    tasks = [asyncio.create_task(talk.ask_async(who)) for who in range(5)]
    _, rest = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for each in rest:
        each.cancel()
    for each in asyncio.as_completed([talk.ask_async(who) for who in range(5, 9)]):
        talk.log.append(await each)


@way
async def async_locks(talk):
    async def work(who, lock):
        async with lock:
            await talk.ask_async(who)
            await asyncio.sleep(0.002)

    locks = asyncio.Semaphore(2), asyncio.Lock()
    await asyncio.gather(*(work(who, locks[who % 2]) for who in range(6)))


@way
async def to_thread(talk):
    on_threads = [asyncio.to_thread(talk.ask, who) for who in range(4)]
    talk.log += await asyncio.gather(*on_threads, talk.ask_async(4), talk.ask_async(5))


@way
async def blocking_the_loop(talk):
    async def work(who):
        await asyncio.sleep(0.001)
        talk.ask(who)
        pool.submit(talk.ask, who).result()

    with ThreadPoolExecutor(1) as pool:
        await asyncio.gather(*map(work, range(3)), talk.ask_async(3))


if __name__ == "__main__":
    talk = Talk(openai.OpenAI(), anthropic.Anthropic())
    for name, each in WAYS.items():
        each(talk)
        print(name, talk.log)
        talk.log.clear()
