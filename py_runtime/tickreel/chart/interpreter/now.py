"""What a state's callback and a condition are given."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from tickreel.chart.model.compiled import Node
from tickreel.chart.model.sealed import Sealed, seal_each, unseal
from tickreel.chart.model.spec import Transition
from tickreel.errors import BadValue
from tickreel.sim.authored.wording import quote, suggest

if TYPE_CHECKING:
    from tickreel.chart.interpreter.states import LayerTick


class Reading:
    """All that a condition may know. Whatever it returns is a copy."""

    __slots__ = ("_config", "_layer")

    def __init__(self, layer: "LayerTick", config: Sealed) -> None:
        self._layer = layer
        self._config = config

    @property
    def config(self) -> Mapping[str, Any]:
        """That of the state, or for a condition that of its transition."""
        return self._config

    @property
    def inputs(self) -> list[Any]:
        """The raw input of this tick, and then what sources and adapters have added."""
        return [unseal(each) for each in self._layer.staging.inputs]

    @property
    def intents(self) -> Mapping[str, Any]:
        return Sealed(self._layer.staging.intents)

    @property
    def context(self) -> Mapping[str, Any]:
        """As the last commit left it."""
        return Sealed(self._layer.staging.before.context)

    @property
    def tick(self) -> int:
        return self._layer.staging.before.tick + 1

    @property
    def dt(self) -> float:
        """This tick's seconds on the actor's clock."""
        return self._layer.staging.dt

    @property
    def time(self) -> float:
        """The actor's clock at the end of this tick."""
        return self._layer.staging.time

    @property
    def seconds(self) -> float:
        """How long the leaf has been active at the end of this tick."""
        return self._layer.seconds

    @property
    def progress(self) -> float:
        return self._layer.progress


class Now(Reading):
    """One callback's tick. Writing through it after that callback has returned is a fault."""

    __slots__ = ("_node", "_phase")

    def __init__(self, layer: "LayerTick", node: Node, phase: str) -> None:
        self._layer = layer
        self._config = node.config
        self._node = node
        self._phase = phase

    @property
    def state(self) -> str:
        return self._node.name

    @property
    def transitions(self) -> list[str]:
        """The names of all that this state can request."""
        return list(self._node.edges)

    def request(self, transition: str | Transition) -> None:
        """Asks for a transition of this leaf. Windows, conditions and priority then decide."""
        edges = self._node.edges
        name = transition.name if isinstance(transition, Transition) else transition
        if self._layer.open is not self or self._phase != "update":
            self._fail("requested a transition outside its update")
        if name not in edges:
            remedy = suggest(str(name), edges, "it has none")
            self._fail(f"requested {quote(str(name))}, which is not its transition; {remedy}")
        self._layer.requested.add(name)

    def set_progress(self, progress: float) -> None:
        """From 0 to 1, and never less than before. Reaching 1 does nothing by itself."""
        layer = self._layer
        if layer.open is not self or self._node.children or self._phase == "exit":
            self._fail("set progress, which only a leaf's enter or update may do")
        if not isinstance(progress, int | float) or not 0 <= progress <= 1:
            self._fail("set a progress that is no number from 0 to 1")
        if progress < layer.progress:
            self._fail(f"let its progress fall from {layer.progress:g} to {progress:g}")
        layer.progress = float(progress)

    def write(self, section: str, /, **fields: object) -> None:
        """Tells the operators something, through a section that this state declares."""
        staging = self._layer.staging
        if self._layer.open is not self:
            self._fail(f"wrote {quote(str(section))} after its callback had returned")
        if section not in self._node.writes:
            self._fail(f"wrote {quote(str(section))}, which is not among its writes")
        known = staging.chart.sections[section]
        for name in fields:
            if name not in known:
                self._fail(f"wrote the unknown field {quote(name)}; {suggest(name, known)}")
        try:
            staging.writes.append((self._node, section, seal_each(fields)))
        except BadValue as error:
            self._fail(f"wrote a field that cannot be stored, at {error.path}")

    def _fail(self, problem: str) -> NoReturn:
        self._layer.staging.latch.fail(self._phase, f"The state {quote(self.state)}", problem)
