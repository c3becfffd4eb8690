"""What the host lets a script do."""

from collections.abc import Iterable
from dataclasses import dataclass

from tickreel.errors import UsageError
from tickreel.sim.authored.wording import is_text, suggest
from tickreel.sim.values.text import quote

HOOKS = ("onSpawn", "onTick", "onInteract", "onEvent", "onJobResult")


@dataclass(frozen=True, init=False)
class Grants:
    """The hooks that the host runs, and the components, events and jobs that a script may name."""

    hooks: tuple[str, ...]
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    events: tuple[str, ...]
    jobs: tuple[str, ...]

    def __init__(
        self,
        hooks: Iterable[str] = (),
        reads: Iterable[str] = (),
        writes: Iterable[str] = (),
        events: Iterable[str] = (),
        jobs: Iterable[str] = (),
    ) -> None:
        given = {"hooks": hooks, "reads": reads, "writes": writes, "events": events, "jobs": jobs}
        for field, names in given.items():
            object.__setattr__(self, field, _sorted_names(field, names))
        for hook in self.hooks:
            if hook not in HOOKS:
                raise UsageError(f"There is no hook {quote(hook)} to grant; {suggest(hook, HOOKS)}")


def _sorted_names(field: str, names: Iterable[str]) -> tuple[str, ...]:
    listed = list(names)
    are_names = all(isinstance(name, str) and is_text(name) for name in listed)
    if isinstance(names, str) or not are_names:
        raise UsageError(f"The granted {field} must be a list of names, not {names!r}.")
    return tuple(sorted(set(listed)))
