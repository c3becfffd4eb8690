"""Reads each request, and finds the call before it in the same conversation."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from tickreel.backend.calls.actors import Asker
from tickreel.backend.calls.histories import ROOT, Histories, History
from tickreel.backend.calls.passages import passages_of
from tickreel.backend.calls.texts import Texts, digest, short
from tickreel.backend.calls.views import ActorSource, CallView, ChatView
from tickreel.reports.chats.messages import SYSTEM_ROLES, ChatMessage, MessageReader
from tickreel.reports.chats.prompts import MessageList, encoded_item, find_messages, setup_of
from tickreel.reports.chats.shapes import at, fields, text
from tickreel.sim.values import decode, encode

# Beyond this, a reel's requests show as plain values.
_MOST_LINKS = 3_000_000
_MOST_SYSTEM_MESSAGES = 8
_LONGEST_OPENING = 20_000


@dataclass(eq=False)
class Turn:
    """One job or call while the list is being made."""

    view: CallView
    asker: Asker | None = None
    system: tuple[int, ...] = ()
    is_chat: bool = False


class _RequestSetup(NamedTuple):
    """A request's `Setup`, with its texts in the table."""

    name: str
    model: str
    user: str
    system: ChatMessage | None
    prompt: bytes | None
    passages: list[int]


