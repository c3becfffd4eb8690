"""Two traders with a long chat each. The argument goes into one prompt."""

import sys

import tickreel

MARKUP = '<img src=x onerror="window.hacked=1"><b>bold</b>'


@tickreel.recorded
def ask(model, messages):
    usage = {"prompt_tokens": len(messages), "completion_tokens": 1}
    message = {"role": "assistant", "content": f"Offer {len(messages) // 2} of {model}."}
    return {"choices": [{"message": message}], "usage": usage}


chats = {
    name: [{"role": "system", "content": f"Haggle. You are {name}."}] for name in ("Ada", "Bo")
}
for day in range(1, 121):
    for name, chat in chats.items():
        news = f"A {sys.argv[1]} comes. {MARKUP}" if (day, name) == (3, "Bo") else "All is calm."
        chat.append({"role": "user", "content": f"Day {day} for {name}.\n{news}"})
        chat.append(ask(f"{name.lower()}-1", chat)["choices"][0]["message"])
        print(name, chat[-1]["content"])
