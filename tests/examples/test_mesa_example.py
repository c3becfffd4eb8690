import json

import pytest
from running import EXAMPLES, filmed, output_of

import tickreel

SCRIPT = EXAMPLES / "mesa_model" / "night.py"


@pytest.mark.filterwarnings("error::tickreel.RestoreWarning")
def test_the_model_records_and_then_verifies_seeks_and_films_in_another_process(tmp_path, example):
    output_of(tmp_path, SCRIPT)
    verify = "-m", "tickreel", "verify", "night.reel", "--json", f"--program={SCRIPT}:Night"
    report = json.loads(output_of(tmp_path, *verify))
    assert (report["verdict"], report["ticks_checked"]) == ("verified", 600)

    reel, night = tmp_path / "night.reel", example("mesa_model", "night").Night
    chunks = filmed(reel, night)

    with tickreel.open(reel, programs=[night]) as replay:
        late, first = replay.state(590), replay.state(0)
    assert (late["steps"], len(late["fireflies"])) == (590, 40)
    assert len({firefly["phase"] for firefly in first["fireflies"].values()}) > 15
    assert len({firefly["phase"] for firefly in late["fireflies"].values()}) < 10

    pose = [pose for pose in chunks[-1].poses("1", "thing") if pose.tick <= 590][-1]
    assert (pose.x, pose.y) == late["fireflies"][1]["cell"] != first["fireflies"][1]["cell"]
