"""Generated scripts, run as behaviors."""

from collections import Counter

import pytest
from generated_scripts import generate
from rooms import Table, prop, world

from tickreel.script import Grants

GRANTS = Grants(hooks=["onInteract"], writes=["MaterialSelection"], events=["rang"], jobs=["ask"])


@pytest.mark.slow
def test_no_script_stops_the_room_and_a_fault_changes_only_its_count():
    outcomes = Counter()
    for seed in range(300):
        behavior = {
            "kind": "async-response",
            "jobs": ["ask"],
            "emits": ["rang"],
            "script": generate(seed, GRANTS),
        }
        table = Table(world({"lamp": prop(behavior)}, jobs={"ask": {}}), executors={"ask": str})
        before = table.state
        accepted = table.touch().accepted
        after = table.state
        del before["travelers"], after["travelers"]  # the touch has used up its seq
        outcomes[accepted, after != before] += 1
        if not accepted:
            binding = dict(after["behaviors"]["lamp"])
            assert (binding.pop("faults"), binding.pop("fault")["path"][:16]) == (
                1,
                "hooks.onInteract",
            )
            assert {**after, "behaviors": {"lamp": binding}} == before, seed
            assert (table.run.executor_calls, table.run.jobs_pending) == (0, 0)
        table.run.close()
    assert min(outcomes[True, True], outcomes[False, True]) > 30
