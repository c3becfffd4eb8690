import json
import os
import tracemalloc
import zipfile

import pytest
from games import Walker, failing_at, variant, with_extra
from series_files import edit_manifest, member_of, pack, record_takes, rezip

import tickreel
from tickreel.reel.frames import OPTIONAL, pack_frame
from tickreel.reel.reader import ReelFile
from tickreel.reel.series import MANIFEST, archive
from tickreel.reel.series.layout import lay_out
from tickreel.replay.verification import Observer, observe
from tickreel.reports.series_report import series_report


@pytest.fixture
def takes(tmp_path):
    return record_takes(tmp_path / "takes", Walker)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "evening.series"


def verify(path, *programs, **options):
    return tickreel.verify(path, programs=programs or [Walker], **options)


def joins(report):
    return [(join.before, join.after, join.status) for join in report.joins]


def unseal(reel):
    data = reel.read_bytes()
    reel.write_bytes(data[: int.from_bytes(data[-8:], "big")])
    return reel


def test_a_series_whose_takes_and_joins_hold_is_verified(path, takes):
    report = verify(pack(path, *takes))
    assert (report.verdict, report.file, report.ending) == ("verified", path.name, "finished")
    assert (report.first_tick, report.ticks, report.ticks_checked, report.inputs) == (0, 30, 30, 30)
    assert joins(report) == [(1, 2, "holds"), (2, 3, "holds")]
    assert [(take.name, take.report.verdict) for take in report.takes] == [
        (f"Part {number}", "verified") for number in range(3)
    ]


def test_the_report_has_a_reels_keys_and_each_takes_own_report(path, takes):
    whole, single = verify(pack(path, *takes)).to_dict(), verify(takes[1]).to_dict()
    assert list(whole) == [*single, "takes", "joins"]
    assert whole["takes"][1]["report"] == {**single, "file": "take-002.reel"}


def test_a_series_is_recognised_by_its_contents(tmp_path, takes):
    assert verify(pack(tmp_path / "download.reel", *takes)).verdict == "verified"
    assert verify(takes[2].rename(tmp_path / "one.series")).takes is None


def test_a_take_that_diverges_decides_and_only_details_hold_values(path, takes):
    def cheat(self, tick):
        if tick.number == 15:
            self.x = 777

    cheating = with_extra(Walker, cheat)
    report = verify(pack(path, *takes), cheating)
    assert (report.verdict, report.reason, report.divergence.tick) == ("diverged", "state", 15)
    assert report.message.startswith("Take 2: At tick 15")
    assert [take.report.verdict for take in report.takes] == ["verified", "diverged", "verified"]
    for private in ("fields", "Ada", "private line"):
        assert private not in report.to_json()
    detailed = json.loads(verify(path, cheating, details=True).to_json())
    assert detailed["takes"][1]["report"]["divergence"]["fields"][0]["replayed"] == 782


def test_a_recorded_crash_counts_for_the_series(path, tmp_path):
    crashing = failing_at(5, KeyError("secret"))
    with pytest.raises(KeyError):
        record_takes(tmp_path, crashing)
    report = verify(pack(path, tmp_path / "0.reel"), crashing)
    assert (report.verdict, report.exit_code(fail_on_crash=True)) == ("verified", 1)
    assert "secret" not in report.to_json()


def test_joins_are_checked_without_the_program(path, takes):
    report = tickreel.verify(pack(path, *takes))
    assert (report.verdict, joins(report)[0]) == ("unsupported", (1, 2, "holds"))
    assert tickreel.verify(pack(path, *reversed(takes))).verdict == "damaged"


def test_a_gap_is_named(path, tmp_path):
    takes = record_takes(tmp_path, Walker, ["finished", None, "finished"])
    report = verify(pack(path, *takes))
    assert (report.verdict, joins(report)) == ("incomplete", [(1, 2, "gap")])
    assert "ticks 11 to 20 are missing" in report.message


@pytest.mark.parametrize("status", ["removed", "unfinished"])
@pytest.mark.parametrize("index", range(3))
def test_a_missing_take_is_named(path, takes, status, index):
    takes[index] = member_of(takes[index], status=status), None
    report = verify(pack(path, *takes))
    assert (report.verdict, report.takes[index].report) == ("incomplete", None)
    assert f"Take {index + 1} was {status}" in report.message


def test_a_series_without_a_reel_is_incomplete(path, takes):
    report = verify(pack(path, (member_of(takes[0], status="removed"), None)))
    assert (report.verdict, report.ticks) == ("incomplete", 0)


