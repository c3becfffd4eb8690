"""Sends warnings about the programs to where their user will read them."""

import warnings
from collections.abc import Callable
from typing import Any

from tickreel.errors import ProgramWarning


def route_warnings(show: Callable[[str], None]) -> None:
    """From now on `show` gets the text of each ProgramWarning, once. Others show as before."""
    show_other = warnings.showwarning
    shown: set[str] = set()

    def show_any(message: Warning | str, category: type[Warning], *where: Any) -> None:
        if not issubclass(category, ProgramWarning):
            show_other(message, category, *where)
        elif str(message) not in shown:
            shown.add(str(message))
            show(str(message))

    warnings.simplefilter("always", ProgramWarning)
    warnings.showwarning = show_any  # type: ignore[assignment]
