"""An agent that asks a model over HTTP: a whole answer, a refusal and a stream."""

import asyncio
import json
import sys
import urllib.error
import urllib.request

import httpx

ADDRESS = sys.argv[1]
messages = [{"role": "user", "content": "Is the bridge open?"}]


def ask(path):
    body = json.dumps({"model": "mock", "messages": messages}).encode()
    request = urllib.request.Request(ADDRESS + path, body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as answer:
        return json.load(answer)["choices"][0]["message"]


async def listen():
    async with httpx.AsyncClient(trust_env=False) as client:
        async with client.stream("POST", ADDRESS + "/stream", json=messages) as answer:
            print([line async for line in answer.aiter_lines() if line])


messages.append(ask("/v1/chat/completions"))
print(messages[-1]["content"])
try:
    ask("/busy")
except urllib.error.HTTPError as error:
    print("Refused with", error.code)
asyncio.run(listen())