def test_a_take_that_was_dropped_without_a_trace_is_missed(path, takes):
    last = verify(pack(path, *takes[:2]))
    assert (last.verdict, last.ending) == ("incomplete", "continued")
    assert "Take 2 was continued" in last.message
    middle = verify(pack(path, takes[0], takes[2]))
    assert (middle.verdict, joins(middle)) == ("incomplete", [(1, 2, "gap")])


def test_a_recovered_take_is_labelled_and_incomplete(path, takes):
    recovered = member_of(takes[2], recovered=True), unseal(takes[2])
    report = verify(pack(path, *takes[:2], recovered))
    assert (report.verdict, report.takes[2].recovered) == ("incomplete", True)
    assert "Take 3 was recovered" in report.message


def test_a_join_without_a_final_checkpoint_is_not_taken_on_trust(path, takes):
    with ReelFile(takes[0]) as reel:
        end = reel.offset_of(10)
    takes[0].write_bytes(takes[0].read_bytes()[:end])
    report = verify(pack(path, *takes))
    assert (report.verdict, joins(report)[0]) == ("incomplete", (1, 2, "unchecked"))


@pytest.mark.parametrize("order", [(1, 0, 2), (0, 2, 1), (2, 1, 0), (0, 1, 1, 2), (0, 1, 2, 2)])
def test_takes_out_of_order_or_there_twice_are_damage(path, takes, order):
    report = verify(pack(path, *(takes[index] for index in order)))
    assert report.verdict == "damaged"
    assert "out of order or there twice" in report.message


def test_reels_that_are_swapped_behind_the_manifest_are_damage(path, takes):
    def swap(files):
        files["take-001.reel"], files["take-002.reel"] = (
            reel.read_bytes() for reel in takes[1::-1]
        )

    assert verify(rezip(pack(path, *takes), swap)).verdict == "damaged"


class Blind(Walker):
    """Its state shows neither seed nor config, so only the headers tell two runs apart."""

    unchecked = ("luck",)

    def snapshot(self):
        return {"x": self.x, "luck": 0}


@pytest.mark.parametrize(
    ("program", "settings", "named"),
    [
        (variant(Blind, name="other"), {}, "program"),
        (variant(Blind, revision="2"), {}, "revision"),
        (Blind, {"config": {"size": 999}}, "config"),
        (Blind, {"seed": 1}, "seed"),
        (Blind, {"rate": 60}, "rate"),
        (Blind, {"step": 2}, "state"),
    ],
)
def test_a_take_of_another_run_breaks_its_join(path, tmp_path, program, settings, named):
    own = record_takes(tmp_path / "own", Blind)
    foreign = record_takes(tmp_path / "foreign", program, **settings)
    report = verify(pack(path, *own[:2], foreign[2]), *{Blind, program})
    assert {take.report.verdict for take in report.takes} == {"verified"}
    assert (report.verdict, joins(report)[1]) == ("damaged", (2, 3, "broken"))
    assert f"another {named}" in report.message


def test_a_world_that_changed_between_finished_takes_is_a_gap(path, tmp_path):
    endings = ["finished"] * 2
    old = record_takes(tmp_path / "old", Walker, endings)
    new = record_takes(tmp_path / "new", Walker, endings, config={"size": 999})
    report = verify(pack(path, old[0], new[1]))
    assert (report.verdict, joins(report)) == ("incomplete", [(1, 2, "gap")])


@pytest.mark.parametrize(
    "edit",
    [
        lambda manifest: manifest["takes"][0].update(last_tick=11),
        lambda manifest: manifest["takes"][2].update(first_tick=0),
        lambda manifest: manifest["takes"][1].update(status="removed"),
        lambda manifest: manifest["takes"][1].update(status="removed", file=None),
        lambda manifest: manifest["takes"][1].update(file="../take-002.reel"),
        lambda manifest: manifest["takes"].pop(0),
        lambda manifest: manifest["takes"].pop(),
        lambda manifest: manifest["takes"].clear(),
        lambda manifest: manifest.update(format=0),
        lambda manifest: manifest.update(takes="none"),
    ],
)
def test_a_manifest_that_lies_is_damage(path, takes, edit):
    assert verify(edit_manifest(pack(path, *takes), edit)).verdict == "damaged"


def test_a_manifest_cannot_hide_a_gap(path, takes):
    report = verify(pack(path, takes[0], (member_of(takes[2], first_tick=10), takes[2])))
    assert (report.verdict, joins(report)) == ("damaged", [(1, 2, "gap")])


