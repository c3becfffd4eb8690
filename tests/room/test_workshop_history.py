"""What the workshop keeps across a reload: the undo history, and what is parked."""

import json
import random

import pytest
from rooms import FAIL, prop, script, world
from test_workshop import STARTS, Creator

from tickreel.room.workshop import messages as m
from tickreel.room.workshop.history import Patch


def reloaded(creator, history=None):
    history = creator.fetch(m.AskHistory()).decode() if history is None else history
    again = Creator()
    again.opened = again.ask(m.OpenWorld(history=history), creator.fetch(m.AskWorldFile()))
    return again


def test_undo_and_redo_give_each_earlier_file_with_a_reload_before_every_step():
    creator = Creator(world({"lamp": prop(None)}))
    entry = reloaded(creator).opened.entry
    files = [creator.fetch(m.AskWorldFile())]
    for edit in (
        lambda: creator.ask(m.AddObject("gate", entry, (2, 3))),
        lambda: creator.save(
            behavior=STARTS["graph-response"], links={"unlocks": {"gate-1": True}}
        ),
        lambda: creator.save(behavior=STARTS["custom-response"]),
        lambda: creator.ask(m.RemoveObject("lamp")),
    ):
        assert isinstance(edit(), m.SavedWorld)
        files.append(creator.fetch(m.AskWorldFile()))
    for order, wanted in ((m.Undo(), files[-2::-1]), (m.Redo(), files[1:])):
        for file in wanted:
            creator = reloaded(creator)
            creator.ask(order)
            assert creator.fetch(m.AskWorldFile()) == file


def test_a_new_object_does_not_take_the_id_of_one_that_undo_brings_back():
    creator = Creator(sample="lantern")
    first = creator.ask(m.AddObject("prop", "court", (9, 10))).added
    creator.ask(m.RemoveObject(first))
    assert reloaded(creator).ask(m.AddObject("prop", "court", (9, 10))).added != first


def test_a_history_is_small_beside_its_world():
    creator = Creator(sample="lantern")
    for x in (9, 10, 11):
        creator.ask(m.MoveObject("lantern", "court", (x, 8)))
    assert len(creator.fetch(m.AskHistory())) < 600 < len(creator.fetch(m.AskWorldFile())) / 5


@pytest.mark.parametrize("history", ["", "[1", '{"revision": 1}', "deep", "of another revision"])
def test_a_world_opens_without_a_history_that_is_not_its_own(history):
    creator = Creator(sample="lantern")
    creator.ask(m.MoveObject("lantern", "court", (9, 8)))
    if history == "deep":
        history = '{"x":' + "[" * 100_000
    if history == "of another revision":
        history = creator.fetch(m.AskHistory()).decode()
        creator.ask(m.MoveObject("lantern", "court", (11, 8)))
    again = reloaded(creator, history)
    assert (again.opened.undo, again.world) == (None, creator.world)


@pytest.mark.parametrize(
    "patch", [{"keys": ["gone"]}, {"within": {"gone": {}}}, {"within": {"name": {}}}, {"keys": []}]
)
def test_a_damaged_step_of_the_history_is_refused_and_changes_nothing(patch):
    creator = Creator(sample="lantern")
    creator.ask(m.MoveObject("lantern", "court", (9, 8)))
    history = json.loads(creator.fetch(m.AskHistory()))
    history["done"][0]["patch"] = patch
    again = reloaded(creator, json.dumps(history))
    assert "no longer fits" in again.ask(m.Undo()).text
    assert again.world == creator.world


def test_a_parked_form_of_a_prop_is_refused_for_another_kind_of_object():
    creator = Creator(world({"lamp": prop(None), "bar": {"kind": "door", "at": [5, 1]}}))
    parked = creator.form(behavior=STARTS["sensor-response"], settings="")
    assert "Only a prop" in creator.ask(m.SaveForm("bar", parked)).flaw.text


def test_a_patch_keeps_types_and_the_order_of_keys():
    chance = random.Random(1)

    def tree(depth):
        keys = chance.sample("abc", chance.randint(0, 3))
        leaves = [1, 1.0, True, None, [1], [True]]
        return {
            key: tree(depth - 1) if depth and chance.random() < 0.6 else chance.choice(leaves)
            for key in keys
        }

    for _ in range(500):
        old, new = tree(2), tree(2)
        assert json.dumps(Patch.between(old, new).applied_to(old)) == json.dumps(new)


def test_a_behavior_that_is_still_parked_is_remarked_on_after_continuing():
    lamp = prop({"kind": "custom-response", "script": script(onInteract=[FAIL])})
    creator = Creator(world({"lamp": lamp}))
    creator.ask(m.StartPlay())
    for _ in range(3):
        creator.touch()
    progress = creator.fetch(m.AskProgress())
    creator.ask(m.StartPlay(), progress)
    [remark] = creator.ask(m.Step([])).remarks
    assert (remark.object, "parked" in remark.text) == ("lamp", True)
    creator.ask(m.StopPlay())
    creator.save(behavior=STARTS["custom-response"])
    creator.ask(m.StartPlay(), progress)
    assert creator.ask(m.Step([])).remarks == []
    creator.ask(m.StopPlay())
