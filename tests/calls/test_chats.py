"""Calls and jobs as the studio lists them, from the reel alone."""

import copy
import json
import random
from dataclasses import dataclass

import msgspec
import pytest
from chatting import CannedServer, chat, completion, said, stream
from viewer import watch

import tickreel
from tickreel.backend.calls.histories import Histories
from tickreel.cli.info import run as info
from tickreel.reports.chats.prompts import find_messages
from tickreel.sim.values import decode, encode

HELLO = said("user", "Hello")
PIXELS = "data:image/png;base64," + "A" * 4000


@pytest.fixture(scope="module")
def server():
    with CannedServer() as running:
        yield running


class Listed:
    """What the page would show."""

    def __init__(self, reel):
        self.list = watch(reel).outline.calls
        self.calls = self.list.entries

    def texts(self, indexes):
        messages = [self.list.messages[index] for index in indexes]
        return [
            " ".join(
                filter(
                    None,
                    [f"{each.role}:", part.kind * (part.kind != "text"), part.label, part.text],
                )
            )
            for each in messages
            for part in each.parts
        ]

    def history(self, call):
        link, found = call.chat.tip, []
        for _ in range(call.chat.length):
            link, message = self.list.links[link]
            found.append(message)
        return found[::-1]

    def new(self, call):
        return self.texts(self.history(call)[call.chat.shared :])


@tickreel.recorded
def think(messages, model="local"):
    yield from ("Quite ", "so.")


class Asker:
    jobs = (tickreel.Job("ask"),)

    def step(self, tick):
        for how, request in tick.inputs:
            if how == "function":
                list(think(request))
            else:
                getattr(tick, how)("ask", request, actor="ada")

    def snapshot(self):
        return 0


def record_jobs(reel, requests, answer=lambda request: "Yes.", how="request"):
    with tickreel.record(Asker, reel, executors={"ask": answer}) as run:
        for request in requests:
            run.step([(how, request)])
            run.wait()
        run.step()
    return Listed(reel)


def delta(**fields):
    return {"choices": [{"index": 0, "delta": fields}]}


def block(index, **fields):
    return {"type": "content_block_delta", "index": index, "delta": fields}


