"""Three traders, each of whom keeps a chat of its own."""

import random

from openai import OpenAI

DAYS = 60
client = OpenAI()
chats = {name: [{"role": "system", "content": f"You trade as {name}."}] for name in "ABC"}
price = 100
for day in range(1, DAYS + 1):
    price += random.randint(-3, 3)
    for name, chat in chats.items():
        chat.append({"role": "user", "content": f"Day {day}. Wheat costs {price}. What now?"})
        answer = client.chat.completions.create(model="small", messages=chat)
        text = answer.choices[0].message.content
        chat.append({"role": "assistant", "content": text})
        price += text.count("buy") - text.count("sell")
        print(day, name, text, price)
