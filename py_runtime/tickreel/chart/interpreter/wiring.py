"""Fits bindings to a chart, or says every way in which they do not fit. It runs none of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

from msgspec import Struct

from tickreel.chart.interpreter.code_checks import mistakes_of, why_not_callable
from tickreel.chart.interpreter.operators import Claim, Operator
from tickreel.chart.interpreter.parts import ActorBinding, Adapter, HostParts, Source
from tickreel.chart.model.bindings import Binding, Bindings, Role
from tickreel.chart.model.compiled import CompiledChart, Edge, Node
from tickreel.chart.model.spec import INPUT

Part = TypeVar("Part")
Callback = Callable[[Any, Any], object]

_CALLBACKS = ("enter", "update", "exit")
_MISSING = {
    "state": "give it a class with @chart.state, or declare it passive",
    "condition": "give it a function with @chart.condition",
    "intent": "give it a function with @bindings.intent",
    "event": "pass an Adapter for it in adapters",
    "section": "pass an Operator that has it among its sections",
    "slot": "put it among the writes of an operator or the actor binding, or derive it",
}


class StateLogic(Struct, frozen=True):
    """A state, its depth in its layer, the class that is bound to it, and that one's callbacks."""

    node: Node
    depth: int
    kind: Any
    enter: Callback | None
    update: Callback
    exit: Callback | None


