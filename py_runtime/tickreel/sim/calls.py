"""The key by which a reel knows a call, and `tick.call`, which makes a job into one."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

from tickreel.errors import BadValue, CallFailed, UsageError
from tickreel.outside.calls.events import Reply
from tickreel.outside.calls.waits import current_calls
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.jobs import Job, Outcome, load_payload
from tickreel.sim.values import encode, load
from tickreel.sim.values.wire import hashed

# Runs a job's executor on an encoded request: the outcome, the encoded result, and any error.
Execute = Callable[[Job, bytes], tuple[Outcome, bytes, str | None]]


def call_key(name: str, request: bytes) -> bytes:
    return key_from_hash(name, hashlib.blake2b(hashed(request), digest_size=16).digest())


def key_from_hash(name: str, payload_hash: bytes) -> bytes:
    """A job's answer has this hash, so it can answer a call too."""
    return hashlib.blake2b(encode(name) + payload_hash, digest_size=16).digest()


def name_of_job(name: str, revision: str) -> str:
    return f"job {name}" if revision == "1" else f"job {name}, revision {revision}"


def is_result_of(job: Job, mask: Mask, value: bytes) -> bool:
    """The job's type may have changed since the answer was stored."""
    try:
        load_payload(job, "result", mask.reveal(value))
    except BadValue:
        return False
    return True


def call_job(
    job: Job, payload: bytes, actor: str | None, mask: Mask, execute: Execute | None
) -> Any:
    if (calls := current_calls()) is None:
        raise UsageError(f"This run cannot record tick.call({job.name!r}); use tick.request().")

    def fetch() -> Reply:
        assert execute is not None, "only a live run fetches"
        outcome, value, error = execute(job, payload)
        if outcome != "ok":
            return Reply("failed", encode([outcome, error]))
        return Reply("ok", mask.hide_in_state(value), value)

    name = name_of_job(job.name, job.revision)
    fits = partial(is_result_of, job, mask)
    stored = mask.hide_in_state(payload)
    reply = calls.reply(calls.ask(name, stored, call_key(name, stored), actor, fits), fetch)
    if reply.outcome != "ok":
        raise CallFailed(job.name, *load(reply.value))
    try:
        return load_payload(job, "result", mask.reveal(reply.live or reply.value))
    except BadValue as error:  # the job's type has changed since
        raise CallFailed(job.name, "failed", str(error)) from None
