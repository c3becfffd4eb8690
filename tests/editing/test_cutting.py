"""`tickreel.cut` writes a shorter reel that verifies by itself, or nothing."""

import forgery
import pytest
from games import (
    Asker,
    ByHand,
    Grid,
    Walker,
    cut_short,
    double,
    failing_at,
    fields_of,
    nudged_at,
    outcome,
    record_walk,
    variant,
    verify,
)

import tickreel


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.reel"


def cut(reel, out, start=None, end=None, program=None, **options):
    programs = [program] if program else [Walker, Asker, Grid]
    tickreel.cut(reel, out, start, end, programs=programs, **options)
    return tickreel.verify(out, programs=programs)


def states(path):
    with tickreel.open(path, programs=[Walker, Asker, Grid]) as replay:
        return list(replay.states())


@pytest.mark.parametrize(("start", "end"), [(0, 25), (0, 1), (10, 20), (13, 17), (24, 25)])
def test_a_cut_has_the_states_of_its_stretch(reel, out, start, end):
    recorded = record_walk(reel, config={"size": 9})
    report = cut(reel, out, start, end)
    assert (report.verdict, report.ending) == ("verified", "cut")
    assert (report.first_tick, report.ticks) == (start, end - start)
    assert states(out) == recorded[start : end + 1]
    assert outcome(verify(out, nudged_at(end))) == ("state", end)


@pytest.mark.slow
def test_jobs_cross_every_pair_of_edges(reel, out):
    """One job is slow, one is cancelled after it has answered, and one never answers."""
    clock = ByHand()
    script = {1: [("ask", 1)], 3: [("ask", 2)], 5: [("cancel", 2)], 6: [("ask", 3)]}

    def step(self, tick):
        if tick.number == 5:
            clock.answer()
        Asker.step(self, tick)

    options = {"executors": {"double": double}, "scheduler": clock, "checkpoint_every": 2}
    with tickreel.record(variant(Asker, step=step), reel, **options) as run:
        pending = [0]
        for number in range(1, 8):
            run.step(script.get(number, []))
            pending.append(run.jobs_pending)
            if number == 3:
                clock.spawned.pop(0)()
    recorded = states(reel)
    assert recorded[-1] == {"results": [(4, 1, "ok", 2)]}
    for end in range(1, 8):
        for start in range(end):
            report = cut(reel, out, start, end, replace=True)
            assert (report.verdict, report.jobs_pending) == ("verified", pending[end])
            assert states(out) == recorded[start : end + 1]


def test_a_program_with_changes_is_cut(reel, out):
    with tickreel.record(Grid, reel, checkpoint_every=4) as run:
        for cell in "abcabc":
            run.step([cell])
    assert cut(reel, out, 2, 5).verdict == "verified"
    assert states(out) == states(reel)[2:6]


def test_a_cut_of_a_cut_keeps_detail_notes_and_tick_lengths(reel, out, tmp_path):
    with tickreel.record(Walker, reel, detail="full") as run:
        for number in range(1, 9):
            run.step([1], dt=number)
            run.note("chat", f"after {number}")
    cut(reel, tmp_path / "middle.reel", 2, 7)
    cut(tmp_path / "middle.reel", out, 4, 6)
    frames = forgery.Frames.read(out)
    notes = [note[2] for block in frames.all(forgery.NOTES) for note in block]
    assert notes == ["after 4", "after 5", "after 6"]
    assert [dt for block in frames.all(forgery.TICKS) for dt in block["dts"].values()] == [5, 6]
    assert fields_of(verify(out, nudged_at(5), details=True).divergence) == [("x", 5, 5, 105)]


def test_a_cut_keeps_the_inputs_that_a_program_uses_up(reel, out):
    def step(self, tick):
        self.x += tick.inputs.pop()

    record_walk(reel, variant(Walker, step=step))
    assert cut(reel, out, 3, 8, variant(Walker, step=step)).verdict == "verified"


