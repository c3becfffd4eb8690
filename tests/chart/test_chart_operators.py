"""Operators, their claims, and who sees which context."""

import pytest
from puppets import ask, fault_of, idle, puppets, started, toggle, write

from tickreel.chart import ActorBinding, Chart, Claim, Operator, Section, Slot, State, Transition

HANDS, EYES = Claim("hands", "grab"), Claim("eyes", "look")
GRAB, LOOK = write("a", "grab"), write("a", "look")


def rivals(*entries):
    """A host with an operator for each (id, priority, claims), and who ran with the hands."""
    ran, sections = [], ["grab", "look"]
    ways = [Transition("go", "b"), Transition("again", "a", 1)]
    chart = Chart(
        "rivals",
        [State("root", states=[State("a", ways, writes=sections), State("b")], writes=["grab"])],
        sections=dict.fromkeys(sections, Section(discrete=True)),
        context={claim.slot: Slot() for *_, claims in entries for claim in claims},
    )

    def operator(id, priority, claims):
        def run(work):
            ran.append((id, work.holds("hands")))

        return Operator(id, run, sections=sections, claims=claims, priority=priority)

    return started(puppets(chart), operators=[operator(*entry) for entry in entries]), ran


def test_all_claims_of_an_operator_win_or_lose_together():
    host, ran = rivals(("both", 1, [HANDS, EYES]), ("stare", 2, [EYES]), ("hold", 0, [HANDS]))
    host.step(1, [GRAB, LOOK])
    assert dict(host.context) == {"eyes": "stare", "hands": "hold"}
    assert ran == [("stare", False), ("hold", True)]


def test_claims_go_by_priority():
    host, ran = rivals(("first", 0, [HANDS]), ("strong", 1, [HANDS]))
    host.step(1, [GRAB])
    assert (ran, host.fault) == ([("strong", True)], None)


def test_claims_of_one_priority_go_by_the_order_of_the_host_before_their_ids():
    host, ran = rivals(("z", 0, [HANDS]), ("a", 0, [HANDS]))
    host.step(1, [GRAB])
    assert ran == [("z", True)]


def test_a_claim_is_held_without_being_asked_for_again():
    host, ran = rivals(("hold", 0, [HANDS]))
    for inputs in ([], [GRAB], []):
        host.step(1, inputs)
    assert [holds for _, holds in ran] == [False, True, True]


def test_a_claim_is_lost_to_a_stronger_operator():
    host, ran = rivals(("hold", 0, [HANDS]), ("point", 1, [Claim("hands", "look")]))
    host.step(1, [GRAB])
    ran.clear()
    host.step(1, [LOOK])
    assert (ran, host.inspect().claims) == ([("point", True)], (("hands", "point"),))


@pytest.mark.parametrize(
    ("asker", "transition", "holder"),
    [("a", "go", None), ("a", "again", None), ("root", "go", "o")],
)
def test_a_claim_is_released_when_the_state_that_asked_exits(asker, transition, holder):
    host, _ = rivals(("o", 0, [HANDS]))
    host.step(1, [write(asker, "grab")])
    assert host.context["hands"] == "o"
    host.step(1, [ask("a", transition)])
    assert host.context["hands"] == holder


def test_a_claim_is_released_on_suspend_unless_it_is_kept():
    host, _ = rivals(("o", 0, [HANDS, Claim("eyes", "look", keep_while_suspended=True)]))
    host.step(1, [GRAB, LOOK])
    host.suspend()
    assert dict(host.context) == {"eyes": "o", "hands": None}
    host.debug_step(1, [GRAB])
    assert host.inspect().claims == (("eyes", "o"),)


def test_a_claim_is_released_on_stop_and_is_not_saved():
    host, _ = rivals(("o", 0, [HANDS]))
    host.step(1, [GRAB])
    saved = host.save()
    host.stop()
    assert host.inspect().claims == ()
    host.start(saved)
    assert (host.context["hands"], host.inspect().claims) == (None, ())


