"""Workers on threads, with equal requests, a retry, an error and a timeout."""

import random
from concurrent.futures import ThreadPoolExecutor, as_completed

import anthropic
import openai

client = openai.OpenAI()
order = []


def ask(number, prompt, **options):
    messages = [{"role": "user", "content": prompt}]
    try:
        answer = client.with_options(**options).chat.completions.create(
            model="m", messages=messages
        )
        text = answer.choices[0].message.content
    except openai.APIError as error:
        text = f"{type(error).__name__}: {error}"
    order.append((number, random.random()))
    return number, text


def stream(number):
    messages = [{"role": "user", "content": "Go on."}]
    with anthropic.Anthropic().messages.stream(model="m", max_tokens=9, messages=messages) as parts:
        order.extend((number, text) for text in parts.text_stream)
    return number, "streamed"


with ThreadPoolExecutor(4) as pool:
    work = [pool.submit(ask, number, "The same for all.") for number in range(8)]
    work += [pool.submit(ask, 8, "FLAKY"), pool.submit(ask, 9, "FAIL")]
    work += [pool.submit(ask, 10, "SLOW", timeout=0.02, max_retries=0)]
    work += [pool.submit(stream, number) for number in (11, 12)]
    for done in as_completed(work):
        print(*done.result())
print(order)
