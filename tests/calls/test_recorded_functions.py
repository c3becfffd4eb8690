"""`@tickreel.recorded`: what a function gives is alike while recording and in replay."""

import asyncio
import collections
import dataclasses
import datetime
import enum
import functools
import io
import os
import random
import threading
from typing import NamedTuple

import app_reels
import msgspec
import numpy as np
import pydantic
import pytest
import requests
import shell
from web_server import WebServer, doing, record, verdict

import tickreel
from tickreel.outside.stand_ins import Origin, is_stand_in, stand_in

RAN = []


def noise():
    RAN.append(1)
    return os.urandom(4).hex()


def assert_replays(action, reel):
    live = record(action, reel)
    RAN.clear()
    assert (verdict(action, reel), RAN) == ("verified", [])
    return live


@tickreel.recorded
def plain(*arguments, **named):
    return noise()


class Oracle:
    def __init__(self, mood="calm"):
        self.mood = mood

    @tickreel.recorded
    def method(self):
        return plain() + noise()

    @staticmethod
    @tickreel.recorded
    def static():
        return noise()

    @tickreel.recorded
    @staticmethod
    def static_within():
        return noise()

    @tickreel.recorded
    @classmethod
    def of_class(cls):
        return noise()

    @tickreel.recorded
    async def later(self):
        await asyncio.sleep(0.001)
        return noise()

    @tickreel.recorded
    def items(self):
        yield from (noise() for _ in range(3))

    @tickreel.recorded
    async def stream(self):
        for _ in range(3):
            yield noise()


def every_kind():
    oracle = Oracle()

    async def asking():
        together = await asyncio.gather(oracle.later(), oracle.later())
        return [*together, *[each async for each in oracle.stream()], await anext(oracle.stream())]

    simple = oracle.method(), oracle.static(), oracle.static_within(), Oracle.of_class()
    return [*simple, *oracle.items(), next(oracle.items()), *asyncio.run(asking())]


def test_every_kind_of_function(reel):
    assert len(set(assert_replays(every_kind, reel))) == 14
    assert len(set(every_kind())) == 14  # outside a run


class Side(enum.Enum):
    BUY = 1
    SELL = 2


class Spot(NamedTuple):
    x: int
    y: int


class Sum(msgspec.Struct):
    total: int


class Price(pydantic.BaseModel, extra="allow"):
    amount: float = pydantic.Field(alias="Amount")
    currency: str = "EUR"
    note: str | None = None


@dataclasses.dataclass
class Order:
    side: Side
    spot: Spot
    price: Price
    sum: Sum
    others: "list[Order]"

    def describe(self):
        price = self.price.model_dump(exclude_unset=True, by_alias=True), self.price.currency
        return f"{self.side.name} {self.spot.x} {price} {self.sum} {self.others[0] is self}"


def test_objects_come_back_with_their_classes(reel):
    @tickreel.recorded
    def order() -> Order:
        price = Price(Amount=2, note=None, shop=noise())
        made = Order(Side.SELL, Spot(1, 2), price, Sum(3), [])
        made.others.append(made)
        return made

    @tickreel.recorded
    def unannotated():
        return [Spot(3, 4), np.float32([1.5]), datetime.date(2026, 1, 2), {(1, 2): {b"x"}}]

    assert (
        "'note': None" in assert_replays(lambda: [order().describe(), repr(unannotated())], reel)[0]
    )


def test_a_clients_answer_can_be_sent_on(reel):
    from openai.types.chat import ChatCompletion

    @tickreel.recorded
    def complete() -> ChatCompletion:
        call = {"id": noise(), "type": "function", "function": {"name": "f", "arguments": "{}"}}
        message = {"role": "assistant", "tool_calls": [call]}
        choices = [{"index": 0, "finish_reason": "stop", "message": message}]
        return ChatCompletion.construct(id="1", choices=choices, surprise=1)

    def action():
        answer = complete()
        message = answer.choices[0].message
        return answer.to_dict(), message.content, type(message.tool_calls[0].function).__module__

    assert assert_replays(action, reel)[0]["surprise"] == 1


