"""`tickreel check`, `try` and `record WORLD`, and `--operator`."""

import json
from pathlib import Path

from rooms import COUNT_UP, FAIL, LIGHT, get, prop, script, world
from shell import refusal, reports, run

OPERATOR = """
from tickreel.room import Module, Room

class Echo(Module):
    id = "echo"
    revision = "{revision}"
    jobs = ["ask"]

    def on_interact(self, hook):
        print("touched")
        hook.request_job("ask", hook.tick)

class Mine(Room):
    modules = [Echo()]
    executors = {{"ask": str, "spare": str}}
"""


def test_try_prints_a_line_a_touch_and_parks_after_three_faults(write):
    write("a.json", json.dumps(script(onInteract=[COUNT_UP, LIGHT])))
    assert reports(run("try", "a.json", "--touches", 2, "--json")) == [
        {"state": {"lit": False, "count": count}, "finish": "active", "fault": None}
        for count in (1, 2)
    ]
    write("a.json", json.dumps(script(onInteract=[COUNT_UP, LIGHT, FAIL])))
    lines = reports(run("try", "a.json", "--touches", 4, "--json"))
    assert {(line["state"]["count"], line["finish"]) for line in lines} == {(0, "inactive")}
    assert lines[0]["fault"].startswith("hooks.onInteract[2].value")
    assert ["parked" in line for line in lines] == [False, False, True, True]

    write("a.json", json.dumps(script(onEvent=[])))
    assert refusal(run("try", "a.json")).startswith("a.json: hooks.onEvent")


def test_check_validates_without_running(write):
    for name, data in [
        ("script", script(onInteract=[FAIL])),
        ("script", script(onEvent=[])),
        ("world", world()),
    ]:
        write("a.json", json.dumps(data))
        done = run("check", "a.json")
        assert (done.returncode, f"is a valid {name}" in done.stdout) == (0, True)

    write(
        "a.json", json.dumps(script(onInteract=[COUNT_UP, {"let": "x", "value": get("secrets")}]))
    )
    done = run("check", "a.json", "--json")
    [result] = reports(done)
    assert (done.returncode, result["valid"], result["kind"]) == (1, False, "script")
    assert result["errors"][0]["path"].startswith("hooks.onInteract[1].value")

    write("a.json", '{"format": 1,\n "hooks": {},}')
    [error] = reports(run("check", "a.json", "--json"))[0]["errors"]
    assert (error["line"], error["column"]) == (2, 13)
    assert "No such file" in refusal(run("check", "gone.json"))


def test_bots_play_a_world_whose_reel_needs_its_operator(write):
    write(
        "world.json",
        json.dumps(world({"lamp": prop({"kind": "module", "module": "echo"})}, jobs={"ask": {}})),
    )
    write("mine.py", OPERATOR.format(revision=1))
    record = ("record", "world.json", "-o", "a.reel", "--ticks", 200, "--bots", 2)
    assert "needs the module 'echo'" in refusal(run(*record))
    assert "is no operator" in refusal(run(*record, "--operator", "dice.py"))
    assert not Path("a.reel").exists()
    assert run(*record, "--operator", "mine.py").returncode == 0

    [report] = reports(run("verify", "a.reel", "--operator", "mine.py", "--json"))
    assert (report["verdict"], {job["outcome"] for job in report["jobs"]}) == ("verified", {"ok"})
    state = json.loads(run("state", "a.reel", "--tick", 200, "--operator", "mine.py").stdout)
    assert list(state["poses"]) == ["bot-1", "bot-2"]
    assert "needs the module 'echo'" in refusal(run("export", "a.reel", "-o", "a.html"))
    write("newer.py", OPERATOR.format(revision=2))
    for flags in ((), ("--operator", "newer.py")):
        assert reports(run("verify", "a.reel", "--json", *flags))[0]["verdict"] == "unsupported"


def test_recording_and_checking_warn_of_faults_and_of_jobs_without_executors(write):
    faulty = {"kind": "custom-response", "script": script(onInteract=[FAIL])}
    write("world.json", json.dumps(world({"lamp": prop(faulty)}, jobs={"aks": {}})))
    write("mine.py", OPERATOR.format(revision=1))
    done = run("record", "world.json", "-o", "a.reel", "--ticks", 200, "--operator", "mine.py")
    [job, fault] = done.stderr.splitlines()
    assert job.startswith("Warning: The job 'aks' has no executor")
    assert "lamp faults at tick" in fault
    assert "hooks.onInteract[0].value" in fault
    assert run("check", "world.json", "--operator", "mine.py").stderr == job + "\n"

    write("world.json", json.dumps(world({"lamp": prop({"kind": "module", "module": "ecko"})})))
    [error] = reports(run("check", "world.json", "--operator", "mine.py", "--json"))[0]["errors"]
    assert error["path"] == "objects.lamp.behavior.module"
    assert 'did you mean "echo"' in error["message"]


def test_an_operators_own_rules_are_recorded_and_bots_avoid_the_ids_of_objects(write):
    write("world.json", json.dumps(world({"bot-1": prop(None)})))
    write("mine.py", "from tickreel.room import Room\nclass Mine(Room):\n    revision = '7'\n")
    run("record", "world.json", "-o", "a.reel", "--ticks", 60, "--operator", "mine.py")
    assert json.loads(run("info", "a.reel", "--json").stdout)["program"]["revision"] == "7"


def test_the_doctor_finds_nothing_in_the_room_samples():
    for sample in ("lantern", "garden", "passage"):
        assert run("record", sample, "-o", f"{sample}.reel", "--ticks", 500).returncode == 0
        done = run("doctor", f"{sample}.reel")
        assert done.returncode == 0, done.stdout
