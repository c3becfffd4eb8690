"""Starting, finishing, continuing and removing takes."""

import itertools
import shutil

from hosts import eventually, last_state, notes_of, opened_store, state_of, verify

from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.room.host.export import export_take


def exported(folder):
    """The reels of all sealed takes. It is quicker than waiting for the host's own."""
    with opened_store(folder) as store:
        for take in store.takes():
            if take.status != "removed":
                export_take(store, take, folder / f"{take.id}.reel")
                yield folder / f"{take.id}.reel"


def ended(host, take):
    eventually(lambda: host.take(take)["status"] not in ("recording", "finishing"))
    return host.take(take)


def test_a_take_starts_amid_a_job_and_its_finish_waits_for_that(start, folder, database):
    (folder / "hold").touch()
    host = start(database=database)
    ada = host.join()
    ada.touch("well")
    take = host.record()
    assert host.ask("POST", "takes", name="Another").status_code == 409
    assert host.ask("DELETE", f"takes/{take}").status_code == 409
    assert host.finish(take)["jobs_awaited"] == 1
    size = host.take(take)["size"]
    ada.touch("bell")
    host.pass_ticks(3)
    waiting = host.take(take)
    assert (waiting["status"], waiting["size"] > size) == ("finishing", True)
    for path in (f"takes/{take}/file", f"series/{take}/file"):
        assert host.api.get(path).status_code == 409

    (folder / "hold").unlink()
    assert host.settled(take)["verdict"] == "verified"
    report = verify(reel := host.download(take))
    assert (report.jobs_pending, len(report.jobs), report.executor_calls) == (0, 1, 0)
    assert report.first_tick == waiting["first_tick"] > 0
    assert state_of("well", last_state(reel))["answered"] == 1
    assert host.take(take)["size"] == reel.stat().st_size
    assert host.ask("POST", f"takes/{take}/finish").status_code == 409
    assert host.calls() == [1]


def test_finish_now_is_incomplete_only_if_jobs_pend(start, folder):
    (folder / "hold").touch()
    host = start()
    ada = host.join()
    for target in ("well", "bell"):
        take = host.record()
        ada.touch(target)
        assert host.finish(take, now=True)["status"] not in ("recording", "finishing")
        (folder / "hold").unlink(missing_ok=True)
        ada.sees("Answered 1")
    assert [verify(reel).verdict for reel in exported(folder)] == ["incomplete", "verified"]
    hasty = host.settled(host.room()["takes"][0]["id"])
    assert (hasty["verdict"], hasty["recovered"]) == ("incomplete", False)
    assert "1 pending job" in hasty["message"]


def test_the_host_keeps_eight_takes_until_one_is_removed(start, folder):
    host = start()
    takes = []
    for _ in range(8):
        takes.append(host.record())
        host.finish(takes[-1])
        ended(host, takes[-1])
    refusal = host.ask("POST", "takes", name="The ninth")
    assert (refusal.status_code, "8 takes" in refusal.text) == (409, True)

    host.settled(takes[0])
    host.do("DELETE", f"takes/{takes[0]}")
    assert not list((folder / "room/takes").glob(f"{takes[0]}*"))
    assert host.api.get(f"takes/{takes[0]}/file").status_code == 404
    takes.append(host.record("The ninth"))
    assert [take["id"] for take in host.room()["takes"]] == takes[1:]


def test_an_export_that_has_gone_is_built_again(start, folder):
    host = start()
    take = host.record()
    host.finish(take)
    before = host.download(take).read_bytes()
    shutil.rmtree(folder / "room/takes")
    assert host.api.get(f"takes/{take}/file").status_code == 409
    assert host.download(take).read_bytes() == before

    [export] = (folder / "room/takes").iterdir()
    export.unlink()
    export.mkdir()  # which cannot be deleted as a file is
    host.do("DELETE", f"takes/{take}")
    host.join().touch("bell")


def play_until(host, guest, condition):
    def plays():
        for seq in range(guest.seq + 1, guest.seq + 5):
            guest.send("interact", seq=seq, target="bell")
        guest.seq += 4
        guest.touch("well")
        return condition(host.room()["takes"])

    eventually(plays)


