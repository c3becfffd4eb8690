"""What a reel says without its program: inputs, paces, notes, jobs and their passages."""

import asyncio

import pytest
from ponds import Caller, Pond, record
from viewer import MAX_PASSAGES, facts, watch

import tickreel

PROSE = "Please tell me which way the ducks went this morning."


def test_an_outline_is_the_same_with_and_without_the_program(reel):
    outline = watch(record(reel, 250, start=30)).outline
    assert outline == watch(reel, Pond).outline
    assert (outline.program, outline.first_tick, outline.last_tick) == ("pond", 30, 280)
    assert outline.chunk_ticks == 100
    assert [checkpoint.tick for checkpoint in outline.checkpoints] == [30, 100, 200, 280]
    assert facts(outline)["Ticks"] == "250 (30 to 280)"


def test_equal_inputs_on_consecutive_ticks_make_one_run(reel):
    with tickreel.record(Pond, reel) as run:
        for inputs in (["up"], ["up"], [], ["up"], ["up", 2], ["up", 2], [[3]]):
            run.step(inputs)
    outline = watch(reel).outline
    assert [(run.first, run.last, run.count, run.text) for run in outline.inputs] == [
        (1, 2, 1, "'up'"),
        (4, 4, 1, "'up'"),
        (5, 6, 2, "'up', 2"),
        (7, 7, 1, "[3]"),
    ]
    assert (outline.more_inputs, facts(outline)["Inputs"]) == (False, "8")


def test_paces_hold_only_the_changes_of_dt(reel):
    with tickreel.record(Pond, reel, rate=4) as run:
        for dt in (None, 0.25, 30, 30, None):
            run.step(dt=dt)
    outline = watch(reel).outline
    assert (outline.rate, outline.paces) == (4, [(1, 0.25), (3, 30), (5, 0.25)])
    assert facts(outline)["Length"].startswith("1:00.8,")


def test_notes_are_listed_at_their_ticks(reel):
    with tickreel.record(Pond, reel) as run:
        run.note("chat", "Ready?")
        run.step()
        run.note("chat", "Quack", actor="duck")
        run.step()
    notes = [(note.tick, note.kind, note.text, note.actor) for note in watch(reel).outline.notes]
    assert notes == [(0, "chat", "Ready?", None), (1, "chat", "Quack", "duck")]


async def answer(request):
    if request == "never":
        await asyncio.Event().wait()
    if request == "fail":
        raise ValueError("no line")
    return request


EXECUTORS = {"call": answer, "hurry": answer}


def text_of(calls, indexes):
    [index] = indexes
    return calls.messages[index].parts[0].text


def test_each_job_has_its_outcome_and_its_ticks(reel):
    with tickreel.record(Caller, reel, executors=EXECUTORS) as run:
        run.step([("call", "hello"), ("call", "fail"), ("hurry", "never")])
        run.wait()
        run.step([("call", "never"), ("call", "never")])
        run.step([("cancel", 4)])
        run.stop_recording()  # closing would wait for the last answer
    calls = watch(reel).outline.calls
    jobs = calls.entries
    assert [(job.id, job.name, job.outcome, job.asked, job.ended) for job in jobs] == [
        (1, "call", "ok", 1, 2),
        (2, "call", "failed", 1, 2),
        (3, "hurry", "timed_out", 1, 2),
        (4, "call", "cancelled", 2, 3),
        (5, "call", "pending", 2, None),
    ]
    ok, failed, _, cancelled, pending = jobs
    assert (ok.actor, text_of(calls, ok.request), text_of(calls, ok.result)) == (
        "duck",
        "hello",
        "hello",
    )
    assert "ValueError" in text_of(calls, failed.result)
    assert ok.seconds >= 0
    assert (cancelled.result, pending.result, pending.seconds) == ([], [], None)


def test_a_job_from_before_the_recording_is_listed_once(reel):
    with tickreel.Run(Caller, executors=EXECUTORS, checkpoint_every=2) as run:
        run.step([("call", "never")])
        run.start_recording(reel)
        for _ in range(4):
            run.step()
        run.stop_recording()
    calls = watch(reel).outline.calls
    [job] = calls.entries
    assert (job.asked, job.outcome, text_of(calls, job.request)) == (1, "pending", "never")


def passages(reel, request):
    with tickreel.record(Caller, reel, executors=EXECUTORS) as run:
        run.step([("call", request)])
    calls = watch(reel).outline.calls
    [job] = calls.entries
    parts = [part for index in job.request for part in calls.messages[index].parts]
    return [(part.label, part.text, part.kind == "text") for part in parts]


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ("it's\nhere", [("", "it's\nhere", True)]),
        ("", [("", "''", False)]),
        ({"to": "Inn", "at": (1, 2)}, [("", "{'to': 'Inn', 'at': (1, 2)}", False)]),
        (["a\nb", 1], [("[0]", "a\nb", True), ("[1]", "1", False)]),
        (
            {"notes": [{"by": "user", "said": PROSE}], "stop": ["x"]},
            [
                ("notes[0].by", "user", True),
                ("notes[0].said", PROSE, True),
                ("stop", "['x']", False),
            ],
        ),
    ],
)
def test_a_payload_is_taken_apart_only_as_far_as_it_holds_prose(reel, payload, expected):
    assert passages(reel, payload) == expected


def test_very_many_passages_run_together_and_none_is_lost(reel):
    found = passages(reel, {f"k{n}": f"{PROSE} {n}" for n in range(MAX_PASSAGES + 50)})
    assert len(found) == MAX_PASSAGES + 1
    assert found[-1][1].endswith(f"k{MAX_PASSAGES + 49}: {PROSE} {MAX_PASSAGES + 49}")


def test_a_very_long_passage_is_cut(reel):
    [(_, text, _)] = passages(reel, "x" * 4_100_000)
    assert (len(text), text[-2:]) == (4_000_000, "x…")
    assert watch(reel).outline.calls.is_cut