@pytest.mark.parametrize(
    ("start", "end", "crashes"), [(5, None, True), (12, None, True), (5, 11, False)]
)
def test_a_cut_to_the_end_keeps_the_crash(reel, out, start, end, crashes):
    crashing = failing_at(13, KeyError())
    with pytest.raises(KeyError):
        record_walk(reel, crashing)
    report = cut(reel, out, start, end, crashing)
    assert (report.verdict, report.crash is not None) == ("verified", crashes)
    assert outcome(verify(out, Walker)) == (("crash_gone", 13) if crashes else "verified")


def test_a_cut_makes_a_whole_reel_of_one_without_a_seal(reel, out):
    record_walk(reel)
    cut_short(reel)
    assert (verify(reel).verdict, cut(reel, out).verdict) == ("incomplete", "verified")


def test_only_the_stretch_has_to_match(reel, out):
    record_walk(reel)
    assert cut(reel, out, 11, 19, nudged_at(3, 20)).verdict == "verified"


def test_without_restore_a_cut_may_start_at_the_beginning(reel, out):
    record_walk(reel)
    assert cut(reel, out, end=7, program=variant(Walker, restore=None)).verdict == "verified"


def test_a_cut_under_another_revision_names_that_one(reel, out):
    record_walk(reel)
    report = cut(reel, out, 3, 8, variant(Walker, revision="2"), any_revision=True)
    assert (report.verdict, report.program.revision) == ("verified", "2")


@pytest.mark.parametrize(
    ("start", "end", "program", "error", "text"),
    [
        (5, 26, Walker, tickreel.UsageError, "no tick 26; it goes from 0 to 25"),
        (-1, 5, Walker, tickreel.UsageError, "no tick -1"),
        (1.5, 5, Walker, tickreel.UsageError, "no tick 1.5"),
        (5, 5, Walker, tickreel.UsageError, "has no tick; end it later"),
        (9, 5, Walker, tickreel.UsageError, "has no tick; end it later"),
        (5, 9, nudged_at(9), tickreel.Diverged, "at tick 9"),
        (5, 9, nudged_at(3), tickreel.Diverged, "at tick 3"),
        (5, 9, Grid, tickreel.Unsupported, "'walker' is not installed"),
    ],
)
def test_a_cut_that_fails_keeps_what_was_there(reel, out, start, end, program, error, text):
    record_walk(reel)
    out.write_text("precious")
    with pytest.raises(error, match=text):
        cut(reel, out, start, end, program, replace=True)
    assert (out.read_text(), set(out.parent.iterdir())) == ("precious", {reel, out})


@pytest.mark.parametrize("write", [tickreel.cut, tickreel.resume])
def test_a_wrong_file_is_named(reel, out, tmp_path, write):
    with pytest.raises(tickreel.Unsupported, match=r"run\.reel: There is no such file"):
        write(reel, out)
    record_walk(reel)
    out.touch()
    for target, replace, text in [
        (out, False, r"out\.reel exists"),
        (reel, True, r"run\.reel is the reel that is being read"),
        (tmp_path, True, "is a folder"),
        (tmp_path / "gone" / "out.reel", False, r"Cannot create .*out\.reel"),
    ]:
        with pytest.raises(tickreel.TickreelError, match=text):
            write(reel, target, programs=[Walker], replace=replace)
    assert (verify(reel).verdict, out.read_bytes()) == ("verified", b"")


@pytest.mark.parametrize("write", [tickreel.cut, tickreel.resume])
def test_a_file_that_appears_meanwhile_is_not_overwritten(reel, out, write):
    record_walk(reel)
    intruding = variant(Walker, snapshot=lambda self: out.touch() or Walker.snapshot(self))
    with pytest.raises(tickreel.UsageError, match=r"out\.reel exists"):
        write(reel, out, programs=[intruding])
    assert out.read_bytes() == b""