class Wiring:
    """A host's parts, matched with its chart. It may be used only if it has no `problems`."""

    def __init__(self, chart: CompiledChart, parts: HostParts) -> None:
        self.chart = chart
        self.problems: list[str] = []
        self._producers: dict[str, list[str]] = defaultdict(list)
        self._bound = self._bindings_of(parts.bindings)
        self.logic = self._logic()
        self.paths = self._paths(self.logic)
        self.exits = self._exits(self.paths)
        self.conditions = self._functions("condition", chart.conditions)
        self.reducers = self._functions("intent", chart.intents)
        self.sources = self._sources(parts.sources)
        self.adapters = self._adapters(parts.adapters)
        self.operators = self._operators(parts.operators)
        self.claim_slots = self._claim_slots()
        self.actor = self._actor(parts.actor)
        self.captured = self._captured()
        self.derived = self._derived()
        self.restore = parts.restore
        self.outbox = parts.outbox
        self._check_producers()
        self._check_capacities(parts)

    def _bindings_of(self, bindings: object) -> list[Binding]:
        if isinstance(bindings, Bindings):
            return list(bindings._bound)
        self.problems.append(f"bindings is a {type(bindings).__name__}, not a Bindings.")
        return []

    def _cover(self, noun: str, needed: Collection[Any], given: Iterable[Any]) -> None:
        counts, wanted = Counter(given), set(needed)
        for name in needed:
            if name not in counts:
                self.problems.append(f"The {noun} {name!r} has no binding; {_MISSING[noun]}.")
        for name, count in counts.items():
            if name not in wanted:
                why = self._why_extra(noun, name)
                self.problems.append(f"The {noun} {name!r} is bound, but {why}.")
            elif count > 1:
                self.problems.append(f"The {noun} {name!r} is bound {count} times.")

    def _why_extra(self, noun: str, name: str) -> str:
        if noun == "state" and name in self.chart.nodes:
            return "it is passive"
        if noun == "section" and name in self.chart.sections:
            return "no state has it among its writes"
        return f"the chart has no such {noun}"

    def _of_role(self, role: Role) -> list[Binding]:
        return [each for each in self._bound if each.role == role]

    def _logic(self) -> dict[Node, StateLogic]:
        bound = self._of_role("state")
        needed = dict.fromkeys(name for name, node in self.chart.nodes.items() if not node.passive)
        self._cover("state", needed, (each.name for each in bound))
        logic = {}
        for _, name, kind, _ in bound:
            if not isinstance(kind, type) or not hasattr(kind, "update"):
                self.problems.append(f"The state {name!r} needs a class with update(self, now).")
                continue
            if any(vars(base).get("__slots__") for base in kind.__mro__) or not kind.__dictoffset__:
                self.problems.append(f"{kind.__name__} has __slots__, which cannot be memory.")
            self.problems += [each for each in mistakes_of(kind) if each not in self.problems]
            self._check_call(kind, 0, f"The class {kind.__name__}")
            methods: Any = [getattr(kind, method, None) for method in _CALLBACKS]
            for method, code in zip(_CALLBACKS, methods, strict=True):
                if code is not None or method == "update":
                    self._check_call(code, 2, f"{kind.__name__}.{method}, counting self,")
            if node := self.chart.nodes.get(name):
                logic[node] = StateLogic(node, len(node.path) - 1, kind, *methods)
        return logic

    def _paths(self, logic: dict[Node, StateLogic]) -> dict[Node, list[StateLogic]]:
        """For each leaf, the states from the top down to it that are not passive."""
        leaves = (node for node in self.chart.nodes.values() if not node.children)
        return {leaf: [logic[node] for node in leaf.path if node in logic] for leaf in leaves}

    def _exits(self, paths: dict[Node, list[StateLogic]]) -> dict[Edge, list[StateLogic]]:
        """For each transition, the states whose `exit` it calls, from the leaf up."""
        return {
            edge: [each for each in reversed(path) if each.exit and each.depth >= edge.kept]
            for leaf, path in paths.items()
            for edge in leaf.edges.values()
        }

    def _functions(self, role: Role, needed: Collection[str]) -> dict[str, Callable[[Any], Any]]:
        bound = self._of_role(role)
        self._cover(role, needed, (each.name for each in bound))
        for each in bound:
            self._check_call(each.code, 1, f"The {role} {each.name!r}")
        return {each.name: each.code for each in bound}

    def _sources(self, given: object) -> list[Source]:
        sources = self._listed(given, Source, "sources")
        for index, source in enumerate(sources):
            label = f"sources[{index}]"
            self._check_call(source.sample, 1, label)
            if source.intent not in (INPUT, *self.chart.intents):
                self.problems.append(f"{label} feeds {source.intent!r}, which is no intent.")
            if source in sources[:index]:
                self.problems.append(f"{label} is there twice.")
        fed = {each.intent for each in sources} | {each.intent for each in self.chart.events}
        unfed = [name for name in self.chart.intents if name not in fed]
        self.problems += [f"The intent {name!r} has no source and no event." for name in unfed]
        return sources

    def _adapters(self, given: object) -> list[Adapter]:
        """In the chart's order, whatever the order in which they are given."""
        adapters = self._listed(given, Adapter, "adapters")
        names = [f"{each.event} to {each.intent}" for each in adapters]
        declared = [f"{each.name} to {each.intent}" for each in self.chart.events]
        self._cover("event", declared, names)
        for name, adapter in zip(names, adapters, strict=True):
            self._check_call(adapter.adapt, 1, f"The adapter of {name!r}")
        by_name = dict(zip(names, adapters, strict=True))
        return [by_name[name] for name in declared if name in by_name]

    def _operators(self, given: object) -> list[Operator]:
        operators = self._listed(given, Operator, "operators")
        for id, count in Counter(str(each.id) for each in operators).items():
            if count > 1:
                self.problems.append(f"{count} operators have the id {id!r}.")
        sections: dict[str, None] = {}
        for each in operators:
            label = f"operator {each.id!r}"
            self._check_call(each.run, 1, f"The {label}")
            if type(each.id) is not str or type(each.priority) is not int:
                self.problems.append(f"The {label} needs a string as id and an int as priority.")
            sections |= dict.fromkeys(self._listed(each.sections, str, f"sections of the {label}"))
            self._listed(each.emits, str, f"emits of the {label}")
            for slot in self._listed(each.writes, str, f"writes of the {label}"):
                self._producers[slot].append(f"the {label}")
        self._cover("section", self.chart.written, list(sections))
        return operators

    def _claim_slots(self) -> list[str]:
        slots: dict[str, None] = {}
        for operator in self.operators:
            label = f"operator {operator.id!r}"
            claims = self._listed(operator.claims, Claim, f"claims of the {label}")
            if len({claim.slot for claim in claims}) < len(claims):
                self.problems.append(f"The {label} claims one slot twice.")
            for claim in claims:
                slots[claim.slot] = None
                own = operator.sections if isinstance(operator.sections, list | tuple) else ()
                if claim.section not in self.chart.discrete or claim.section not in own:
                    problem = f"{claim.section!r}, which is not one of its discrete sections"
                    self.problems.append(f"The {label} claims through {problem}.")
        for slot in slots:
            self._producers[slot].append("a claim")
            if self.chart.defaults.get(slot) is not None:
                self.problems.append(f"The slot {slot!r} is claimed, so its default must be None.")
        return list(slots)

    def _actor(self, actor: object) -> ActorBinding | None:
        if actor is None:
            return None
        if not isinstance(actor, ActorBinding):
            self.problems.append(f"actor is a {type(actor).__name__}, not an ActorBinding.")
            return None
        self._check_call(actor.capture, 1, "The actor binding")
        if not actor.writes:
            self.problems.append("The actor binding writes no slot; leave it out.")
        for slot in self._listed(actor.writes, str, "writes of the actor binding"):
            self._producers[slot].append("the actor binding")
        return actor

    def _captured(self) -> list[Binding]:
        captured = self._of_role("captured")
        for each in captured:
            self._check_call(each.code, 1, f"The capture of {each.name!r}")
            self._producers[each.name].append("a capture")
        return captured

    def _derived(self) -> list[Binding]:
        """Each after those that it reads."""
        derived, needs = {}, {}
        for each in self._of_role("derived"):
            label = f"derived slot {each.name!r}"
            reads = self._listed(each.reads, str, f"reads of the {label}")
            self._check_call(each.code, len(reads), f"The {label}")
            self._producers[each.name].append("a derivation")
            unknown = [name for name in reads if name not in self.chart.slots]
            self.problems += [f"The {label} reads {n!r}, which is no slot." for n in unknown]
            derived[each.name], needs[each.name] = each, reads
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            self.problems.append(f"Derived slots read in a circle: {', '.join(error.args[1])}.")
            return []
        return [derived[name] for name in order if name in derived]

    def _check_producers(self) -> None:
        for slot in self.chart.slots:
            if slot not in self._producers:
                self.problems.append(f"The slot {slot!r} has no producer; {_MISSING['slot']}.")
        for slot, producers in self._producers.items():
            named = " and ".join(producers)
            if slot not in self.chart.slots:
                self.problems.append(f"The chart has no slot {slot!r}, which {named} writes.")
            elif len(producers) > 1:
                self.problems.append(f"The slot {slot!r} has more than one producer: {named}.")

    def _check_capacities(self, parts: HostParts) -> None:
        for name in ("history", "trace", "outbox"):
            if type(capacity := getattr(parts, name)) is not int or capacity < 0:
                self.problems.append(f"{name} is {capacity!r}, not a whole number from 0 up.")
        if parts.history == 1:
            self.problems.append("history counts the current frame too; use 0, or 2 and more.")
        if parts.restore is not None:
            self._check_call(parts.restore, 1, "The restore binding")
        elif parts.history:
            remedy = "with no world to put back, pass restore=lambda projection: None"
            self.problems.append(f"History needs a restore binding; {remedy}.")
        if parts.outbox == 0 and any(operator.emits for operator in self.operators):
            self.problems.append("An operator emits events, and outbox is 0.")

    def _listed(self, given: object, kind: type[Part], label: str) -> list[Part]:
        if not isinstance(given, list | tuple):
            self.problems.append(f"The {label} must be a list, not a {type(given).__name__}.")
            return []
        self.problems += [
            f"The {label} have a {type(each).__name__} at {index}, where a {kind.__name__} belongs."
            for index, each in enumerate(given)
            if not isinstance(each, kind)
        ]
        return [each for each in given if isinstance(each, kind)]

    def _check_call(self, code: Any, count: int, label: str) -> None:
        if problem := why_not_callable(code, count):
            self.problems.append(f"{label} {problem}.")
