"""Cuts a reel in a child process."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tickreel.editing.cutting import cut
from tickreel.native.process import run_in_child
from tickreel.programs.loading import load_programs
from tickreel.reel.drafts import draft_for, publish


def cut_in_child(
    reel: Path,
    out: Path,
    ticks: tuple[int | None, int | None],
    specs: Sequence[str],
    *,
    episode: int | None,
    any_revision: bool,
    replace: bool,
) -> None:
    """The draft is this process's, so it is removed whatever becomes of the child."""
    with draft_for(out, reel if reel.exists() else None, replace=replace) as draft:
        options = {"episode": episode, "any_revision": any_revision}
        run_in_child(partial(_cut, specs, reel.absolute(), draft, *ticks, **options))
        publish(draft, out, replace=replace)


def _cut(specs: Sequence[str], reel: Path, *arguments: Any, **options: Any) -> None:
    cut(reel, *arguments, programs=load_programs(specs, [reel]), **options)
