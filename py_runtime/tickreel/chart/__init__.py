"""Layered statecharts, whose ticks commit whole or not at all."""

from tickreel.chart.faults import BadBindings, Fault, Faulted, Refused
from tickreel.chart.interpreter.operators import Claim, Operator, Work
from tickreel.chart.interpreter.parts import ActorBinding, Adapter, Source
from tickreel.chart.interpreter.rewinding import Projection
from tickreel.chart.interpreter.states import GraphView, Now, Reading
from tickreel.chart.model.bindings import Bindings
from tickreel.chart.model.chart import Chart
from tickreel.chart.model.spec import Event, Layer, Section, Slot, State, Transition
from tickreel.chart.runner.cast import Cast
from tickreel.chart.runner.driver import Driver
from tickreel.chart.runner.host import Host
from tickreel.chart.runner.inspection import Inspection
from tickreel.chart.state.events import Packet, Routers
from tickreel.sim.authored import Invalid

__all__ = [
    "ActorBinding",
    "Adapter",
    "BadBindings",
    "Bindings",
    "Cast",
    "Chart",
    "Claim",
    "Driver",
    "Event",
    "Fault",
    "Faulted",
    "GraphView",
    "Host",
    "Inspection",
    "Invalid",
    "Layer",
    "Now",
    "Operator",
    "Packet",
    "Projection",
    "Reading",
    "Refused",
    "Routers",
    "Section",
    "Slot",
    "Source",
    "State",
    "Transition",
    "Work",
]
