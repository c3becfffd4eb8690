"""How to make an environment again, as the data that is a reel's config.

A recipe selects no code. It picks from the libraries' own registries and from the lists here, and
its arguments are numbers and plain words.
"""

import contextlib
import dataclasses
import importlib
import importlib.util
import inspect
import re
import sys
from typing import Any

import msgspec

from tickreel.errors import PackageMissing, Unsupported
from tickreel.programs.environments.interfaces import Interface
from tickreel.programs.environments.layers import layers_of, name_of, package_of
from tickreel.sim.values.text import show

Arguments = dict[str, Any] | None  # None if they are unknown, or no plain data

# Importing one of these registers its environments.
_PACKAGES = {
    *("ale_py", "flappy_bird_gymnasium", "gymnasium", "gymnasium_robotics", "highway_env"),
    *("minigrid", "mo_gymnasium", "mpe2", "pettingzoo"),
}
_WRAPPERS_BY_MODULE = {
    "gymnasium.wrappers": """
        AddRenderObservation AddWhiteNoise AtariPreprocessing Autoreset ClipAction ClipReward
        DelayObservation DiscretizeAction DiscretizeObservation FilterObservation
        FlattenObservation FrameStackObservation GrayscaleObservation MaxAndSkipObservation
        NormalizeObservation NormalizeReward ObstructView OrderEnforcing RepeatAction RescaleAction
        RescaleObservation ReshapeObservation ResizeObservation StickyAction TimeAwareObservation
        TimeLimit""",
    "minigrid.wrappers": """
        ActionBonus FullyObsWrapper ImgObsWrapper OneHotPartialObsWrapper PositionBonus
        RGBImgObsWrapper RGBImgPartialObsWrapper SymbolicObsWrapper""",
    "pettingzoo.utils": "AssertOutOfBoundsWrapper ClipOutOfBoundsWrapper OrderEnforcingWrapper",
    "pettingzoo.utils.conversions": """
        aec_to_parallel_wrapper parallel_to_aec_wrapper turn_based_aec_to_parallel_wrapper""",
}
_WRAPPERS = {
    f"{module.partition('.')[0]}.{name}": (module, name)
    for module, names in _WRAPPERS_BY_MODULE.items()
    for name in names.split()
}
_WORDS = re.compile(r"[\w -]*")  # so no dotted name, path or expression


class NeedsFunction(Unsupported):
    """Data alone cannot make the environment."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Tickreel cannot make the reel's environment by itself, because {reason}; pass a "
            "function that returns it, as in programs=[make_env]."
        )


class Recipe(msgspec.Struct, omit_defaults=True):
    """An environment's registered id, if it has one, and the class of its core."""

    interface: Interface
    core: str
    id: str | None = None
    arguments: Arguments = {}
    wrappers: list[tuple[str, Arguments]] = []


def recipe_of(env: Any, interface: Interface) -> dict[str, Any]:
    core, *wrappers = layers_of(env)
    if interface == "gymnasium":
        spec = getattr(core, "spec", None)
        id, given = (None, {}) if spec is None else (spec.id, spec.kwargs)
        usual = getattr(_registry(interface).get(id), "kwargs", {})
    else:
        id, given = _pettingzoo_id(core, interface), _arguments_of(core)
        usual = {each.name: each.default for each in _parameters_of(core)}
    if given is not None:
        given = {
            name: value
            for name, value in given.items()
            if name != "render_mode" and (name not in usual or repr(usual[name]) != repr(value))
        }
    return {
        "id": id,
        "arguments": _if_plain(given),
        "wrappers": [[name_of(each), _if_plain(_arguments_of(each))] for each in wrappers],
        "core": name_of(core),
        "interface": interface,
    }


def read_recipe(config: dict[str, Any]) -> Recipe:
    try:
        return msgspec.convert(config, Recipe)
    except msgspec.ValidationError:
        raise Unsupported("The reel's config describes no environment; record it again.") from None


def make(recipe: Recipe, render_mode: str | None) -> Any:
    """Raises NeedsFunction, or Unsupported for a missing package."""
    if any(name == "gymnasium.AddRenderObservation" for name, _ in recipe.wrappers):
        render_mode = "rgb_array"
    env, *made = layers_of(_registered(recipe, render_mode))
    if name_of(env) != recipe.core:
        raise NeedsFunction(f"{show(recipe.id)} is registered as another class here")
    for name, arguments in recipe.wrappers:
        # Some environments come with wrappers of their own.
        if made and name_of(made[0]) == name and _comes_with(made[0], arguments):
            env = made.pop(0)
        elif name in _WRAPPERS:
            module, kind = _WRAPPERS[name]
            wrapper = getattr(importlib.import_module(module), kind)
            env, made = wrapper(env, **_checked(arguments, f"its wrapper {kind}")), []
        else:
            raise NeedsFunction(f"it has the wrapper {show(name)}")
    return env


