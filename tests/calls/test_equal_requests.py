"""Threads that make the same request get their own answers, whichever is first in the replay."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tickreel.outside.calls.callers import Caller
from tickreel.outside.calls.events import Answered, Asked
from tickreel.outside.calls.replayed import ReplayedCalls
from tickreel.outside.calls.rerun import RerunCalls

FIRST, SECOND = Asked(1, 1, "model", b"key", 10, []), Asked(2, 2, "model", b"key", 20, [])
REPLIES = [Answered(3, id, "ok", b"\xc0", 0) for id in (1, 2)]


@pytest.mark.parametrize("ahead", [0, 1, 2])
@pytest.mark.parametrize("is_rerun", [False, True])
def test_a_thread_that_is_ahead_takes_no_request_from_another(ahead, is_rerun):
    events = [FIRST, SECOND, *REPLIES]
    calls = RerunCalls(pytest.fail, events, None) if is_rerun else ReplayedCalls(pytest.fail)

    def ask(name):
        calls.callers.of_thread = Caller(name)
        return calls.ask("model", b"", b"key")

    with ThreadPoolExecutor(1) as pool:
        made = [*pool.map(ask, [20, 10][:ahead])]
        calls.start_tick([FIRST])
        made += pool.map(ask, [20, 10][ahead:])
    calls.start_tick([SECOND])
    assert {call.caller: call.id for call in made} == {10: 1, 20: 2}
