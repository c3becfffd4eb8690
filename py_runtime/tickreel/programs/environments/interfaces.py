"""What a call to an environment has come to, under each of the three interfaces."""

import copy
import sys
from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

Interface = Literal["gymnasium", "aec", "parallel"]

# Any other number in `info` may well be a time.
_STEADY_INFO = {"action_mask", "is_success", "lives", "prob", "success"}
_FIXED: set[type] = {bool, int, float, str, type(None)}  # numpy's numbers join as they are met


class Outcome(Struct, frozen=True):
    """What one call gave. A move is a step that counts for the length and the return.

    `is_done` says that the episode is decided, and `is_over` that no call of it remains.
    """

    fields: dict[str, Any]
    is_move: bool = False
    is_done: bool = False
    is_over: bool = False
    infos: Any = ()  # as the environment gave them, one for each agent


def call(env: Any, method: str, argument: Any) -> Any:
    """`argument` is the action, or the keyword arguments of `reset`."""
    return env.step(argument) if method == "step" else env.reset(**argument)


def unshared(value: Any) -> Any:
    """A copy, since both the environment and its caller may change what they have passed on."""
    kind = type(value)
    if kind in _FIXED:
        return value
    if kind is dict:
        return {key: unshared(item) for key, item in value.items()}
    if kind is sys.modules["numpy"].ndarray:
        return value.copy()
    if isinstance(value, sys.modules["numpy"].number | sys.modules["numpy"].bool_):
        _FIXED.add(kind)
    elif hasattr(kind, "__array__"):  # such as a tensor
        return sys.modules["numpy"].asarray(value).copy()
    return copy.deepcopy(value)


def failed(error: Exception) -> Outcome:
    return Outcome({"error": type(error).__name__})


def _gymnasium(env: Any, method: str, argument: Any, returned: Any) -> Outcome:
    if method == "reset":
        observation, info = returned
        return Outcome(_fields(observation, 0.0, False, False, _steady(info)), infos=(info,))
    observation, reward, terminated, truncated, info = returned
    fields = _fields(observation, reward, terminated, truncated, _steady(info) if info else {})
    is_done = bool(terminated or truncated)
    return Outcome(fields, True, is_done, is_done, (info,))


def _parallel(env: Any, method: str, argument: Any, returned: Any) -> Outcome:
    if method == "reset":
        observations, infos = returned
        return Outcome(
            _fields(observations, {}, {}, {}, _steady_of_each(infos)), infos=infos.values()
        )
    observations, rewards, terminated, truncated, infos = returned
    fields = _fields(observations, rewards, terminated, truncated, _steady_of_each(infos))
    is_done = not env.agents or _are_all_done(terminated, truncated)
    return Outcome(fields, True, is_done, is_done, infos.values())


def _aec(env: Any, method: str, argument: Any, returned: Any) -> Outcome:
    agent = env.agent_selection if env.agents else None
    observation = None if agent is None else env.observe(agent)
    rewards, terminated, truncated = env.rewards, env.terminations, env.truncations
    fields = _fields(observation, rewards, terminated, truncated, _steady_of_each(env.infos))
    is_move = method == "step" and argument is not None  # an agent that is done steps with None
    is_done = agent is None or _are_all_done(terminated, truncated)
    return Outcome({"agent": agent, **fields}, is_move, is_done, agent is None, env.infos.values())


OUTCOMES: dict[str, Callable[[Any, str, Any, Any], Outcome]] = {
    "gymnasium": _gymnasium,
    "parallel": _parallel,
    "aec": _aec,
}


def _fields(
    observation: Any, reward: Any, terminated: Any, truncated: Any, info: Any
) -> dict[str, Any]:
    return {
        "observation": unshared(observation),
        "reward": reward if type(reward) is float else unshared(reward),
        "terminated": terminated if terminated is False else unshared(terminated),
        "truncated": truncated if truncated is False else unshared(truncated),
        "info": info and unshared(info),
    }


def _are_all_done(terminated: Any, truncated: Any) -> bool:
    return all(done or truncated.get(agent) for agent, done in terminated.items())


def unchecked_info(outcome: Outcome) -> dict[str, str]:
    keys = (key for info in outcome.infos if isinstance(info, dict) for key in info)
    return {f"info.{key}": "it may hold a time" for key in keys if key not in _STEADY_INFO}


def _steady(info: Any) -> dict[str, Any]:
    return {key: value for key, value in (info or {}).items() if key in _STEADY_INFO}


def _steady_of_each(infos: Any) -> dict[Any, Any]:
    dicts = ((agent, info) for agent, info in infos.items() if isinstance(info, dict))
    return {agent: steady for agent, info in dicts if (steady := _steady(info))}
