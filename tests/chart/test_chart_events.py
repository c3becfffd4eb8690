"""Inboxes, routers and the outbox."""

import enum

import pytest
from puppets import fault_of, idle, nothing, started

from tickreel.chart import Adapter, BadBindings, Event, Host, Operator, Packet, Refused, Routers
from tickreel.chart.state.events import REMEMBERED_PACKETS


def listener(routers=None, id="ear", domain="main", operators=(), **lane):
    """A host that hears `hit`, and the values that its ticks have taken."""
    heard = []
    chart = idle(events=[Event("hit", **lane)], domain=domain)
    adapters = [Adapter("hit", lambda packet: heard.append(packet.value))]
    parts = {"adapters": adapters, "operators": operators, "restore": nothing}
    return started(chart, id=id, routers=routers, **parts), heard


def emitter(*values, id="mouth", to=None):
    return Operator(id, lambda work: [work.emit("hit", v, to=to) for v in values], emits=["hit"])


def speaker(routers, *operators, **options):
    return started(idle(), id="speaker", routers=routers, operators=operators, **options)


def test_the_inbox_is_sealed_per_tick():
    heard = []

    def echo(packet):
        heard.append(packet.value)
        host.send("hit", packet.value + 1)

    host = started(idle(events=[Event("hit")]), adapters=[Adapter("hit", echo)])
    host.send("hit", 1)
    host.step(1)
    assert heard == [1]
    host.step(1)
    assert heard == [1, 2]


def test_adapters_run_in_declared_order():
    order = []
    chart = idle(intents=["pain"], events=[Event("hit", "pain"), Event("call"), Event("hit")])
    chart.standard.intent("pain")(len)
    adapters = [
        Adapter(event, lambda packet, to=intent: order.append((to, packet.value)), intent)
        for event, intent in [("hit", "input"), ("call", "input"), ("hit", "pain")]
    ]
    host = started(chart, adapters=adapters)
    for value, event in enumerate(["call", "hit", "hit"]):
        host.send(event, value)
    host.step(1)
    assert order == [("pain", 1), ("pain", 2), ("input", 0), ("input", 1), ("input", 2)]


def test_there_is_a_router_per_domain_and_none_for_the_process():
    routers = Routers()
    ears = [listener(routers), listener(routers, domain="other"), listener(Routers()), listener()]
    speaker(routers, emitter(1, to="ear")).step(1)
    speaker(None, emitter(2, to="ear")).step(1)
    for host, _ in ears:
        host.step(1)
    assert [heard for _, heard in ears] == [[1], [], [], []]


def test_a_host_is_in_its_router_from_start_to_stop_under_an_id_of_its_own():
    routers = Routers()
    host, _ = listener(routers)
    with pytest.raises(BadBindings, match="Another actor"):
        listener(routers)
    assert routers["main"].members == ("ear",)
    host.stop()
    assert routers["main"].members == ()


def test_a_chart_without_events_makes_no_router_and_takes_none():
    routers = Routers()
    host = started(idle(), routers=routers)
    with pytest.raises(Refused, match="declares no event 'hit'"):
        host.send("hit")
    assert list(routers) == []


def test_a_targeted_packet_reaches_one_actor():
    routers = Routers()
    ears = [listener(routers, id, broadcast=True) for id in "ab"]
    speaker(routers, emitter(1, to="b"), emitter(2, id="lost", to="nobody")).step(1)
    for host, _ in ears:
        host.step(1)
    assert [heard for _, heard in ears] == [[], [1]]


def test_a_broadcast_reaches_every_other_actor_that_declares_it():
    routers = Routers()
    ears = [
        listener(routers, "sender", operators=[emitter(1)], broadcast=True),
        listener(routers, "open", broadcast=True),
        listener(routers, "closed"),
    ]
    for host, _ in [*ears, ears[0]]:
        host.step(1)
    assert [heard for _, heard in ears] == [[], [1], []]


def test_a_packet_is_a_copy():
    host, heard = listener()
    value = [1]
    host.send("hit", value)
    value.append(2)
    host.step(1)
    assert heard == [[1]]


def test_packets_are_de_duplicated_among_the_last_64():
    routers = Routers()
    host, heard = listener(routers, capacity=100)
    fresh = list(range(1, REMEMBERED_PACKETS + 1))
    for sequence in [*fresh, 1, 65, 65, 1]:
        routers["main"].publish(Packet("hit", sequence, "ear", "far", sequence=sequence))
    host.step(1)
    assert (heard, host.inspect().dropped) == ([*fresh, 65, 1], 2)