@pytest.mark.parametrize("text", [b"", b"\xff", b'{"x":' + b"[" * 100_000])
def test_a_manifest_that_is_not_json_is_damage(path, takes, text):
    rezip(pack(path, *takes), lambda files: files.update({MANIFEST: text}))
    assert verify(path).verdict == "damaged"


def test_a_reel_that_is_missing_or_there_twice_is_damage(path, takes):
    report = verify(rezip(pack(path, *takes), lambda files: files.pop("take-003.reel")))
    assert (report.verdict, "take-003.reel" in report.message) == ("damaged", True)
    with zipfile.ZipFile(pack(path, *takes), "a") as twice, pytest.warns(UserWarning):
        twice.write(takes[0], "take-001.reel")
    assert verify(path).verdict == "damaged"


def test_a_newer_format_says_to_upgrade(path, takes):
    edit_manifest(pack(path, *takes), lambda manifest: manifest.update(format=2, takes=None))
    report = verify(path)
    assert (report.verdict, "upgrade" in report.message) == ("unsupported", True)


@pytest.mark.parametrize(
    "edit",
    [
        lambda manifest: manifest.update(name="x" * 5 * 2**20),
        lambda manifest: manifest.update(takes=manifest["takes"] * 4000),
    ],
)
def test_a_huge_manifest_is_refused(path, takes, edit):
    report = verify(edit_manifest(pack(path, *takes), edit))
    assert (report.verdict, "limit" in report.message) == ("unsupported", True)


def test_a_huge_directory_is_refused(path, takes, monkeypatch):
    monkeypatch.setattr(archive, "MAX_LISTING_BYTES", 100_000)
    rezip(pack(path, *takes), lambda files: files.update({f"{n:0999}": "" for n in range(200)}))
    assert "limit" in verify(path).message


@pytest.mark.parametrize("folder", ["", "evening/"])
def test_a_series_that_was_zipped_again_works_unless_it_is_compressed(path, takes, folder):
    def as_a_desktop_would(files):
        files[MANIFEST] = files.pop(MANIFEST)
        files["__MACOSX/._take-001.reel"] = b"attributes"

    assert (
        verify(rezip(pack(path, *takes), as_a_desktop_would, folder=folder)).verdict == "verified"
    )
    report = verify(rezip(path, compression=zipfile.ZIP_DEFLATED))
    assert report.verdict == "unsupported"
    assert "zipped again with compression" in report.message


def test_another_zip_file_is_no_series(path, takes):
    report = verify(rezip(pack(path, *takes), lambda files: files.pop(MANIFEST)))
    assert (report.verdict, report.takes) == ("unsupported", None)


def test_a_series_that_is_cut_short_anywhere_is_damaged(path, takes):
    data = pack(path, *takes).read_bytes()
    for size in [*range(41, len(data), 13), len(data) - 1]:
        path.write_bytes(data[:size])
        assert verify(path).verdict == "damaged", size


@pytest.mark.slow
def test_a_changed_byte_is_noticed_or_changes_nothing(path, tmp_path):
    takes = record_takes(tmp_path, Walker, ["continued", "finished"])
    data, sound = pack(path, *takes).read_bytes(), verify(path)
    reels = [range(each.start, each.start + each.size) for each in lay_out(path).slices]
    for at in range(len(data)):
        is_in_reel = any(at in reel for reel in reels)
        if is_in_reel and at % 7:
            continue
        path.write_bytes(data[:at] + bytes([data[at] ^ 0x81]) + data[at + 1 :])
        report = verify(path)
        assert report.verdict in ("damaged", "unsupported") or (report == sound and not is_in_reel)


def test_takes_that_were_not_reached_keep_a_series_from_being_verified(path, takes):
    layout = lay_out(pack(path, *takes))
    assert series_report(layout, [verify(takes[0])]).verdict == "interrupted"


def test_a_series_that_is_replaced_while_it_is_checked_is_refused(path, takes):
    layout = lay_out(pack(path, *takes))
    os.utime(path, (0, 0))
    assert "rewritten" in observe(layout.slices[0], [Walker], Observer()).message


def test_a_take_is_never_read_whole(path, takes):
    member = member_of(takes[0])
    with unseal(takes[0]).open("ab") as reel:
        for _ in range(160):
            reel.write(pack_frame(OPTIONAL | 99, bytes(100_000), compress=False))
    pack(path, (member, takes[0]))
    tracemalloc.start()
    try:
        assert verify(path).ticks_checked == 10
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()


def test_what_needs_one_reel_says_how_to_get_a_take_out(path, takes):
    with pytest.raises(tickreel.Unsupported, match=r"This is a series.*unzip it"):
        tickreel.open(pack(path, *takes), programs=[Walker])
