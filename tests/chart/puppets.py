"""States that do what their inputs say, so that a test needs only a chart."""

import json

import pytest

from tickreel.chart import Chart, Faulted, Host, State, Transition


def ask(state, transition):
    return [state, "request", [transition], {}]


def advance(state, progress):
    return [state, "set_progress", [progress], {}]


def write(state, section, **fields):
    return [state, "write", [section], fields]


def puppets(chart, log=None, **classes):
    """Binds each state to its class in `classes`, or else to one that obeys and logs."""
    calls = [] if log is None else log

    class Puppet:
        def __init__(self):
            self.updates = 0

        def enter(self, now):
            calls.append(f"enter {now.state}")

        def update(self, now):
            calls.append(f"update {now.state}")
            self.updates += 1
            for state, method, arguments, fields in now.inputs:
                if state == now.state:
                    getattr(now, method)(*arguments, **fields)

        def exit(self, now):
            calls.append(f"exit {now.state}")

    for name in _names(json.loads(chart.to_json())):
        chart.state(name)(classes.get(name, Puppet))
    return chart


def _names(part):
    for layer in part.get("layers", []):
        yield from _names(layer)
    for state in part.get("states", []):
        if not state.get("passive"):
            yield state["name"]
        yield from _names(state)


def toggle(log=None, **declared):
    """`go` leads from `a` to `b`, and back."""
    states = [State("a", [Transition("go", "b")]), State("b", [Transition("go", "a")])]
    return puppets(Chart("toggle", states, **declared), log)


def idle(**declared):
    return Chart("idle", [State("idle", passive=True)], **declared)


def started(chart, **options):
    host = Host(chart, **options)
    host.start()
    return host


def nothing(_):
    pass


def fault_of(call, *arguments):
    with pytest.raises(Faulted) as raised:
        call(*arguments)
    return raised.value.fault