def test_a_packet_that_a_subscriber_publishes_again_is_a_duplicate():
    routers, packets = Routers(), []
    host, heard = listener(routers)
    routers["main"].subscribe(packets.append)
    speaker(routers, emitter(1, to="ear")).step(1)
    routers["main"].publish(packets[0])
    host.step(1)
    assert heard == [1]


def test_a_new_host_with_the_id_of_an_old_one_is_heard():
    routers = Routers()
    host, heard = listener(routers)
    for life in (1, 2):
        with Host(idle(), routers=routers, operators=[emitter(life, to="ear")]) as respawned:
            respawned.step(1)
    host.step(1)
    assert heard == [1, 2]


def test_a_suspended_actor_collects_and_a_full_lane_drops():
    host, heard = listener(capacity=2)
    host.suspend()
    assert [host.send("hit", value) for value in range(3)] == [True, True, False]
    host.resume()
    host.step(1)
    assert (heard, host.inspect().dropped) == ([0, 1], 1)


def test_reliable_overflow_faults_the_receiver_and_not_the_sender():
    routers = Routers()
    host, _ = listener(routers, capacity=1, reliable=True)
    sender = speaker(routers, emitter(1, 2, to="ear"))
    sender.step(1)
    assert (host.fault.stage, host.can_step, sender.fault) == ("inbox", False, None)


def test_reliable_overflow_during_a_tick_cancels_it_and_outlasts_correction():
    flood = Operator("flood", lambda work: [host.send("hit") for _ in range(2)])
    host, _ = listener(operators=[flood], capacity=1, reliable=True)
    fault = fault_of(host.step, 1)
    host.correct_world()
    assert (host.inspect().frame, host.fault, host.needs_correction) == (None, fault, False)


def test_the_outbox_is_published_after_the_commit_with_contiguous_sequence_numbers():
    routers, seen = Routers(), []
    host = speaker(routers, emitter("a", "b", id="z"), emitter("c"), history=2, restore=nothing)
    routers["main"].subscribe(
        lambda packet: seen.append((packet.sequence, packet.value, host.history.frames[0].tick))
    )
    host.step(1)
    host.step(1)
    assert seen == list(zip(range(1, 7), "abcabc", [1, 1, 1, 2, 2, 2], strict=True))


def test_subscriber_errors_are_isolated():
    routers, seen = Routers(), []
    routers["main"].subscribe(lambda packet: packet.value.pop() / 0)
    routers["main"].subscribe(lambda packet: seen.append(packet.value))
    host = speaker(routers, emitter([1], [2]), trace=2)
    host.step(1)
    assert (seen, host.fault) == ([[1], [2]], None)
    assert host.inspect().diagnostics[1] == 'A subscriber raised ZeroDivisionError on "hit" #2.'
    assert [entry.kind for entry in host.trace()] == ["unheard", "unheard"]


def test_a_subscriber_can_leave_while_it_is_called():
    router, seen = (routers := Routers())["main"], []

    def once(packet):
        seen.append(packet.value)
        router.unsubscribe(once)

    router.subscribe(once)
    router.subscribe(lambda packet: seen.append(-packet.value))
    speaker(routers, emitter(1, 2)).step(1)
    assert seen == [1, -1, -2]


def test_a_packet_that_cannot_be_delivered_faults_and_the_rest_go_out():
    routers, seen = Routers(), []
    routers["main"].subscribe(lambda packet: seen.append(packet.sequence))
    keys_stored_alike = {enum.Enum("Key", "ONE").ONE: "a", 1: "b"}
    host = speaker(routers, emitter(keys_stored_alike, "fine"))
    host.step(1)
    assert (seen, host.fault.stage) == ([2], "publish")


@pytest.mark.parametrize(
    ("calls", "lifecycle"),
    [(["stop"], "stopped"), (["stop", "dispose"], "disposed"), (["close", "stop"], "disposed")],
)
def test_a_stop_during_publication_is_deferred(calls, lifecycle):
    routers, seen = Routers(), []
    host = speaker(routers, emitter(1, 2))

    def end(packet):
        for call in calls:
            getattr(host, call)()
        seen.append((packet.value, host.lifecycle))

    routers["main"].subscribe(end)
    host.step(1)
    assert (seen, host.lifecycle) == ([(1, "running"), (2, "running")], lifecycle)
