"""What a host checks before it runs anything."""

import pytest
from puppets import ask, idle, nothing, puppets, started, toggle

from tickreel import UsageError
from tickreel.chart import (
    ActorBinding,
    Adapter,
    BadBindings,
    Bindings,
    Chart,
    Claim,
    Event,
    Host,
    Operator,
    Routers,
    Section,
    Slot,
    Source,
    State,
    Transition,
)

UNPRODUCED = (
    "has no producer; put it among the writes of an operator or the actor binding, or derive it"
)


def problems(chart, **options):
    host = Host(chart, **options)
    with pytest.raises(BadBindings) as raised:
        host.start()
    assert host.lifecycle == "created"
    return raised.value.problems


def needy():
    state = State("a", [Transition("go", "a", when=["ready"])], writes=["move"])
    return Chart("needy", [state], sections={"move": Section()}, events=[Event("hit")])


def test_missing_bindings_are_all_reported():
    assert problems(needy()) == [
        "The state 'a' has no binding; give it a class with @chart.state, or declare it passive.",
        "The condition 'ready' has no binding; give it a function with @chart.condition.",
        "The event 'hit to input' has no binding; pass an Adapter for it in adapters.",
        "The section 'move' has no binding; pass an Operator that has it among its sections.",
    ]


def test_extra_bindings_are_all_reported():
    chart = idle()
    chart.state("idle")(type("Idle", (), {"update": lambda self, now: None}))
    chart.condition("ready")(nothing)
    extras = {
        "adapters": [Adapter("hit", nothing)],
        "operators": [Operator("legs", nothing, sections=["move"])],
    }
    assert problems(chart, **extras) == [
        "The state 'idle' is bound, but it is passive.",
        "The condition 'ready' is bound, but the chart has no such condition.",
        "The event 'hit to input' is bound, but the chart has no such event.",
        "The section 'move' is bound, but the chart has no such section.",
    ]


def test_duplicate_bindings_are_all_reported():
    chart = puppets(puppets(needy()))
    chart.condition("ready")(chart.condition("ready")(nothing))
    twice = {
        "sources": [Source(nothing)] * 2,
        "adapters": [Adapter("hit", nothing)] * 2,
        "operators": [Operator("legs", nothing, sections=["move"])] * 2,
    }
    assert problems(chart, **twice) == [
        "The state 'a' is bound 2 times.",
        "The condition 'ready' is bound 2 times.",
        "sources[1] is there twice.",
        "The event 'hit to input' is bound 2 times.",
        "2 operators have the id 'legs'.",
    ]


async def later(_):
    pass


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"bindings": {}}, "bindings is a dict"),
        ({"sources": [nothing]}, "have a function at 0, where a Source belongs"),
        ({"sources": Source(nothing)}, "must be a list, not a Source"),
        ({"sources": [Source(3)]}, "cannot be called"),
        ({"sources": [Source(later)]}, "would never run"),
        ({"sources": [Source(nothing, "aim")]}, "feeds 'aim', which is no intent"),
        ({"operators": [Operator("o", lambda: None)]}, "must take 1 argument"),
        ({"operators": [Operator("o", nothing, priority=0.5)]}, "an int as priority"),
        ({"operators": [Operator("o", nothing, writes="x")]}, "must be a list, not a str"),
        ({"operators": [Operator("o", nothing, emits=["e"])], "outbox": 0}, "outbox is 0"),
        ({"actor": nothing}, "not an ActorBinding"),
        ({"actor": ActorBinding(nothing, [])}, "writes no slot"),
        ({"restore": 3}, "cannot be called"),
        ({"history": 2}, "needs a restore binding"),
        ({"trace": -1}, "not a whole number"),
    ],
)
def test_mistyped_bindings_are_reported(options, problem):
    [found] = problems(idle(), **options)
    assert problem in found


@pytest.mark.parametrize(
    ("members", "problem"),
    [
        ({}, "needs a class with update"),
        ({"update": nothing}, "must take 2 arguments"),
        ({"update": print, "exit": 3}, "cannot be called"),
        ({"update": print, "__slots__": ("x",)}, "cannot be memory"),
        ({"update": print, "__init__": lambda self, size: None}, "must take 0 arguments"),
    ],
)
def test_a_mistyped_state_class_is_reported(members, problem):
    chart = Chart("one", [State("a")])
    chart.state("a")(type("Logic", (), members))
    [found] = problems(chart)
    assert problem in found


