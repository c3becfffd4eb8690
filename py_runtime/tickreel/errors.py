"""Everything Tickreel raises. Each error carries its facts as fields."""

from collections.abc import Sequence
from typing import Any

MARK_IT = "move that into a function marked @tickreel.recorded"


class TickreelError(Exception):
    """The root of Tickreel's errors. Its text is fit to show to a user."""

    def __reduce__(self) -> tuple[object, ...]:
        # The default calls __init__ with the message alone, which the subclasses do not take.
        return Exception.__new__, (type(self), *self.args), {**self.__dict__, "args": self.args}


class UsageError(TickreelError, ValueError):
    """A call that cannot be carried out as it was made."""


class BadValue(TickreelError, ValueError):
    """A value that a reel cannot hold, or that does not have its job's type."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{path} {problem}")
        self.path = path
        self.problem = problem


class Unsupported(TickreelError):
    """The reel cannot be replayed here: not a reel, too new, too large, or something is missing.

    A program's `__init__` raises it when the config needs something that is not installed.
    """


class ProgramRefused(Unsupported):
    """An Unsupported that the program raised. Its text is a detail, as it may quote the config."""


class PackageMissing(Unsupported):
    """Tickreel lacks a package that it uses. Its text is Tickreel's own, so a report shows it."""


class ProgramMissing(Unsupported):
    """No installed program has the reel's name and revision."""

    def __init__(self, message: str, name: str, revision: str) -> None:
        super().__init__(message)
        self.name = name
        self.revision = revision


class ModuleUnavailable(Unsupported):
    """The program used `name` from a module that the browser has only a stand-in for."""

    def __init__(self, name: str, *, can_be_packed: bool) -> None:
        self.name, self.module = name, name.partition(".")[0]
        native = "replay with --native on `tickreel studio` or `tickreel export`"
        if can_be_packed:
            why = f"{self.module} was not packed for the browser"
            remedy = f"pack again while you are online, with --with for its package, or {native}"
        else:
            why, remedy = f"the browser cannot have {self.module}", native
        super().__init__(f"The program uses {name}, and {why}; {remedy}.")


class Damaged(TickreelError):
    """A checksum or the structure of a reel is wrong."""

    def __init__(self, problem: str, offset: int | None = None) -> None:
        where = "" if offset is None else f" at byte {offset:,}"
        super().__init__(f"The reel is damaged{where}: {problem}; get another copy of it.")
        self.problem = problem
        self.offset = offset


class Diverged(TickreelError):
    """The program no longer reaches the recorded state that was asked for."""

    def __init__(
        self, tick: int, reason: str, error: BaseException | None = None, *, resumes: bool = False
    ) -> None:
        advice = "verify the reel to see the differing fields"
        if isinstance(error, OutsideCall):
            advice = f"it {error.problem}, so {MARK_IT}"
        elif resumes:
            advice += ", or record anew with answers_from, which keeps the paid answers"
        super().__init__(
            f"The program stops matching the reel at tick {tick:,} ({reason}); {advice}."
        )
        self.tick = tick
        self.reason = reason


class Unanswered(TickreelError):
    """Today's code makes a request to which the reel holds no answer.

    For a call, `fields` says how it differs from the one that was recorded in its place.
    """

    def __init__(
        self, tick: int, what: str, *, is_app: bool = False, fields: Sequence[Any] = ()
    ) -> None:
        option = "--answers-from" if is_app else "answers_from"
        super().__init__(
            f"At tick {tick:,}, the reel has no answer for {what}; record anew with {option}, "
            "which pays only for new requests."
        )
        self.tick = tick
        self.fields = list(fields)


class NotReproduced(TickreelError):
    """A reel does not do what it was to be shrunk to: crash, or make an expression true."""


class OutsideCall(TickreelError):
    """A replay stopped the program from reaching the network or starting a process."""

    def __init__(self, kind: str, problem: str, file: str, line: int) -> None:
        super().__init__(f"The program {problem}, which replay stops; {MARK_IT}.")
        self.kind = kind
        self.problem = problem
        self.file = file
        self.line = line


class Interrupted(TickreelError):
    """A child process did not finish. `timeout` is set if it hung, and `exit_code` if it died."""

    def __init__(
        self, event: str, advice: str, *, timeout: float | None = None, exit_code: int | None = None
    ) -> None:
        super().__init__(f"{event}; {advice}.")
        self.event, self.advice = event, advice
        self.timeout, self.exit_code = timeout, exit_code

    def at(self, where: str) -> "Interrupted":
        """The same, with words such as "while loading" in its message."""
        event = f"{self.event} {where}"
        return Interrupted(event, self.advice, timeout=self.timeout, exit_code=self.exit_code)


class WriteFailed(TickreelError):
    """The reel could not be written. What reached the file stays readable."""

    def __init__(self, message: str, path: str, errno: int | None = None) -> None:
        super().__init__(message)
        self.path = path
        self.errno = errno


class OutsideWarning(UserWarning):
    """A live program reaches the network or starts a process, which its replay will stop."""


class ProgramWarning(UserWarning):
    """A program that was given will not run, though its user would expect it to."""


class RestoreWarning(UserWarning):
    """`snapshot` or `restore` misses some state, so seeking had to start further back."""


class CallFailed(TickreelError):
    """The executor of `tick.call` raised, or took longer than its job's timeout."""

    def __init__(self, job: str, outcome: str, error: str | None) -> None:
        super().__init__(f"The job {job!r} {'timed out' if error is None else f'failed: {error}'}")
        self.job, self.outcome, self.error = job, outcome, error


class OtherCall(TickreelError):
    """A replay's calls are not those of its reel.

    It makes an `other` call than the `recorded` one, with this `name` and `request`. Or else the
    recorded one is `missing`, its answer stays `unread`, or the reel leaves it `unanswered`.
    It `is_past_reel` if the program had made all of the tick's calls, and had all their answers.
    """

    is_past_reel = False

    def __init__(
        self, kind: str, recorded: int | None, name: str = "", request: bytes | None = None
    ) -> None:
        super().__init__("The program's calls are not those of the reel.")
        self.kind, self.recorded, self.name, self.request = kind, recorded, name, request
