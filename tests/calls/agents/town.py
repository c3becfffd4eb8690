"""Townsfolk who all talk at once, with streams and tools. Two of them ask the very same."""

import asyncio
import json
import random

from anthropic import AsyncAnthropic
from openai import AsyncOpenAI

ROLES = {
    "baker": "You bake.",
    "smith": "You forge.",
    "twin": "You idle.",
    "other twin": "You idle.",
}
TOOLS = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}]
heard = []


async def live(client, name, role):
    chat = [{"role": "system", "content": role}]
    for hour in range(3):
        chat.append({"role": "user", "content": f"It is hour {hour}."})
        answer = await client.chat.completions.create(model="small", messages=chat, tools=TOOLS)
        [call] = answer.choices[0].message.tool_calls
        thing = json.loads(call.function.arguments)["thing"]
        chat.append({"role": "assistant", "tool_calls": [call.model_dump()]})
        chat.append({"role": "tool", "tool_call_id": call.id, "content": f"You see {thing}."})
        text = ""
        async for chunk in await client.chat.completions.create(
            model="large", messages=chat, stream=True
        ):
            text += chunk.choices[0].delta.content or ""
            heard.append(name)
        chat.append({"role": "assistant", "content": text})
        print(name, text)
        await asyncio.sleep(random.random() / 50)


async def cry(client):
    for hour in range(3):
        news = [{"role": "user", "content": f"The news of hour {hour}?"}]
        async with client.messages.stream(model="crier", max_tokens=9, messages=news) as stream:
            async for text in stream.text_stream:
                heard.append("crier")
                print("crier", text)


async def main():
    async with AsyncOpenAI() as townsfolk, AsyncAnthropic() as crier:
        await asyncio.gather(cry(crier), *(live(townsfolk, *each) for each in ROLES.items()))
    print(heard)


asyncio.run(main())
