"""Gives a replay the environment variables without which its clients would not start."""

import contextlib
import os
from collections.abc import Iterator, Mapping

from tickreel.calls.secrets import PLACEHOLDER, is_setting


def variables_for(settings: Mapping[str, str | None]) -> dict[str, str]:
    """A reel can give only a stand-in for a credential, or a base address."""
    return {
        name: value or PLACEHOLDER for name, value in settings.items() if is_setting(name, value)
    }


@contextlib.contextmanager
def environment_with(variables: Mapping[str, str]) -> Iterator[None]:
    """A credential that is set stays, since the rest of the process may be using it."""
    before = {name: os.environ.get(name) for name in variables}
    before = {k: v for k, v in before.items() if not (v and variables[k] == PLACEHOLDER)}
    os.environ.update({name: variables[name] for name in before})
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