def counter():
    return Operator("count", lambda work: work.write("x", work.tick), writes=["x"])


def test_operators_read_only_the_previous_context():
    copier = Operator("copy", lambda work: work.write("y", work.context["x"]), writes=["y"])
    host = started(idle(context={"x": Slot(-1), "y": Slot()}), operators=[counter(), copier])
    host.step(1)
    first = host.context
    host.step(1)
    assert (dict(first), dict(host.context)) == ({"x": 1, "y": -1}, {"x": 2, "y": 1})


def test_the_actor_binding_runs_after_the_operators_and_reads_only_the_previous_context():
    world = []
    actor = ActorBinding(lambda context: {"y": [context["x"], len(world)]}, ["y"])
    operators = [counter(), Operator("touch", world.append)]
    host = started(idle(context={"x": Slot(-1), "y": Slot()}), operators=operators, actor=actor)
    host.step(1)
    assert host.context["y"] == [-1, 1]


@pytest.mark.parametrize("given", [None, {}, {"y": 1, "z": 2}])
def test_the_actor_binding_gives_exactly_its_slots(given):
    host = started(idle(context={"y": Slot()}), actor=ActorBinding(lambda context: given, ["y"]))
    assert fault_of(host.step, 1).problem == "must give a dict with exactly y"


def test_derived_slots_rebuild_last_and_after_those_that_they_read():
    chart = idle(context={name: Slot(0) for name in ("x", "y", "sum", "double")})
    chart.derived("double", reads=["sum"])(lambda total: 2 * total)
    chart.derived("sum", reads=["x", "y"])(lambda x, y: x + y)
    host = started(chart, operators=[counter()], actor=ActorBinding(lambda _: {"y": 10}, ["y"]))
    host.step(1)
    assert host.context["double"] == 22


def test_a_captured_slot_sees_the_graph_as_the_tick_leaves_it():
    chart = toggle(context={"graph": Slot()})
    chart.captured("graph")(lambda graph: [graph.states, graph.memory])
    host = started(chart)
    host.step(1)
    assert host.context["graph"] == [{"main": "a"}, {"a": {"updates": 1}}]
    host.step(1, [ask("a", "go")])
    assert host.context["graph"] == [{"main": "b"}, {}]


def test_the_first_commit_is_revision_1():
    host = started(idle())
    assert host.inspect().frame is None
    host.step(1)
    assert host.inspect().frame.revision == 1


@pytest.mark.parametrize(
    ("run", "problem"),
    [
        (lambda work: work.write("x", 1), "not among its writes"),
        (lambda work: work.section("s"), "not among its sections"),
        (lambda work: work.emit("boo"), "not among its emits"),
        (lambda work: work.emit("hit", to=3), "other than an actor's id"),
        (lambda work: work.emit("hit", [print]), "cannot be stored, at hit[0]"),
        (lambda work: [work.emit("hit") for _ in range(3)], "the outbox's 2 events"),
    ],
)
def test_an_operator_keeps_to_what_it_declares(run, problem):
    operators = [counter(), Operator("o", run, emits=["hit"])]
    host = started(idle(context={"x": Slot()}), operators=operators, outbox=2)
    assert problem in fault_of(host.step, 1).problem


def test_the_writer_of_an_operator_expires_when_it_returns():
    kept = []
    operators = [
        Operator("keeper", kept.append, writes=["x"]),
        Operator("thief", lambda work: kept[0].write("x", 1)),
    ]
    host = started(idle(context={"x": Slot()}), operators=operators)
    assert fault_of(host.step, 1).problem == "wrote after its callback had returned"


def test_an_operator_does_not_inherit_the_claim_of_another():
    host, ran = rivals(("hold", 0, [HANDS]), ("point", 1, [Claim("hands", "look")]))
    host.step(1, [GRAB])
    host.step(1)
    assert ran[2:] == [("hold", True), ("point", False)]
