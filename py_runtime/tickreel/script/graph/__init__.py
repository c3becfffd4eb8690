"""Behavior graphs, which compile to the restricted language. docs/room/graphs.md defines them."""

from tickreel.script.graph.checks import read_graph
from tickreel.script.graph.format import GraphFile
from tickreel.script.graph.translation import Translation, translate

__all__ = ["GraphFile", "Translation", "read_graph", "translate"]
