"""Starting, suspending, stopping, and who drives the ticks."""

import math

import pytest
from puppets import ask, fault_of, idle, nothing, started, toggle

from tickreel.chart import Driver, Host, Operator, Refused

WAYS_THERE = {
    "created": [],
    "running": ["start"],
    "suspended": ["start", "suspend"],
    "stopped": ["start", "stop"],
    "disposed": ["dispose"],
}
LEGAL = {
    "start": {"created": "running", "stopped": "running"},
    "suspend": {"running": "suspended"},
    "resume": {"suspended": "running"},
    "stop": {"running": "stopped", "suspended": "stopped"},
    "dispose": {"created": "disposed", "stopped": "disposed"},
    "close": dict.fromkeys(WAYS_THERE, "disposed"),
}


@pytest.mark.parametrize("call", LEGAL)
@pytest.mark.parametrize("lifecycle", WAYS_THERE)
def test_the_five_states_and_their_legal_moves(lifecycle, call):
    host = Host(idle())
    for step in WAYS_THERE[lifecycle]:
        getattr(host, step)()
    if lifecycle in LEGAL[call]:
        getattr(host, call)()
    else:
        with pytest.raises(Refused, match=f"A {lifecycle} host cannot"):
            getattr(host, call)()
    assert host.lifecycle == LEGAL[call].get(lifecycle, lifecycle)


def test_each_start_is_a_fresh_instance():
    host = started(toggle())
    host.step(1, [ask("a", "go")])
    host.stop()
    host.start()
    assert (host.state, host.inspect().time, host.inspect().instance) == ("a", 0, 2)


def test_the_time_scale_scales_the_clock_of_the_actor():
    host = started(idle(), time_scale=2)
    host.step(1)
    host.time_scale = 0.25
    host.step(1)
    assert host.inspect().time == host.inspect().layers[0].seconds == 2.25


@pytest.mark.parametrize(
    "number", [0, -1, math.inf, math.nan, True, "1", None, pytest.param(10**400, id="huge")]
)
def test_dt_and_time_scale_are_finite_and_above_zero(number):
    host = started(idle())
    before = host.snapshot()
    with pytest.raises(Refused, match="dt must be finite"):
        host.step(number)
    with pytest.raises(Refused, match="time_scale must be finite"):
        host.time_scale = number
    assert host.snapshot() == before


def test_the_clock_stays_finite():
    host = started(idle())
    host.step(1e308)
    with pytest.raises(Refused, match="infinity"):
        host.step(1e308)


@pytest.mark.parametrize("inputs", ["push", {"key": 1}, 3])
def test_a_lone_input_is_refused(inputs):
    with pytest.raises(Refused, match="inputs is a list"):
        started(idle()).step(1, inputs)


def test_suspend_keeps_path_memory_clock_and_the_pending_entry():
    log = []
    host = started(toggle(log))
    host.step(1, [ask("a", "go")])
    before = host.snapshot()
    host.suspend()
    with pytest.raises(Refused):
        host.step(1)
    host.resume()
    assert host.snapshot() == before
    host.step(1)
    assert log[3:] == ["enter b", "update b"]


def test_the_debug_step_is_a_single_tick_of_a_suspended_host():
    host = started(toggle())
    with pytest.raises(Refused):
        host.debug_step(1)
    host.suspend()
    host.debug_step(1, [ask("a", "go")])
    assert (host.lifecycle, host.state, host.inspect().frame.tick) == ("suspended", "b", 1)


def test_a_failed_debug_step_shows_its_fault_and_bars_resuming():
    host = started(toggle())
    host.suspend()
    assert fault_of(host.debug_step, 1, [ask("a", "nowhere")]) == host.fault
    with pytest.raises(Refused, match="faulted"):
        host.resume()


@pytest.mark.parametrize(
    "call",
    [["step", 1], ["rewind", 1], ["start"], ["suspend"], ["stop"], ["inspect"], ["snapshot"]],
)
def test_there_is_no_re_entry(call):
    operator = Operator("o", lambda work: getattr(host, call[0])(*call[1:]))
    host = started(idle(), operators=[operator])
    assert fault_of(host.step, 1).problem == "raised Refused"
    assert (host.lifecycle, host.inspect().frame) == ("running", None)


@pytest.mark.parametrize("call", ["stop", "close"])
def test_there_is_no_exit_callback_on_stop(call):
    log = []
    host = started(toggle(log))
    host.step(1)
    getattr(host, call)()
    assert log == ["enter a", "update a"]


def test_closing_during_a_tick_cancels_it():
    ran = []
    operators = [Operator("closer", lambda work: host.close()), Operator("later", ran.append)]
    host = started(idle(), operators=operators)
    assert fault_of(host.step, 1).stage == "close"
    assert (host.lifecycle, host.needs_correction, ran) == ("disposed", True, [])


def test_a_driver_takes_at_most_one_tick_a_frame_and_never_catches_up():
    driver = Driver(started(toggle()))
    ticked = [driver.update(frame, 5, [ask("a", "go")]) for frame in (0, 0, 9, 9)]
    assert ticked == [True, False, True, False]
    assert (driver.host.state, driver.host.inspect().frame.tick) == ("b", 2)


def test_a_driver_skips_frames_that_cannot_tick():
    host = Host(idle(), history=2, restore=nothing)
    driver = Driver(host)
    assert not driver.update(0, 1)
    host.start()
    assert [driver.update(1, 0), driver.update(1, 1), driver.update(2, 1)] == [False, True, True]
    host.suspend()
    assert not driver.update(3, 1)
    host.resume()
    host.begin_preview()
    assert not driver.update(4, 1)


def test_with_takes_a_host_that_has_started_from_a_save():
    first, second = started(toggle()), Host(toggle())
    first.step(1, [ask("a", "go")])
    second.start(first.save())
    with second:
        assert repr(second) == "<Host toggle, running in b>"
    with pytest.raises(Refused, match="before it closes"):
        second.is_in("b")