def _registered(recipe: Recipe, render_mode: str | None) -> Any:
    if (package := recipe.core.partition(".")[0]) in _PACKAGES:
        _import(package)
    registry = _registry(recipe.interface)
    spec = registry.get(recipe.id)
    if spec is None and recipe.interface != "gymnasium":
        spec = _registry("aec" if recipe.interface == "parallel" else "parallel").get(recipe.id)
    if spec is None:
        raise NeedsFunction(f"{show(recipe.id or recipe.core)} is not registered here")
    arguments = _checked(recipe.arguments, show(recipe.id))
    arguments.pop("render_mode", None)
    if render_mode is not None or "render_mode" in spec.kwargs:
        arguments["render_mode"] = render_mode
    if recipe.interface != "gymnasium":
        return spec.make(**arguments)
    bare = {"max_episode_steps": None, "order_enforce": False, "disable_env_checker": True}
    spec = dataclasses.replace(spec, kwargs=spec.kwargs | arguments, additional_wrappers=(), **bare)
    return spec.make()


def _registry(interface: Interface) -> dict[Any, Any]:
    if interface == "gymnasium":
        return dict(_import("gymnasium").registry)
    return getattr(_import("pettingzoo"), f"{interface}_registry", {})  # older ones have none


def _import(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as error:
        raise PackageMissing(f"The reel's environment needs {error.name}; install it.") from None


def _pettingzoo_id(core: Any, interface: Interface) -> str | None:
    """Its environments do not know their ids, but a known package's have a name or module in it."""
    name = re.sub(r"_(v\d+)$", r"-\1", str(getattr(core, "metadata", {}).get("name")))
    for registry in map(_registry, (interface, "aec", "parallel")):
        for id, spec in registry.items():
            entry = spec.entry_point
            module = entry.partition(":")[0] if isinstance(entry, str) else entry.__module__
            is_alike = module == type(core).__module__ or id.rpartition("/")[2] == name
            if entry is type(core) or (is_alike and package_of(type(core)) in _PACKAGES):
                return str(id)
    return None


def _parameters_of(layer: Any) -> list[inspect.Parameter]:
    parameters = inspect.signature(type(layer).__init__).parameters.values()
    return [
        each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ][1:]


def _arguments_of(layer: Any) -> Arguments:
    """Those that it was made with, besides the environment that it wraps."""
    held, names = vars(layer), [each.name for each in _parameters_of(layer)]
    if "_ezpickle_args" in held:
        if len(held["_ezpickle_args"]) > len(names):
            return None
        return dict(zip(names, held["_ezpickle_args"], strict=False), **held["_ezpickle_kwargs"])
    names = [name for name in names if not name.endswith("env")]
    held = held | held.get("_saved_kwargs", {})
    return {name: held[name] for name in names} if held.keys() >= set(names) else None


def _comes_with(wrapper: Any, arguments: Arguments) -> bool:
    return repr(_if_plain(_arguments_of(wrapper))) == repr(arguments)


def _if_plain(arguments: Arguments) -> Arguments:
    return arguments if _is_plain(arguments) else None


def _is_plain(value: Any, refuses_modules: bool = False) -> bool:
    if isinstance(value, str):
        return bool(_WORDS.fullmatch(value)) and not (refuses_modules and _would_import(value))
    if type(value) is dict:
        items = [*value.values()]
        return _is_plain([*value]) and _is_plain(items, refuses_modules)
    if type(value) in (list, tuple):
        return all(_is_plain(item, refuses_modules) for item in value)
    if package_of(type(value)) == "numpy" and hasattr(value, "tolist"):
        return value.dtype.kind in "biuf" or _is_plain(value.tolist(), refuses_modules)
    return value is None or type(value) in (bool, int, float)


def _would_import(word: str) -> bool:
    with contextlib.suppress(ImportError, ValueError):
        found = None if word in sys.modules else importlib.util.find_spec(word)
        return found is not None and found.origin is not None  # a mere folder has no code
    return False


def _checked(arguments: Arguments, owner: str) -> dict[str, Any]:
    if arguments is None or not _is_plain(arguments, refuses_modules=True):
        raise NeedsFunction(f"the arguments of {owner} are more than numbers and plain words")
    return dict(arguments)
