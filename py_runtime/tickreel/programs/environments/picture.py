"""Draws an environment by its own rendering, in a second instance that no verdict depends on."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from tickreel.drawing.scene import Scene
from tickreel.outside.guard import Guard
from tickreel.programs.environments.generators import sparing
from tickreel.programs.environments.player import Player
from tickreel.programs.environments.totals import Totals
from tickreel.sim.values import encode
from tickreel.sim.values.text import show

_Result = TypeVar("_Result")

_WIDTH, _LINE = 24.0, 1.2
_MOST_CALLS = 20_000
_NOT_RESET = "The first reset() comes on the next tick. Press Play."
_OUT_OF_STEP = "No picture: an instance that renders does not reach this state."


class Picture:
    """The latest calls, and the instance that follows them when a picture is wanted."""

    def __init__(self, make: Callable[[], Player]) -> None:
        self._make = make
        self._player: Player | None = None
        self._calls: list[list[Any]] = []
        self._played = 0
        self._reached: dict[str, Any] = {}
        self._height: float | None = None
        self._problem = ""

    def add(self, inputs: list[Any], *, starts_episode: bool) -> None:
        # Some environments remember earlier episodes, so their calls are kept while that is cheap.
        if starts_episode and (self._played == len(self._calls) or len(self._calls) > _MOST_CALLS):
            self._calls, self._played = [], 0
        self._calls.append(inputs)

    def draw(self, scene: Scene, fields: dict[str, Any]) -> None:
        problem = self._problem
        if self._calls and not problem:
            try:
                self._draw_rendered(scene, fields)
                return
            except _OutOfStep:
                problem = _OUT_OF_STEP
            except MemoryError:
                raise
            except Exception as error:
                problem = self._problem = _why_not(error)
        _draw_fields(scene, fields, problem if fields else _NOT_RESET)

    def _draw_rendered(self, scene: Scene, fields: dict[str, Any]) -> None:
        player = _quietly(self._catch_up)
        if encode(Totals().add(self._reached)) != encode(fields):
            raise _OutOfStep
        if self._height is None:
            rows, columns = _quietly(_render, player).shape[:2]
            self._height = _WIDTH * rows / columns
        scene.image(lambda: _quietly(_render, player), 0, 0, _WIDTH, self._height)

    def _catch_up(self) -> Player:
        player = self._player = self._player or self._make()
        for inputs in self._calls[self._played :]:
            self._reached = player.play(inputs).fields
        self._played = len(self._calls)
        return player


def _render(player: Player) -> Any:
    with sparing(player.slots.values()):
        return player.env.render()


def _quietly(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """With a guard of its own, so that what it stops is an error that `draw` can catch."""
    with warnings.catch_warnings(action="ignore"):
        return Guard(Picture).look(function, *arguments)


class _OutOfStep(Exception):
    """The second instance is not where the first one is, so its picture would mislead."""


def _why_not(error: Exception) -> str:
    causes = " ".join(map(str, (error, error.__context__)))
    lack = "needs pygame, which is not here" if "pygame" in causes else "gives none here"
    return f"No picture: the environment's rendering {lack}."


def _draw_fields(scene: Scene, fields: dict[str, Any], problem: str) -> None:
    lines = [*_lines({name: value for name, value in fields.items() if name != "info"})][:12]
    scene.rect(0, 0, _WIDTH, _LINE * (len(lines) + 3), color="#f3f4f6")
    for row, line in enumerate(lines, 1):
        scene.text(line, _WIDTH / 2, row * _LINE, color="#1f2937", size=0.65)
    scene.text(problem, _WIDTH / 2, (len(lines) + 2) * _LINE, color="#4b5563", size=0.5)


def _lines(fields: dict[str, Any]) -> Iterator[str]:
    for name, value in fields.items():
        yield f"{name}: {show(_rounded(value), 60)}"


def _rounded(value: Any) -> Any:
    if getattr(value, "size", 0) > 8:
        return f"{' x '.join(map(str, value.shape))} numbers"
    with contextlib.suppress(AttributeError):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_rounded, value)]
    return round(value, 3) if isinstance(value, float) else value
