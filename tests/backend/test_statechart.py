"""What the Statechart panel is told about a host."""

import pytest
from viewer import Viewer

import tickreel
from tickreel.chart import Cast, Chart, State, Transition
from tickreel.drawing.chart_panel import FrameId, Persisted

SWING = Transition("swing", to="closed", priority=2, when=["calm"], seconds=(2, None))
door = Chart(
    "door",
    [
        State("closed", [Transition("push", to="open")]),
        State("unlatched", states=[State("open", [SWING])], passive=True),
    ],
)


@door.state("closed", "open")
class Obeying:
    def update(self, now):
        for request in now.inputs:
            now.request(request)


@door.condition("calm")
def calm(now):
    return True


class Hall(Cast):
    def __init__(self):
        super().__init__()
        self.add("back", door)
        self.add("front", door, history=4, trace=32, restore=lambda projection: None)


@pytest.fixture
def panels(reel):
    """Records 25 ticks with orders for the front door, and gives its panel at any tick."""

    def record(orders):
        with tickreel.record(Hall, reel, rate=10, checkpoint_every=10) as run:
            for tick in range(1, 26):
                run.step([{"actor": "front", **order} for order in orders.get(tick, [])])
        viewer = Viewer(reel, Hall)
        return lambda tick, actor="front": viewer.state(tick, actor=actor).panels[0]

    return record


def test_a_layer_has_its_states_and_transitions(panels):
    [layer] = panels({})(1).layers
    assert [(state.name, state.parent, state.initial) for state in layer.states] == [
        ("closed", None, True),
        ("unlatched", None, False),
        ("open", "unlatched", True),
    ]
    assert [(each.name, each.target, each.priority, each.terms) for each in layer.transitions] == [
        ("push", "open", 0, []),
        ("swing", "closed", 2, ["if calm", "from 2 s"]),
    ]


def test_a_transition_has_won_for_one_tick_and_stays_the_way_in(panels):
    at = panels({3: [{"input": "push"}]})
    layers = [at(tick).layers[0] for tick in (2, 3, 4)]
    assert [(layer.path, layer.via, layer.won) for layer in layers] == [
        (["closed"], None, False),
        (["unlatched", "open"], 0, True),
        (["unlatched", "open"], 0, False),
    ]
    assert layers[2].seconds == pytest.approx(0.1)
    [winner] = [row for row in at(4).trace if row.kind == "winner"]
    assert (winner.tick, winner.state, winner.transition) == (3, "closed", "push")


def test_the_persisted_frame_sinks_through_the_ring_and_out_of_it(panels):
    at = panels({})
    tenth = FrameId(tick=10, revision=10, epoch=0, origin=None)
    assert [at(tick).persisted for tick in (9, 10, 13, 14, 21, 12)] == [
        Persisted(0, None, None),
        Persisted(10, tenth, 0),
        Persisted(10, tenth, 3),
        Persisted(10, tenth, None),
        Persisted(20, FrameId(20, 20, 0, None), 1),
        Persisted(10, tenth, 2),
    ]


def test_a_host_without_a_ring_still_has_a_persisted_frame(panels):
    panel = panels({5: [{"call": "suspend"}]})(10, "back")
    assert (panel.ring, panel.ring_capacity) == ([], 0)
    assert panel.persisted == Persisted(10, FrameId(10, 10, 0, None), None)


def test_a_rewind_shows_its_origin_and_discards_the_persisted_frame(panels):
    panel = panels({12: [{"call": "rewind", "value": 2}]})(12)
    assert panel.ring[:2] == [FrameId(10, 13, 1, None), FrameId(9, 12, 1, origin=9)]
    assert panel.persisted == Persisted(10, FrameId(10, 10, 0, None), None)


def test_a_preview_has_a_cursor(panels):
    at = panels({6: [{"call": "begin_preview"}, {"call": "preview", "value": 2}]})
    assert (at(5).cursor, at(6).cursor, at(6).frame.revision) == (None, 2, 5)


def test_a_stopped_host_has_its_chart_and_nothing_active(panels):
    panel = panels({12: [{"call": "stop"}]})(13)
    assert (panel.lifecycle, panel.frame, panel.ring, panel.trace) == ("stopped", None, [], [])
    assert (len(panel.layers[0].states), panel.layers[0].path) == (3, [])
    assert panel.persisted == Persisted(10, FrameId(10, 10, 0, None), None)


def test_a_restarted_host_does_not_take_its_frame_for_the_persisted_one(panels):
    restart = [{"call": "stop"}, {"call": "start"}]
    panel = panels({9: restart, 11: restart})(12)
    assert panel.persisted.frame == panel.frame
    assert panel.persisted.depth is None


def test_a_fault_shows_with_the_last_commit(panels):
    panel = panels({4: [{"input": "fly"}]})(6)
    assert '"fly"' in panel.fault
    assert (panel.frame.revision, panel.needs_correction) == (3, False)
    assert panel.trace[-1].kind == "cancelled"


def test_bindings_and_capacities_are_named(panels):
    panel = panels({})(1)
    assert panel.bindings[:2] == [("States", "Obeying"), ("Conditions", "calm")]
    assert panel.capacities[:2] == [("History", 4), ("Trace", 32)]
