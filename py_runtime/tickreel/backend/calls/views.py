"""What the page gets of jobs and calls. A number that stands for a message is its index."""

from typing import Literal

from msgspec import Struct

from tickreel.reports.chats.messages import Part

ActorSource = Literal["label", "name", "user", "system prompt", "first message"]


class MessageView(Struct, omit_defaults=True):
    """A message. One that `continues` another has that many lines of it before its `parts`."""

    role: str
    parts: list[Part]
    name: str = ""
    continues: tuple[int, int] | None = None


class ChatView(Struct, omit_defaults=True):
    """A request's list of messages: the last `length` of those that lead to the link `tip`.

    The first `shared` of them were shown with the call or job `before`, given as its kind and id.
    """

    tip: int
    length: int
    shared: int
    system: list[int] = []
    has_new_system: bool = False
    before: tuple[str, int] | None = None


class CallView(Struct, omit_defaults=True):
    """One job or call. `ended` is the tick that got the result or cancelled the job.

    `request` holds all of a plain request, and what a `chat` has beside its messages.
    """

    kind: Literal["job", "call"]
    id: int
    name: str
    actor: str | None
    asked: int
    ended: int | None
    outcome: Literal["ok", "failed", "timed_out", "cancelled", "pending"]
    seconds: float | None
    request: list[int]
    result: list[int]
    chat: ChatView | None = None
    model: str | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    remark: str | None = None
    reused: bool = False
    retry_of: int | None = None


class Total(Struct):
    """The sums for one model or actor. `name` is None for those that have none."""

    name: str | None
    count: int
    failed: int
    reused: int
    tokens_in: int
    tokens_out: int
    seconds: float


class CallList(Struct):
    """Jobs and calls in the order of their ticks.

    Each of `links` is the index of the link before it, or -1, and a message. The list `leads` if it
    deserves the main view. One that `is_cut` had more text than the page is given.
    """

    entries: list[CallView]
    messages: list[MessageView]
    links: list[tuple[int, int]]
    actor_sources: list[tuple[str, ActorSource]]
    total: Total
    by_model: list[Total]
    by_actor: list[Total]
    leads: bool
    is_cut: bool
