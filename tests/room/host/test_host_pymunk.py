"""A hosted world whose engine is pymunk."""

import json

import tavern
from hosts import stored_resume_point, stored_state

import tickreel
from tickreel.sim.values import decode


def pass_ticks(host):
    guest = host.join()
    for _ in range(5):
        guest.act("sit")  # each answer waits for a commit


def test_a_swinging_crate_goes_on_after_a_kill_as_if_nothing_had_happened(start, folder):
    place = {"tiles": ["." * 9] * 9, "spawn": [0, 0]}
    crate = {"kind": "crate", "at": [6, 4], "velocity": [0, 30], "friction": 0.01}
    world = {"format": 1, "engine": "pymunk", "places": {"yard": place}, "objects": {"box": crate}}
    world["joints"] = {"pin": {"kind": "hinge", "body": "box", "to": [4, 4]}}
    (folder / "world.json").write_text(json.dumps(world))
    host = start()
    pass_ticks(host)
    host.kill()
    assert stored_state(folder)["bodies"]["box"]["angle"]
    host = start()
    take = host.record()
    pass_ticks(host)
    host.finish(take)
    assert host.settled(take)["verdict"] == "verified"
    host.kill()

    last = stored_resume_point(folder).checkpoint
    unbroken = tickreel.Run(tavern.Tavern, config=tavern.Tavern.config(world))
    for _ in range(last.tick):
        unbroken.step()
    box = decode(last.state)["bodies"]["box"]
    assert box["spin"]
    assert box == unbroken.sim.snapshot()["bodies"]["box"]