LOOK = {"name": "look", "arguments": '{"at":"sky"}'}
LOOKS = 'assistant: tool_call look {"at": "sky"}'
RESPONSE = {
    "object": "response",
    "output": [
        {"type": "message", **said("assistant", [{"type": "output_text", "text": "Blue."}])},
        {"type": "function_call", "call_id": "c", **LOOK},
    ],
    "usage": {"input_tokens": 7, "output_tokens": 3},
}
GEMINI = [{"text": "Blue."}, {"functionCall": {"name": "look", "args": {"at": "sky"}}}]
COUNTS = {"usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 3}}
OLLAMA_CALL = {"function": {"name": "look", "arguments": {"at": "sky"}}}
ANSWERS = {
    "openai": {
        "choices": [{"message": said("assistant", "Blue.", tool_calls=[{"function": LOOK}])}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3},
    },
    "openai stream": stream(
        delta(role="assistant", content="Bl"),
        delta(content="ue.", tool_calls=None),
        delta(tool_calls=[{"index": 0, "function": {"name": "look", "arguments": '{"at"'}}]),
        delta(content=None, tool_calls=[{"index": 0, "function": {"arguments": ':"sky"}'}}]),
        {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3}},
    )
    + "data: [DONE]\n\n",
    "responses": RESPONSE,
    "responses stream": stream(
        {"type": "response.output_text.delta", "delta": "Blue."},
        {"type": "response.completed", "response": RESPONSE},
    ),
    "anthropic stream": stream(
        {
            "type": "message_start",
            "message": said(
                "assistant", [], usage={"input_tokens": 2, "cache_read_input_tokens": 5}
            ),
        },
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        block(0, type="text_delta", text="Bl"),
        block(0, type="text_delta", text="ue."),
        {
            "type": "content_block_start",
            "index": 1,
            "content_block": {"type": "tool_use", "name": "look", "input": {}},
        },
        block(1, type="input_json_delta", partial_json='{"at":'),
        block(1, type="input_json_delta", partial_json='"sky"}'),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use"},
            "usage": {"output_tokens": 3},
        },
    ),
    "gemini": {"candidates": [{"content": {"role": "model", "parts": GEMINI}}], **COUNTS},
    "ollama stream": "\n".join(
        map(
            json.dumps,
            [
                {"message": said("assistant", "Bl")},
                {"message": said("assistant", "ue.", tool_calls=[OLLAMA_CALL])},
                {"done": True, "prompt_eval_count": 7, "eval_count": 3},
            ],
        )
    ),
}
IMAGE = {"type": "image", "source": {"media_type": "image/png", "data": "A" * 4000}}
REQUESTS = {
    "openai": chat(
        said("system", "Be brief."),
        said("user", [{"type": "image_url", "image_url": {"url": PIXELS}}]),
        said("assistant", None, tool_calls=[{"id": "c", "function": LOOK}]),
        said("tool", "Clouds", tool_call_id="c"),
    ),
    "responses": {
        "model": "small",
        "instructions": "Be brief.",
        "input": [
            said("user", [{"type": "input_image", "image_url": PIXELS}]),
            {"type": "function_call", "call_id": "c", **LOOK},
            {"type": "function_call_output", "call_id": "c", "output": "Clouds"},
        ],
    },
    "anthropic": chat(
        said("user", [IMAGE]),
        said(
            "assistant", [{"type": "tool_use", "id": "c", "name": "look", "input": {"at": "sky"}}]
        ),
        said("user", [{"type": "tool_result", "tool_use_id": "c", "content": "Clouds"}]),
        system=[{"type": "text", "text": "Be brief."}],
    ),
    "gemini": {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [
            {
                "role": "user",
                "parts": [{"inlineData": {"mimeType": "image/png", "data": "A" * 4000}}],
            },
            {"role": "model", "parts": GEMINI[1:]},
            {
                "role": "user",
                "parts": [{"functionResponse": {"name": "look", "response": "Clouds"}}],
            },
        ],
    },
}


@pytest.mark.parametrize("form", ANSWERS)
def test_an_answer_is_one_text_with_its_tool_calls_and_tokens(server, reel, form):
    listed = Listed(server.record(reel, [chat(HELLO)], [ANSWERS[form]]))
    [call] = listed.calls
    assert listed.texts(call.result) == ["assistant: Blue.", LOOKS]
    assert (call.model, call.tokens_in, call.tokens_out, call.outcome) == ("small", 7, 3, "ok")
    assert call.remark == ("streamed" if "stream" in form else None)


@pytest.mark.parametrize("form", REQUESTS)
def test_a_request_has_its_system_prompt_tools_and_a_label_for_an_image(server, reel, form):
    path = "/models/small:generateContent" if form == "gemini" else "/v1"
    listed = Listed(server.record(reel, [REQUESTS[form]], [{}], path))
    [call] = listed.calls
    image, asked, result = listed.new(call)
    assert (image, asked) == ("user: attachment image image/png, 3,000 bytes", LOOKS)
    assert result.endswith(": tool_result look Clouds")
    assert (listed.texts(call.chat.system), call.model) == (["system: Be brief."], "small")