class Conversations:
    """The reader of requests. It needs earlier answers, since a later request repeats them."""

    def __init__(self, texts: Texts) -> None:
        self.reader = MessageReader()
        self.histories = Histories(self._index_of)
        self._texts = texts
        self._indexes: dict[bytes, int] = {}
        self._setups: dict[bytes, _RequestSetup] = {}
        self._askers: dict[object, Asker] = {}
        self._shown_systems: set[tuple[int, ...]] = set()
        self._authors: list[Turn] = []  # of each link
        self._latest: dict[tuple[int, object], Turn] = {}

    def plain(self, value: Any) -> list[int]:
        return [self._texts.add(ChatMessage("", (part,))) for part in passages_of(value)]

    def read(self, turn: Turn, request: bytes, *, is_http: bool) -> None:
        found = find_messages(request)
        if found is not None and len(self.histories.links) + found.length > _MOST_LINKS:
            found = None
        system: list[ChatMessage] = []
        if found is None:
            request_setup, history = self._setup_of(request, None, is_http), None
            if request_setup.prompt is not None:
                history = self.histories.add(request_setup.prompt, 0, 1)
        else:
            system, start = self._leading_system(found)
            history = self.histories.add(found.data, start, found.length - len(system))
            request_setup = self._setup_of(found.rest(history.end), found.steps, is_http)
        view = turn.view
        view.name, view.model, view.request = (
            request_setup.name or view.name,
            request_setup.model or None,
            request_setup.passages,
        )
        if history is not None:
            turn.is_chat = found is None or found.has_roles
            self._add_chat(
                turn,
                history,
                [request_setup.system] * bool(request_setup.system) + system,
                request_setup.user,
            )

    def note_answer(self, turn: Turn) -> None:
        if (chat := turn.view.chat) is not None:
            self._latest |= {(chat.tip, message): turn for message in turn.view.result}

    def _add_chat(self, turn: Turn, history: History, system: list[Any], user: str) -> None:
        turn.system = tuple(map(self._texts.add, system))
        self._authors += [turn] * (len(self.histories.links) - len(self._authors))
        before = self._latest.get((history.fork, history.first_new)) or self._before(turn, history)
        is_echo = before is not None and history.first_new in before.view.result
        shared = history.known + is_echo
        if before is None:
            shared = 0
        elif shared == history.length and turn.view.retry_of is None:
            shared -= 1  # the same question again is still to be read
        chat = turn.view.chat = ChatView(history.tip, history.length, shared, list(turn.system))
        chat.before = (before.view.kind, before.view.id) if before and shared else None
        chat.has_new_system = bool(system) and turn.system not in self._shown_systems
        self._shown_systems.add(turn.system)
        self._latest[history.tip, turn.system] = turn
        if turn.asker is None and turn.is_chat:
            turn.asker = self._asker(turn, system, user, before if shared else None, is_echo)

    def _before(self, turn: Turn, history: History) -> Turn | None:
        """One message in common is chance, unless the system prompt is the same too."""
        if history.fork == ROOT:
            return None
        found = self._latest.get((history.fork, turn.system)) or self._authors[history.fork]
        return found if history.known > 1 or found.system == turn.system else None

    def _asker(
        self, turn: Turn, system: list[ChatMessage], user: str, before: Turn | None, is_echo: bool
    ) -> Asker:
        if name := text(*(each.name for each in system)):
            return self.named("name", name)
        if user:
            return self.named("user", user)
        if system and turn.system in self._askers:
            return self._askers[turn.system]
        # A system prompt may change as its conversation goes on.
        if before is not None and before.asker is not None and (is_echo or not system):
            asker = before.asker
            asker.is_nameless &= turn.view.retry_of is not None
        elif system:
            asker = Asker(
                "system prompt", "\n".join(map(ChatMessage.as_text, system))[:_LONGEST_OPENING]
            )
        else:
            asker = Asker("first message", self._first_text(turn), is_nameless=True)
        return self._askers.setdefault(turn.system, asker) if system else asker

    def named(self, source: ActorSource, name: str) -> Asker:
        return self._askers.setdefault((source, name), Asker(source, short(name)))

    def _first_text(self, turn: Turn) -> str:
        assert turn.view.chat is not None
        link, message = turn.view.chat.tip, None
        for _ in range(turn.view.chat.length):
            link, message = self.histories.links[link]
        parts = [] if message is None else self._texts.views[message].parts
        return parts[0].text[:_LONGEST_OPENING] if parts else ""

    def _leading_system(self, found: MessageList) -> tuple[list[ChatMessage], int]:
        """They stand apart, so that a history is found again under another system prompt."""
        system, start = list[ChatMessage](), found.start
        while len(system) < min(found.length - 1, _MOST_SYSTEM_MESSAGES):
            value = decode(item := encoded_item(found.data, start))
            if text(at(value, "role")) not in SYSTEM_ROLES:
                break
            system.append(self.reader.message(value))
            start += len(item)
        return system, start

    def _index_of(self, item: bytes) -> int:
        if (key := digest(item)) not in self._indexes:
            self._indexes[key] = self._texts.add(self.reader.message(decode(item)))
        return self._indexes[key]

    def _setup_of(self, rest: bytes, steps: tuple[str, ...] | None, is_http: bool) -> _RequestSetup:
        if (key := digest(encode([steps, is_http]) + rest)) in self._setups:
            return self._setups[key]
        setup = setup_of(decode(rest), steps, self.reader, is_http=is_http)
        others, name, passages = setup.others, "", []
        if is_http and (url := text(at(others, "url"))):
            name = f"{text(at(others, 'method'))} {url}"
            others = _body_of(others)
            passages = self.plain(url) if short(name) != name else []
        prompt = None
        if setup.prompt is not None:
            prompt = encode({"role": "user", "content": setup.prompt.as_text()})
        is_empty = others is None or (isinstance(others, dict) and not others)
        if not (is_empty and (name or prompt or steps is not None)):
            passages += self.plain(others)
        request_setup = _RequestSetup(
            short(name), short(setup.model), setup.user, setup.system, prompt, passages
        )
        if prompt is None and (steps is not None or not passages):  # others seldom come again
            self._setups[key] = request_setup
        return request_setup


def _body_of(request: Any) -> Any:
    body = fields(request).get("json", at(request, "body"))
    try:
        return body.decode() if isinstance(body, bytes) else body
    except UnicodeDecodeError:
        return body
