"""Keeps a client's random pause before a retry from drawing on the program's generator.

A rerun that reuses the answer has no retry, and would otherwise draw other numbers from then on.
"""

import os
import random
from types import ModuleType

from tickreel.outside.on_import import when_imported

_MODULES = (
    *("openai._base_client", "anthropic._base_client", "groq._base_client"),
    *("urllib3.util.retry", "tenacity.wait", "backoff._jitter", "langgraph.pregel._retry"),
)
_GENERATOR = random.Random(os.urandom(16))


def install() -> None:
    for name in _MODULES:
        when_imported(name, _give_own_generator)


def _give_own_generator(module: ModuleType) -> None:
    if (found := vars(module).get("random")) is not None:
        vars(module)["random"] = _GENERATOR if found is random else _GENERATOR.random