def test_bad_bindings_leave_the_host_created_with_no_callback_run():
    calls, routers = [], Routers()
    chart = toggle(calls, events=[Event("hit")], context={"x": Slot()})
    parts = {"sources": [Source(calls.append)], "adapters": [Adapter("hit", calls.append)]}
    assert problems(chart, routers=routers, **parts) == [f"The slot 'x' {UNPRODUCED}."]
    assert (calls, list(routers)) == ([], [])


def test_each_context_slot_has_exactly_one_producer():
    chart = idle(context={"none": Slot(), "two": Slot(), "one": Slot()})
    chart.captured("two")(nothing)
    operator = Operator("o", nothing, writes=["one", "two", "unknown"])
    assert problems(chart, operators=[operator]) == [
        f"The slot 'none' {UNPRODUCED}.",
        "The slot 'two' has more than one producer: the operator 'o' and a capture.",
        "The chart has no slot 'unknown', which the operator 'o' writes.",
    ]


def test_a_claim_needs_a_discrete_section_and_an_empty_slot():
    states = [State("a", writes=["move"])]
    chart = Chart("c", states, sections={"move": Section()}, context={"legs": Slot("mine")})
    operator = Operator("o", nothing, sections=["move"], claims=[Claim("legs", "move")])
    section, slot = problems(puppets(chart), operators=[operator])
    assert "not one of its discrete sections" in section
    assert "default must be None" in slot


def test_derived_slots_cannot_read_in_a_circle():
    chart = idle(context={"x": Slot(), "y": Slot()})
    chart.derived("x", reads=["y"])(nothing)
    chart.derived("y", reads=["x"])(nothing)
    assert problems(chart) == ["Derived slots read in a circle: x, y, x."]


def test_an_intent_needs_a_reducer_and_something_that_feeds_it():
    assert problems(idle(intents=["aim"])) == [
        "The intent 'aim' has no binding; give it a function with @bindings.intent.",
        "The intent 'aim' has no source and no event.",
    ]


def test_actors_share_the_compiled_chart_and_nothing_else():
    chart = toggle(context={"seen": Slot([])})

    def note(work):
        seen = work.context["seen"]
        seen.append(work.tick)
        work.write("seen", seen)

    busy, still = (started(chart, operators=[Operator("o", note, writes=["seen"])]) for _ in "ab")
    before = still.snapshot()
    busy.step(1, [ask("a", "go")])
    assert busy.chart is still.chart
    assert (busy.state, busy.context["seen"]) == ("b", [1])
    assert still.snapshot() == before


def test_a_project_may_bring_its_own_bindings_and_intents():
    seen, bindings = [], Bindings()
    bindings.intent("push")(sum)

    @bindings.state("a", "b")
    class Listening:
        def update(self, now):
            seen.append((now.inputs, now.intents["push"]))

    sources = [
        Source(lambda context: 2, "push"),
        Source(lambda context: "sampled"),
        Source(lambda context: None, "push"),
        Source(lambda context: 3, "push"),
    ]
    started(toggle(intents=["push"]), bindings=bindings, sources=sources).step(1, ["raw"])
    assert seen == [(["raw", "sampled"], 5)]


@pytest.mark.parametrize("options", [{"id": ""}, {"id": 3}, {"routers": {}}, {"time_scale": 0}])
def test_a_host_refuses_options_that_no_chart_could_take(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        Host(idle(), **options)


def test_a_decorator_without_a_name_says_how_to_write_it():
    with pytest.raises(UsageError, match=r'@chart\.state\("name"\)'):
        idle().state(object)


def test_every_kind_of_function_is_checked_and_the_error_lists_them():
    chart = puppets(needy())
    chart.condition("ready")(3)
    chart.captured("x")(3)
    chart.derived("y", reads=["z"])(3)
    operators = [Operator("legs", 3, sections=["move"])]
    host = Host(
        chart, adapters=[Adapter("hit", 3)], operators=operators, actor=ActorBinding(3, ["w"])
    )
    with pytest.raises(
        BadBindings, match="- The derived slot 'y' reads 'z', which is no"
    ) as raised:
        host.start()
    assert str(raised.value).count("cannot be called") == 6


def test_a_class_that_would_silently_misbehave_is_reported_once():
    def bound(**attributes):
        base = type("Base", (), {"update": lambda self, now: None, **attributes})
        chart = Chart("c", [State("a"), State("b")])
        chart.state("a", "b")(type("Guard", (base,), {}))
        return chart

    [shared] = problems(bound(seen=[]))
    assert shared.startswith("Guard.seen is shared by all actors")
    assert problems(bound(on_exit=nothing)) == [
        "Guard.on_exit would never be called; name it exit."
    ]
    started(bound(SPEEDS={"walk": 1}, route=(1, 2), on_enter=nothing, enter=lambda self, now: None))