def test_an_object_of_a_class_that_is_not_named_keeps_its_attributes(reel, caplog):
    makers = [lambda: Price(Amount=1)]

    @tickreel.recorded
    def price():
        return makers[0]()

    assert assert_replays(lambda: price().amount, reel) == 1
    assert "holds a Price" in caplog.text
    record(lambda: price().model_dump(), reel)
    assert verdict(lambda: price().model_dump(), reel).startswith("diverged")


def test_a_result_that_a_reel_cannot_hold_still_reaches_the_program(reel, caplog):
    @tickreel.recorded
    def paid():
        return "dear", threading.Lock()

    assert record(lambda: paid()[0], reel) == "dear"
    assert "its replay will stop there" in caplog.text
    assert verdict(lambda: paid()[0], reel).startswith("diverged")


class Refusal(Exception):
    def __init__(self, code, *, wait):
        super().__init__(f"refused with {code}")
        self.code, self.wait = code, wait


class Timeout(Exception):
    """It has the name of a library's class, and a text from what a reel cannot hold."""

    def __init__(self):
        self.lock = threading.Lock()

    def __str__(self):
        return f"locked: {self.lock.locked()}"


def caught(function):
    try:
        function()
    except Exception as error:
        facts = [getattr(error, name, None) for name in ("code", "wait", "errno", "filename")]
        kinds = [isinstance(error, each) for each in (Refusal, Timeout, OSError, KeyError)]
        return [type(error).__name__, str(error), *facts, *kinds]
    return None


@pytest.mark.parametrize(
    "make",
    [
        lambda: Refusal(7, wait={"seconds": [1.5]}),
        Timeout,
        lambda: KeyError("a"),
        lambda: FileNotFoundError(2, "No such file", "a.txt"),
        lambda: UnicodeDecodeError("utf-8", b"\xff", 0, 1, "bad"),
        lambda: Price(Amount="much"),
        lambda: ExceptionGroup("both", [KeyError(1)]),
        lambda: tickreel.UsageError("ours"),
    ],
)
def test_exceptions_are_alike(make, reel):
    @tickreel.recorded
    def fail():
        raise make()

    assert assert_replays(lambda: caught(fail), reel) == caught(fail)


def test_a_stand_in_for_a_missing_module_is_not_looked_at(reel):
    missing = stand_in(Origin("turbo.KeyError", "unknown", can_be_packed=False))

    @tickreel.recorded
    def fail():
        raise KeyError(1)

    assert_replays(lambda: caught(fail), reel)
    assert is_stand_in(missing)


def test_an_error_keeps_its_response(reel):
    @tickreel.recorded
    def ask():
        requests.get(f"{server.url}/status/429").raise_for_status()

    def action():
        with pytest.raises(requests.HTTPError) as raised:
            ask()
        return raised.value.response.status_code, raised.value.response.text

    with WebServer() as server:
        assert assert_replays(action, reel) == (429, "It went wrong.")


@dataclasses.dataclass
class Buy:
    count: int


@dataclasses.dataclass
class Sell:
    count: int


def model_with(**fields):
    return pydantic.create_model("Answer", **fields)


def closing_over(model):
    @tickreel.recorded
    def ask():
        return model + noise()

    return ask


DIFFERENT = {
    "attribute": (Oracle("calm"), Oracle("cross")),
    "class": (Buy(1), Sell(1)),
    "member": (Side.BUY, Side.SELL),
    "array": (np.zeros(2), np.ones(2)),
    "date": (datetime.date(2026, 1, 1), datetime.date(2026, 1, 2)),
    "set": ({1, "a"}, {1, "b"}),
    "counter": (collections.Counter("a"), collections.Counter("aa")),
    "model": (Price(Amount=1), Price(Amount=2)),
    "schema": (model_with(a=(int, ...)), model_with(a=(str, ...))),
    "file": (io.BytesIO(b"a"), io.BytesIO(b"b")),
    "partial": (functools.partial(max, 1), functools.partial(max, 2)),
    "method": (Oracle("calm").method, Oracle("cross").method),
    "type": (list[int], list[str]),
    "key": ({"key": "north-door"}, {"key": "south-door"}),
    "long key": ({"key": "3f2a9c81d07be645aa10"}, {"key": "3f2a9c81d07be645aa11"}),
}