def test_history_is_folded_by_conversation_and_summed_by_actor(server, reel):
    requests, answers = [], []
    chats = {name: [said("system", f"You trade. Your name is {name}.")] for name in "AB"}
    for day in range(3):
        for name, messages in chats.items():
            messages.append(said("user", f"Day {day}"))
            requests.append(chat(*messages, model=f"model {day // 2}"))
            answers.append(completion(f"{name} buys {day} "))
            messages.append(said("assistant", f"{name} buys {day}"))
    listed = Listed(server.record(reel, requests, answers))
    assert [listed.new(call) for call in listed.calls] == [
        [f"user: Day {n // 2}"] for n in range(6)
    ]
    folds = [(call.chat.shared, call.chat.before) for call in listed.calls]
    assert folds == [(0, None)] * 2 + [(2 * (n // 2), ("call", n - 1)) for n in range(2, 6)]
    assert [call.chat.has_new_system for call in listed.calls] == [True] * 2 + [False] * 4
    assert listed.texts(listed.history(listed.calls[5]))[3] == "assistant: B buys 1 "
    assert listed.list.actor_sources == [(f"Your name is {x}", "system prompt") for x in "AB"]
    assert [(x.count, x.tokens_in, x.tokens_out) for x in listed.list.by_actor] == [(3, 30, 6)] * 2
    assert [(x.name, x.count) for x in listed.list.by_model] == [("model 0", 4), ("model 1", 2)]


def test_an_actor_is_whom_the_request_names_or_else_its_conversation(server, reel):
    story = [said("user", "A story?"), said("assistant", "No."), said("user", "Please?")]
    requests = [chat(HELLO, user="ada"), chat(said("system", "Bake.", name="bo"), HELLO)]
    requests += [chat(said("user", "Once")), chat(story[0]), chat(*story)]
    listed = Listed(server.record(reel, requests, lambda _: completion("No.")))
    assert [call.actor for call in listed.calls] == ["ada", "bo", None, "A story?", "A story?"]


def test_errors_retries_and_reuse_are_named(server, reel, tmp_path):
    requests = [chat(HELLO)] * 2 + [chat(said("user", "More"))]
    broken = stream(delta(content="Half"), {"error": {"message": "Overloaded"}})
    answers = [(429, {"error": {"message": "Slow down"}}), completion("Hi"), broken]
    listed = Listed(server.record(reel, requests, answers))
    failed, retry, half = listed.calls
    assert listed.texts(failed.result) == [": error 429 Too Many Requests: Slow down"]
    assert (failed.outcome, retry.outcome, retry.retry_of, listed.new(retry)) == (
        "failed",
        "ok",
        1,
        [],
    )
    assert listed.texts(half.result) == ["assistant: Half", ": error Overloaded"]
    assert (listed.list.total.failed, listed.list.total.reused) == (2, 0)

    again = server.record(
        tmp_path / "again.reel", [chat(HELLO), chat(HELLO, n=1)], [{}], answers_from=reel
    )
    assert [call.reused for call in Listed(again).calls] == [True, False]


def turns(count):
    return [said(("user", "assistant")[n % 2], f"Turn {n} " + "word " * 20) for n in range(count)]


GROWTHS = {
    "plain": lambda history: history,
    "changing system prompt": lambda history: [said("system", f"At {len(history)}"), *history],
    "window": lambda history: history[-21:],
    "cache mark": lambda history: [*history[:-1], {**history[-1], "cache_control": 1}],
}


@pytest.mark.parametrize("growth", GROWTHS)
def test_a_long_chat_of_jobs_is_sent_once_and_ends_with_its_newest_prompt(reel, growth):
    whole = turns(240)
    replies = iter(whole[1::2])
    requests = [GROWTHS[growth](whole[:count]) for count in range(1, 240, 2)]
    listed = record_jobs(reel, requests, lambda _: next(replies)["content"])
    assert [listed.new(job) for job in listed.calls] == [
        [f"user: {x['content']}"] for x in whole[::2]
    ]
    last = [f"{x['role']}: {x['content']}" for x in requests[-1] if x["role"] != "system"]
    assert listed.texts(listed.history(listed.calls[-1])) == last
    assert len(listed.list.links) == 239
    assert msgspec.json.encode(listed.list).count(b"Turn 100 ") == 1


def test_a_history_without_roles_and_a_growing_prompt_are_folded_too(reel, tmp_path):
    lines = [each["content"] for each in turns(300)]
    listed = record_jobs(reel, [{"log": lines[:count]} for count in (298, 299, 300)])
    assert listed.new(listed.calls[-1]) == [f": {lines[-1]}"]

    listed = record_jobs(tmp_path / "b.reel", ["\n".join([*lines[:n], "Now?"]) for n in (299, 300)])
    first, second = (job.request[0] for job in listed.calls)
    assert listed.list.messages[second].continues == (first, 299)
    assert listed.texts([second]) == [f": {lines[-1]}\nNow?"]


def test_lists_that_fork_anywhere_keep_their_own_messages():
    dice, lists = random.Random(1), [[]]
    histories = Histories(lambda item: decode(item)["content"])
    for _ in range(500):
        earlier = dice.choice(lists[-9:])
        kept = earlier[dice.choice([0, 0, 0, 2]) : len(earlier) - dice.randrange(3)]
        lists.append(numbers := [*kept, *dice.choices(range(4), k=dice.randrange(1, 4))])
        found = find_messages(encode({"messages": [said("user", n) for n in numbers], "z": 1}))
        history = histories.add(found.data, found.start, found.length)
        link, back = history.tip, []
        for _ in numbers:
            link, number = histories.links[link]
            back.append(number)
        assert (back[::-1], decode(found.rest(history.end))) == (
            numbers,
            {"messages": None, "z": 1},
        )


@dataclass
class Line:
    role: str
    content: str


@pytest.mark.parametrize(
    ("how", "request_", "answer", "name"),
    [
        ("call", {"history": (Line("user", "Hello"),)}, "Yes.", "ask"),
        ("request", [Line("user", "Hello")], "Yes.", "ask"),
        ("function", [HELLO], "Quite so.", "think"),
    ],
)
def test_jobs_and_functions_with_messages_are_chats(reel, how, request_, answer, name):
    listed = record_jobs(reel, [request_], how=how)
    [call] = listed.calls
    assert (listed.new(call), listed.texts(call.result)) == (
        ["user: Hello"],
        [f"assistant: {answer}"],
    )
    assert (call.name, call.actor) == (name, None if how == "function" else "ada")


def spoiled(value, dice):
    """With one of its parts replaced by something of another shape."""
    junk = [None, 1.5, 2**70, True, "", "\ud800", [], {}, [[]], [None], {"role": []}, {"type": 1}]
    value = holder = copy.deepcopy([value])
    while True:
        key = dice.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key]) or dice.random() < 0.15:
            holder[key] = dice.choice(junk)
            return value[0]
        holder = holder[key]


def test_any_shape_gives_a_view(server, reel, tmp_path):
    dice, requests, answers = random.Random(2), [], []
    for _ in range(250):
        requests.append(spoiled(dice.choice(list(REQUESTS.values())), dice))
        answer = dice.choice(list(ANSWERS.values()))
        if isinstance(answer, str):
            lines = [x.removeprefix("data: ") for x in answer.splitlines() if "{" in x]
            answers.append(stream(*[spoiled(json.loads(line), dice) for line in lines]))
        else:
            answers.append(spoiled(answer, dice))
    requests += [chat(HELLO)] * 2
    answers += ['data: {"choices":' + "[" * 900 + "]" * 900 + "}", "[" * 100_000]
    listed = Listed(server.record(reel, requests, answers))
    assert len(listed.calls) == 252
    assert b"cannot be read" not in msgspec.json.encode(listed.list)


def test_python_and_info_have_the_calls(server, reel, capsys):
    requests = [chat(*turns(count)) for count in (1, 3, 5)]
    server.record(reel, requests, [completion("Hi"), (500, {}), "data: 1\n\n"])
    with tickreel.open(reel, programs=[server.poster(requests)]) as replay:
        calls = replay.calls()
    assert [call.request["json"] for call in calls[::-1]] == requests[::-1]
    assert [(x.id, x.name, x.asked, x.ended, x.outcome, x.status, x.value) for x in calls] == [
        (1, "http", 1, 1, "ok", 200, completion("Hi")),
        (2, "http", 2, 2, "failed", 500, {}),
        (3, "http", 3, 3, "ok", 200, "data: 1\n\n"),
    ]
    info(reel, as_json=True)
    assert json.loads(capsys.readouterr().out)["calls"] == 3
