"""An environment as a simulation: a tick for each call, and episodes with their figures."""

from typing import Any, Protocol

from tickreel.drawing.scene import Scene
from tickreel.programs.environments.interfaces import Outcome, unchecked_info
from tickreel.programs.environments.layers import layers_of, name_of
from tickreel.programs.environments.picture import Picture
from tickreel.programs.environments.totals import Totals
from tickreel.sim.tick import Tick


class Source(Protocol):
    """Where outcomes come from: a `Player` in replay, and else the trainer's own calls."""

    env: Any

    def play(self, inputs: list[Any]) -> Outcome: ...


class Environment:
    """The simulation of one environment. A tick without inputs ends an episode that was left.

    Its state is what the calls have returned, so it never reads the environment itself.
    """

    def __init__(self, source: Source, picture: Picture | None = None) -> None:
        self._source, self._picture = source, picture
        self._resets_itself = "gymnasium.Autoreset" in map(name_of, layers_of(source.env))
        self._fields: dict[str, Any] = {}
        self._totals = Totals()
        self.left_out: dict[str, str] = {}
        self._length = 0
        self._return: Any = 0.0
        self._is_done = self._is_over = False

    @property
    def env(self) -> Any:
        return self._source.env

    @property
    def is_in_episode(self) -> bool:
        """Whether an episode has had a move, and has not ended."""
        return self._length > 0 and not self._is_over

    def step(self, tick: Tick) -> None:
        inputs = tick.inputs
        if not inputs:
            self._end_episode(tick)
            return
        is_reset = len(inputs) > 1 and inputs[0] == "reset"
        starts = is_reset or (self._is_over and self._resets_itself)
        if self._picture is not None:
            self._picture.add(inputs, starts_episode=starts)
        outcome = self._source.play(inputs)
        if self._picture is not None and any(outcome.infos):  # only a replay has a verdict
            self.left_out |= unchecked_info(outcome)
        self._fields = self._totals.add(outcome.fields)
        if starts:
            self._length, self._return, self._is_over = 0, 0.0, False
        elif outcome.is_move and not self._is_over:
            self._length += 1
            self._return = _plus(self._return, self._fields["reward"])
        self._is_done = outcome.is_done
        if outcome.is_over:
            self._end_episode(tick)

    def snapshot(self) -> dict[str, Any]:
        return {
            **self._fields,
            "length": self._length,
            "return": self._return,
            "sum": self._totals.sum,
            "checksum": self._totals.checksum,
        }

    def start_after(self, state: dict[str, Any]) -> None:
        """Takes the state at the end of an episode. The next reset sees to the environment."""
        self._length, self._return = state.pop("length"), state.pop("return")
        self._totals = Totals(state.pop("sum"), state.pop("checksum"))
        self._fields, self._is_over = state, True

    def draw(self, scene: Scene) -> None:
        if self._picture is not None:
            self._picture.draw(scene, self._fields)

    def _end_episode(self, tick: Tick) -> None:
        if not self.is_in_episode:
            return
        self._is_over = True
        unfinished = {} if self._is_done else {"unfinished": 1}
        tick.end_episode(length=self._length, **_returns(self._return), **unfinished)


def _plus(total: Any, reward: Any) -> Any:
    if type(reward) is float:
        return total + reward
    if type(reward) is dict:
        before = total or {}
        return before | {
            agent: _plus(before.get(agent, 0.0), each) for agent, each in reward.items()
        }
    if isinstance(reward, list | tuple) or getattr(reward, "shape", None):  # one for each objective
        parts = reward if isinstance(reward, list | tuple) else reward.ravel().tolist()
        return _plus(total, dict(enumerate(parts)) if len(parts) > 1 else parts[0])
    return total + float(reward)


def _returns(total: Any, name: str = "return") -> dict[str, float]:
    """The whole return, and that of each agent or objective."""
    if type(total) is not dict:
        return {name: total}
    figures = {name: 0.0}
    for key, part in total.items():
        figures |= _returns(part, f"{name} {key}")
        figures[name] += figures[f"{name} {key}"]
    return figures
