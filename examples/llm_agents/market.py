"""Three traders who ask a model what to do. Nothing in here knows of Tickreel."""

import argparse

from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam

TRADERS = {"Ada": "careful", "Bram": "bold", "Cleo": "contrary"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--days", type=int, default=5)
    options = parser.parse_args()

    client, price = OpenAI(), 100
    chats: dict[str, list[ChatCompletionMessageParam]] = {
        name: [{"role": "system", "content": f"You are {name}, a {temper} trader in wheat."}]
        for name, temper in TRADERS.items()
    }
    for day in range(1, options.days + 1):
        news = f"Day {day}: wheat costs {price}. Do you buy, sell or hold? Say why in one line."
        for name, chat in chats.items():
            chat.append({"role": "user", "content": news})
            answer = client.chat.completions.create(model=options.model, messages=chat)
            said = answer.choices[0].message.content or ""
            chat.append({"role": "assistant", "content": said})
            price += 3 * ("buy" in said.lower()) - 3 * ("sell" in said.lower())
            print(f"Day {day}, {name}: {said}")
    print(f"Wheat closes at {price}.")


if __name__ == "__main__":
    main()
