"""An environment as a stack of wrappers around a core."""

import sys
from types import ModuleType
from typing import Any

from tickreel.programs.source import LIBRARY_FOLDERS

# These only check, count, show or save, so replay does without them.
_PASSIVE = {
    *("gymnasium.PassiveEnvChecker", "gymnasium.RecordEpisodeStatistics"),
    *("gymnasium.HumanRendering", "gymnasium.RecordVideo", "gymnasium.RenderCollection"),
    *("pettingzoo.RecordVideo", "pettingzoo.RecordVideoParallel", "stable_baselines3.Monitor"),
    *("tickreel.Record", "tickreel.RecordAEC", "tickreel.RecordParallel"),
}


def package_of(kind: Any) -> str:
    return str(kind.__module__).partition(".")[0]


def name_of(layer: object) -> str:
    return f"{package_of(type(layer))}.{type(layer).__name__}"


def layers_of(env: Any) -> list[Any]:
    """The core, and then each wrapper that has a part in the results, from the inside out."""
    found, core = [], env.unwrapped
    while env is not core and (link := _link(env)):
        if name_of(env) not in _PASSIVE:
            found.append(env)
        env = getattr(env, link)
    return [env, *reversed(found)]


def without_passive_layers(env: Any) -> Any:
    inner, *wrappers = layers_of(env)
    for wrapper in wrappers:
        setattr(wrapper, _link(wrapper), inner)
        inner = wrapper
    return inner


def modules_of(layers: list[Any]) -> set[str]:
    """The top-level modules of their classes, and those that installed classes' modules use."""
    found = set()
    for name in {base.__module__ for layer in layers for base in type(layer).__mro__}:
        found.add(name)
        names = getattr(sys.modules.get(name), "__dict__", {})
        if any(folder in str(names.get("__file__")) for folder in LIBRARY_FOLDERS):
            found |= {each.__name__ for each in names.values() if type(each) is ModuleType}
            found |= {str(each.__module__) for each in names.values() if type(each) is type}
    return {name.partition(".")[0] for name in found}


def _link(wrapper: Any) -> str:
    return next((name for name in ("env", "aec_env") if name in vars(wrapper)), "")