def test_a_full_take_ends_and_play_goes_on(start, folder):
    host = start("--take-size", 0.004)
    ada, take = host.join(), host.record()
    play_until(host, ada, lambda takes: takes[0]["status"] != "recording")
    assert [each["remark"] for each in host.room()["takes"]] == ["It is full."]
    ada.touch("bell")
    [reel] = exported(folder)
    assert verify(reel).verdict == "verified"
    assert reel.stat().st_size <= host.room()["take_bytes"]
    assert host.take(take)["last_tick"] < host.room()["tick"]


def test_a_budget_that_holds_no_tick_is_refused(start):
    refusal = start("--take-size", 0.001).ask("POST", "takes", name="Tiny")
    assert (refusal.status_code, "--take-size" in refusal.text) == (409, True)


def test_a_series_has_no_gap_and_says_why_it_stops(start, folder):
    host = start("--take-size", 0.004, "--keep-takes", 3)
    ada = host.join()
    series = host.record("Night", continues=True)
    play_until(host, ada, lambda takes: takes[-1]["remark"])
    takes = host.room()["takes"]
    assert [take["name"] for take in takes] == ["Night", "Night (part 2)", "Night (part 3)"]
    assert [take["remark"] for take in takes[:2]] == [None, None]
    assert "keeps 3 takes" in takes[2]["remark"]
    ada.touch("bell")

    ends = []
    for reel in exported(folder):
        report = verify(reel)
        assert report.verdict == "verified"
        with ReelFile(reel) as opened:
            final = opened.stored_state(report.first_tick + report.ticks)
            ends.append((opened.baseline, final, survey(opened).seal.ending))
    assert [ending for _, _, ending in ends] == ["continued", "continued", "cut"]
    for (_, final, _), (baseline, _, _) in itertools.pairwise(ends):
        assert final == baseline

    def report_of_series():
        host.settled(takes[2]["id"])
        (folder / "night.series").write_bytes(host.api.get(f"series/{series}/file").content)
        return verify(folder / "night.series")

    whole = report_of_series()
    assert (whole.verdict, [join.status for join in whole.joins]) == ("verified", ["holds"] * 2)

    # The neighbours of a removed take share its first and last checkpoints.
    host.do("DELETE", f"takes/{takes[1]['id']}")
    assert [verify(reel).verdict for reel in exported(folder)] == ["verified"] * 2
    host.record("After a gap", series=series)
    holed = report_of_series()
    assert (holed.verdict, [join.status for join in holed.joins]) == ("incomplete", ["gap"])
    assert [take.status for take in holed.takes] == ["present", "removed", "present", "unfinished"]


def test_a_series_stops_before_a_reader_would_refuse_it(start):
    host = start(patches={"takes.MAX_TAKES_A_SERIES": 1})
    series = host.record()
    host.finish(series)
    ended(host, series)
    refusal = host.ask("POST", "takes", name="One more", series=series)
    assert (refusal.status_code, "start another" in refusal.text) == (409, True)
    host.record("Another")


def test_chat_is_recorded_only_if_asked_and_up_to_the_cap(start, folder):
    host = start(patches={"takes.MAX_RECORDED_CHAT": 2})
    ada = host.join()
    take = host.record()
    ada.say("Off the record")
    host.finish(take)
    ended(host, take)
    assert not any(status["chat_recorded"] for status in ada.all("status"))

    take = host.record(chat=True)
    ada.say("<b>One")
    assert ada.all("status")[-1]["chat_recorded"]
    late = host.join("Ben")
    assert late.all("status")[0]["chat_recorded"]
    late.say("Two")
    assert ada.hear("chat", text="Two")["name"] == "Ben"
    ada.knows("status", chat_recorded=False)
    ada.say("Three")
    assert host.finish(take)["chat_lines"] == 2
    ended(host, take)

    take = host.record(chat=True)
    ada.knows("status", chat_recorded=True)
    host.finish(take)
    ada.knows("status", chat_recorded=False)
    host.stop()
    cap = ("host", "Chat is not recorded after 2 lines.")
    notes = [notes_of(reel) for reel in exported(folder)]
    assert notes == [[], [("chat", "<b>One"), ("chat", "Two"), cap], []]
