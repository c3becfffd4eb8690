"""A reel's answers, for the requests that other code or other inputs lead to."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable

from msgspec.structs import replace

from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import Walk
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.jobs import Answer, Request

IsAlike = Callable[[str, bytes, bytes], bool]
"""Given a name, a recorded request and today's, it says whether they ask for the same."""


class RecordedJobs:
    """Each recorded request serves once, and its answer takes as many ticks as it did.

    `recorded` has the recorded request that stands for each of today's, by today's id.
    """

    def __init__(self, reel: ReelFile, is_alike: IsAlike | None, mask: Mask) -> None:
        """`mask` hides the credentials that a reel of format 1 may hold."""
        self._mask = mask
        self.recorded: dict[int, Request] = {}
        self._is_alike = is_alike
        self._answers = {answer.id: answer for answer in reel.job_answers()}
        self._unused = {request.id: request for request in reel.baseline.pending}
        for tick in Walk(reel, reel.baseline.tick) if reel.header.kind != "app" else ():
            self._unused |= {request.id: request for request in tick.requests}
        self._equal: defaultdict[object, deque[int]] = defaultdict(deque)
        for request in self._unused.values():
            self._equal[_content(self._hidden(request))].append(request.id)
        self._due: defaultdict[int, list[Answer]] = defaultdict(list)

    def ask(self, request: Request) -> bool:
        """Says whether the reel has such a request. Its answer may never have come."""
        if (recorded := self._take(request)) is None:
            return False
        self.recorded[request.id] = recorded
        if (answer := self._answers.get(recorded.id)) is not None:
            due = answer.due + request.tick - recorded.tick
            moved = replace(answer, id=request.id, payload_hash=request.payload_hash(), due=due)
            self._due[due].append(moved)
        return True

    def due(self, ticks: Iterable[int], pending: Container[int]) -> list[Answer]:
        """Takes those that arrive in time for these ticks, in the order of their ids."""
        arrived = [answer for tick in ticks for answer in self._due.pop(tick, ())]
        return sorted((each for each in arrived if each.id in pending), key=lambda each: each.id)

    def _take(self, request: Request) -> Request | None:
        twin = self._unused.get(request.id)
        if twin is not None and twin.tick == request.tick and self._asks_the_same(twin, request):
            return self._unused.pop(twin.id)
        equal = self._equal[_content(request)]
        while equal:
            if (found := self._unused.pop(equal.popleft(), None)) is not None:
                return found
        if twin is not None and self._asks_the_same(twin, request):
            return self._unused.pop(twin.id)
        return None

    def _asks_the_same(self, recorded: Request, request: Request) -> bool:
        if (recorded.job, recorded.revision) != (request.job, request.revision):
            return False
        recorded = self._hidden(recorded)
        if recorded.payload_hash() == request.payload_hash():
            return True
        name = f"job {request.job}"
        return bool(self._is_alike and self._is_alike(name, recorded.payload, request.payload))

    def _hidden(self, request: Request) -> Request:
        return replace(request, payload=self._mask.hide(request.payload)) if self._mask else request


def hidden_answer(answer: Answer, mask: Mask) -> Answer:
    """With stand-ins for the mask's credentials."""
    error = answer.error and mask.hide(answer.error.encode()).decode()
    return replace(answer, value=mask.hide(answer.value), error=error)


def _content(request: Request) -> object:
    return request.job, request.revision, request.payload_hash()
