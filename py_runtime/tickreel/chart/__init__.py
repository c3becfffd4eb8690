"""Layered statecharts, whose ticks commit whole or not at all."""

from tickreel.chart.bindings import ActorBinding, Adapter, Bindings, Claim, Operator, Source
from tickreel.chart.cast import Cast
from tickreel.chart.chart import Chart
from tickreel.chart.driver import Driver
from tickreel.chart.events import Packet, Routers
from tickreel.chart.faults import BadBindings, Fault, Faulted, Refused
from tickreel.chart.graph import GraphView
from tickreel.chart.host import Host
from tickreel.chart.inspection import Inspection
from tickreel.chart.now import Now, Reading
from tickreel.chart.operators import Work
from tickreel.chart.rewinding import Projection
from tickreel.chart.spec import Event, Layer, Section, Slot, State, Transition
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
