"""How a running script fails."""

from tickreel.errors import TickreelError


class Fault(TickreelError):
    """A hook stopped at `path` in its source. Nothing that it did may be kept."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{path}: {problem}" if path else problem)
        self.path = path
        self.problem = problem
