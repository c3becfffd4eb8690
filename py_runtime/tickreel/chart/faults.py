"""What goes wrong in a host, and the latch that remembers it."""

from collections import deque
from typing import NamedTuple, NoReturn

from tickreel.errors import TickreelError, UsageError

MAX_DIAGNOSTICS = 16


class Fault(NamedTuple):
    """Why a host stopped. It is state, so it never holds an exception's text, which varies."""

    stage: str
    culprit: str
    problem: str

    def __str__(self) -> str:
        return f"{self.culprit} {self.problem} ({self.stage})"


class Faulted(TickreelError):
    """A tick or a rewind was taken back, and the host has latched `fault`."""

    def __init__(self, fault: Fault, detail: str = "") -> None:
        super().__init__(f"{fault}: {detail}" if detail else f"{fault}.")
        self.fault = fault


class Refused(UsageError):
    """The host cannot do this now. Nothing has changed."""


class BadBindings(UsageError):
    """The bindings do not fit the chart. `problems` has every way in which they do not."""

    def __init__(self, chart: str, problems: list[str]) -> None:
        listed = "".join(f"\n- {problem}" for problem in problems)
        super().__init__(f"The chart {chart!r} cannot start:{listed}")
        self.problems = problems


class FaultLatch:
    """A host's first fault. A tick looks here before it commits, so no `except` hides one."""

    def __init__(self) -> None:
        self.fault: Fault | None = None
        self.needs_correction = False
        self.diagnostics: deque[str] = deque(maxlen=MAX_DIAGNOSTICS)

    def trip(self, fault: Fault) -> None:
        if self.fault is None:
            self.fault = fault
            self.diagnostics.append(str(fault))

    def fail(self, stage: str, culprit: str, problem: str) -> NoReturn:
        fault = Fault(stage, culprit, problem)
        self.trip(fault)
        raise Faulted(fault)

    def check(self) -> None:
        if self.fault is not None:
            raise Faulted(self.fault)

    def report(self, error: BaseException, stage: str, culprit: str) -> NoReturn:
        """Latches an exception, unless an earlier fault explains it, and raises Faulted."""
        is_explained = self.fault is not None
        self.trip(Fault(stage, culprit, f"raised {type(error).__name__}"))
        assert self.fault is not None
        if not isinstance(error, Exception):
            raise error
        if isinstance(error, Faulted) and error.fault == self.fault:
            raise error
        raise Faulted(self.fault, "" if is_explained else str(error)) from error
