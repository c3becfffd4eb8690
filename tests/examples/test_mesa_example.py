from running import EXAMPLES, filmed, output_of

import tickreel

SCRIPT = EXAMPLES / "mesa_model" / "fireflies.py"


def test_the_model_records_and_then_verifies_seeks_and_films_in_another_process(tmp_path, example):
    output_of(tmp_path, SCRIPT)
    reel, swarm = tmp_path / "fireflies.reel", example("mesa_model", "fireflies").Swarm
    [chunk] = filmed(reel, swarm)

    with tickreel.open(reel, programs=[swarm]) as replay:
        first, late = replay.state(0)["agents"], replay.state(290)["agents"]
    assert len({each["phase"] for each in late}) < len({each["phase"] for each in first}) - 5
    pose = [pose for pose in chunk.poses("1", "actor") if pose.tick <= 290][-1]
    assert (pose.x, pose.y) == late[0]["cell"] != first[0]["cell"]
