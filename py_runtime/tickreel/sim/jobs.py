"""Jobs: how a tick asks the outside world, and what comes back."""

import contextlib
import hashlib
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

import msgspec

from tickreel.errors import BadValue, Damaged, Unsupported, UsageError
from tickreel.sim.payloads import checked_payload, impossible_part
from tickreel.sim.values import encode_for_storage
from tickreel.sim.values.encoding import ENCODER
from tickreel.sim.values.packing import Encoder
from tickreel.sim.values.plain import PLAIN
from tickreel.sim.values.wire import hashed

Outcome = Literal["ok", "failed", "timed_out"]
Part = Literal["request", "result"]


@dataclass(frozen=True)
class Job:
    """Something a program may ask for. `request` and `result` are the types of its values.

    `timeout` is in seconds from the executor's start. `concurrency` executors run at a time.
    """

    name: str
    _: KW_ONLY
    request: Any = Any
    result: Any = Any
    revision: str = "1"
    timeout: float | None = None
    concurrency: int = 8

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.isprintable() or not self.name:
            raise UsageError(f"A job's name must be a line of text, not {self.name!r}.")
        is_positive = isinstance(self.timeout, int | float) and self.timeout > 0
        if self.timeout is not None and not is_positive:
            raise UsageError(f"The timeout of job {self.name!r} must be above 0 seconds, or None.")
        if not isinstance(self.concurrency, int) or self.concurrency < 1:
            raise UsageError(f"The concurrency of job {self.name!r} must be at least 1.")
        for declared in (self.request, self.result):
            self._check_declared(declared)
        object.__setattr__(self, "revision", str(self.revision))

    def _check_declared(self, declared: Any) -> None:
        try:
            msgspec.msgpack.Decoder(declared)
            impossible = impossible_part(declared)
        except TypeError as error:
            raise UsageError(
                f"Job {self.name!r} has a type that cannot be checked: {error}"
            ) from None
        except NameError:
            return  # it refers to a class further down in its module
        if impossible is not None:
            raise UsageError(
                f"Job {self.name!r} has a type that no value can pass, because a reel cannot hold "
                f"a {impossible.__name__}; declare what its contents are, such as dict or list."
            )


def encode_payload(job: Job, part: Part, value: object, encoder: Encoder = ENCODER) -> bytes:
    """Raises BadValue unless a reel can hold `value`, and it has the declared type."""
    try:
        return _encode_checked(job, part, value, encoder)
    except BadValue:
        # An array passes for `list[float]` as a list, and a model with a URL in it as its JSON.
        with contextlib.suppress(Exception):
            dump = getattr(value, "model_dump", None)
            plain = value if dump is None else dump(mode="json", by_alias=True)
            if encoder is not PLAIN:
                return _encode_checked(job, part, plain, PLAIN)
        raise


def _encode_checked(job: Job, part: Part, value: object, encoder: Encoder) -> bytes:
    data, _ = encode_for_storage(value, part, encoder)
    if getattr(job, part) is not Any:
        load_payload(job, part, data)
    return data


def load_payload(job: Job, part: Part, data: bytes) -> Any:
    """Raises BadValue unless the value has the declared type."""
    try:
        return checked_payload(data, getattr(job, part))
    except (Damaged, Unsupported):
        raise
    except Exception as error:  # a declared dataclass may raise anything in __post_init__
        raise BadValue(part, f"of job {job.name!r} has the wrong type: {error}") from None


@dataclass(frozen=True, slots=True)
class Result:
    """A job's answer as `step` sees it. `value` is set if it is `ok`, and `error` if it failed."""

    id: int
    job: str
    outcome: Outcome
    value: Any = None
    error: str | None = None


class Request(msgspec.Struct, frozen=True, array_like=True):
    """A request as it is stored. `payload` is an encoded value."""

    id: int
    job: str
    revision: str
    payload: bytes
    tick: int
    actor: str | None = None

    def identity(self) -> list[object]:
        """The part that hashes cover. The actor is only a label."""
        return [self.id, self.job, self.revision, hashed(self.payload)]

    def payload_hash(self) -> bytes:
        return hashlib.blake2b(hashed(self.payload), digest_size=16).digest()


class Answer(msgspec.Struct, frozen=True, array_like=True):
    """An answer as it is stored. `due` is the first tick to begin after it arrived."""

    id: int
    job: str
    revision: str
    payload_hash: bytes
    due: int
    outcome: Outcome
    value: bytes
    error: str | None
    seconds: Annotated[float, msgspec.Meta(ge=0, le=1e12)]

    def is_for(self, request: Request) -> bool:
        return (
            self.id == request.id
            and self.job == request.job
            and self.revision == request.revision
            and self.payload_hash == request.payload_hash()
        )
