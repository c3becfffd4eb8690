"""A host that is killed without warning."""

import random
import threading
import time

import pytest
from hosts import (
    eventually,
    last_state,
    notes_of,
    opened_store,
    state_of,
    stored_resume_point,
    verify,
)
from tavern import Tavern, world
from websockets.exceptions import ConnectionClosed

from tickreel.live.journaling import JournaledRun
from tickreel.room.host.export import export_take
from tickreel.room.host.journal import Journal
from tickreel.room.host.recovery import resume_point_after
from tickreel.sim.values import decode


class Regular:
    """A player who acts until the host dies, and sends again what was not acknowledged."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.traveler = self.token = None
        self.targets = []
        self.acknowledged = 0

    def come_back(self, host):
        self.guest = guest = host.join(token=self.token)
        assert self.traveler in (None, guest.traveler)
        assert self.acknowledged <= guest.seq <= len(self.targets)
        self.traveler, self.token = guest.traveler, guest.token
        for seq in range(self.acknowledged + 1, len(self.targets) + 1):
            guest.send("interact", seq=seq, target=self.targets[seq - 1])

    def play(self):
        try:
            while True:
                while len(self.targets) < self.acknowledged + 2:
                    self.targets.append(self.random.choice(["bell", "bell", "well"]))
                    self.guest.send("interact", seq=len(self.targets), target=self.targets[-1])
                self.acknowledged = self.guest.hear("ack")["seq"]
        except ConnectionClosed:
            self.guest.closing()
            acks = self.guest.all("ack")
            self.acknowledged = acks[-1]["seq"] if acks else self.acknowledged

    def rings_in(self, state):
        seq = state["travelers"][self.traveler]["seq"]
        assert seq >= self.acknowledged
        return self.targets[:seq].count("bell")


@pytest.mark.parametrize(("kind", "kills"), [("sqlite", 20), ("postgres", 4)])
def test_nothing_acknowledged_is_lost_at_seeded_kills(kind, kills, start, folder, request):
    database = request.getfixturevalue("postgres") if kind == "postgres" else None
    moments, regulars = random.Random(kills), [Regular(1), Regular(2)]
    # Kills then fall around checkpoints and pruning too.
    how = {"database": database, "patches": {"live_room.CHECKPOINT_EVERY": 5}}
    states, asked, unanswered = {}, 0, set()
    for _ in range(kills):
        host = start("--keep-takes", 20, **how)
        take = host.record()
        for regular in regulars:
            regular.come_back(host)
        threads = [threading.Thread(target=regular.play) for regular in regulars]
        for thread in threads:
            thread.start()
        time.sleep(moments.uniform(0, 0.35))
        host.kill()
        for thread in threads:
            thread.join()

        assert {wish for wish in host.calls() if wish <= asked} <= unanswered
        assert len(set(host.calls())) == len(host.calls())
        stored = stored_resume_point(folder, database)
        checkpoint, waiting = stored.checkpoint, stored.waiting
        state = states[take] = decode(checkpoint.state)
        assert state_of("bell", state)["rung"] == sum(each.rings_in(state) for each in regulars)
        asked, answered = state_of("well", state)["asked"], {answer.id for answer in waiting}
        assert asked == state_of("well", state)["answered"] + len(checkpoint.pending)
        open_requests = [each for each in checkpoint.pending if each.id not in answered]
        unanswered = {decode(each.payload)["wish"] for each in open_requests}

    assert min(regular.acknowledged for regular in regulars) > 0
    host = start("--keep-takes", 20, **how)
    assert [each["status"] for each in host.room()["takes"]] == ["interrupted"] * kills
    assert host.recover(take)["verdict"] == "incomplete"
    with opened_store(folder, database) as store:
        for take in store.takes():
            export_take(store, take, reel := folder / "recovered.reel")
            report = verify(reel)
            assert (report.verdict, report.ticks_checked) == ("incomplete", report.ticks)
            assert last_state(reel) == states[take.id]
    eventually(lambda: host.room()["jobs_pending"] == 0)
    assert sorted(host.calls()) == sorted(unanswered)


def test_a_recovered_take_is_labelled_and_asks_for_no_job(start, folder):
    host = start()
    take, ada = host.record("Last night", chat=True), host.join()
    ada.touch("well")
    ada.sees("Answered 1")
    ada.say("Still there?")
    ada.touch("gem")
    host.kill()

    again = start()
    assert again.take(take)["status"] == "interrupted"
    assert again.api.get(f"takes/{take}/file").status_code == 409
    assert again.ask("POST", f"takes/{take}/handoff").status_code == 409
    recovered = again.recover(take)
    assert (recovered["recovered"], recovered["verdict"]) == (True, "incomplete")
    assert recovered["chat_lines"] == 1
    assert "was recovered" in recovered["message"]
    assert "tickreel.record" not in recovered["message"]
    assert again.ask("POST", f"takes/{take}/recover").status_code == 409
    name = again.api.get(f"takes/{take}/file").headers["content-disposition"]
    assert "Last-night-recovered.reel" in name
    reel = again.download(take)
    assert [kind for kind, _ in notes_of(reel)] == ["chat", "host"]
    assert state_of("well", last_state(reel))["last"] == f"private answer of {host.pid}"

    ada = again.join(token=ada.token)
    assert [item["id"] for item in ada.knows("hud")["satchel"]] == ["gem"]
    ada.sees("Answered 1")
    assert (host.calls(), again.calls()) == ([1], [])


@pytest.mark.parametrize("ends_with_checkpoint", [False, True])
def test_an_answer_that_waited_for_its_tick_is_not_asked_for_again(ends_with_checkpoint):
    """A kill seldom falls between the two, so this one is staged."""

    def run_from(start, tell):
        config, executors = Tavern.config(world()), {"oracle": lambda request: "Yes"}
        return JournaledRun(
            Tavern, config=config, seed=1, executors=executors, tell=tell, start=start
        )

    journal = Journal(0)
    with run_from(None, journal.add) as run:
        journal.add_checkpoint(run.resume_point())
        wish = {"kind": "interact", "traveler": "ada", "seq": 1, "target": "well"}
        run.step([{"kind": "join", "traveler": "ada"}, wish])
        journal.add_changes(run.last_changes)
        run.wait()
        run.pass_on_answers()
        if ends_with_checkpoint:
            journal.add_checkpoint(run.resume_point())
    tail = [entry for entry in journal.cut()[0].entries if entry.position >= journal.checkpoint]
    with run_from(resume_point_after(tail), lambda record: None) as run:
        run.ask_again()
        run.step()
        assert (state_of("well", run.sim.snapshot())["last"], run.executor_calls) == ("Yes", 0)


def test_a_verification_that_was_interrupted_is_recovered(start, folder):
    host = start()
    take = host.record()
    operator = (folder / "tavern.py").read_text()
    (folder / "tavern.py").write_text("import os\nos._exit(3)\n")
    host.finish(take)
    died = host.settled(take)
    assert (died["status"], died["verdict"]) == ("interrupted", None)
    assert "died" in died["message"]
    assert list((folder / "room/takes").iterdir()) == []

    (folder / "tavern.py").write_text("import time\nopen('stuck', 'w')\ntime.sleep(600)\n")
    host.do("POST", f"takes/{take}/recover")
    eventually((folder / "stuck").exists)
    host.join().touch("bell")  # the room goes on meanwhile
    assert host.take(take)["status"] == "verifying"
    assert host.api.get(f"takes/{take}/file").status_code == 409
    host.kill()

    (folder / "tavern.py").write_text(operator)
    host = start()
    assert host.take(take)["status"] == "interrupted"
    recovered = host.recover(take)
    assert (recovered["verdict"], recovered["recovered"]) == ("verified", False)
    assert len(list((folder / "room/takes").iterdir())) == 1