@pytest.mark.parametrize("case", DIFFERENT)
def test_different_arguments_are_different_requests(case, reel):
    one, other = DIFFERENT[case]
    assert_replays(lambda: plain(one), reel)
    assert tickreel.verify(reel, programs=[doing(lambda: plain(other))]).reason == "request"


def test_a_constant_that_a_function_closes_over_is_in_the_request(reel):
    assert_replays(closing_over("small"), reel)
    assert verdict(closing_over("large"), reel).startswith("diverged")


@pytest.mark.parametrize("unread", [lambda: iter([os.urandom(1)]), lambda: lambda: 1])
def test_an_answer_to_an_argument_that_cannot_be_read_is_not_reused(unread, reel, tmp_path):
    def action():
        return plain("known"), plain(unread())

    first = assert_replays(action, reel)
    second = record(action, tmp_path / "again.reel", answers_from=reel)
    assert (first[0] == second[0], first[1] == second[1]) == (True, False)


def test_what_it_draws_prints_and_reads_leaves_an_apps_replay_alone(tmp_path):
    source = """
        import asyncio, random, time, uuid
        import numpy as np
        import tickreel

        class Refusal(Exception):
            def __init__(self, code):
                self.code = code

        def mess():
            print("inside", time.time(), uuid.uuid4(), np.random.default_rng().random())
            return random.gauss(0, 1) + np.random.normal()

        @tickreel.recorded
        def plain():
            raise Refusal(mess())

        @tickreel.recorded
        async def later():
            await asyncio.sleep(0.01)
            return mess()

        async def meanwhile():
            return np.random.normal()

        async def both():
            return await asyncio.gather(later(), meanwhile())

        for _ in range(2):
            try:
                plain()
            except Refusal as error:
                print(error.code, repr(error), asyncio.run(both()))
            print(random.gauss(0, 1), np.random.normal(), time.time(), uuid.uuid4())
    """
    main = app_reels.write(tmp_path / "messy.py", source)
    done = shell.run("verify", app_reels.record(main), "--program", main)
    assert done.returncode == 0, done.stdout + done.stderr


def test_what_it_draws_leaves_a_classs_replay_alone(reel):
    @tickreel.recorded
    def draw():
        return random.random() + np.random.rand()

    assert_replays(lambda: [draw(), random.random(), float(np.random.rand())], reel)


@tickreel.recorded
def dialogue():
    heard = yield noise()
    return heard, noise()


def test_what_a_generator_returns_is_recorded(reel):
    ends = []

    def action():
        def outer():
            ends.append((yield from dialogue()))

        return [*outer(), ends[-1]]

    assert_replays(action, reel)
    assert ends[0][0] is None
    assert len(ends[0][1]) == 8
    assert ends[1:] == [ends[0]] * (len(ends) - 1) != []


def test_a_generator_in_a_run_refuses_a_sent_value(reel):
    def action():
        items = dialogue()
        next(items)
        with pytest.raises(tickreel.UsageError, match="dialogue is recorded, so it cannot be sent"):
            items.send("hello")

    assert_replays(action, reel)


def test_outside_a_run_an_async_generator_gets_what_is_sent_and_thrown():
    log = []

    @tickreel.recorded
    async def echo():
        try:
            try:
                yield (yield "ready")
            except KeyError:
                yield "caught"
        finally:
            log.append("closed")

    async def talk():
        items = echo()
        log.extend([await anext(items), await items.asend("hi"), await items.athrow(KeyError())])
        await items.aclose()
        return [item async for item in echo()]

    assert asyncio.run(talk()) == ["ready", None]
    assert log == ["ready", "hi", "caught", "closed", "closed"]
